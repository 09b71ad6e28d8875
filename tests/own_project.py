"""One run of the `own` study for many tests, on shapes whose names are markup."""

import shutil
from pathlib import Path

import numpy as np

from helpers import MESH_FILES, run_workflow
from shapecode.datasets.generated import BUILDERS
from shapecode.geometry.frame import upright_rotation
from shapecode.geometry.primitives import join
from shapecode.geometry.sampling import sample_surface
from shapecode.io.writing import write_off

MARKUP = "<img src=x onerror=document.title='run'>"
CLASSES = {"chair": f"=chair {MARKUP}", "car": "<b>$a_b^$ & 'c' <script>汽车"}
SETTINGS = {
    "study": "own",
    "classes": {"few_labels": 0},
    "model": {"width": 4, "code_size": 192},  # long enough to have cells
    "refined": {"epochs": 8, "min_epoch_steps": 15},  # fewer leave the point encoder unsettled
    "classifier": {"epochs": 10},
    "orientation": {"steps": 150},
    "point_code": {"max_shapes": 8, "hidden": 32, "steps": 100},
    "segmentation": {"folds": 2},
    "compute": {"training_threads": 1, "shards": 1},
}


def build(kind, number):
    """A shape with Z up, as vertices, faces and the assembly that holds its labels."""
    assembly = BUILDERS[kind](np.random.default_rng(number))
    vertices, faces = join(assembly.solids)
    return vertices @ upright_rotation("z"), faces, assembly


def run_own_study(folder):
    for kind, label in CLASSES.items():
        (folder / "data" / label).mkdir(parents=True)
        for number in range(14):
            (vertices, faces, assembly), stem = (
                build(kind, number),
                f"{folder}/data/{label}/{number}{MARKUP}",
            )
            if number == 7:
                points, on = sample_surface(vertices[faces], 3000, np.random.default_rng(0))
                np.savetxt(f"{stem}.xyz", np.r_[points, [[np.nan] * 3, [90] * 3]])
                parts = [*np.array(assembly.face_parts)[on], "none", "none"]
            else:
                write_off(Path(f"{stem}.off"), vertices, faces)
                parts = assembly.face_parts
            if kind == "chair" and number < 8:
                Path(f"{stem}.seg").write_text("\n".join(parts))
                rows = [
                    [name, *(point @ upright_rotation("z"))]
                    for name, point in assembly.keypoints.items()
                ]
                Path(f"{stem}_keypoints.csv").write_text(
                    "\n".join(",".join(map(str, row)) for row in [("name", *"xyz"), *rows])
                )
    (folder / "data/alone").mkdir()
    write_off(folder / "data/alone/lamp.off", *build("lamp", 0)[:2])
    np.save(folder / "data/alone/lamp.voxels.npy", np.ones((8, 8, 8), bool))
    shutil.copy(MESH_FILES / "bad/html_page.off", folder / "data/alone/<script>.off")
    done = run_workflow(folder, SETTINGS)
    assert done.returncode == 0, done.stdout[-6000:]
    return folder / "results/own"
