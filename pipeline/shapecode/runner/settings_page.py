"""config/README.md, from the settings' own defaults, limits and help.

python -m shapecode.runner.settings_page > config/README.md
"""

import json
from collections.abc import Iterator
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from shapecode.runner.settings import NAMED_SECTIONS, Settings
from shapecode.support.settings import Section
from shapecode.training.settings import ModelSettings, TrainingSettings, VariantRow

OPENING = """\
# Settings

This page lists every setting of the workflow, and is made from the source by
`python -m shapecode.runner.settings_page`. Settings come from three layers, each overriding the one
before: these defaults with `config.yaml`, a **study** (a preset in `studies/` that picks data sets
and sizes), and your own. Mappings are merged and lists are replaced. The run stops before any job
starts if a key is unknown, has the wrong type, or cannot take effect in your study or profile.

```sh
shapecode run --cores 2 --config study=open data=DIR 'training={epochs: 10}'
shapecode run --cores 2 --configfile mine.yaml
```
"""
INHERITED = {*ModelSettings.model_fields, *TrainingSettings.model_fields}
HEADER = "| setting | default | meaning |\n| --- | --- | --- |"
LIMITS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def settings_page() -> str:
    """The page, as Markdown."""
    named = {name: kind() for name, kind in NAMED_SECTIONS.items()}
    top = {name: one for name, one in dict(Settings()).items() if name != "tasks"} | named
    plain = [_row(name, Settings, one) for name, one in top.items() if not isinstance(one, Section)]
    lines = [OPENING, HEADER, *plain]
    for key, section in top.items():
        if isinstance(section, Section):
            name = "<variant>" if key == "rows" else f"{key}.<name>" if key in named else key
            about = " ".join((type(section).__doc__ or "").split())
            lines += ["", f"## `{name}`", *([about, ""] if about else []), HEADER]
            lines += _rows(name, section)
    return "\n".join(lines)


def _rows(prefix: str, section: Section) -> Iterator[str]:
    for name, value in section:
        if isinstance(value, Section):
            yield from _rows(f"{prefix}.{name}", value)
        elif not (isinstance(section, VariantRow) and name in INHERITED):
            yield _row(f"{prefix}.{name}", type(section), value)


def _row(path: str, kind: type[Section], default: object) -> str:
    name = path.rpartition(".")[2]
    fields = [getattr(base, "__pydantic_fields__", {}).get(name) for base in kind.__mro__]
    meaning = " ".join(next(one.description for one in fields if one and one.description).split())
    shown = json.dumps(default, ensure_ascii=False).replace('"', "")
    allowed = _allowed(kind.model_fields[name])
    return f"| `{path}` | `{shown}` | {meaning}{f' ({allowed})' if allowed else ''} |"


def _allowed(field: FieldInfo) -> str:
    def choices(kind: object) -> list[object]:
        inner = get_args(kind)
        return (
            list(inner)
            if get_origin(kind) is Literal
            else [one for part in inner for one in choices(part)]
        )

    limits = [
        f"{sign} {getattr(rule, key):,}"
        for rule in field.metadata
        for key, sign in LIMITS.items()
        if hasattr(rule, key)
    ]
    return ", ".join([*(f"`{one}`" for one in choices(field.annotation)), *limits])


if __name__ == "__main__":
    print(settings_page())
