"""Meshes from game pipelines, printers and simulations, written by those formats' own libraries."""

import base64
import json
import zipfile

import collada
import DracoPy
import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from helpers import MESH_FILES, generated_mesh, read_shape
from shapecode.io.meshes import read_mesh
from shapecode.support.errors import BadFileError

MUG = generated_mesh("mug")
PEER = trimesh.Trimesh(MUG.vertices, MUG.faces, process=False)
TURN = Rotation.from_euler("xyz", [10, 70, -30], degrees=True)
PLACED = trimesh.transformations.compose_matrix(angles=TURN.as_euler("xyz"), translate=[1, 2, 3])
MOVED = trimesh.transform_points(MUG.vertices, PLACED)
COMPONENTS = {"uint8": 5121, "uint32": 5125, "float32": 5126}


def gltf(path, arrays, packed=b"", **document):
    """Accessor i is arrays[i], and the last buffer view is `packed`."""
    blobs = [*(array.tobytes() for array in arrays), packed]
    document["buffers"] = [
        {"uri": "data:;base64," + base64.b64encode(one).decode()} for one in blobs
    ]
    document["bufferViews"] = [
        {"buffer": at, "byteLength": len(one)} for at, one in enumerate(blobs)
    ]
    document["accessors"] = [
        {
            "bufferView": at,
            "count": len(array),
            "componentType": COMPONENTS[array.dtype.name],
            "type": {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[array[0].size],
        }
        for at, array in enumerate(arrays)
    ]
    path.write_text(json.dumps(document | {"scenes": [{"nodes": [0]}]}))
    return path


@pytest.mark.parametrize("compressed", [False, True])
def test_gltf_is_morphed_and_then_skinned(tmp_path, compressed):
    rest, count = MUG.vertices.astype(np.float32), len(MUG.vertices)
    offsets, share = rest[:, ::-1].copy(), rest[:, 1:2] + 0.5
    joints = np.tile(np.uint8([1, 0, 0, 0]), (count, 1))
    weights = np.c_[share, 1 - share, np.zeros((count, 2))].astype(np.float32)
    unbind = np.float32([np.eye(4), PLACED.T])
    attributes = {"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3}
    primitive, packed = {"attributes": attributes, "indices": 1, "targets": [{"POSITION": 4}]}, b""
    arrays = [rest, MUG.faces.astype(np.uint32).ravel(), joints, weights, offsets, unbind]
    if compressed:
        extras = {5: joints, 6: weights}
        packed = DracoPy.encode(rest, MUG.faces, 24, preserve_order=True, generic_attributes=extras)
        position = DracoPy.decode(packed).get_attribute_by_type(0)["unique_id"]
        draco = {
            "bufferView": 6,
            "attributes": {"POSITION": position, "JOINTS_0": 5, "WEIGHTS_0": 6},
        }
        primitive["extensions"] = {"KHR_draco_mesh_compression": draco}
        arrays[:4] = [0 * array for array in arrays[:4]]
    path = gltf(
        tmp_path / "a.gltf",
        arrays,
        packed,
        meshes=[{"primitives": [primitive], "weights": [1]}],
        skins=[{"joints": [1, 2], "inverseBindMatrices": 5}],
        nodes=[
            {"mesh": 0, "skin": 0, "weights": [0.25], "scale": [9, 9, 9]},
            {"translation": [0, 5, 0], "children": [2]},
            {"scale": [2, 2, 2]},
        ],
    )
    morphed = rest + 0.25 * offsets
    bent = share * 2 * trimesh.transform_points(morphed, PLACED) + (1 - share) * morphed
    np.testing.assert_allclose(
        read_mesh(path).triangles, (bent + np.array([0, 5, 0]))[MUG.faces], atol=1e-4
    )


@pytest.mark.parametrize("count", [0, 1, len(MUG.faces) - 1, len(MUG.faces) + 5, 2**32 - 1])
def test_binary_stl_with_a_wrong_count(tmp_path, count):
    content = PEER.export(file_type="stl")
    (tmp_path / "a.stl").write_bytes(content[:80] + count.to_bytes(4, "little") + content[84:])
    np.testing.assert_allclose(read_mesh(tmp_path / "a.stl").triangles, MUG.triangles, atol=1e-6)


def test_binary_stl_cut_between_facets_is_refused_and_padding_is_not_read(tmp_path):
    content, path = PEER.export(file_type="stl"), tmp_path / "a.stl"
    path.write_bytes(content + b"exported by hand".ljust(100))
    assert len(read_mesh(path).faces) == len(MUG.faces)
    path.write_bytes(content[:-100])
    with pytest.raises(BadFileError, match="cut short"):
        read_mesh(path)


def test_collada_is_placed_by_its_nodes_and_needs_no_texture(tmp_path):
    document = collada.Collada()
    source = collada.source.FloatSource("points", MUG.vertices.ravel(), ("X", "Y", "Z"))
    geometry = collada.geometry.Geometry(document, "mug", "mug", [source])
    (inputs := collada.source.InputList()).addInput(0, "VERTEX", "#points")
    geometry.primitives.append(geometry.createTriangleSet(MUG.faces[:9].ravel(), inputs, "a"))
    rest = MUG.faces[9:]
    geometry.primitives.append(
        geometry.createPolylist(rest.ravel(), np.full(len(rest), 3), inputs, "b")
    )
    document.geometries.append(geometry)
    document.images.append(collada.material.CImage("lost", "lost.png"))
    placing = [collada.scene.MatrixTransform(PLACED.ravel())]
    node = collada.scene.Node("node", [collada.scene.GeometryNode(geometry)], placing)
    document.scenes.append(collada.scene.Scene("scene", [node]))
    document.scene = document.scenes[0]
    document.write(str(path := tmp_path / "a.dae"))
    mesh = read_mesh(path)
    np.testing.assert_allclose(mesh.vertices, MOVED, atol=1e-5)
    np.testing.assert_array_equal(mesh.faces, MUG.faces)
    path.write_text(path.read_text().replace('source="#points"', 'source="#other"'))
    with pytest.raises(BadFileError, match=r"malformed COLLADA|cannot be read"):
        read_mesh(path)


def test_3mf_components_are_placed_as_the_specification_says(tmp_path):
    pytest.importorskip("lib3mf")
    schemas = "http://schemas.openxmlformats.org/package/2006"
    points = "".join(f'<vertex x="{x}" y="{y}" z="{z}"/>' for x, y, z in MUG.vertices)
    faces = "".join(f'<triangle v1="{a}" v2="{b}" v3="{c}"/>' for a, b, c in MUG.faces)
    matrix = " ".join(map(str, PLACED.T[:, :3].ravel()))
    with zipfile.ZipFile(path := tmp_path / "a.3mf", "w") as archive:
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{schemas}/content-types"><Default Extension="rels" ContentType='
            '"application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="model"'
            ' ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/></Types>',
        )
        archive.writestr(
            "_rels/.rels",
            f'<Relationships xmlns="{schemas}/relationships"><Relationship Target="/3D/a.model" '
            'Id="a" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>'
            "</Relationships>",
        )
        archive.writestr(
            "3D/a.model",
            '<model xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02"><resources>'
            f'<object id="1"><mesh><vertices>{points}</vertices><triangles>{faces}</triangles>'
            f'</mesh></object><object id="2"><components><component objectid="1" transform='
            f'"{matrix}"/></components></object></resources><build><item objectid="2" '
            'transform="2 0 0 0 1 0 0 0 1 0 0 0"/></build></model>',
        )
    np.testing.assert_allclose(read_mesh(path).triangles, (MOVED * [2, 1, 1])[MUG.faces], atol=1e-5)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(BadFileError, match="malformed 3MF"):
        read_mesh(path)


def test_vtk_keeps_its_numbering_and_a_volume_gives_its_outside(tmp_path, capfd):
    writers = pytest.importorskip("vtkmodules.vtkIOXML")
    legacy = pytest.importorskip("vtkmodules.vtkIOLegacy")
    head = "# vtk DataFile Version 3.0\na title\nASCII\nDATASET {}\nPOINTS 6 float\n"
    head += "9 9 9  0 0 0  1 0 0  0 1 0  0 0 1  0 0 -1\n"
    bodies = {
        "POLYDATA": ("POLYGONS 1 4\n3 1 2 3\n", 0.5, writers.vtkXMLPolyDataWriter, "a.vtp"),
        "UNSTRUCTURED_GRID": (
            "CELLS 2 10\n4 1 2 3 4\n4 1 3 2 5\nCELL_TYPES 2\n10 10\n",
            2 + 3**0.5,
            writers.vtkXMLUnstructuredGridWriter,
            "a.vtu",
        ),
    }
    for kind, (cells, area, writer, name) in bodies.items():
        (path := tmp_path / "a.vtk").write_text(head.format(kind) + cells)
        source = legacy.vtkDataSetReader(file_name=str(path))()
        writer(file_name=str(tmp_path / name), input_data=source).Write()
        for mesh in map(read_mesh, (path, tmp_path / name)):
            assert mesh.area == pytest.approx(area) and mesh.vertices[0].tolist() == [9, 9, 9]
        path.write_text(head.format(kind)[:-20])
        with pytest.raises(BadFileError, match="malformed VTK"):
            read_mesh(path)
    assert not capfd.readouterr().err


def test_an_obj_of_points_beside_cameras_is_a_cloud_but_a_mesh_with_spare_vertices_is_not(tmp_path):
    points = np.random.default_rng(0).random((5000, 3)).round(5)
    rows = "".join(f"v {x} {y} {z}\n" for x, y, z in points)
    (path := tmp_path / "a.obj").write_text((MESH_FILES / "ok/obj_plain.obj").read_text() + rows)
    cloud = read_shape(path)
    assert cloud.marker_vertices == 12 and (cloud.rows[cloud.loose] == points).all()
    path.write_text(trimesh.creation.icosphere(2).export(file_type="obj") + rows)
    assert len(read_shape(path).faces) == 320
