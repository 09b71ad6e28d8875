import json
import shutil

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from helpers import TINY, generated_mesh
from preparing import SPLITTING, prepare
from shapecode.datasets.annotated import load_shapes
from shapecode.datasets.annotated.shape import sampled
from shapecode.datasets.settings import GeneratedSettings
from shapecode.geometry.frame import upright_rotation
from shapecode.io.writing import write_off
from shapecode.metrics.likeness import intersection_over_union
from shapecode.representations import rasterise_mesh
from shapecode.storage.records import read_json
from shapecode.studies.settings import LibrarySettings
from shapecode.studies.unicode.annotated import annotate
from shapecode.studies.unicode.annotated.annotations import Annotations
from shapecode.studies.unicode.data.stages import generate_shapes, split_shapes
from shapecode.support.bundle import bundled_yaml
from shapecode.support.errors import BadFileError

ROWS = bundled_yaml("config/annotated.yaml")
CHAIR = generated_mesh("chair")
CLOUD = sampled(CHAIR)[0]


def place(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def write_shapenetpart(data, models, front="x"):
    """Copies of one chair in the test split. Its upper half is part 12."""
    root = data / ROWS["shapenetpart"]["folder"]
    place(root / "synsetoffset2category.txt").write_text("Chair\t03001627\n")
    for name in ("train", "val", "test"):
        listed = [f"shape_data/03001627/{model}" for model in models if name == "test"]
        place(root / f"train_test_split/shuffled_{name}_file_list.json").write_text(
            json.dumps(listed)
        )
    rows = np.column_stack(
        [0.6 * CLOUD @ upright_rotation("y", front), CLOUD, 13 - (CLOUD[:, 1] > 0)]
    )
    for model in models:
        np.savetxt(place(root / f"03001627/{model}.txt"), rows)
    return ROWS["shapenetpart"] | {"data": str(data)}


def test_a_cloud_with_no_mesh_is_framed_and_splatted(tmp_path):
    (shape,) = load_shapes(write_shapenetpart(tmp_path, ["abc"]))
    assert (shape.category, shape.split, shape.mesh) == ("chair", "test", None)
    assert KDTree(CLOUD).query(shape.points)[0].max() < 0.02
    assert ((shape.parts == "part 12") == (shape.points[:, 1] > 0)).mean() > 0.99
    rasters = {"voxels": {"resolution": 32}, "views": TINY["rasters"]["views"]}
    splats, truth = (rasterise_mesh(mesh, rasters) for mesh in (shape.surface, CHAIR))
    for name, least in (("voxels", 0.6), ("views", 0.75)):
        assert intersection_over_union(splats[name][None], truth[name][None]) > least


@pytest.mark.parametrize("front", ["x", "-z"])
def test_a_cloud_is_turned_to_fit_its_shapenet_mesh(tmp_path, front):
    lines = [f"v {-x} {y} {-z}" for x, y, z in CHAIR.vertices] + [
        f"f {a} {b} {c}" for a, b, c in CHAIR.faces + 1
    ]
    place(tmp_path / "ShapeNetCore.v2/03001627/abc/models/model_normalized.obj").write_text(
        "\n".join(lines)
    )
    (shape,) = load_shapes(write_shapenetpart(tmp_path, ["abc"], front))
    np.testing.assert_allclose(shape.mesh.vertices, CHAIR.vertices, atol=1e-9)
    assert KDTree(CLOUD).query(shape.points)[0].max() < 0.02


def test_a_cloud_cut_short_is_refused_by_name(tmp_path):
    dataset = write_shapenetpart(tmp_path, ["abc"])
    path = tmp_path / dataset["folder"] / "03001627/abc.txt"
    path.write_text(path.read_text()[:-60])
    with pytest.raises(BadFileError, match=r"abc\.txt"):
        list(load_shapes(dataset))


def test_keypointnet_moves_keypoints_with_their_cloud(tmp_path):
    stored = 0.5 * CLOUD * [-1, 1, -1]
    pcd = place(tmp_path / "KeypointNet/pcds/0300/abc.pcd")
    np.savetxt(
        pcd,
        np.column_stack([stored, stored[:, 0]]),
        header=f"FIELDS x y z rgb\nSIZE 4 4 4 4\nTYPE F F F U\nPOINTS {len(stored)}\nDATA ascii",
        comments="",
    )
    keypoints = [{"semantic_id": 4, "xyz": stored[7].tolist()}]
    entries = [
        {"class_id": "0300", "model_id": model, "keypoints": keypoints} for model in ("abc", "gone")
    ]
    place(tmp_path / "KeypointNet/annotations/chair.json").write_text(json.dumps(entries))
    (shape,) = load_shapes(ROWS["keypointnet"] | {"data": tmp_path})
    np.testing.assert_allclose(shape.keypoints["4"], CLOUD[7], atol=0.02)
    assert KDTree(shape.points).query(shape.keypoints["4"])[0] < 1e-9


def test_bhcp_is_stood_upright_with_its_keypoints(tmp_path):
    meshes = [generated_mesh("airplane", 100 + seed) for seed in range(5)]
    noses = [mesh.vertices[mesh.vertices[:, 2].argmax()] for mesh in meshes]
    for number, (mesh, nose) in enumerate(zip(meshes, noses, strict=True)):
        turn = Rotation.random(random_state=number)
        write_off(
            place(tmp_path / f"BHCP/Plane/{number}.off"), 9 * turn.apply(mesh.vertices), mesh.faces
        )
        x, y, z = 9 * turn.apply(nose)
        place(tmp_path / f"BHCP/gt/plane_gt/{number}.txt").write_text(
            f"VALID\n-1 0 0 0\n\n5 0.3 {x} {y} {z}\n"
        )
    for shape, mesh, nose in zip(
        load_shapes(ROWS["bhcp"] | {"data": tmp_path}), meshes, noses, strict=True
    ):
        assert list(shape.keypoints) == ["1"]
        np.testing.assert_allclose(shape.keypoints["1"], nose, atol=0.12)
        np.testing.assert_allclose(shape.mesh.vertices, mesh.vertices, atol=0.12)


def test_shapes_that_the_encoders_saw_are_barred_from_tests(tmp_path):
    data = tmp_path / "data"
    generate_shapes(
        data,
        0,
        GeneratedSettings().changed(**{"train_per_class": 4, "test_per_class": 3, "damage": 0}),
    )
    shutil.copy(data / "car/train/car_0000.off", place(data / "car/train/abc/model.off"))
    shutil.copy(data / "car/test/car_0000.off", place(data / "car/test/xyz/model.off"))
    out = prepare(data, tmp_path / "out")
    files = [out / name for name in ("catalogue.csv", "all.zarr", "rejected.csv", "split.csv")]
    split_shapes(*files[:3], [], files[3], *SPLITTING)
    for suffix in ("off", "json"):  # a training chair turns up again, under a new name
        shutil.copy(data / f"chair/train/chair_0001.{suffix}", data / f"chair/test/z.{suffix}")

    def annotated(dataset):
        outputs = [out / name for name in ("task.zarr", "task.csv", "task.npz", "about.json")]
        annotate.annotate_set(
            files[1],
            files[3],
            files[0],
            *outputs,
            dataset,
            "",
            False,
            out / "cache",
            LibrarySettings(),
        )
        return Annotations.load(out / "task.npz"), read_json(out / "about.json")

    shapes, about = annotated(ROWS["generated"] | {"data": str(data), "categories": ["chair"]})
    ((train, test),) = shapes.folds("chair", 4, 0)
    assert (about["tested"], about["dropped"]) == (3, 1)
    assert (test.tolist(), train.tolist()) == ([0, 1, 2], [4, 5, 6, 7])
    shapes, about = annotated(write_shapenetpart(tmp_path, ["abc", "xyz"]))
    assert shapes.seen.tolist() == [True, False]
    assert (about["dropped"], about["splatted"]) == (1, 2)


def test_cross_validation_tests_each_shape_once():
    empty = np.full(20, "")
    shapes = Annotations(np.repeat(["a", "b"], 10), empty, empty, np.arange(20) == 13, *[None] * 5)
    folds = shapes.folds("b", 4, seed=0)
    assert sorted(np.concatenate([test for _, test in folds])) == [10, 11, 12, *range(14, 20)]
    assert all(not set(train) & set(test) and train.min() >= 10 for train, test in folds)
