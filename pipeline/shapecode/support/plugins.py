"""Modules that are chosen by name: the package's own, or a user's, named by import path.

A user's module is imported only if ALLOWED lists it. The workflow fills that in from its settings,
so a name in a model's file can never make code run.
"""

import os
import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from shapecode.support.errors import ShapecodeError

ALLOWED = "SHAPECODE_PLUGINS"  # import paths, with commas between them
SOURCE_ROOT = Path(__file__).parents[2]


def allowed() -> list[str]:
    """The import paths of the user's modules that may be loaded."""
    return [path.strip() for path in os.getenv(ALLOWED, "").split(",") if path.strip()]


def allow(*paths: str) -> None:
    """Jobs that this process starts inherit the list."""
    if paths:
        os.environ[ALLOWED] = ",".join(dict.fromkeys([*allowed(), *paths]))


def short_name(path: str) -> str:
    """The last part of an import path."""
    return path.rpartition(".")[2]


def module_path(package: str, name: str) -> str:
    """Of the package's module `name`, or else of the allowed one with that path or short name."""
    if is_within(package, name):
        return f"{package}.{name}"
    for path in allowed():
        if name in (path, short_name(path)) and source_of(path):
            return path
    raise ShapecodeError(
        f"{name!r} is not part of shapecode; if you have its code and trust it, put its import "
        f"path in the variable {ALLOWED}"
    )


def load(package: str, name: str) -> Any:
    """Import the module that `module_path` finds."""
    return import_module(module_path(package, name))


def is_within(package: str, name: str) -> bool:
    """Whether the package has a module of this name."""
    return name.isidentifier() and source_of(f"{package}.{name}") is not None


def built_in(package: str) -> list[str]:
    """The names of the folders in one of shapecode's packages."""
    folders = SOURCE_ROOT.joinpath(*package.split(".")).glob("*/__init__.py")
    return sorted(file.parent.name for file in folders)


def root_of(package: str) -> Path:
    """The folder of the top-level package that a package lies in."""
    file = source_of(package)
    if file is None or file.name != "__init__.py":
        raise ShapecodeError(f"{package} is not a folder with an __init__.py")
    return file.parents[package.count(".")]


@cache
def source_of(module: str) -> Path | None:
    """A module's file, found without importing it."""
    top, *rest = parts = module.split(".")
    if not all(part.isidentifier() for part in parts):
        return None
    if top == "shapecode":
        path = SOURCE_ROOT / top
    else:
        # Last, so that a user's own random.py shadows nothing.
        if (here := str(Path.cwd())) not in sys.path:
            sys.path.append(here)
        spec = find_spec(top)
        places = spec and (spec.submodule_search_locations or [spec.origin or ""])
        if not places:
            return None
        path = Path(next(iter(places)).removesuffix(".py"))
    path = path.joinpath(*rest)
    file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    # Listing the folder keeps `Mesh` from matching mesh.py on macOS.
    found = file.is_file() and path.name in {one.stem for one in path.parent.iterdir()}
    return file if found else None
