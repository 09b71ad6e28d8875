"""Join shards' codes, in the order of their names."""

from pathlib import Path

import numpy as np

from shapecode.collection.rows import Rows, concatenate_rows
from shapecode.embedders.untrained import untrained_embedder
from shapecode.storage.codes import write_codes
from shapecode.support.command import run_as_command


def run(parts: list[Path], code: str, codes: Path) -> None:
    embedder = untrained_embedder(code)
    rows = concatenate_rows([Rows.from_store(part, embedder) for part in parts])
    write_codes(codes, rows.take(np.argsort(rows.names).tolist()).to_store(embedder))


if __name__ == "__main__":
    run_as_command(run)
