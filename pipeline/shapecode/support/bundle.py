"""Where the workflow's own files are: inside an installed package, or around a checkout's."""

from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

import yaml

PACKAGE = Path(__file__).resolve().parents[1]
ROOT = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parents[1]

SNAKEFILE = ROOT / "workflow/Snakefile"


def bundled_yaml(relative: str) -> Any:
    """A fresh copy of one of the workflow's own YAML files."""
    return deepcopy(_parsed(relative))


@cache
def _parsed(relative: str) -> Any:
    return yaml.safe_load((ROOT / relative).read_bytes())
