from shapecode.storage.match_records import METHOD_TITLES
from shapecode.support.types import Settings

COLOURS = {"drape": "C2", "drc": "C3", "drc_unlabelled": "C1", "ravac": "C0", "bim": "0.45"}


def line_style(method: str) -> Settings:
    dashes = "--" if method == "bim" else "-"
    return {"color": COLOURS[method], "label": METHOD_TITLES[method], "linestyle": dashes}
