"""The ready code's cost beside plain float32 transformers, and a search of many cached shapes.

python benchmarks/library_speed.py encode DATA [--most N]
python benchmarks/library_speed.py search DATA [--most N]
"""

import argparse
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np

from shapecode.collection.rows import Rows, nearest_others
from shapecode.datasets import list_shapes
from shapecode.embedders.backend import Backend
from shapecode.embedders.features import code_of, embed_pictures, features_of
from shapecode.embedders.normalised import normalise
from shapecode.embedders.rendering import render_all_round
from shapecode.embedders.transformers import dino
from shapecode.embedders.untrained import Pretrained
from shapecode.metrics.retrieval import nearest_and_first_tier
from shapecode.shape.loading import load
from shapecode.shape.tasks import SETTLED_SECONDS, Job
from shapecode.storage.cache import DATABASE
from shapecode.support.bundle import bundled_yaml
from shapecode.support.types import Array


def encode(data: Path, most: int | None) -> None:
    """In CPU seconds on one thread. The peer is spared reading, drawing and geometry."""
    import torch
    from transformers import AutoModel

    torch.set_num_threads(1)
    peer, backend = AutoModel.from_pretrained(dino.WEIGHTS.repository), Backend(device="cpu")
    mean, deviation = (torch.tensor(one)[:, None, None] for one in (dino.MEAN, dino.DEVIATION))
    shapes = list_shapes(data, bundled_yaml("config/datasets.yaml")["psb_retrieval"])
    shapes = [one for one in shapes if one.split == "test"]
    classes = sorted({one.label for one in shapes})
    order = np.random.default_rng(0).permutation(classes).tolist()
    shapes = sorted(shapes, key=lambda one: order.index(one.label))[: most or 200]
    seconds, codes = np.zeros(3), []
    features_of(load(shapes[0].path), backend)
    for shape in shapes:
        started = time.process_time()
        ours = features_of(given := load(shape.path), backend)
        seconds[0] += time.process_time() - started
        pictures = np.stack(render_all_round(normalise(given), dino.SIDE))
        started = time.process_time()
        embed_pictures(list(pictures), backend)
        seconds[2] += time.process_time() - started
        started = time.process_time()
        with torch.inference_mode():
            tokens = peer(
                (torch.tensor(pictures)[:, None] / 255 - mean) / deviation
            ).last_hidden_state
        seconds[1] += time.process_time() - started
        theirs = ours._replace(appearance=_pooled(tokens.numpy()[:, 1:], pictures))
        codes.append([code_of(ours), code_of(theirs)])
    labels, table = (
        np.array([one.label for one in shapes]),
        np.zeros(len(shapes), Pretrained().record_type),
    )
    table["spectrum"] = np.nan
    for name, cost, table["code"] in zip(
        ("ours", "peer"), seconds[:2], np.swapaxes(codes, 0, 1), strict=True
    ):
        scores = nearest_and_first_tier(
            nearest_others(Pretrained(), Rows.of(table), len(table))[0], labels
        )
        print(f"{name}: {cost / len(shapes):.3f} s a shape;", "{:.1%}, {:.1%}".format(*scores))
    whole, _, model = seconds / seconds[1]
    print(f"of the peer's time, a shape takes {whole:.2f}, and the model alone {model:.2f}")


def _pooled(tokens: Array, pictures: Array) -> Array:
    across = dino.SIDE // dino.PATCH
    shown = pictures.reshape(-1, across, dino.PATCH, across, dino.PATCH).min(axis=(2, 4)) < 255
    sums = (tokens * shown.reshape(len(pictures), -1, 1)).sum(axis=1)
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def search(data: Path, most: int | None) -> None:
    """Whole commands, in wall seconds. The cached codes are random, as only their number counts."""
    queries = sorted(data.glob("ModelNet10/chair/test/*.off"))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SHAPECODE_CACHE"], folder = f"{scratch}/cache", Path(scratch, "shapes")
        shapecode = [sys.executable, "-m", "shapecode.cli.main"]
        _timed([*shapecode, "encode", queries[0]])
        _fill(folder, most or 100_000)
        peer = _timed(["find", folder, "-type", "f", "-printf", "%s %T@"])[0]
        print(f"the peer, find, lists the files' sizes and times in {peer:.2f} s")
        _timed([*shapecode, "encode", folder, "-o", store := f"{scratch}/codes.h5"])
        for name, place, new in (
            ("folder", folder, queries[1]),
            ("stored codes", store, queries[2]),
        ):
            for query, kind in ((queries[0], "cached"), (new, "new")):
                seconds, peak = _timed([*shapecode, "search", query, "--in", place])
                print(f"a {kind} query in the {name}: {seconds:.2f} s, {peak:.0f} MB")


def _fill(folder: Path, count: int) -> None:
    paths = [folder / f"{number // 1000}/{number}.off" for number in range(count)]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(path.name)
    table = np.zeros(count, Pretrained().record_type)
    table["code"] = np.random.default_rng(0).normal(size=table["code"].shape) / 16
    table["spectrum"], backend = np.nan, Backend()
    rows = zip(
        (Job((str(path),), ()).content() for path in paths),
        (row.tobytes() for row in table),
        (zlib.crc32(row.tobytes()) for row in table),
        strict=True,
    )
    with sqlite3.connect(backend.cache / DATABASE) as database:
        query = f"INSERT INTO results VALUES (?, '{Pretrained().key} False', ?, '', ?)"
        database.executemany(query, rows)
    time.sleep(SETTLED_SECONDS)


def _timed(command: list[str | Path]) -> tuple[float, float]:
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0, command
    return time.perf_counter() - started, usage.ru_maxrss / 1024


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["encode", "search"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--most", type=int)
    arguments = parser.parse_args()
    {"encode": encode, "search": search}[arguments.measure](arguments.data, arguments.most)
