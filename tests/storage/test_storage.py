import json
import shutil

import h5py
import numpy as np
import pytest
import torch
import zarr
from torch.utils.data import DataLoader

from shapecode.storage.codes import Codes, read_codes, write_codes
from shapecode.storage.rasters import RasterStore, write_store
from shapecode.storage.records import read_rows, write_rows
from shapecode.support.errors import BadFileError
from shapecode.training.dataset import RasterDataset

SETTINGS = {"points": {"count": 4}, "voxels": {"resolution": 2}}
POINTS = np.random.default_rng(0).random((1100, 4, 3), np.float32)


def shapes(count):
    for row in range(count):
        yield f"é {row}", {"points": POINTS[row], "voxels": np.full((2, 2, 2), row < 3)}


@pytest.fixture
def store(tmp_path):
    write_store(tmp_path / "a.zarr", shapes(1100), SETTINGS)
    return tmp_path / "a.zarr"


def test_rows_come_back_in_the_order_asked(store):
    opened = RasterStore(store)
    rows = opened.rows_of(["é 1099", "é 0", "é 512", "é 0", "é 511"])
    np.testing.assert_array_equal(opened.read("points", rows), POINTS[[1099, 0, 512, 0, 511]])
    assert opened.read("voxels", rows).any(axis=(1, 2, 3)).tolist() == [0, 1, 0, 1, 0]


def test_plain_zarr_reads_the_store_and_it_has_few_files(store):
    np.testing.assert_array_equal(zarr.open_group(store, mode="r")["points"][:], POINTS)
    assert sum(path.is_file() for path in store.rglob("*")) == 5 + 2 + 2 * 3


def test_losing_any_file_is_noticed_on_opening(store, tmp_path):
    for file in [path for path in store.rglob("*") if path.is_file()]:
        file.rename(tmp_path / "aside")
        with pytest.raises(BadFileError, match=r"a\.zarr"):
            RasterStore(store)
        (tmp_path / "aside").rename(file)


@pytest.mark.parametrize("damage", ["swap", "truncate", "empty"])
def test_a_damaged_file_is_noticed_on_reading(store, damage):
    first, second = store / "points/c/0/0/0", store / "points/c/1/0/0"
    content = {"swap": first.read_bytes(), "truncate": second.read_bytes()[:999], "empty": b""}
    second.write_bytes(content[damage])
    with pytest.raises(BadFileError, match="damaged"):
        RasterStore(store).read("points", np.array([600]))


def test_a_later_version_is_refused(store):
    header = json.loads((store / "zarr.json").read_text())
    header["attributes"]["version"] += 1
    (store / "zarr.json").write_text(json.dumps(header))
    with pytest.raises(BadFileError, match="upgrade shapecode"):
        RasterStore(store)


def test_a_failed_write_keeps_the_old_store(store):
    def interrupted():
        yield from shapes(600)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_store(store, interrupted(), SETTINGS)
    assert len(list(RasterStore(store))) == 1100
    write_store(store, shapes(2), SETTINGS)
    assert RasterStore(store).ids == ["é 0", "é 1"]
    assert [path.name for path in store.parent.iterdir()] == ["a.zarr"]


@pytest.mark.parametrize("beside_a_store", [True, False])
def test_other_files_are_never_overwritten(store, beside_a_store):
    if not beside_a_store:
        shutil.rmtree(store)
        store.mkdir()
    (store / "thesis.tex").write_text("years of work")
    with pytest.raises(BadFileError, match="choose another path"):
        write_store(store, shapes(1), SETTINGS)
    assert (store / "thesis.tex").read_text() == "years of work"


def test_codes_round_trip_and_open_in_plain_h5py(tmp_path):
    means = {"views": POINTS[0], "points": POINTS[1]}
    ids, labels = np.array(["007", "é", "c", "d"]), np.array(["NA"] * 4)
    write_codes(tmp_path / "c.h5", Codes(ids, labels, np.array(["test", "train"] * 2), means))
    test = read_codes(tmp_path / "c.h5").of_split("test")
    assert test.ids.tolist() == ["007", "c"]
    np.testing.assert_array_equal(test.means["points"], POINTS[1, ::2])
    with h5py.File(tmp_path / "c.h5") as file:
        assert file.attrs["version"] == 1
        np.testing.assert_array_equal(file["codes/views"], POINTS[0])


def test_names_that_look_like_numbers_stay_text(tmp_path):
    rows = [["007", "NA"], ["1e3", "null"]]
    write_rows(tmp_path / "a.csv", rows, ["id", "label"])
    assert read_rows(tmp_path / "a.csv").to_numpy().tolist() == rows


def test_a_store_takes_text_and_lists(store):
    opened = RasterStore(str(store))
    for rows, expected in (
        ([600, 2], [600, 2]),
        (["é 7", "é 1"], [7, 1]),
        ("é 5", [5]),
        (-1, [1099]),
        ([], []),
    ):
        np.testing.assert_array_equal(opened.read("points", rows), POINTS[expected])
    assert opened.rows_of("é 12").tolist() == [12]


def test_a_dataset_gives_each_shape_once_through_several_workers(tmp_path):
    write_store(tmp_path / "rasters.zarr", shapes(9), SETTINGS)
    (tmp_path / "metrics").mkdir()
    labels, splits = ["b", "", "c"] * 2 + ["a"] * 3, ["train"] * 6 + ["test"] * 3
    rows = [(f"é {8 - at}", *one) for at, one in enumerate(zip(labels, splits, strict=True))]
    write_rows(tmp_path / "metrics/split.csv", rows, ["id", "label", "split"])
    train = RasterDataset(str(tmp_path))
    train[0]["points"].zero_()
    batches = list(DataLoader(train, batch_size=4, num_workers=2))
    assert train.classes == RasterDataset(tmp_path, "test", "voxels").classes == ["a", "b", "c"]
    assert torch.cat([one["label"] for one in batches]).tolist() == [1, -1, 2] * 2
    np.testing.assert_array_equal(torch.cat([one["points"] for one in batches]), POINTS[8:2:-1])
    assert len(RasterDataset(tmp_path, None)) == 9
