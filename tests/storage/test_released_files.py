"""Files that earlier releases wrote, beside what those releases computed from them."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from helpers import MESH_FILES, TESTS, generated_mesh
from shapecode.api import BadFileError, Model
from shapecode.cli.main import main
from shapecode.geometry.frame import upright_rotation
from shapecode.geometry.local_features import local_features
from shapecode.storage.codes import read_codes, write_codes
from shapecode.storage.rasters import RasterStore
from shapecode.storage.versions import MODEL_FORMAT
from shapecode.storage.weights import write_weights
from shapecode.training.frozen import load_model
from shapecode.training.model import build_model
from shapecode.training.point_code import load_categories
from tiny_training import NAMES, SIZES, random_shapes

RELEASED = TESTS / "released"
RELEASES = ["0.1.0", "0.2.0", "0.3.0"]


@pytest.mark.parametrize("name", NAMES)
def test_a_model_of_version_1_encodes_and_decodes_as_it_did(name):
    model = load_model(RELEASED / "model-1.safetensors")
    then = json.loads((RELEASED / "model-1.json").read_text())[name]
    code = model.encode(name, random_shapes().rasters[name][:1])[0]
    assert code.tolist() == pytest.approx(then["code"], abs=1e-4)
    decoded = model.decoders[name](torch.arange(4.0)[None])
    assert decoded.abs().mean().item() == pytest.approx(then["decoded"], rel=1e-4)


@pytest.mark.parametrize("release", RELEASES)
def test_a_releases_store_codes_and_model_give_what_they_gave(release):
    then = json.loads((RELEASED / release / "computed.json").read_text())
    model, codes = Model(RELEASED / release), read_codes(RELEASED / release / "codes.h5")
    store = RasterStore(RELEASED / "rasters.zarr")
    assert store.digest == then["rasters"]  # every release wrote this same store
    for name, means in codes.means.items():
        raster = store.read(name, store.rows_of(codes.ids[:1]))[0]
        assert model.encode(raster, up="y", front="z") == pytest.approx(means[0], abs=1e-4)
    voxels, code = store.read("voxels", store.rows_of(codes.ids[:1]))[0], codes.means["voxels"][0]
    found = model.classify(voxels, up="y", front="z").probabilities
    assert list(found.values()) == pytest.approx(then["probabilities"], abs=1e-4)
    assert np.abs(model.decode(code, "points")).mean() == pytest.approx(then["decoded"], rel=1e-4)


def test_parts_of_version_1_give_what_they_gave_and_still_find_a_pose():
    then = json.loads((RELEASED / "0.2.0/computed.json").read_text())["parts"]
    model, chair = Model(RELEASED / "0.2.0"), generated_mesh("chair", 99)
    (category,) = model.categories_named("chair").values()
    cloud = RasterStore(RELEASED / "rasters.zarr").read("points", np.array([0]))[0]
    code = read_codes(RELEASED / "0.2.0/codes.h5").means["voxels"][0]
    chances = category.head.chances(local_features(cloud), code).mean(axis=0)
    assert dict(zip(category.parts, chances, strict=True)) == pytest.approx(then, abs=1e-4)
    found = model.segment((chair.vertices @ upright_rotation("-x", "y"), chair.faces))
    assert (found.category, found.up, found.front) == ("chair", "-x", "y")


@pytest.mark.parametrize(("release", "other"), [("0.1.0", "0.2.0"), ("0.2.0", "0.3.0")])
def test_files_that_name_no_model_work_only_with_their_own(tmp_path, capsys, release, other):
    stored = read_codes(RELEASED / release / "codes.h5")
    write_codes(tmp_path / "codes.h5", replace(stored, model=""))
    words = ["search", MESH_FILES / "ok/off_plain.off", "--up", "y", "--in", tmp_path / "codes.h5"]
    assert main([*map(str, words), "--model", str(RELEASED / release)]) == 0
    assert not capsys.readouterr().err
    assert main([*map(str, words), "--model", str(RELEASED / other)]) == 1
    assert "another model's" in capsys.readouterr().err
    mixed = shutil.copytree(RELEASED / release, tmp_path / "mixed")
    shutil.copy(RELEASED / other / "classifier.safetensors", mixed)
    with pytest.raises(BadFileError, match="does not belong"):
        Model(mixed).classes()


@pytest.mark.parametrize("name", ["model", "classifier", "parts"])
def test_zeroed_bytes_are_noticed_in_a_file_with_no_checksum(tmp_path, name):
    file = shutil.copytree(RELEASED / "0.2.0", tmp_path / "model") / f"{name}.safetensors"
    content = file.read_bytes()
    middle = len(content) - (len(content) - int.from_bytes(content[:8], "little")) // 2
    file.write_bytes(content[:middle] + bytes(len(content) - middle))
    with pytest.raises(BadFileError, match="damaged"):
        damaged = Model(file.parent)
        damaged.classes(), damaged.categories_named(None)


def test_a_grid_model_takes_codes_that_name_no_model_only_beside_its_file(tmp_path):
    rasters = RasterStore(RELEASED / "rasters.zarr").rasters
    stored = replace(read_codes(RELEASED / "0.1.0/codes.h5"), model="")
    sizes = SIZES | {"code_size": stored.means["voxels"].shape[1]}
    file, header = tmp_path / "model.safetensors", {"rasters": rasters, "model": sizes}
    write_weights(file, MODEL_FORMAT, build_model(rasters, sizes).state_dict(), header)
    besides = [file, RELEASED / "0.1.0/model.safetensors", tmp_path / "absent"]
    assert [Model(tmp_path).made(stored, one) for one in besides] == [True, False, False]


def test_a_model_of_version_3_and_parts_of_version_2_give_what_they_gave():
    then = json.loads((RELEASED / "0.4.0/computed.json").read_text())
    model, rasters = load_model(RELEASED / "0.4.0/model.safetensors"), random_shapes().rasters
    for name in NAMES:
        code = model.encode(name, rasters[name][:1])
        assert code[0].tolist() == pytest.approx(then[name]["code"], abs=1e-4)
        decoded = model.decode(name, code).float().abs().mean().item()
        assert decoded == pytest.approx(then[name]["decoded"], rel=1e-3)
    head = load_categories(RELEASED / "0.4.0/parts.safetensors")["cloud"].head
    cloud, code = rasters["points"][0].numpy(), np.float32(then["points"]["code"])
    found = head.chances(local_features(cloud), code)
    assert found[:8, 0].tolist() == pytest.approx(then["parts"], abs=1e-4)
