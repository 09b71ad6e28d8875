import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from helpers import real_data
from shapecode.api import Library
from shapecode.collection.surface_fit import fit_shapes
from shapecode.geometry.neighbours import to_triangles
from shapecode.io.meshes import read_mesh
from shapecode.shape.loading import load
from small_sets import class_folders, moved, rows, written


def names(groups):
    return [[copy.name for copy in group] for group in groups]


def test_distances_to_triangles_agree_with_trimesh():
    rng = np.random.default_rng(0)
    triangles, points = rng.normal(size=(40, 3, 3)), rng.normal(size=(200, 3)) * 2
    mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(triangles), process=False)
    expected = trimesh.proximity.closest_point_naive(mesh, points)[1].clip(max=1)
    np.testing.assert_allclose(to_triangles(points, triangles, np.ones(200)), expected, atol=1e-6)


def test_copies_in_any_format_unit_pose_or_tessellation_are_grouped_and_like_shapes_are_not(
    tmp_path, capsys
):
    paths = class_folders(tmp_path, range(4))
    chair, mug = paths[4], paths[8]
    moved(chair, 1).export(tmp_path / "x.glb")
    moved(chair, 2).subdivide().export(tmp_path / "y.stl")
    np.savetxt(tmp_path / "z.xyz", trimesh.sample.sample_surface(moved(mug), 5000, seed=0)[0])
    found, _ = rows(capsys, "duplicates", tmp_path)
    assert [(row["group"], row["path"].removeprefix(f"{tmp_path}/")) for row in found] == [
        *(("1", name) for name in ("chair/0.off", "x.glb", "y.stl")),
        *(("2", name) for name in ("mug/0.off", "z.xyz")),
    ]
    assert max(float(row["difference"]) for row in found) < 0.004
    assert [float(row["scale"]) for row in found] == pytest.approx(
        [1, 25.4, 25.4, 1, 25.4], rel=0.005
    )
    (output := tmp_path / "earlier.csv").write_text("group,path,difference\n1,a,0\n")
    rows(capsys, "duplicates", *paths, "-o", output)
    assert output.read_text() == "group,path,difference,scale\n"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("solid", ["box", "cylinder", "icosahedron", "cone"])
def test_shapes_with_no_principal_axes_are_matched(tmp_path, solid, seed):
    sizes = {"cylinder": (1, 3, 7), "cone": (1, 3, 5)}.get(solid, ())
    getattr(trimesh.creation, solid)(*sizes).export(path := tmp_path / "a.off")
    assert len(Library().duplicates([path, moved(path, seed)])) == 1


def test_a_mirror_image_and_a_stretched_shape_are_other_shapes(tmp_path):
    corner = np.array([[0, 0, 0], [1, 0, 0], [0, 2, 0], [0, 0, 3.0]])
    faces = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]])
    chair = read_mesh(written(tmp_path / "a.off", "chair"))
    shapes = [(corner * flip, faces) for flip in ([1, 1, 1], [-1, 1, 1], [-1, -1, 1])]
    shapes += [(chair.vertices * stretch, chair.faces) for stretch in (1, [1, 1.05, 1])]
    assert names(Library().duplicates(shapes)) == [[0, 2]]


def test_a_large_group_stays_whole_and_a_chain_of_small_steps_is_cut():
    box = trimesh.creation.box([1, 2, 3])
    many = [(box.vertices * [1, 1, step], box.faces) for step in [1] * 9 + [1.001] * 9]
    assert names(Library().duplicates(many)) == [list(range(18))]
    chain = [(box.vertices * [1, 1, 1.005**step], box.faces) for step in range(8)]
    groups = Library().duplicates(chain)
    assert {0, 1} <= set(names(groups)[0]) and 7 not in names(groups)[0]


def test_a_small_knob_makes_another_shape():
    box, knob = trimesh.creation.box([1, 2, 3]), trimesh.creation.box([0.1, 0.1, 0.1])
    assert not Library().duplicates([box, box + knob.apply_translation([0.55, 0, 0])])


def screw(diameter, length, head):
    shank = trimesh.creation.cylinder(diameter / 2, length)
    return shank + trimesh.creation.cylinder(head / 2, 0.64 * diameter, 6).apply_translation(
        [0, 0, length / 2]
    )


def tube(side, wall):
    return trimesh.creation.annulus(side / 2 - wall, side / 2, 50)


@pytest.mark.parametrize(
    ("first", "second", "scale"),
    [
        (screw(10, 120, 16), screw(20, 240, 30.5), None),
        (screw(10, 120, 16), screw(10, 120, 16).apply_scale(1 / 123.2), 1 / 123.2),
        (screw(10, 120, 16), screw(10, 120, 16.2).apply_scale(0.001), 0.001),
        (tube(300, 12), tube(300, 12.5), None),
        (trimesh.creation.box([150, 5, 50]), trimesh.creation.box([150, 6, 50]), None),
        (trimesh.creation.box([25, 10, 50]), trimesh.creation.box([50, 20, 100]), None),
        (trimesh.creation.box([25, 10, 50]), trimesh.creation.box([0.5, 0.2, 1]), 0.02),
    ],
)
def test_another_size_is_a_copy_only_as_a_unit_or_an_exact_export(first, second, scale):
    scales = [[copy.scale for copy in group] for group in Library().duplicates([first, second])]
    assert scales == ([pytest.approx([1, scale], rel=0.003)] if scale else [])


def test_a_base_plate_makes_another_shape(tmp_path):
    mug = trimesh.load_mesh(written(tmp_path / "a.off", "mug"))
    corners = [[x, mug.bounds[0, 1], z] for x in (-9, 9) for z in (-9, 9)]
    on_plate = mug + trimesh.Trimesh(corners, [[0, 1, 2], [1, 3, 2]])
    assert load(on_plate).left_out and not Library().duplicates([mug, on_plate])


def test_no_two_steel_bars_of_different_sizes_are_copies():
    folder = real_data("FreeCAD-library/Profiles/EN10058 Flat steel bars")
    assert not Library().duplicates(
        [path for path in folder.glob("*.stl") if " 100x" in path.name or " 25x" in path.name]
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_nearly_round_mesh_fits_its_rescaled_copy_exactly(seed):
    rng, ball = np.random.default_rng(seed), trimesh.creation.icosphere(3)
    vertices = ball.vertices * (1 + 0.003 * rng.normal(size=(len(ball.vertices), 1)))
    copy = 3.7 * Rotation.random(rng=rng).apply(vertices), rng.permutation(ball.faces)
    fit = fit_shapes(load((vertices, ball.faces)), load(copy))
    assert fit.is_copy and fit.scale == pytest.approx(3.7) and fit.difference < 2e-4
