"""Put every table and figure into one HTML file. Only the 3D viewers may need a file beside it."""

import base64
import io
import re
from pathlib import Path

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from PIL import Image

from shapecode.report.overview import (
    costs,
    data_counts,
    overview,
    references,
    settings_in_effect,
    software,
)
from shapecode.report.settings import ReportOutline
from shapecode.report.tables import Table, table_of
from shapecode.storage.records import read_json
from shapecode.support.notes import FINDING
from shapecode.support.types import Json

# The page holds a lighter copy of each figure, and links to the files.
PICTURE_BOX, PICTURE_QUALITY = (1800, 16000), 88
TABLE_FILES = {"CSV": "csv", "Markdown": "md", "LaTeX": "tex"}
FIRST_PICTURE, FIRST_TABLE = "glance", "claims"
FIGURE_FILES = {"PNG": "png", "PDF": "pdf", "Caption": "txt"}


def write_report(
    cards: list[Path],
    pictures: list[Path],
    provenance: list[Path],
    scene: list[Path],
    abouts: list[Path],
    template: Path,
    report: Path,
    shapes: Path,
    outline: ReportOutline,
) -> None:
    """Put every table and figure into one HTML file. Only the 3D viewers may need a file beside it.

    `provenance` and `scene` are empty if the set of classes is missing.
    """
    results, images = report.parent, {path.stem: path for path in pictures}
    shown = settings_in_effect(results, outline.shown)
    facts = read_json(provenance[0]) if provenance else None
    sets = [read_json(path) for path in abouts]
    items = [_item(read_json(card), images) for card in cards]
    picture = next((item for item in items if item["name"] == FIRST_PICTURE), None)
    items = [item for item in items if item is not picture]
    # A table and a figure may share a name.
    sections = {
        title: [item for name in names for item in items if item["name"] == name]
        for title, names in outline.sections
    }
    findings = [
        (item, finding)
        for found in sections.values()
        for item in found
        for finding in item["findings"]
    ]
    closing = [
        software(facts, sets, shown),
        data_counts(facts, sets, outline.official),
        costs(results / "logs"),
    ]
    sections["Provenance"] = [_table(table, _anchor(table.title), {}) for table in closing]
    explored = read_json(scene[0]) if scene else None
    viewed = _viewer_script(explored.pop("shapes") if explored else None)
    # People mail reports, and shapes are often not theirs to pass on.
    inside = shown["report"]["shapes_inside"] or bool(facts and facts["synthetic"])
    shapes.write_text("" if inside else viewed, encoding="utf-8")
    data = [f"{facts['title']} ({facts['sizes'][0]} shapes)"] if facts else []
    data += [title for title in outline.titles if not facts or title != facts["title"]]
    environment = Environment(
        loader=FileSystemLoader(template.parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    page = environment.get_template(template.name).render(
        study=shown["study"],
        overview=overview(results, shown, outline.usual, data),
        data=data or ["none"],
        picture=picture,
        verdicts=[one for item, one in findings if item["name"] == FIRST_TABLE],
        findings=[(item, one) for item, one in findings if item["name"] != FIRST_TABLE],
        facts=facts,
        matchers=shown["matching"]["methods"] if any("pairs" in one for one in sets) else [],
        scene=explored,
        shapes_script=viewed * inside,
        shapes_file=None if inside else shapes.name,
        sections=[(title, _anchor(title), found) for title, found in sections.items() if found],
        absent=outline.absent,
        unasked=outline.unasked,
        references=references(outline.cited, shown["library"]["codes"]),
        settings=yaml.safe_dump(shown, default_flow_style=None, allow_unicode=True),
    )
    report.write_text(page, encoding="utf-8")
    if facts and facts["synthetic"]:
        print(
            f"{FINDING}These shapes are generated, so they say nothing about accuracy on real ones."
        )
    for _, finding in findings:
        print(FINDING + " ".join(finding.ours.split()))


def _item(card: Json, images: dict[str, Path]) -> Json:
    name = card["name"]
    if "rows" in card:
        files = {title: f"tables/{name}.{suffix}" for title, suffix in TABLE_FILES.items()}
        return _table(table_of(card), f"table-{name}", files) | {"name": name}
    files = {title: f"figures/{name}.{suffix}" for title, suffix in FIGURE_FILES.items()}
    return (
        card | _picture(images[name]) | {"anchor": f"figure-{name}", "files": files, "findings": []}
    )


def _table(table: Table, anchor: str, files: dict[str, str]) -> Json:
    shown = table.without_blank_columns()
    return shown._asdict() | {"alignment": shown.alignment, "anchor": anchor, "files": files}


def _picture(path: Path) -> Json:
    picture, file = Image.open(path).convert("RGB"), io.BytesIO()
    picture.thumbnail(PICTURE_BOX)
    picture.save(file, "webp", quality=PICTURE_QUALITY, method=2)
    return {"picture": base64.b64encode(file.getvalue()).decode(), "size": picture.size}


def _anchor(title: str) -> str:
    return "-".join(re.findall(r"\w+", title.lower()))


def _viewer_script(shapes: Json | None) -> str:
    """A script, since a page opened from disk may load one but may not fetch data."""
    return f"window.shapes = {htmlsafe_json_dumps(shapes)};\n"
