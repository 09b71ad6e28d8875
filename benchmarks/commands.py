"""Every command on users' shapes and its API twin, in CPU seconds on one core, as one table.

python benchmarks/commands.py DATA MODEL SCRATCH [--before CHECKOUT] [--only WORD]

MODEL is the `open` study's. CHECKOUT is an earlier release's, whose commands run beside ours where
they can. A first run has the pretrained model and the compiled kernels, but no cached result.
The peer for a large store needs envs/requirements-peers.txt.
"""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from shapecode.api import Collection, Library, load
from shapecode.collection.rows import Rows
from shapecode.io.writing import write_ply
from shapecode.storage.cache import cache_folder
from shapecode.support.bundle import PACKAGE

SIZES = 1, 6, 60  # shapes
STORED = {"ready": 1_000_000, "trained": 100_000}
API = "Library", "Model", "load", "match", "register"
FAISS = "import faiss, numpy; faiss.read_index('ready.faiss').search(numpy.ones((1, 256), 'f4'), 5)"


class Case(NamedTuple):
    title: str
    words: list[object]
    twin: str = ""  # in Python, with all of shapecode.api at hand


def on_folders(data: Path, model: Path) -> Iterator[Case]:
    meshes = np.random.default_rng(1).permutation(sorted(data.glob("ModelNet10/*/test/*.off")))
    query, given = str(meshes[-1]), ["--model", model]
    for label, mesh in zip("ab", meshes[-3:-1], strict=True):
        Path("examples", label).mkdir(parents=True, exist_ok=True)
        shutil.copy(mesh, Path("examples", label))
    for size in SIZES:
        Path(folder := f"meshes{size}").mkdir(exist_ok=True)
        for mesh in meshes[:size]:
            shutil.copy(mesh, folder)
        each, trained = f"for one in Path('{folder}').iterdir()", f"Library(model='{model}')"
        cases = {
            "inspect": ([folder], f"[load(one).surface.area {each}]"),
            "rasterise": ([folder, "-o", "out/a.zarr"], ""),
            "encode": (
                [folder, "-o", "out/a.h5"],
                f"Library().encode('{folder}').save('out/a.h5')",
            ),
            "search": ([query, "--in", folder], f"Library().search('{query}', '{folder}')"),
            "classify": (
                [folder, "--examples", "examples"],
                f"Library().classify('{folder}', 'examples')",
            ),
            "duplicates": ([folder], f"Library().duplicates('{folder}')"),
            "browse": ([folder, "-o", "out/a.html"], f"Library().browse('{folder}', 'out/a.html')"),
            "classify --model": ([folder, *given], f"{trained}.classify('{folder}')"),
            "translate": (
                [folder, *given, "--to", "voxels", "-o", "out"],
                f"m = Model('{model}'); [m.translate(one, 'voxels') {each}]",
            ),
            "segment": (
                [folder, *given, "-o", "out"],
                f"m = Model('{model}'); [m.segment(one) {each}]",
            ),
        }
        for name, (words, twin) in cases.items():
            yield Case(f"`{name}` of {size}", [name.split()[0], *words], twin)


def on_pairs(data: Path) -> Iterator[Case]:
    tosca = data / "CorrsBenchmark/Data/TOSCA/Meshes"
    for name, times in (("wolf", 0), ("horse", 0), ("michael", 1)):
        for pose in (0, 5 if name == "horse" else 1):
            mesh = load(tosca / f"{name}{pose}.off").mesh
            arrays = (
                trimesh.remesh.subdivide(mesh.vertices, mesh.faces)
                if times
                else (mesh.vertices, mesh.faces)
            )
            write_ply(Path(f"{name}{pose > 0:d}.ply"), *arrays)
        pair, size = [f"{name}{pose}.ply" for pose in (0, 1)], f"{len(arrays[1]):,} faces"
        yield Case(f"`match` of {size}", ["match", *pair, "-o", "out/a.txt"], f"match(*{pair})")
        yield Case(f"`register` of {size}", ["register", *pair, "-o", "out"], f"register(*{pair})")


def on_copies(data: Path) -> Iterator[Case]:
    mesh = data / "ModelNet10/chair/test/chair_0900.off"
    boxes = trimesh.util.concatenate(
        [
            trimesh.creation.box([1, 1 + at, 2]).apply_translation([2 * at, at**2, 0])
            for at in range(6)
        ]
    )
    for folder in ("same", "turned"):
        Path(folder).mkdir(exist_ok=True)
    for at in range(100):
        shutil.copy(mesh, f"same/{at}.off")
    for at, turn in enumerate(Rotation.random(30, rng=0)):
        write_ply(Path(f"turned/{at}.ply"), turn.apply(np.array(boxes.vertices)), boxes.faces)
    yield Case("`duplicates` of 100 identical files", ["duplicates", "same"])
    yield Case("`duplicates` of 30 turned copies", ["duplicates", "turned"])


def on_stores(data: Path, model: Path) -> Iterator[Case]:
    """The codes are random, as only their number counts."""
    query, rng = data / "ModelNet10/chair/test/chair_0901.off", np.random.default_rng(0)
    for name, count in STORED.items():
        given = ["--model", model] if name == "trained" else []
        if not Path(f"{name}.h5").exists():
            embedder = Library(model=model if given else None).embedder()
            records = np.repeat(embedder.embed([query]), count)
            for block in np.array_split(records["codes" if given else "code"], 100):
                block += rng.standard_normal(block.shape, np.float32) / 16
            names = [f"library/{at // 1000}/{at}.stl" for at in range(count)]
            Collection(Rows.of(records, names), embedder).save(f"{name}.h5")
            if not given:
                import faiss

                index = faiss.IndexScalarQuantizer(embedder.size, faiss.ScalarQuantizer.QT_fp16)
                index.add(embedder.codes(records))
                faiss.write_index(index, "ready.faiss")
        yield Case(
            f"`search` of {count:,} {name} codes", ["search", query, "--in", f"{name}.h5", *given]
        )


def cost(words: list[object], source: Path, first: bool) -> str:
    """CPU seconds and peak memory of a new Python, with the package in `source`."""
    cache = Path("caches", source.parent.name).absolute()
    if first:
        shutil.rmtree("out", ignore_errors=True)
        for database in cache.glob("*.sqlite*"):
            database.unlink()
    if not cache.exists():
        shutil.copytree(cache_folder(), cache, ignore=shutil.ignore_patterns("*.sqlite*"))
    variables = os.environ | {"PYTHONPATH": str(source), "SHAPECODE_CACHE": str(cache)}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    # Through `time`, as a forked child would count this process's memory as its own.
    timed = ["/usr/bin/time", "-f", "%U %S %M", "-o", "usage", sys.executable, *map(str, words)]
    if subprocess.run(timed, env=variables, check=False, **quiet).returncode:
        return "fails"
    user, system, kilobytes = map(float, Path("usage").read_text().split())
    return f"{user + system:.1f} ({kilobytes / 1e6:.1f} GB)"


def main(data: Path, model: Path, scratch: Path, before: Path | None, only: str) -> None:
    scratch.mkdir(parents=True, exist_ok=True)
    os.chdir(scratch)
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    ours, seen = PACKAGE.parent, set[str]()
    print("| work | first run | again | in Python, first run | before, first run |")
    for cases in (on_folders(data, model), on_pairs(data), on_copies(data), on_stores(data, model)):
        for title, words, twin in (case for case in cases if only in case.title):
            command = ["-m", "shapecode.cli.main", *words]
            sources = [ours, *([before / "pipeline"] if before else [])]
            for source in sources if title.partition(" of")[0] not in seen else []:
                cost(command, source, first=True)  # compiles what it needs
            seen.add(title.partition(" of")[0])
            used = ", ".join(name for name in API if f"{name}(" in twin)
            script = f"from pathlib import Path; from shapecode.api import {used}; {twin}"
            cells = [cost(command, ours, first=True), cost(command, ours, first=False)]
            cells.append(cost(["-c", script], ours, first=True) if twin else "")
            cells += [cost(command, source, first=True) for source in sources[1:]]
            print("|", " | ".join([title, *cells]), "|", flush=True)
    print(f"| FAISS's exact float16 index, with its loading | {cost(['-c', FAISS], ours, False)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("data", "model", "scratch", "--before"):
        parser.add_argument(argument, type=lambda path: Path(path).absolute())
    parser.add_argument("--only", default="", help="the rows whose title holds this")
    main(**vars(parser.parse_args()))
