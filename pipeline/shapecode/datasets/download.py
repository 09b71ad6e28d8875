"""Download and unpack one source. A failure is recorded, not raised, so the run goes on."""

import json
import os
import shutil
import sys
from pathlib import Path

from filelock import FileLock

from shapecode.datasets.fetching import HUB, FetchError, fetch_file, fetch_snapshot, first_to_answer
from shapecode.datasets.sources import ADDRESSES, is_present
from shapecode.datasets.unpacking import unpack
from shapecode.storage.atomic import replacing
from shapecode.support.bundle import bundled_yaml
from shapecode.support.errors import ShapecodeError
from shapecode.support.types import Json


def download(outcome: Path, recipe: Json) -> None:
    """Download and unpack one source. A failure is recorded, not raised, so the run goes on.

    `outcome` is left empty, or holds the cause of the failure.
    """
    cause = ""
    try:
        # A query may hold a token, and Snakemake logs a job's command and params.
        hidden = json.loads(os.getenv(ADDRESSES, "{}")).get(recipe["into"])
        _obtain({"addresses": hidden} | recipe)
    except ShapecodeError as error:
        cause = str(error)
    except OSError as error:
        cause = error.strerror or type(error).__name__
    print(f"{recipe['title']}: {cause or 'ready'}", file=sys.stderr)
    with replacing(outcome) as draft:
        draft.write_text(cause, encoding="utf-8")


def _obtain(recipe: Json) -> None:
    into = Path(recipe["folder"], recipe["into"])
    # What a stopped run had finished stays here, and `into` appears only when all is done.
    scratch = into.with_name(f".{into.name}.partial")
    into.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(into.with_name(f".{into.name}.lock")):
        if is_present(into):
            return
        scratch.mkdir(exist_ok=True)
        draft = scratch / "whole"
        if "{synset}" in recipe["file"]:
            for synset in bundled_yaml("config/shapenet_classes.yaml"):
                _bring(recipe | {"find": synset}, synset, scratch, draft / synset)
        else:
            _bring(recipe, "", scratch, draft)
        draft.replace(into)
        shutil.rmtree(scratch)


def _bring(recipe: Json, synset: str, scratch: Path, draft: Path) -> None:
    if draft.exists():
        return
    name, placed = recipe["file"].replace("{synset}", synset), _placed(recipe, synset)
    addresses = [placed] if placed else [a.replace("{synset}", synset) for a in recipe["addresses"]]
    if not addresses:
        raise FetchError(f"{name} is not in the data folder, and is not to be downloaded")
    first_to_answer(addresses, lambda address: _bring_from(address, name, recipe, scratch, draft))


def _bring_from(address: str, name: str, recipe: Json, scratch: Path, draft: Path) -> None:
    if recipe.get("snapshot") and address.startswith(HUB):
        fetch_snapshot(address, scratch / "snapshot", recipe)
        (scratch / "snapshot").replace(draft)
        return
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


def _placed(recipe: Json, synset: str) -> str | None:
    paths = (
        Path(folder, recipe["file"].replace("{synset}", synset)) for folder in recipe["placed"]
    )
    return next((str(path) for path in paths if path.is_file()), None)
