"""Search 200 meshes of the Princeton benchmark with a depth view, or a photo, of each.

python benchmarks/queries.py DATA depth|photos [--split train] [--most QUERIES]
"""

import argparse
import tempfile
import time
from importlib.resources import files
from pathlib import Path

import numpy as np
from library_accuracy import entries
from matplotlib.colors import hsv_to_rgb
from PIL import Image
from scipy.spatial.transform import Rotation

from shapecode.api import Collection, Library, Placement, load
from shapecode.collection.rows import nearest
from shapecode.collection.surface_fit import SurfaceSamples, point_to_plane_icp
from shapecode.embedders.normalised import normalise
from shapecode.geometry.cameras import camera_axes
from shapecode.geometry.depth_views import seen_points
from shapecode.geometry.rendering import visible_faces
from shapecode.io.meshes import read_mesh
from shapecode.support.types import Array

GALLERY = 200
DISTANCE, PIXELS, NOISE = 3, 128, 0.005  # the last is a share of the box's diagonal
WITHIN, SYMMETRIC = np.radians(10), 0.01
PHOTO_SIDE = 384
# Sample photos of two libraries. The test split gets other ones than the training split.
BACKGROUNDS = {
    "train": [
        "skimage.data/astronaut.png",
        "skimage.data/brick.png",
        "sklearn.datasets.images/china.jpg",
        "skimage.data/chelsea.png",
    ],
    "test": [
        "skimage.data/coffee.png",
        "skimage.data/gravel.png",
        "sklearn.datasets.images/flower.jpg",
        "skimage.data/motorcycle_left.png",
    ],
}


def depth_view(path: Path, rng: np.random.Generator) -> tuple[Array, Array]:
    """In a pinhole camera's coordinates, in any unit; and the mesh's transform (4, 4) to those."""
    mesh, turn = read_mesh(path), Rotation.random(rng=rng).as_matrix()
    matrix = turn * 2 / np.linalg.norm(np.ptp(mesh.bounds, axis=0))
    shift = -matrix @ mesh.bounds.mean(axis=0) - [0, 0, DISTANCE]
    corners = mesh.triangles @ matrix.T + shift
    projected = np.dstack([corners[..., :2], np.ones(corners.shape[:2])]) / -corners[..., 2:]
    seen = seen_points(projected, np.eye(3), np.tan(np.arcsin(1 / DISTANCE)), PIXELS)
    depths = 1 / seen[:, 2:] + rng.normal(0, 2 * NOISE, (len(seen), 1))
    unit = 10 ** rng.uniform(-1, 3)
    points = unit * depths * np.c_[seen[:, :2], -np.ones(len(seen))]
    return points, np.r_[unit * np.c_[matrix, shift], [[0, 0, 0, 1]]]


def is_placed(path: Path, found: Placement, truth: Array) -> bool:
    """Within 10° of the true pose, or of another in which the whole model lies on itself."""
    model, error = SurfaceSamples(load(path, True)), np.linalg.inv(truth) @ found.transform
    scale = np.cbrt(np.linalg.det(error))
    turn = error[:3, :3] / scale
    drift = np.linalg.norm(error[:3] @ [*model.centre, 1] - model.centre) / model.radius
    own, shift = point_to_plane_icp(model.points, model, turn, np.zeros(3), robust=False)
    lies_on_itself = model.gaps(model.points[:2000] @ own.T + shift)[0].mean() < SYMMETRIC
    poses = [np.eye(3), *[own / np.cbrt(np.linalg.det(own))] * bool(lies_on_itself)]
    angle = min(Rotation.from_matrix(one.T @ turn).magnitude() for one in poses)
    return bool(angle < WITHIN and drift < 0.2 and abs(np.log(scale)) < 0.1)


def depth(gallery: Collection, labels: Array, split: str, most: int) -> None:
    paths = [Path(str(name)) for name in gallery.names[:most]]
    views, truths = zip(
        *(depth_view(one, np.random.default_rng(at)) for at, one in enumerate(paths)), strict=True
    )
    queries, started = Library().encode(list(views)), time.perf_counter()
    found = gallery.search(queries, 1)
    print(f"{(time.perf_counter() - started) / most:.2f} s a query")
    by_code = nearest(gallery.embedder, queries.rows, gallery.rows, 1)[0][:, 0]
    own = [found[at][0].name == gallery.names[at] for at in range(most)]
    fits = gallery.align(queries, found)
    placed = [
        own[at] and is_placed(paths[at], *fits[at].values(), truths[at]) for at in range(most)
    ]
    print(f"its own model: {np.mean(own):.1%}; by its code {np.mean(by_code == range(most)):.1%}")
    print(f"found and placed: {np.mean(placed):.1%}")


def photo(path: Path, backgrounds: list[str], rng: np.random.Generator) -> list[Image.Image]:
    """In two random colours, from a random side: on white, and on a piece of a real photo."""
    surface = normalise(load(path))
    camera = camera_axes(rng.uniform(0, 360), rng.uniform(5, 45))
    seen = surface.points @ camera[:2].T
    middle = (seen.min(axis=0) + seen.max(axis=0)) / 2 + rng.uniform(-0.15, 0.15, 2)
    reach = np.ptp(seen, axis=0).max() / 2 / rng.uniform(0.55, 0.8)
    faces = visible_faces(surface.triangles - middle @ camera[:2], camera, reach, 2 * PHOTO_SIDE)[0]
    paints = hsv_to_rgb(rng.uniform([0, 0.2, 0.5], 1, (2, 3)))
    colours = paints[(surface.triangles[:, :, 1].mean(axis=1) > 0.3).astype(int)]
    lit = 0.35 + 0.65 * np.abs(surface.face_normals @ ([-0.4, 0.6, 0.69] @ camera))
    drawn = np.dstack([(colours * lit[:, None])[faces], faces >= 0])
    front = Image.fromarray((255 * drawn).astype(np.uint8)).reduce(2)
    package, name = rng.choice(backgrounds).split("/")
    scene = Image.open(str(files(package) / name)).convert("RGBA")
    side = rng.uniform(0.4, 0.9) * min(scene.size)
    corner = rng.random(2) * (np.array(scene.size) - side)
    behind = (
        Image.new("RGBA", front.size, "white"),
        scene.resize(front.size, box=(*corner, *corner + side)),
    )
    return [Image.alpha_composite(one, front).convert("RGB") for one in behind]


def photos(gallery: Collection, labels: Array, split: str, most: int) -> None:
    label_of = dict(zip(gallery.names, labels, strict=True))
    with tempfile.TemporaryDirectory() as scratch:
        for at, name in enumerate(gallery.names[:most]):
            pair = photo(Path(str(name)), BACKGROUNDS[split], np.random.default_rng(at))
            for kind, image in zip(("plain", "cluttered"), pair, strict=True):
                (folder := Path(scratch, kind, f"{at:04}")).mkdir(parents=True)
                image.save(folder / "photo.jpg", quality=90)
        for kind in ("plain", "cluttered"):
            found = Library().search(Path(scratch, kind), gallery, 1).values()
            right = np.mean([label_of[hits[0].name] for hits in found] == labels[:most])
            print(f"on a {kind} background, the first result is of its class: {right:.1%}")


if __name__ == "__main__":
    measures = {one.__name__: one for one in (depth, photos)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--split", default="test")
    parser.add_argument("--most", type=int, default=GALLERY)
    options = parser.parse_args()
    chosen = entries(options.data, "psb_retrieval", options.split)[:GALLERY]
    meshes, classes = Library().encode([one.path for one in chosen]), [one.label for one in chosen]
    measures[options.measure](meshes, np.array(classes), options.split, options.most)
