import base64
import json
import struct
from contextlib import suppress
from unittest.mock import patch

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from helpers import MESH_FILES, generated_mesh
from shapecode.datasets.own import list_shapes
from shapecode.geometry.mesh import area_vectors, triangle_areas
from shapecode.io import rows as lines
from shapecode.io import scanning
from shapecode.io.finding import find_meshes
from shapecode.io.meshes import parse_polygons, read_mesh
from shapecode.io.polygons import FormatError
from shapecode.io.reading import MAX_FILE_BYTES
from shapecode.shape.loading import load
from shapecode.support.errors import BadFileError

GOOD = json.loads((MESH_FILES / "ok.json").read_text(encoding="utf-8"))
BAD = json.loads((MESH_FILES / "bad.json").read_text(encoding="utf-8"))
PLAIN = read_mesh(MESH_FILES / "ok/off_plain.off")
CAUSES = {
    "empty": "empty",
    "html": "web page",
    "lfs": "LFS",
    "header_only": "counts",
    "truncated": "cut short",
    "index_one": "count from 1",
    "index_too": "out of range",
    "index_zero": "counts from 1",
    "nan": "NaN",
    "zero_area": "zero area",
    "no_faces": "no faces",
    "lines_only": "no faces",
    "two_billion_vertices": "2,000,000,000",
    "two_billion_faces": "exceeds",
    "negative": "negative",
    "decimal": "commas",
    "missing": "absent.bin",
    "node": "cycle",
    "random": "not OBJ",
    "._": "macOS",
}


@pytest.mark.parametrize("name", GOOD)
def test_good_files_have_their_true_measures(name):
    mesh, truth = read_mesh(MESH_FILES / "ok" / name), GOOD[name]
    close = {"rtol": 0, "atol": 1e-5 * np.ptp(truth["bounds"], axis=0).max()}
    areas = triangle_areas(mesh.triangles)
    centroid = np.average(mesh.triangles.mean(axis=1), axis=0, weights=areas)
    assert mesh.area == pytest.approx(truth["area"], rel=1e-5, abs=0)
    np.testing.assert_allclose(mesh.bounds, truth["bounds"], **close)
    np.testing.assert_allclose(centroid, truth["surface_centroid"], **close)
    if truth["file_order_is_reference"]:
        low, high = mesh.bounds
        relative = (mesh.vertices[:12] - low) / (high - low)
        np.testing.assert_allclose(relative, PLAIN.vertices / PLAIN.bounds[1], atol=1e-5)


@pytest.mark.parametrize("name", BAD)
def test_bad_files_are_refused_with_name_and_cause(name):
    (cause,) = (cause for start, cause in CAUSES.items() if name.startswith(start))
    with pytest.raises(BadFileError) as refusal:
        read_mesh(MESH_FILES / "bad" / name)
    assert name in str(refusal.value)
    assert cause in refusal.value.cause


@pytest.mark.parametrize(
    ("suffix", "options"),
    [
        ("off", {}),
        ("obj", {"include_normals": True}),
        ("ply", {"encoding": "ascii"}),
        ("ply", {"vertex_normal": True}),
        ("stl", {}),
        ("stl", {"file_type": "stl_ascii"}),
        ("glb", {}),
    ],
)
def test_reads_what_trimesh_writes(tmp_path, suffix, options):
    mesh = generated_mesh("mug")
    path = tmp_path / f"mug.{suffix}"
    trimesh.Trimesh(mesh.vertices, mesh.faces, process=False).export(path, **options)
    np.testing.assert_allclose(read_mesh(path).triangles, mesh.triangles, atol=1e-6)


@pytest.mark.parametrize(
    "name", ["off_plain.off", "obj_plain.obj", "ply_ascii.ply", "stl_ascii.stl"]
)
@pytest.mark.parametrize(
    "retype",
    [
        str.upper,
        str.lower,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", " \n\n  ").replace(" ", "\t "),
        lambda text: "File of a block\n\n" + text,
        lambda text: "Version 2 of my block\n" + text.rstrip(),
    ],
)
def test_typing_habits_change_nothing(tmp_path, name, retype):
    source, path = MESH_FILES / "ok" / name, tmp_path / name
    path.write_bytes(retype(source.read_text()).encode())
    np.testing.assert_array_equal(read_mesh(path).triangles, read_mesh(source).triangles)


@given(st.sampled_from(sorted(GOOD)), st.integers(0, 2**32 - 1))
def test_damage_gives_a_refusal_or_a_valid_mesh(tmp_path_factory, name, seed):
    rng, path = np.random.default_rng(seed), tmp_path_factory.mktemp("damaged") / name
    for _ in range(10):
        content = np.fromfile(MESH_FILES / "ok" / name, np.uint8)
        content[rng.integers(len(content), size=2)] = rng.choice(list(b"-9e \n\xff\0"), 2)
        content[: rng.choice([len(content), rng.integers(len(content))])].tofile(path)
        with suppress(BadFileError):
            assert 0 < read_mesh(path).area < np.inf


@given(st.lists(st.floats(0.2, 2), min_size=4, max_size=12), st.integers(0, 1000))
def test_concave_polygons_keep_their_area_and_winding(tmp_path_factory, radii, seed):
    radii, step = np.array(radii), 2 * np.pi / len(radii)
    angles = step * np.arange(len(radii))
    turn = Rotation.random(random_state=seed)
    ring = turn.apply(np.stack([radii * np.cos(angles), radii * np.sin(angles), 0 * radii], axis=1))
    path = tmp_path_factory.mktemp("star") / "star.obj"
    corners = " ".join(str(index + 1) for index in range(len(ring)))
    path.write_text("".join(f"v {x} {y} {z}\n" for x, y, z in ring) + f"f {corners}\n")
    mesh = read_mesh(path)
    area = (radii * np.roll(radii, 1)).sum() * np.sin(step) / 2
    assert mesh.area == pytest.approx(area)
    assert area_vectors(mesh.triangles).sum(axis=0) == pytest.approx(turn.apply([0, 0, area]))


def test_back_face_cut_along_the_other_diagonal_counts_once(tmp_path):
    path = tmp_path / "sheet.obj"
    path.write_text("v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nf 1 2 3 4\nf 4 3 \\\n2 1\n")
    mesh = read_mesh(path)
    assert (mesh.area, mesh.source_faces.tolist()) == (2, [0, 0])


def test_big_endian_ply_with_mixed_faces(tmp_path):
    header = (
        "ply\nformat binary_big_endian 1.0\nelement vertex 5\n"
        + "".join(f"property double {axis}\n" for axis in "xyz")
        + "element face 2\nproperty list ushort uint vertex_index\nproperty float quality\n"
    )
    body = struct.pack(">15d", 0, 0, 0, 2, 0, 0, 2, 1, 0, 0, 1, 0, 0, 0, 3)
    body += struct.pack(">H4If", 4, 0, 1, 2, 3, 0.5) + struct.pack(">H3If", 3, 0, 1, 4, 0.5)
    (tmp_path / "a.ply").write_bytes(f"{header}end_header\n".encode() + body)
    assert read_mesh(tmp_path / "a.ply").area == 2 + 3


def write_gltf(path, positions, mode, uri=None, **extra):
    data = np.array(positions, "<f4").tobytes()
    document = {
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0} | extra.pop("node", {})],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": mode}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4}],
        "bufferViews": [{"buffer": 0, "byteLength": len(data)}],
        "buffers": [{"uri": uri or "data:;base64," + base64.b64encode(data).decode()}],
    }
    path.write_text(json.dumps(document | extra))
    return path


@pytest.mark.parametrize(("mode", "order"), [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])])
def test_gltf_strips_and_fans_under_a_transform(tmp_path, mode, order):
    square = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)])[order]
    turn = Rotation.random(random_state=1)
    node = {"rotation": turn.as_quat().tolist(), "scale": [2, 3, 1], "translation": [1, 2, 3]}
    mesh = read_mesh(write_gltf(tmp_path / "a.gltf", square, mode, node=node))
    np.testing.assert_allclose(mesh.vertices, turn.apply(square * [2, 3, 1]) + np.array([1, 2, 3]))
    np.testing.assert_allclose(area_vectors(mesh.triangles), [turn.apply([0, 0, 3])] * 2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"uri": "../other.bin"}, "outside"),
        ({"uri": "file:///other.bin"}, "outside"),
    ],
)
def test_gltf_refusals(tmp_path, options, cause):
    with pytest.raises(BadFileError, match=cause):
        read_mesh(write_gltf(tmp_path / "a.gltf", np.eye(4, 3), 6, **options))


def test_files_past_the_limit_are_refused_unread(tmp_path):
    with (tmp_path / "huge.obj").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(BadFileError, match="limit of 1 GiB"):
        read_mesh(tmp_path / "huge.obj")


def test_folder_scans_skip_side_files():
    assert {path.name for path in find_meshes(MESH_FILES / "ok")} == set(GOOD)
    assert set(BAD) - {path.name for path in find_meshes(MESH_FILES)} == {"._resource_fork.off"}


@pytest.mark.parametrize("name", [f"ok/{name}" for name in GOOD] + [f"bad/{name}" for name in BAD])
def test_the_compiled_reader_gives_what_the_general_ones_do(monkeypatch, name):
    def outcome():
        try:
            return [np.asarray(one).tolist() for one in vars(read_mesh(MESH_FILES / name)).values()]
        except BadFileError as error:
            return error.cause

    general = outcome()
    monkeypatch.setattr(lines, "MIN_SCANNED_BYTES", 0)
    assert outcome() == general


@given(st.sampled_from(["off_plain.off", "obj_v_vt_vn.obj"]), st.integers(0, 10**6))
@settings(max_examples=1500)
def test_the_compiled_reader_never_reads_a_damaged_file_differently(tmp_path_factory, name, seed):
    rng, content = np.random.default_rng(seed), bytearray((MESH_FILES / "ok" / name).read_bytes())
    for at in rng.integers(len(content), size=rng.integers(3)):
        content[at : at + rng.integers(3)] = rng.choice(
            list(b"0189 \t\r\n-+.eE/#\\vf,"), rng.integers(3)
        ).tolist()
    (path := tmp_path_factory.getbasetemp() / name).write_bytes(content)
    outcomes = []
    for least in (0, 10**9):
        with patch.object(lines, "MIN_SCANNED_BYTES", least):
            try:
                outcomes.append(parse_polygons(path)[:3])
            except FormatError as error:
                outcomes.append(str(error))
    if str in map(type, outcomes):
        assert outcomes[0] == outcomes[1]
    else:
        for compiled, general in zip(*outcomes, strict=True):
            np.testing.assert_allclose(compiled, general, rtol=1e-15)


@given(st.floats(-1e15, 1e15), st.sampled_from(["%.6f", "%.9g", "%.6E", "%.17g"]))
def test_the_compiled_reader_reads_numbers_as_python_does(number, form):
    text = form % (number if abs(number) > 1e-200 else 0)
    (read,), _ = scanning.scan(
        f"{text}\n".encode(), np.array([0]), np.array([len(text)]), len(text), False
    )
    assert read == pytest.approx(float(text), rel=5e-16, abs=0)


def test_toscas_own_files_count_from_one(tmp_path):
    np.savetxt(tmp_path / "cat0.vert", PLAIN.vertices)
    with pytest.raises(BadFileError, match=r"cat0\.tri, are missing"):
        read_mesh(tmp_path / "cat0.vert")
    np.savetxt(tmp_path / "cat0.tri", PLAIN.faces + 1, "%d")
    np.testing.assert_array_equal(read_mesh(tmp_path / "cat0.vert").triangles, PLAIN.triangles)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.pcd", "FIELDS x y z\nSIZE 4 4 4\nTYPE F F 3,(\nPOINTS 1\nDATA ascii\n0 0 0\n"),
        ("a.gltf", '{"scenes": [{"nodes": [0]}], "nodes": [{"matrix": [%s]}]}' % ("9" * 400)),
        ("a.csv", "path,label\n%s.obj,a\n" % ("9" * 400)),
    ],
)
def test_what_fuzzing_found_is_refused_in_one_line(tmp_path, name, content):
    (path := tmp_path / name).write_text(content)
    with pytest.raises(BadFileError, match=r"^[^\n]*$"):
        list_shapes(path, {}) if name == "a.csv" else load(path)
