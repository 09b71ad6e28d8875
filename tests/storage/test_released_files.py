"""Files that earlier releases wrote, beside what those releases computed from them."""

import json
import lzma
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import trimesh

import pinned
from helpers import MESH_FILES, TESTS, generated_mesh
from own_project import build
from shapecode.api import BadFileError, Library, Model
from shapecode.cli.main import main
from shapecode.embedders.segmentation import categories_named
from shapecode.embedders.transformers import dino
from shapecode.geometry.frame import upright_rotation
from shapecode.geometry.local_features import local_features
from shapecode.io.writing import write_off
from shapecode.matching.registration.shape_space import shape_space
from shapecode.storage.codes import read_codes, write_codes
from shapecode.storage.rasters import RasterStore
from shapecode.storage.run_record import read_runs
from shapecode.training.frozen import load_model
from shapecode.training.point_code import load_categories
from small_sets import need
from tiny_training import NAMES, random_shapes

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
    (category,) = categories_named(model.files, "chair").values()
    cloud = RasterStore(RELEASED / "rasters.zarr").read("points", np.array([0]))[0]
    code = read_codes(RELEASED / "0.2.0/codes.h5").means["voxels"][0]
    probabilities = category.head.probabilities(local_features(cloud), code).mean(axis=0)
    assert dict(zip(category.parts, probabilities, strict=True)) == pytest.approx(then, abs=1e-4)
    found = model.segment((chair.vertices @ upright_rotation("-x", "y"), chair.faces))
    assert (found.category, found.up, found.front) == ("chair", "-x", "y")


def test_codes_that_name_no_model_are_searched_only_beside_its_file(tmp_path, capsys):
    stored = read_codes(RELEASED / "0.1.0/codes.h5")
    write_codes(tmp_path / "codes.h5", replace(stored, model=""))
    words = ["search", MESH_FILES / "ok/off_plain.off", "--up", "y", "--in", tmp_path / "codes.h5"]
    words = [*map(str, words), "--model", str(RELEASED / "0.1.0")]
    for beside, status in ((None, 1), ("0.2.0", 1), ("0.1.0", 0)):
        if beside:
            shutil.copy(RELEASED / beside / "model.safetensors", tmp_path)
        assert main(words) == status
        assert ("another model's" in capsys.readouterr().err) == status


@pytest.mark.parametrize("name", ["model", "classifier", "parts"])
def test_zeroed_bytes_are_noticed_in_a_file_with_no_checksum(tmp_path, name):
    file = shutil.copytree(RELEASED / "0.2.0", tmp_path / "model") / f"{name}.safetensors"
    content = file.read_bytes()
    middle = len(content) - (len(content) - int.from_bytes(content[:8], "little")) // 2
    file.write_bytes(content[:middle] + bytes(len(content) - middle))
    with pytest.raises(BadFileError, match="damaged"):
        damaged = Model(file.parent)
        damaged.classes(), damaged.files.categories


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
    found = head.probabilities(local_features(cloud), code)
    assert found[:8, 0].tolist() == pytest.approx(then["parts"], abs=1e-4)


@pytest.fixture
def folder(tmp_path, monkeypatch, request):
    """A release's files, by default 0.4.0's, beside the shapes that they were made from."""
    release = RELEASED / getattr(request, "param", "0.4.0")
    monkeypatch.chdir(shutil.copytree(release, tmp_path / "released"))
    for packed in Path("model").glob("*.xz"):  # its weights were pruned, so that it packs small
        packed.with_suffix("").write_bytes(lzma.decompress(packed.read_bytes()))
    for kind in ("chair", "car"):
        write_off(Path(f"{kind}.off"), *build(kind, 99)[:2])
        write_off(Path(f"{kind}0.off"), *build(kind, 0)[:2])


@pytest.mark.parametrize("folder", ["0.5.0"], indirect=True)
def test_a_model_of_version_4_its_added_encoder_and_parts_of_version_3_give_what_they_gave(folder):
    then, model = json.loads(Path("computed.json").read_text()), Model("model")
    axes = {"up": "z", "front": "-y"}
    for via in (*NAMES, "depth"):
        code = model.encode("chair.off", via=via, **axes)
        assert code[:8].tolist() == pytest.approx(then[via], abs=1e-3)
    decoded = {to: np.abs(model.decode(code, to).astype(float)).mean() for to in NAMES}
    assert decoded == pytest.approx(then["decoded"], rel=0.02)
    found = model.classify("chair.off", **axes).probabilities
    assert found == pytest.approx(then["probabilities"], abs=1e-4)
    assert np.bincount(model.segment("chair.off", **axes).labels).tolist() == then["parts"]


def test_a_whole_model_folder_gives_what_it_gave(folder):
    then, model = json.loads(Path("folder.json").read_text()), Model("model")
    found = model.classify("chair.off")._asdict()
    assert found.pop("probabilities") == pytest.approx(then["prediction"].pop("probabilities"))
    # A confidence now allows for classes that the model does not know.
    assert 0.9 < found.pop("confidence") <= then["prediction"].pop("confidence")
    assert found == then["prediction"]
    assert np.bincount(model.segment("chair.off").labels).tolist() == then["parts"]
    hits = model.search("chair.off", ["chair0.off", "car0.off"])
    assert [hit.distance for hit in hits] == pytest.approx(then["distances"], abs=2e-3)


@pytest.mark.parametrize(
    ("folder", "store", "options", "within"),
    [
        ("0.4.0", "geometric.h5", {"code": "geometric"}, 0.005),
        ("0.4.0", "ready.h5", {}, 0.1),
        ("0.4.0", "codes.h5", {"model": "model"}, 0.005),
        ("0.5.0", "geometric.h5", {"code": "geometric"}, 0.005),
        ("0.5.0", "ready.h5", {}, 0.1),
        # This model is kept without its orienter, which is large.
        ("0.5.0", "codes.h5", {"model": "model", "up": "z", "front": "-y"}, 0.005),
    ],
    indirect=["folder"],
)
def test_stored_codes_are_still_those_of_their_shapes(folder, store, options, within):
    need(*[dino.WEIGHTS][: store == "ready.h5"])
    library, names = Library(**options), ["chair.off", "car.off"]
    for name, (first, _) in library.search(names, store).items():
        assert first.name == name and first.distance < within
    assert library.encode([store, *names]).names == names


def test_match_details_a_shape_space_and_a_run_record_keep_their_form(folder):
    laid = [trimesh.load(f"registered/b{number}.ply", process=False) for number in (1, 2)]
    then = np.load("registered/collection/shape_space.npz")
    space = shape_space(np.stack([one.vertices for one in laid]), then["trusted"], then["mean"])
    for name in ("aligned", "sizes", "scores"):
        np.testing.assert_allclose(getattr(space, name), then[name], atol=1e-6)
    assert (
        main(
            [
                "match",
                "registered/b1.ply",
                "registered/b2.ply",
                "-o",
                "map.txt",
                "--details",
                "now.json",
            ]
        )
        == 0
    )
    before, now = (json.loads(Path(name).read_text()) for name in ("match.json", "now.json"))
    assert {key: type(one) for key, one in now.items()} == {
        key: type(one) for key, one in before.items()
    }
    assert [(run["version"], run["targets"]) for run in read_runs(Path())] == [("0.4.0", ["model"])]


@pytest.mark.parametrize(("code", "within"), [("geometric", 0.005), ("ready", 0.1)])
def test_the_pinned_codes_have_not_moved(code, within):
    need(*[dino.WEIGHTS][: code == "ready"])
    moves = np.subtract(pinned.codes(code), json.loads(pinned.PINNED.read_text())[code])
    assert np.linalg.norm(moves, axis=1).max() < within


@pytest.mark.parametrize("method", ["drape", "drc", "ravac"])
def test_the_pinned_maps_have_not_moved(method):
    then = json.loads(pinned.PINNED.read_text())[method]
    assert np.mean(np.equal(pinned.maps(method), then)) > 0.9
