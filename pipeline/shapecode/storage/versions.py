"""Every stored format names itself and its version. `migrations` reads the earlier ones."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from shapecode.support.errors import BadFileError


class Format(NamedTuple):
    name: str
    version: int  # the one that is written; all earlier ones are read too

    def stamp(self) -> dict[str, Any]:
        return {"format": self.name, "version": self.version}

    def check(self, path: Path, header: Mapping[str, Any]) -> None:
        if header.get("format") != self.name:
            raise BadFileError(path, f"not in the format {self.name!r}, or not written to the end")
        if header.get("version") not in range(1, self.version + 1):
            raise BadFileError(
                path,
                f"format version {header.get('version')}, but this release reads up to version "
                f"{self.version}; upgrade shapecode",
            )


RASTERS_FORMAT = Format("shapecode rasters", 1)
CODES_FORMAT = Format("shapecode codes", 1)
MODEL_FORMAT = Format("shapecode model", 4)
CLASSIFIER_FORMAT = Format("shapecode classifier", 1)
ORIENTER_FORMAT = Format("shapecode orienter", 2)
ADDED_FORMAT = Format("shapecode added encoders", 1)
PARTS_FORMAT = Format("shapecode parts", 3)
SUPPORT_SET_FORMAT = Format("shapecode familiar shapes", 1)
MATCH_DETAILS_FORMAT = Format("shapecode match", 1)
SHAPE_SPACE_FORMAT = Format("shapecode shape space", 1)
