"""Gather a model and its heads into a folder that can be moved anywhere."""

import shutil
import sys
from pathlib import Path

from shapecode.support.command import run_as_command
from shapecode.studies.unicode.exported import keep_exported

OPTIONAL = ("classifier.safetensors", "familiar.safetensors", "parts.safetensors")


def run(files: list[Path], folder: Path, archive: Path) -> None:
    # A head from an earlier run would not fit this model's codes.
    for name in OPTIONAL:
        (folder / name).unlink(missing_ok=True)
    for file in files:
        shutil.copyfile(file, folder / file.name)
    copy = keep_exported(folder, archive)
    print(f"export: a copy stays in {copy}", file=sys.stderr)


if __name__ == "__main__":
    run_as_command(run)
