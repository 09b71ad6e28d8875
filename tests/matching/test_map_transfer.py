import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from helpers import ball, mesh_of
from shapecode.datasets.deformable.landmarks import read_landmarks
from shapecode.datasets.label_files import read_labels
from shapecode.io.mesh_file import MeshFile
from shapecode.io.meshes import read_mesh
from shapecode.io.polygons import Texture
from shapecode.io.writing import write_textured_obj
from shapecode.matching.result import Match
from shapecode.matching.texturing import transfer_texture
from shapecode.support.errors import BadFileError


def saved(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    return tmp_path / name


@pytest.mark.parametrize(
    "text",
    [
        "1 20\n3 4",
        "Pose 2\nsource target name\n1.0e+00 2.0e+01 nose\n3 4 left heel",
        "\ufeffsource,target\r\n1,20\r\n,\r\n3,4,\r\n",
        'Marks\n\n"1";"20"\n3.0\t4 # the nose\n',
        "target source\n20 1\n4 3\n4 3\n",
        "# target source\n20 1\n4 3\n",
        "Vertex on target;Vertex on source\n20;1\n4;3\n",
    ],
)
def test_landmarks_as_people_save_them(tmp_path, text):
    assert read_landmarks(saved(tmp_path, "m.csv", text), [9, 30]).tolist() == [[1, 20], [3, 4]]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "no landmarks"),
        ("1 2 3", "line 1 is not"),
        ("Picked the target, then the source\n1 2", "line 1 names the target first"),
        ("1 2\n1.500 2", "line 2 is not"),
        ("NaN 2\n1 3", "line 1 is not"),
        ("#REF!,2\n1,3", "line 1 is not"),
        ("9 2", "run from 0 to 8"),
        ("1 -1", "has no -1"),
        ("1 2\n1 3", "two targets"),
        ("1\0 \x002\0", "not UTF-8"),
    ],
)
def test_bad_landmarks_name_the_cause(tmp_path, text, reason):
    with pytest.raises(BadFileError, match=reason):
        read_landmarks(saved(tmp_path, "m.txt", text), [9, 30])


def test_labels_are_any_text_and_must_be_one_a_vertex(tmp_path):
    path = saved(tmp_path, "l.csv", '\ufeffleft arm;\r\n\r\n"a, b"\r\n007\r\n')
    assert read_labels(path, {"vertices": 3}).tolist() == ["left arm", "a, b", "007"]
    with pytest.raises(BadFileError, match="header"):
        read_labels(path, {"vertices": 2})
    with pytest.raises(BadFileError, match="2 columns"):
        read_labels(saved(tmp_path, "two.csv", "7,arm\n"), {"vertices": 1})


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.obj", "v 0 0 0 1 0 0\nv\t1 0 0 0 1 0 # green\nv 0 1 0 0 0 0.2\nf 1 2 3"),
        ("a.off", "COFF\n3 1 0\n0 0 0 255 0 0 9\n1 0 0 0 255 0 9\n0 1 0 0 0 51 9\n3 0 1 2"),
        ("b.off", "CNOFF 3 1 0\n0 0 0 0 0 1 1 0 0\n1 0 0 0 0 1 0 1 0\n0 1 0 0 0 1 0 0 .2\n3 0 1 2"),
    ],
)
def test_colours(tmp_path, name, text):
    expected = [[255, 0, 0], [0, 255, 0], [0, 0, 51]]
    assert MeshFile(saved(tmp_path, name, text)).colours().tolist() == expected


def test_a_texture_survives_polygons_negative_indices_and_a_move_of_folder(tmp_path):
    points = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 .5\nvt .5 .5\nvt .5 0\nvt 0 0\n"
    path = saved(
        tmp_path, "a.obj", f"mtllib my skin.mtl\n{points}usemtl fur\nf 1/4 2/3/1 -2/-3 4/1"
    )
    mesh, copy = read_mesh(path), tmp_path / "out/b.obj"
    copy.parent.mkdir()
    write_textured_obj(copy, mesh, MeshFile(path).texture(), copy.parent)
    again = read_mesh(copy)
    texture = MeshFile(copy).texture()
    assert np.array_equal(texture.corners, again.triangles[..., :2] / 2)
    assert texture.materials.tolist() == ["fur", "fur"]
    assert texture.libraries[0].resolve() == tmp_path.resolve() / "my skin.mtl"


def test_a_carried_texture_is_not_smeared_across_a_seam():
    target, fine = ball(3), ball(4)
    source = mesh_of(Rotation.from_rotvec([1, 2, 3]).apply(fine.vertices), fine.faces)
    # Each half of the ball is a flat picture of itself, and the two lie far apart.
    upper = target.triangles[..., 2].mean(axis=1) > 0
    corners = target.triangles[..., :2] + 10 * upper[:, None, None]
    dense = KDTree(target.vertices).query(source.vertices)[1]
    offsets = (source.vertices - target.vertices[dense]) / np.sqrt(target.area)
    found = Match(dense, offsets=offsets)
    carried = transfer_texture(source, target, Texture(corners, upper.astype(str), []), found)
    shifts = carried.corners - source.triangles[..., :2]
    assert np.abs(shifts - 10 * (carried.materials == "True")[:, None, None]).max() < 0.02
    heights = source.triangles[..., 2].mean(axis=1)
    assert np.array_equal(
        (carried.materials == "True")[abs(heights) > 0.2], heights[abs(heights) > 0.2] > 0
    )
