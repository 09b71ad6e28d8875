"""Reading a user's folder, and splitting it."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
import trimesh
from hypothesis import example, given
from hypothesis import strategies as st

from helpers import MESH_FILES, generated_mesh
from preparing import DATASETS, prepare
from shapecode.cli.main import main
from shapecode.datasets.label_files import read_keypoints, read_parts
from shapecode.datasets.own import list_shapes
from shapecode.datasets.selection import own_files
from shapecode.datasets.settings import ClassesSettings, DownloadSettings
from shapecode.datasets.sources import Sources
from shapecode.datasets.splitting import separate_splits, with_test_split
from shapecode.geometry.frame import upright_rotation
from shapecode.io.meshes import read_mesh
from shapecode.io.writing import write_off
from shapecode.runner.settings import Settings
from shapecode.runner.wiring import _listing, fingerprint
from shapecode.storage.rasters import RasterStore
from shapecode.storage.records import read_rows
from shapecode.studies.unicode.data.stages import split_shapes
from shapecode.support.errors import BadFileError

PLAIN = MESH_FILES / "ok/off_plain.off"


def listed(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(PLAIN, folder / name)
    return {entry.id: (entry.label, entry.split) for entry in list_shapes(folder, {})}


@pytest.mark.parametrize(
    "layout",
    [
        {"a/1.off": ("a", "train"), "b/deep/1.OFF": ("b", "train"), "loose.off": ("", "train")},
        {"a/Train/1.off": ("a", "train"), "b/val/1.off": ("b", "validation")},
        {
            "train/a/1.off": ("a", "train"),
            "test/A/1.off": ("a", "test"),
            "test/b/1.off": ("b", "test"),
        },
        {"export/all/a/1.off": ("a", "train"), "export/all/b/1.off": ("b", "train")},
        {"1.off": ("", "train"), "2.off": ("", "train")},
        {f"model {number}/mesh.off": ("", "train") for number in range(8)},
        {"train/1.off": ("", "train"), "test/2.off": ("", "test")},
        {"train/1.off": ("train", "train"), "car/1.off": ("car", "train")},
        {"all/train/x/1.off": ("train", "train"), "all/car/x/1.off": ("car", "train")},
        {"train/test/1.off": ("train", "test"), "car/train/1.off": ("car", "train")},
        {"test/train/1.off": ("train", "test"), "train/car/1.off": ("car", "train")},
        {"a/1.off": ("a", "train"), "b/1.off": ("b", "train"), "test/a/1.off": ("a", "test")},
        {"a/logs/1.off": ("a", "train"), "a/work/1.off": ("a", "train"), "b/1.off": ("b", "train")},
        {"segmented/1.off": ("segmented", "train"), "a/1.points.ply": ("a", "train")},
    ],
)
def test_folders_give_classes_and_splits(tmp_path, layout):
    strays = [
        "notes.txt",
        "a/._1.off",
        ".git/1.off",
        "__MACOSX/a/1.off",
        "out/work/1.off",
        "out/logs/generate.log",
        "segmented/1.parts.ply",
        "translated/a/1.voxels.ply",
    ]
    assert listed(tmp_path, *layout, *strays) == layout


def test_a_linked_class_folder_is_read(tmp_path):
    listed(tmp_path / "elsewhere", "1.off")
    (tmp_path / "data").mkdir()
    (tmp_path / "data/b").symlink_to(tmp_path / "elsewhere")
    assert set(listed(tmp_path / "data", "a/1.off")) == {"a/1.off", "b/1.off"}


@pytest.mark.parametrize(
    "text",
    [
        "path,label\nm/1.off,NA\nm/2.off,007\n",
        "\ufeffMy shapes, 2026\r\n\r\nClass;File name;Notes\r\n"
        " NA ;m\\1.off;a, b\r\n;;\r\n007;./m/2.off\r\n",
        '"PATH"\t"Label"\r"m/2.off"\t"007"\r"m/1.off"\t"NA"\r"m/1.off"\t"NA"',
    ],
)
def test_a_table_of_labels_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "My table.CSV").write_bytes(text.encode())
    (tmp_path / "prices.csv").write_text("item,price\n")
    found = listed(tmp_path, "m/1.off", "m/2.off", "m/unlisted.off")
    assert {name: label for name, (label, _) in found.items()} == {
        "m/1.off": "NA",
        "m/2.off": "007",
        "m/unlisted.off": "",
    }


def test_a_listed_mesh_is_not_also_unlisted_however_its_path_is_spelt(tmp_path):
    rows = [f"{tmp_path}/m/1.off,a", "M/Cafe\u0301.OFF,b", "m/../m/3.off,c"]
    (tmp_path / "labels.csv").write_text("\n".join(["path,label", *rows]))
    listed(tmp_path, "m/1.off", "m/café.off", "m/3.off", "m/4.off")
    for data in (tmp_path, tmp_path / "labels.csv"):
        found = {entry.path.name: entry.label for entry in list_shapes(data, {})}
        assert found == {"1.off": "a", "café.off": "b", "3.off": "c", "4.off": ""}
        assert len(list_shapes(data, {})) == 4


def test_another_studys_downloads_are_not_a_class(tmp_path):
    listed(tmp_path, "a/1.off", "b/1.off", "downloads/ModelNet10/bed/test/1.off")
    sources = Sources(
        tmp_path, DownloadSettings(folder=str(tmp_path / "downloads")), Settings().sources
    )
    entries = list_shapes(tmp_path, sources.located(DATASETS["own"]))
    assert [entry.label for entry in entries] == ["a", "b"]


def test_a_folder_that_cannot_be_listed_is_an_error(tmp_path, monkeypatch, capsys):
    listed(tmp_path, "a/1.off", "locked/1.off")
    scan = os.scandir

    def refusing(path):  # root may list any folder
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return scan(path)

    monkeypatch.setattr(os, "scandir", refusing)
    with pytest.raises(BadFileError, match="locked: cannot be listed"):
        list_shapes(tmp_path, {})
    (tmp_path / "unmounted").symlink_to("/nowhere")
    assert main(["inspect", str(tmp_path)]) == 1
    printed = capsys.readouterr()
    assert "a/1.off" in printed.out and "locked" in printed.err and "unmounted" in printed.err


def test_files_beside_a_mesh_count_as_part_of_it(tmp_path):
    def seen():
        _listing.cache_clear()
        entries = list_shapes(tmp_path / "data", {})
        files = [file for kind in ("meshes", "parts") for file in own_files(entries, kind)]
        store = RasterStore(
            prepare(tmp_path / "data", tmp_path / "out", dataset="own") / "all.zarr"
        )
        return fingerprint([(file, "") for file in files])(None), store.contents()

    (data := tmp_path / "data").mkdir()
    box = trimesh.creation.box([1, 2, 3])
    box.export(data / "a.gltf")
    np.savetxt(data / "b.vert", box.vertices)
    np.savetxt(data / "b.tri", box.faces + 1, "%d")
    (data / "a.seg").write_text("part\n" * 8)
    first = seen()
    trimesh.creation.box([1, 2, 1]).export(tmp_path / "other.gltf")
    for buffer in tmp_path.glob("*.bin"):
        shutil.copy(buffer, data)
    second = seen()
    np.savetxt(data / "b.tri", box.faces[:6] + 1, "%d")
    third = seen()
    (data / "a.seg").rename(data / "b.SEG")
    assert len({first[0], second[0], third[0], seen()[0]}) == 4
    assert np.not_equal(first[1], second[1]).tolist() == [True, False]
    assert np.not_equal(second[1], third[1]).tolist() == [False, True]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"path,label\n1.off,a\n1.off,b", "line 3: 1.off was listed with another label"),
        (b"path,label,split\n1.off,a,dev", "line 2: the split 'dev'"),
        (b"path,label\n1.off,a,b", "line 2 has more cells"),
        (b"path,label\n1.off,a\0", "NUL"),
        (b"1.off,a", "no header row"),
        (b'path,label\n1.off,"a\n2.off,b"\n', "line 2 opens a quote"),
        (b'path,label,note\n1.off,a,"old\n2.off,b\n', "line 2 opens a quote"),
        (b"path,label,Label\n1.off,a,b", "'label' and 'Label' mean the same"),
        ("path,label\n1.off,café".encode("cp1252"), "UTF-8"),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "labels.csv").write_bytes(content)
    with pytest.raises(BadFileError, match=rf"labels\.csv: .*{cause}"):
        listed(tmp_path, "1.off")


@given(st.integers(0, 1000), st.booleans())
@example(389, False)  # a tiny class whose shapes a large one holds too
def test_every_class_trains_and_no_copy_spans_two_splits(seed, has_test):
    rng = np.random.default_rng(seed)
    labels = np.repeat(["big", "small", "two", "one", ""], [60, 9, 2, 1, 3])
    given = rng.choice(["train", "test"], len(labels), p=[0.7, 0.3]) if has_test else "train"
    content = rng.integers(400, size=len(labels)).astype(str)
    shapes = pd.DataFrame({"label": labels, "split": given, "content": content})
    result = separate_splits(with_test_split(shapes, 0.15, seed), 0.1, seed)
    assert (result.groupby("content").split.nunique() == 1).all()
    assert set(result.content) == set(content)
    assert set(result.label[result.split == "train"]) >= {"big", "small", "two", "one"}


@pytest.mark.parametrize("up", ["y", "z"])
def test_the_up_axis_is_found_and_a_copy_in_another_format_stays_with_its_original(tmp_path, up):
    for label in ("table", "car"):
        (folder := tmp_path / "data" / label).mkdir(parents=True)
        for number in range(6):
            mesh = generated_mesh(label, number)
            vertices = mesh.vertices @ upright_rotation(up)
            write_off(folder / os.fsdecode(b"%d \xff.off" % number), vertices, mesh.faces)
            trimesh.Trimesh(25.4 * vertices, mesh.faces[::-1]).export(folder / f"{number}.stl")
    out = prepare(tmp_path / "data", tmp_path / "out", dataset="own")
    files = [out / name for name in ("catalogue.csv", "all.zarr", "rejected.csv", "split.csv")]
    split_shapes(*files[:3], [], files[3], 0, True, False, ClassesSettings())
    assert set(read_rows(files[0]).up) == {up}
    shapes = read_rows(files[3])
    assert len(shapes) == 24 and set(shapes.split) == {"train", "validation", "test"}
    assert (shapes.groupby(shapes.id.str.extract(r"(.*/\d)")[0]).split.nunique() == 1).all()


def test_parts_may_be_given_by_vertex_or_by_face(tmp_path):
    mesh, file = read_mesh(PLAIN), tmp_path / "a.seg"
    high = mesh.vertices[:, 2] > 1
    file.write_text("# parts\n" + "\r\n".join(np.where(high, " top", "base")) + "\n\n")
    by_face = np.where(high[mesh.faces].sum(axis=1) > 1, "top", "base")
    assert read_parts(PLAIN, file, mesh).tolist() == by_face.tolist()
    file.write_text("\n".join(by_face))
    assert read_parts(PLAIN, file, mesh).tolist() == by_face.tolist()
    # A back face at the end is dropped on reading, but has its line.
    write_off(tmp_path / "a.off", mesh.vertices, np.vstack([mesh.faces, mesh.faces[:1, ::-1]]))
    file.write_text("\n".join([*by_face, "back"]))
    assert read_parts(tmp_path / "a.off", file, mesh)[:20].tolist() == by_face.tolist()
    file.write_text("a\nb\n")
    with pytest.raises(BadFileError, match="2 labels, but the mesh has 12 vertices and 20 faces"):
        read_parts(PLAIN, file, mesh)


def test_keypoints_are_read_by_their_columns_names(tmp_path):
    (tmp_path / "k.csv").write_text("Z;Y;X;Name\n3;2;1e0;Nose\n")
    assert read_keypoints(tmp_path / "k.csv")["nose"].tolist() == [1, 2, 3]
    (tmp_path / "k.csv").write_text("name;x;y;z\nnose;1,5;2;3\n")
    with pytest.raises(BadFileError, match=r"line 2.*decimal points"):
        read_keypoints(tmp_path / "k.csv")
