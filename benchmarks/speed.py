"""Each stage beside its peers, on the same real meshes and one thread, as a table of ratios.

python benchmarks/speed.py DIR/ModelNet10
"""

import os
import sys
from itertools import chain
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before any library loads

import prepare

import training
from shapecode.io.finding import find_meshes
from shapecode.support.hardware import cpu_name
from shapecode.support.memory import keep_freed_memory

TYPICAL, LARGE, TRAINED = 24, 4, 500


def main(folder: Path) -> None:
    keep_freed_memory()
    paths = sorted(find_meshes(folder), key=os.path.getsize)
    # From the middle of each equal share of the files by size, so that no size is left out.
    typical = [paths[int((index + 0.5) * len(paths) / TYPICAL)] for index in range(TYPICAL)]
    shapes = training.load_shapes(sorted(paths)[:: max(len(paths) // TRAINED, 1)])
    print(f"On {cpu_name()}.\n\n| work | peer | ours |\n| --- | --- | --- |")
    for row in chain(
        prepare.against_peers("typical", typical),
        prepare.against_peers("largest", paths[-LARGE:]),
        training.chamfer_rows(shapes),
        training.step_rows(shapes),
        prepare.whole_command(paths),
        prepare.on_two_cores(paths),
    ):
        print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
