"""The paper's own figures, from config/published_unicode.yaml."""

from pathlib import Path
from typing import Any

import yaml

from shapecode.report.cells import MISSING
from shapecode.studies.unicode.provenance import Provenance


class Published:
    def __init__(self, path: Path) -> None:
        self.tables: dict[str, Any] = yaml.safe_load(path.read_bytes())

    def cells(self, table: str, variant: str, source: str, count: int = 1) -> list[str]:
        found = self.tables[table].get(variant, {}).get(source)
        if found is None:
            return [MISSING] * count
        return [f"{value:.2f}" for value in (found if count > 1 else [found])]


def paper_data(facts: Provenance) -> str:
    same = facts.title.startswith("ShapeNetCore")
    return "on ShapeNetCore's 55 classes." + " The data differ, so these do not compare." * (
        not same
    )
