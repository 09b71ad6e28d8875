"""A trained model on shapes as users give them.

python benchmarks/model_accuracy.py poses results/open DATA [--split validation] [--most N]
python benchmarks/model_accuracy.py few DATA FOLDER    # trains `own` on SHREC'07
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from shapecode.api import Library, Model
from shapecode.geometry.frame import AXIS_ROTATIONS
from shapecode.io.meshes import read_mesh
from shapecode.io.writing import write_ply
from shapecode.storage.records import read_rows

LABELS, CLASS_SIZE = 3, 20


def poses(results: Path, data: Path, split: str, most: int) -> None:
    """ModelNet10's meshes, by the exported model and by the ready code with the same labels."""
    model, rng, rows = Model(results / "model"), np.random.default_rng(0), []
    stored, classes = model.files.stored_blend, model.classes()
    shapes = read_rows(results / "metrics/split.csv").query("split == @split")
    for shape in shapes.sample(min(most, len(shapes)), random_state=0).itertuples():
        mesh = read_mesh(data / "ModelNet10" / shape.id)
        ways = {
            "axes given": (np.eye(3), {"up": "z", "front": "-y"}),
            "default options": (np.eye(3), {}),
            "quarter turns": (rng.choice(AXIS_ROTATIONS), {}),
            "freely rotated": (Rotation.random(rng=rng).as_matrix(), {}),
        }
        for way, (turn, axes) in ways.items():
            embedder = model.embedder(**axes, blended=True)
            records = embedder.embed([model.read((mesh.vertices @ turn, mesh.faces))])
            (label,) = embedder.labeller().predict(records).labels(classes, False)
            (ready,) = stored.support.predict(records["untrained"]).labels(classes, False)
            rows.append({"way": way, "model": label == shape.label, "ready": ready == shape.label})
    print((100 * pd.DataFrame(rows).groupby("way", sort=False).mean()).round(1))


def few(data: Path, folder: Path) -> None:
    """All 400 shapes, freely rotated. Three of each class have a label, and the rest are judged."""
    rng, truth = np.random.default_rng(0), {}
    for kind in range(20):
        for rank, number in enumerate(kind * CLASS_SIZE + 1 + rng.permutation(CLASS_SIZE)):
            mesh = read_mesh(data / f"CorrsBenchmark/Data/watertight_shrec07/Meshes/{number}.off")
            path = folder / "shapes" / (f"class{kind}" if rank < LABELS else "") / f"{number}.ply"
            path.parent.mkdir(parents=True, exist_ok=True)
            write_ply(path, Rotation.random(rng=rng).apply(mesh.vertices), mesh.faces)
            truth |= {} if rank < LABELS else {path: f"class{kind}"}
    started = time.perf_counter()
    words = ["run", "model", "--cores", "2", "--config", "study=own", "data=shapes"]
    subprocess.run([sys.executable, "-m", "shapecode.cli.main", *words], cwd=folder, check=True)
    print(f"trained in {(time.perf_counter() - started) / 60:.1f} minutes")
    model, labels = Model(folder / "results/own/model"), np.array(list(truth.values()))
    trained = [model.classify(path).label for path in truth]
    examples = {path.name: sorted(path.iterdir()) for path in folder.glob("shapes/*/")}
    ready = [one.label for one in Library().classify(list(truth), examples)]
    print(f"right, %: trained {100 * (labels == trained).mean():.1f}", end="; ")
    print(f"the ready code {100 * (labels == ready).mean():.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    for work, names in ((few, ["data", "folder"]), (poses, ["results", "data"])):
        command = commands.add_parser(work.__name__)
        command.set_defaults(work=work)
        for name in names:
            command.add_argument(name, type=Path)
    command.add_argument("--split", default="test")
    command.add_argument("--most", type=int, default=10**6)
    options = vars(parser.parse_args())
    options.pop("work")(**options)
