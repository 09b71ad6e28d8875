"""Download and unpack one source. A failure is recorded, not raised, so the run goes on."""

import shutil
import sys
from pathlib import Path

from filelock import FileLock

from shapecode.datasets.fetching import HUB, FetchError, fetch_file, fetch_snapshot
from shapecode.datasets.sources import is_present
from shapecode.datasets.unpacking import unpack
from shapecode.storage.atomic import replacing
from shapecode.support.bundle import bundled_yaml
from shapecode.support.command import run_as_command
from shapecode.support.errors import ShapecodeError
from shapecode.support.types import Settings


def run(outcome: Path, settings: Settings) -> None:
    """`outcome` is left empty, or holds the cause of the failure."""
    cause = ""
    try:
        _obtain(settings)
    except ShapecodeError as error:
        cause = str(error)
    except OSError as error:
        cause = error.strerror or type(error).__name__
    print(f"{settings['title']}: {cause or 'ready'}", file=sys.stderr)
    with replacing(outcome) as draft:
        draft.write_text(cause, encoding="utf-8")


def _obtain(recipe: Settings) -> None:
    into = Path(recipe["folder"], recipe["into"])
    # What a stopped run had finished stays here, and `into` appears only when all is done.
    scratch = into.with_name(f".{into.name}.partial")
    into.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(into.with_name(f".{into.name}.lock")):
        if is_present(into):
            return
        scratch.mkdir(exist_ok=True)
        draft, address = scratch / "whole", recipe["address"] or ""
        if "{synset}" in recipe["file"]:
            for synset in bundled_yaml("config/shapenet_classes.yaml"):
                _bring(recipe | {"find": synset}, synset, scratch, draft / synset)
        elif recipe.get("snapshot") and address.startswith(HUB) and not _placed(recipe, ""):
            fetch_snapshot(address, draft, recipe)
        else:
            _bring(recipe, "", scratch, draft)
        draft.replace(into)
        shutil.rmtree(scratch)


def _bring(recipe: Settings, synset: str, scratch: Path, draft: Path) -> None:
    if draft.exists():
        return
    name = recipe["file"].replace("{synset}", synset)
    address = _placed(recipe, synset) or (recipe["address"] or "").replace("{synset}", synset)
    if not address:
        raise FetchError(f"{name} is not in the data folder, and is not to be downloaded")
    file = fetch_file(address, name, scratch, recipe)
    try:
        if "find" in recipe:
            unpack(file, recipe["find"], recipe.get("keep", ["*"]), draft)
        else:
            with replacing(draft) as copy:
                shutil.copyfile(file, copy)
    finally:
        if file.parent == scratch:
            file.unlink()


def _placed(recipe: Settings, synset: str) -> str | None:
    paths = (
        Path(folder, recipe["file"].replace("{synset}", synset)) for folder in recipe["placed"]
    )
    return next((str(path) for path in paths if path.is_file()), None)


if __name__ == "__main__":
    run_as_command(run)
