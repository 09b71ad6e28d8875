"""Whole copies of `model/`, so that a later run never costs a user an earlier model."""

import hashlib
import shutil
import time
from pathlib import Path

from shapecode.storage.atomic import replacing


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
