"""Gather a model and its heads into a folder that can be moved, and keep a copy of each."""

import hashlib
import shutil
import sys
import time
from pathlib import Path

from shapecode.storage.atomic import replacing

OPTIONAL = [f"{name}.safetensors" for name in ("added", "classifier", "familiar", "parts")]


def export_model(files: list[Path], folder: Path, archive: Path) -> None:
    """Gather a model and its heads into a folder that can be moved anywhere."""
    # A head from an earlier run would not fit this model's codes.
    for name in OPTIONAL:
        (folder / name).unlink(missing_ok=True)
    for file in files:
        shutil.copyfile(file, folder / file.name)
    copy = keep_exported(folder, archive)
    print(f"export: a copy stays in {copy}", file=sys.stderr)


def keep_exported(folder: Path, archive: Path) -> Path | None:
    """The copy under `archive`, named by its date and content; None if there is no model."""
    model, digest = folder / "model.safetensors", hashlib.sha256()
    if not model.is_file():
        return None
    files = sorted(folder.glob("*.safetensors"))
    for file in files:
        digest.update(file.read_bytes())
    name = digest.hexdigest()[:12]
    if kept := next(archive.glob(f"exported/*-{name}"), None):
        return kept
    date = time.strftime("%Y-%m-%d-%H%M", time.localtime(model.stat().st_mtime))
    with replacing(kept := archive / f"exported/{date}-{name}") as draft:
        draft.mkdir()
        for file in files:
            shutil.copy2(file, draft)
    return kept
