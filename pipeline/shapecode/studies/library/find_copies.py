"""Which of a user's shapes are one shape in another pose, format or size."""

from pathlib import Path

from shapecode.collection import Collection
from shapecode.collection.duplicates import Signature
from shapecode.shape.sources import Name, Source
from shapecode.storage.cache import DATABASE
from shapecode.storage.records import read_rows, write_rows
from shapecode.support.command import run_as_command


def run(catalogue: Path, cache: Path, copies: Path) -> None:
    entries = read_rows(catalogue)
    sources: dict[Name, Source] = dict(zip(entries.id, entries.path, strict=True))
    # Rasterising reports bad files and clutter.
    signed = Collection(
        sources, Signature(notes_clutter=False), False, lambda _: None, cache / f"copies.{DATABASE}"
    )
    groups = signed.duplicates(any_size=True)
    write_rows(
        copies, [(one.name, group[0].name) for group in groups for one in group], ["id", "group"]
    )


if __name__ == "__main__":
    run_as_command(run)
