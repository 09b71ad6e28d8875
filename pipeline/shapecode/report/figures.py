"""The common look of figures, their fonts, and writing one as PNG and PDF, with its caption."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from matplotlib import font_manager, rcParams, style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.text import Text
from noto_cjk_sans_otc import FONT_PATH

from shapecode.storage.records import write_json
from shapecode.support.types import Array

STYLE = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "text.parse_math": False,  # class names are the user's text
    "text.usetex": False,
}
USUAL = "DejaVu Sans"


def new_figure(width: float, height: float) -> Figure:
    """An empty figure in the common style. Sizes are in inches."""
    style.use(STYLE)
    return Figure(figsize=(width, height), layout="constrained")


def show_picture(axes: Axes, picture: Array, title: str = "") -> None:
    """Show a picture (H, W, 3) with no frame or ticks."""
    axes.imshow(picture)
    axes.set(xticks=[], yticks=[], title=title, frame_on=False)


def save_figure(
    figure: Figure, title: str, caption: str, note: str, stem: Path, card: Path, dpi: int | None
) -> None:
    """`note` names the data and hardware, and ends the caption."""
    find_fonts(figure)
    for suffix in (".png", ".pdf"):
        figure.savefig(stem.with_suffix(suffix), dpi=dpi, bbox_inches="tight")
    stem.with_suffix(".txt").write_text(f"{title}. {caption} {note}\n", encoding="utf-8")
    write_json(card, {"name": stem.name, "title": title, "caption": f"{caption} {note}"})


def find_fonts(figure: Figure) -> None:
    """Give each text the fonts that it needs. A letter that none has is shown by its number."""
    texts = [text for text in figure.findobj(Text) if not text.get_text().isascii()]
    families, missing = _families({letter for text in texts for letter in text.get_text()} - {"\n"})
    if len(families) > 1:  # Matplotlib embeds OpenType outlines wrongly as Type 42
        rcParams["pdf.fonttype"] = 3
    numbers = {ord(letter): f"<U+{ord(letter):04X}>" for letter in missing}
    # An axis writes its labels afresh when it is drawn.
    for axis in figure.findobj(Axis) if missing else []:
        labels = [label.get_text() for label in axis.get_ticklabels()]
        if missing & set("".join(labels)):
            axis.set_ticklabels([label.translate(numbers) for label in labels])
    for text in texts:
        text.set(fontfamily=families, text=text.get_text().translate(numbers))


def _families(letters: set[str]) -> tuple[list[str], set[str]]:
    """Those that draw the letters, and the letters that are left over."""
    families = [USUAL]
    for family, path in _fonts():
        with suppress(RuntimeError, OSError):  # a font that is listed may be gone or damaged
            font = font_manager.get_font(path)
            drawn = {letter for letter in letters if font.get_char_index(ord(letter))}
            if font.scalable and drawn:
                families, letters = [*families, family], letters - drawn
        if not letters:
            break
    return list(dict.fromkeys(families)), letters


def _fonts() -> Iterator[tuple[str, str]]:
    """Matplotlib's, then ours for Chinese, Japanese and Korean, then those on this machine."""
    yield USUAL, font_manager.findfont(USUAL)
    manager, path = font_manager.fontManager, str(FONT_PATH)
    manager.addfont(path)
    yield font_manager.get_font(path).family_name, path
    for entry in manager.ttflist:
        if "LastResort" not in Path(entry.fname).name:  # its letters are the boxes
            yield entry.name, entry.fname
