"""Params for the workflow's rules: what a job is told, and what makes it run again."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from shapecode.storage.cache import cached_code_digest
from shapecode.support.bundle import PACKAGE
from shapecode.support.code_digest import parameters_of
from shapecode.support.digest import file_stamps, value_digest
from shapecode.support.errors import ShapecodeError
from shapecode.support.files import walk_files
from shapecode.support.plugins import source_of
from shapecode.support.settings import Section
from shapecode.support.types import Json

# Snakemake looks for wildcards in a string param, but leaves a function's result alone.
Param = Callable[[Any], str]


def stage(target: str | Param, *loaded: Any, **values: Any) -> dict[str, Callable[..., Any]]:
    """The params of a rule that runs the function `module:name`.

    Each of its parameters is taken, by name, from `values`, or else from the rule's outputs,
    inputs, wildcards or resources. `loaded` are the modules that it loads by name. The job reruns
    when a value changes, or any code that the function can reach. Whatever is given here may be a
    function of the wildcards, and a Path may hold them. The value `more` is a dictionary of further
    ones.
    """

    def given(wildcards: Any) -> Json:
        found = {name: _evaluated(value, wildcards) for name, value in values.items()}
        return found | found.pop("more", {})

    def digest(wildcards: Any) -> str:
        modules = (_evaluated(one, wildcards) for one in (target, *loaded))
        return cached_code_digest(*(in_full(name) for one in modules for name in _listed(one)))

    def words(wildcards: Any, input: Any, output: Any, resources: Any) -> list[str]:
        known = {
            k: v for source in (resources, wildcards, input, output) for k, v in source.items()
        }
        function, known = in_full(_evaluated(target, wildcards)), known | given(wildcards)
        return [function, *flags({name: known[name] for name in parameters_of(function)})]

    # Snakemake compares the first two between runs, but not one that is derived from resources.
    return {"code": digest, "settings": lambda wildcards: _json(given(wildcards)), "words": words}


def as_json(**settings: Any) -> Param:
    """One string, since Snakemake compares params as a sorted list of their values."""
    return lambda wildcards: _json(settings)


def code(*modules: str) -> Param:
    """The digest of modules. Their names may hold the rule's wildcards."""
    return lambda wildcards: cached_code_digest(
        *(in_full(one.format(**wildcards)) for one in modules)
    )


def in_full(module: str) -> str:
    """Rules leave `shapecode.` and `studies.` off the package's own modules."""
    for path in (f"shapecode.studies.{module}", f"shapecode.{module}", module):
        if source_of(path.partition(":")[0]):
            return path
    raise ShapecodeError(f"there is no module {module}")


def content(file: str) -> Param:
    """The digest of a file that ships in the package."""
    return lambda wildcards: value_digest((PACKAGE / file).read_text(encoding="latin-1"))


def fingerprint(sources: Iterable[tuple[Path, str]]) -> Param:
    """Changes when a file is added, removed or rewritten. Each path has a pattern, or ""."""
    return lambda wildcards: value_digest(
        [_listing(root, pattern) if root.exists() else "" for root, pattern in sources]
    )


def folders_fingerprint(folders: Iterable[str]) -> str:
    """Of input folders. Snakemake already follows one that a rule makes, or is yet to make."""
    own = [path for path in map(Path, folders) if not (path / ".snakemake_timestamp").exists()]
    return value_digest([_listing(path, "") for path in own if path.exists()])


def exposed(package: Path, folder: Path) -> Path:
    """A folder for PYTHONPATH that shows the package, but not those installed beside it."""
    link = folder / value_digest(str(package)) / package.name
    link.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(package)
    return link.parent.absolute()


def flags(files: dict[str, Any]) -> list[str]:
    """Named values as a stage's arguments."""
    words = []
    for name, value in files.items():
        words.append("--" + name.replace("_", "-"))
        words += (str(one) if isinstance(one, str | Path) else _json(one) for one in _listed(value))
    return words


def _json(value: object) -> str:
    def plain(one: object) -> object:
        return one.model_dump() if isinstance(one, Section) else str(one)

    return json.dumps(value, sort_keys=True, default=plain)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _evaluated(value: Any, wildcards: Any) -> Any:
    if isinstance(value, Path):
        return str(value).format(**wildcards)
    return value(wildcards) if callable(value) else value


@cache
def _listing(root: Path, pattern: str) -> str:
    if root.is_file() or pattern:
        return file_stamps(sorted(root.glob(pattern)) if pattern else [root])
    return file_stamps(walk_files(root, refuse=lambda _: None))  # the stage that reads it refuses
