"""Labels and landmarks as people type them."""

import numpy as np
import pytest
import trimesh

from helpers import TESTS
from shapecode.datasets.deformable.landmarks import read_landmarks
from shapecode.datasets.label_files import read_labels, read_parts
from shapecode.datasets.own import list_shapes
from shapecode.io.meshes import read_mesh
from shapecode.io.writing import write_off, write_ply
from shapecode.support.errors import BadFileError
from shapecode.support.text import spellings

TYPED = TESTS / "typed_files"


@pytest.fixture
def parts(tmp_path):
    """Read a file, or text, as the parts of a fan of six faces."""
    rim = [[np.cos(turn), np.sin(turn), 0] for turn in range(7)]
    faces = np.array([[0, face, face + 1] for face in range(1, 7)])
    write_off(path := tmp_path / "a.off", np.array([[0, 0, 1], *rim]), faces)

    def read(file, text=None):
        if text is not None:
            (file := tmp_path / file).write_text(text)
        return read_parts(path, file, read_mesh(path)).tolist()[::2]

    return read


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("two_word_parts_labels.txt", ["left arm", "right arm", "back"]),
        ("numbered_parts_labels.txt", ["seat", "leg 1", "leg 2"]),
        ("indexed.seg", ["leg", "seat", "back"]),
    ],
)
def test_parts_keep_their_names(parts, name, expected):
    assert parts(TYPED / name) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a_labels.txt", "My chair\r\n\r\nLeft Arm:\r\n1, 2\r\nL2\r\n3\r\n4\r\nback\r\n5\t6"),
        ("a_labels.txt", "Left Arm 1 2\nL2 3 4\nback: 5 6"),
        ("a.seg", 'Left Arm\nLeft Arm\nL2,\nL2\n;;\n"back"\nback'),
        ("a.seg", "face;part\n2;Left Arm\n1;Left Arm\n3;L2\n4;L2\n5;back\n6;back"),
        ("a.seg", "# parts\n0 Left Arm\n1 Left Arm\n2\tL2\n3 L2\n4 back\n5 back"),
    ],
)
def test_parts_read_the_same_however_they_were_typed(parts, name, text):
    assert parts(name, text) == ["Left Arm", "L2", "back"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a_labels.txt", "leg 1 3 4\nseat 1 2 5 6", "puts face 1 in 'seat', but it is in 'leg'"),
        ("a_labels.txt", "leg\n0 1 2 3 4 5", "they count from 1"),
        ("a_labels.txt", "leg\n1 2 3 4 5 6 7", "labels face 7, but the mesh has 6"),
        ("a_labels.txt", "1\n1 2 3 4 5 6", "before any part's name"),
        ("a.seg", "leg,0.9\n" * 6, "line 1 has 2 columns"),
    ],
)
def test_unclear_parts_are_refused(parts, name, text, cause):
    with pytest.raises(BadFileError, match=cause):
        parts(name, text)


def test_a_label_may_hold_a_comma_or_start_with_a_hash(tmp_path):
    (tmp_path / "l.txt").write_text("leg, left\n#ff0000\nleg; right")
    assert list(read_labels(tmp_path / "l.txt", {"vertices": 3})) == [
        "leg, left",
        "#ff0000",
        "leg; right",
    ]


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("category_and_label.csv", ["chair", "table"]),
        ("two_spellings_of_an_accent.csv", ["café", "café"]),
    ],
)
def test_tables_give_the_classes_that_were_meant(name, labels):
    assert [entry.label for entry in list_shapes(TYPED / name, {})] == labels


def test_an_open_quote_is_refused_by_its_line():
    with pytest.raises(BadFileError, match="line 3 opens a quote"):
        list_shapes(TYPED / "unclosed_quote.csv", {})


def test_a_comment_does_not_swap_the_columns_of_landmarks():
    found = read_landmarks(TYPED / "landmarks_with_a_comment.txt", [10_000] * 2)
    assert found.tolist() == [[53, 9310], [1204, 877]]


def test_names_that_differ_only_in_spelling_become_one():
    assert set(spellings(["Left  Arm", "Left Arm", "LEFT ARM", "Leg"]).values()) == {
        "Left Arm",
        "Leg",
    }


def test_no_parts_name_ends_a_ply_header(tmp_path):
    box = trimesh.creation.box()
    write_ply(tmp_path / "a.ply", box.vertices, box.faces, ["label 0 end_header", "a\nend_header"])
    assert (tmp_path / "a.ply").read_bytes().count(b"end_header") == 1
    assert trimesh.load(tmp_path / "a.ply").volume == pytest.approx(1)
