"""Files from CAD, slicers, the web and splat trainers, against solids whose measures are known."""

import base64
import json
from zipfile import ZipFile

import meshopt
import numpy as np
import pytest
import trimesh

from shapecode.api import BadFileError, Library, load
from shapecode.cli.main import main
from shapecode.io.writing import write_ply
from shapecode.storage.rasters import RasterStore

BOX, ROD = trimesh.creation.box([1, 2, 3]), trimesh.creation.box([1, 1, 9])
MS = "http://schemas.microsoft.com/3dmanufacturing"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"
TYPES = f"""<Types xmlns="{PACKAGE}/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
</Types>"""
RELATIONS = f"""<Relationships xmlns="{PACKAGE}/relationships">
<Relationship Target="/3D/3dmodel.model" Id="r" Type="{MS}/2013/01/3dmodel"/></Relationships>"""


def solid(number, mesh):
    vertices = "".join('<vertex x="{}" y="{}" z="{}"/>'.format(*one) for one in mesh.vertices)
    faces = "".join('<triangle v1="{}" v2="{}" v3="{}"/>'.format(*one) for one in mesh.faces)
    content = f"<vertices>{vertices}</vertices><triangles>{faces}</triangles>"
    return f'<object id="{number}" type="model"><mesh>{content}</mesh></object>'


def project(path, objects, built, name, settings):
    items = "".join(f'<item objectid="{number}"/>' for number in built)
    with ZipFile(path, "w") as archive:
        archive.writestr("[Content_Types].xml", TYPES)
        archive.writestr("_rels/.rels", RELATIONS)
        model = f"<resources>{objects}</resources><build>{items}</build>"
        archive.writestr("3D/3dmodel.model", f'<model xmlns="{MS}/core/2015/02">{model}</model>')
        archive.writestr(f"Metadata/{name}.config", f"<config>{settings}</config>")
    return path


def test_modifiers_and_support_blockers_are_not_part_of_the_shape(tmp_path):
    kind = '<metadata key="volume_type" value="SupportBlocker"/>'
    volume = f'<volume firstid="12" lastid="23">{kind}</volume>'
    prusa = project(
        tmp_path / "a.3mf",
        solid(4, BOX + ROD),
        [4],
        "Slic3r_PE_model",
        f'<object id="4">{volume}</object>',
    )
    both = """<object id="7"><components>
        <component objectid="5"/><component objectid="3"/></components></object>"""
    parts = """<object id="7">
        <part id="5" subtype="modifier_part"/><part id="3" subtype="normal_part"/></object>"""
    bambu = project(
        tmp_path / "b.3mf", solid(3, BOX) + solid(5, ROD) + both, [7], "model_settings", parts
    )
    assert [load(one).mesh.area for one in (prusa, bambu)] == pytest.approx([22, 22])


def test_each_plate_is_a_shape_of_its_own(tmp_path):
    plate = '<plate><model_instance><metadata key="object_id" value="{}"/></model_instance></plate>'
    plates = plate.format(2) + "<plate/>" + plate.format(1)
    path = project(
        tmp_path / "a.3mf", solid(1, BOX) + solid(2, ROD), [1, 2], "model_settings", plates
    )
    ROD.export(rod := tmp_path / "rod.stl")
    assert [load(f"{path}#{number}").mesh.area for number in (1, 3)] == pytest.approx([38, 22])
    for _ in range(2):  # the second time from the cache
        (group,) = Library().duplicates(tmp_path)
        assert [one.name for one in group] == [f"{path}#1", str(rod)]
    with pytest.raises(BadFileError, match="has 2 plates"):
        load(path)


def gltf(path, arrays, node, packed=False):
    """`arrays` are the positions, the indices, and whatever the node refers to."""
    views, accessors, blob = [], [], b""
    for at, array in enumerate(arrays):
        mode, stride = ("TRIANGLES", 4) if at == 1 else ("ATTRIBUTES", array[0].nbytes)
        data = bytes(meshopt.encode_gltf_buffer(array, mode)) if packed else array.tobytes()
        view = {"buffer": 0, "byteOffset": len(blob), "byteLength": len(data)}
        within = {
            "EXT_meshopt_compression": view
            | {"mode": mode, "byteStride": stride, "count": len(array)}
        }
        views.append(
            {"buffer": 1, "byteLength": array.nbytes, "extensions": within} if packed else view
        )
        kind = (5125, "SCALAR") if at == 1 else (5126, f"VEC{array.shape[1]}")
        accessors.append(
            {"bufferView": at, "count": len(array), "componentType": kind[0], "type": kind[1]}
        )
        blob += data + bytes(-len(data) % 4)
    document = {
        "extensionsRequired": ["EXT_meshopt_compression"] * packed,
        "buffers": [{"uri": "data:;base64," + base64.b64encode(blob).decode()}, {}],
        "bufferViews": views,
        "accessors": accessors,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "nodes": [{"mesh": 0} | node],
        "scenes": [{"nodes": [0]}],
    }
    path.write_text(json.dumps(document))
    return path


@pytest.mark.parametrize("packed", [False, True])
def test_instances_are_placed_within_their_node_with_or_without_meshopt(tmp_path, packed):
    quarter = [0, 0, 0.5**0.5, 0.5**0.5]
    arrays = [BOX.vertices, BOX.faces.ravel(), [[0, 0, 0], [5, 0, 0]], [[0, 0, 0, 1], quarter]]
    arrays = [np.array(one, "<u4" if at == 1 else "<f4") for at, one in enumerate(arrays)]
    instancing = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 2, "ROTATION": 3}}}
    mesh = load(
        gltf(tmp_path / "a.gltf", arrays, {"scale": [2, 2, 2], "extensions": instancing}, packed),
        True,
    ).mesh
    assert mesh.area == pytest.approx(2 * 4 * 22)
    assert mesh.bounds == pytest.approx(np.array([[-1, -2, -3], [12, 2, 3]]), abs=1e-5)


def test_collada_keeps_its_coordinates_and_stands_as_it_declares(tmp_path):
    (path := tmp_path / "a.dae").write_bytes(ROD.export(file_type="dae").replace(b"Y_UP", b"Z_UP"))
    assert np.ptp(load(path).mesh.bounds, axis=0) == pytest.approx([1, 1, 9])
    for options, longest in (([], 1), (["--up", "y"], 2)):
        assert main(["rasterise", str(path), "-o", str(tmp_path / "a.zarr"), *options]) == 0
        points = RasterStore(tmp_path / "a.zarr").read("points", [0])[0]
        assert np.ptp(points, axis=0).argmax() == longest


def test_faint_splats_are_left_out_and_the_others_keep_their_numbers(tmp_path):
    points = np.random.default_rng(0).random((300, 3))
    logits = np.where(np.arange(300) % 3, 2, -5).astype(np.float32)
    write_ply(path := tmp_path / "a.ply", points, opacity=logits, scale_0=logits)
    shape = load(path)
    assert shape.left_out == {"faint splats": 100} and shape.whole is None
    assert (shape.kept == (logits > 0)).all() and shape.cloud == pytest.approx(points[logits > 0])


def test_compressed_splats_lie_in_their_chunks_boxes(tmp_path):
    steps = np.random.default_rng(0).integers([2048, 1024, 2048], size=(300, 3))
    boxes = np.array([[0, 0, 0, 1, 2, 3], [1, 1, 1, 2, 2, 2]], "<f4")
    header = ["ply", "format binary_little_endian 1.0", "element chunk 2"]
    header += [f"property float {end}_{axis}" for end in ("min", "max") for axis in "xyz"]
    header += ["element vertex 300", "property uint packed_position", "property uint packed_color"]
    rows = np.c_[steps @ [2**21, 2**11, 1], np.full(300, 255)].astype("<u4")
    (path := tmp_path / "a.ply").write_bytes(
        "\n".join([*header, "end_header\n"]).encode() + boxes.tobytes() + rows.tobytes()
    )
    shares = steps / [2047, 1023, 2047]
    assert load(path, True).cloud == pytest.approx(
        np.r_[shares[:256] * [1, 2, 3], 1 + shares[256:]]
    )


STEP_BALL = """ISO-10303-21;
HEADER; FILE_DESCRIPTION((''),'2;1'); FILE_NAME('','',(''),(''),'','','');
FILE_SCHEMA(('AUTOMOTIVE_DESIGN')); ENDSEC; DATA;
#1=APPLICATION_CONTEXT('automotive design'); #2=PRODUCT_CONTEXT('',#1,'mechanical');
#3=PRODUCT('ball','ball','',(#2)); #4=PRODUCT_DEFINITION_FORMATION('','',#3);
#5=PRODUCT_DEFINITION_CONTEXT('part definition',#1,'design'); #6=PRODUCT_DEFINITION('','',#4,#5);
#7=PRODUCT_DEFINITION_SHAPE('','',#6); #8=SHAPE_DEFINITION_REPRESENTATION(#7,#9);
#9=ADVANCED_BREP_SHAPE_REPRESENTATION('',(#10),#20); #10=MANIFOLD_SOLID_BREP('',#11);
#11=CLOSED_SHELL('',(#12)); #12=ADVANCED_FACE('',(#13),#17,.T.); #13=FACE_BOUND('',#14,.T.);
#14=VERTEX_LOOP('',#15); #15=VERTEX_POINT('',#16); #16=CARTESIAN_POINT('',(1.,0.,-2.));
#17=SPHERICAL_SURFACE('',#18,2.); #18=AXIS2_PLACEMENT_3D('',#19,$,$);
#19=CARTESIAN_POINT('',(1.,0.,0.));
#20=(GEOMETRIC_REPRESENTATION_CONTEXT(3) GLOBAL_UNIT_ASSIGNED_CONTEXT((#21,#22))
REPRESENTATION_CONTEXT('',''));
#21=(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.CENTI.,.METRE.));
#22=(NAMED_UNIT(*) PLANE_ANGLE_UNIT() SI_UNIT($,.RADIAN.));
ENDSEC; END-ISO-10303-21;
"""


def test_a_step_ball_comes_in_millimetres_and_a_broken_one_prints_nothing(tmp_path, capfd):
    (path := tmp_path / "ball.STP").write_text(STEP_BALL)
    mesh = load(path).mesh
    assert np.linalg.norm(mesh.vertices - [10, 0, 0], axis=1) == pytest.approx(20, rel=1e-4)
    assert mesh.area == pytest.approx(4 * np.pi * 20**2, rel=0.005)
    path.write_text(STEP_BALL[:700])
    with pytest.raises(BadFileError, match="malformed STEP"):
        load(path)
    assert capfd.readouterr() == ("", "")
