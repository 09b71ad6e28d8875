import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from helpers import MESH_FILES
from preparing import DATASETS, SPLITTING, prepare
from shapecode.datasets import list_shapes
from shapecode.datasets.generated import BUILDERS
from shapecode.datasets.settings import GeneratedSettings
from shapecode.datasets.splitting import separate_splits, twin_groups
from shapecode.io.meshes import read_mesh
from shapecode.io.writing import write_off
from shapecode.storage.rasters import RasterStore
from shapecode.storage.records import read_rows
from shapecode.studies.unicode.data import stages as rasterise
from shapecode.studies.unicode.data.stages import generate_shapes, split_shapes
from shapecode.support.errors import ShapecodeError


@pytest.mark.parametrize("label", BUILDERS)
@pytest.mark.parametrize("seed", range(4))
def test_generated_labels_and_keypoints_fit_the_written_mesh(tmp_path, label, seed):
    BUILDERS[label](np.random.default_rng(seed)).write(tmp_path / "a.off")
    labels, mesh = json.loads((tmp_path / "a.json").read_text()), read_mesh(tmp_path / "a.off")
    peer = trimesh.load(tmp_path / "a.off", process=False)
    assert len(labels["face_parts"]) == len(peer.faces)
    np.testing.assert_array_equal(mesh.faces, peer.faces[mesh.source_faces])
    assert len(set(labels["face_parts"])) >= 2
    assert trimesh.proximity.closest_point(peer, list(labels["keypoints"].values()))[1].max() < 0.02


@given(st.integers(0, 1000))
def test_splits_share_no_shape_and_the_test_split_is_kept(seed):
    rng = np.random.default_rng(seed)
    shapes = pd.DataFrame(
        {
            "label": rng.choice(list("abc"), 200),
            "split": rng.choice(["train", "test"], 200, p=[0.8, 0.2]),
            "content": rng.integers(300, size=200).astype(str),
        }
    )
    result = separate_splits(shapes, 0.2, seed)
    assert (result.groupby("content").split.nunique() == 1).all()
    assert result[result.split == "test"].equals(shapes[shapes.split == "test"])
    assert set(result.content) == set(shapes.content)
    assert set(result.label[result.split == "validation"]) == set("abc")
    assert 0.1 < (result.split == "validation").sum() / (result.split != "test").sum() < 0.4


def test_shapes_that_are_equal_in_any_representation_are_twins():
    assert twin_groups([list("dcbca"), list("xxyzw")]) == list("ccbca")


def test_a_training_shape_with_a_test_shapes_voxels_is_dropped(tmp_path):
    generate_shapes(
        tmp_path / "data",
        0,
        GeneratedSettings().changed(**{"train_per_class": 3, "test_per_class": 1, "damage": 0}),
    )
    mesh = read_mesh(next(tmp_path.glob("data/lamp/test/*.off")))
    write_off(tmp_path / "data/lamp/train/twin.off", mesh.vertices, mesh.faces[::-1])
    out = prepare(tmp_path / "data", tmp_path / "out")
    files = [out / name for name in ("catalogue.csv", "all.zarr", "rejected.csv", "split.csv")]
    split_shapes(*files[:3], [], files[3], *SPLITTING)
    store = RasterStore(files[1])
    assert len(set(store.contents())) == len(store.ids)
    assert set(store.ids) - set(read_rows(files[3]).id) == {"lamp/train/twin.off"}


def test_the_store_is_the_same_for_any_shard_count(tmp_path):
    generate_shapes(
        tmp_path / "data",
        0,
        GeneratedSettings().changed(**{"train_per_class": 1, "test_per_class": 0, "damage": 0}),
    )
    contents = []
    for shards in (1, 3, 11):  # more shards than shapes, too
        store = prepare(tmp_path / "data", tmp_path / str(shards), shards) / "all.zarr"
        files = [path for path in store.rglob("*") if path.is_file()]
        contents.append({path.relative_to(store): path.read_bytes() for path in files})
        assert len(RasterStore(store).ids) == len(BUILDERS)
    assert contents[0] == contents[1] == contents[2]


@pytest.mark.parametrize(("bad", "stops"), [(1, False), (2, True)])
def test_more_than_one_per_cent_of_bad_files_stops_the_run(tmp_path, bad, stops):
    generate_shapes(
        tmp_path / "data",
        0,
        GeneratedSettings().changed(**{"train_per_class": 12, "test_per_class": 1, "damage": 0}),
    )
    for number in range(bad):
        shutil.copy(MESH_FILES / "bad/nan_vertex.off", tmp_path / f"data/car/train/{number}.off")
    out = prepare(tmp_path / "data", tmp_path / "out")
    files = [out / name for name in ("catalogue.csv", "all.zarr", "rejected.csv", "split.csv")]
    assert read_rows(out / "rejected.csv").id[0] == "car/train/0.off"
    if stops:
        with pytest.raises(ShapecodeError, match=r"(?s)2 of 106 shapes are bad.*1\.off: vertex 4"):
            split_shapes(*files[:3], [], files[3], *SPLITTING)
    else:
        split_shapes(*files[:3], [], files[3], *SPLITTING)
        assert len(read_rows(out / "split.csv")) == 104


def test_shapenet_keeps_ids_as_text_and_passes_over_absent_models(tmp_path):
    (tmp_path / "ShapeNetCore.v2/04256520/abc").mkdir(parents=True)
    (tmp_path / "shrec17").mkdir()
    (tmp_path / "shrec17/all.csv").write_text(
        "id,synsetId,subSynsetId,modelId,split\n007,04256520,0124,abc,val\n008,04256520,04256520,gone,test\n"
        "004004,04256520,04256520,abc,val\n"  # only in SHREC'16's list
    )
    mesh = tmp_path / "ShapeNetCore.v2/04256520/abc/models/model_normalized.obj"
    assert list_shapes(tmp_path, DATASETS["shapenet"]) == [
        ("007", mesh, "sofa", "validation", "0124")
    ]


def test_only_new_and_changed_files_are_rasterised_again(tmp_path, monkeypatch):
    data, read = tmp_path / "data", []
    generate_shapes(
        data,
        0,
        GeneratedSettings().changed(**{"train_per_class": 2, "test_per_class": 0, "damage": 0}),
    )
    prepare(data, tmp_path / "out", 2)
    shutil.copy(MESH_FILES / "ok/obj_plain.obj", data / "boat/train/added.obj")
    shutil.copy(MESH_FILES / "ok/off_plain.off", data / "mug/train/mug_0000.off")
    (data / "car/train/car_0000.off").rename(data / "car/train/moved.off")
    fresh, original = (
        RasterStore(prepare(data, tmp_path / "fresh") / "all.zarr"),
        rasterise.rasterise_entry,
    )
    monkeypatch.setattr(
        rasterise,
        "rasterise_entry",
        lambda path, *rest: read.append(Path(path).name) or original(path, *rest),
    )
    assert RasterStore(prepare(data, tmp_path / "out", 3) / "all.zarr").digest == fresh.digest
    assert read == ["added.obj", "mug_0000.off"]
    next((tmp_path / "out/all.zarr/views").rglob("0/0/0/0")).write_bytes(b"damaged")
    assert RasterStore(prepare(data, tmp_path / "out") / "all.zarr").digest == fresh.digest
