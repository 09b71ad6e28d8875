from functools import cache

import numpy as np
import pytest
import trimesh
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation
from skimage.measure import marching_cubes

from helpers import ball, creature, mesh_of, real_data
from shapecode.datasets.deformable.disguise import disguise
from shapecode.datasets.deformable.layouts import cut
from shapecode.geometry.arap import kabsch_rotations, nearest_rotations
from shapecode.geometry.geodesics import boundary_edges
from shapecode.geometry.mesh import area_vectors
from shapecode.geometry.surface import Surface, outward_faces, subdivided
from shapecode.io.meshes import read_mesh
from shapecode.matching.analysis import sample_geodesics
from shapecode.matching.methods.drape import drape
from shapecode.matching.methods.drape.coarse_pair import CoarsePair
from shapecode.matching.methods.drape.fitting import closest_both_ways
from shapecode.matching.methods.drape.piecing import piecewise_rigid_poses
from shapecode.matching.methods.drape.proxy import Proxy
from shapecode.matching.methods.drape.refinement import adapt_rest_shape
from shapecode.matching.result import DOUBTFUL
from shapecode.matching.settings import AnalysisSettings, DrapeSettings
from shapecode.studies.drc.score import GeodesicError

QUICK = {"guesses": 300, "starts": 4, "pieced_starts": 0, "finalists": 2}


def proxy_of(mesh):
    return Proxy.of(sample_geodesics(mesh, AnalysisSettings()))


@cache
def posed(species="biped", pose=0):
    """A disguised creature's proxy, and its vertices' true indices."""
    mesh, order = disguise(creature(species, pose)[0], f"{species}{pose}", 0)
    return proxy_of(mesh), order


def errors(found, order, species="biped", pose=1):
    """`order` holds each source vertex's true index."""
    return GeodesicError(creature(species, pose)[0]).between(
        posed(species, pose)[1][found.dense], order
    )


def test_faces_end_up_outward_however_they_were_wound():
    sphere = ball(2)
    flipped = np.random.default_rng(0).random(len(sphere.faces)) < 0.5
    faces = np.where(flipped[:, None], sphere.faces[:, ::-1], sphere.faces)[20:]
    triangles = sphere.vertices[outward_faces(sphere.vertices, faces)]
    assert ((area_vectors(triangles) * triangles[:, 0]).sum(axis=1) > 0).all()


def test_subdivision_keeps_the_solid_and_leaves_no_crack():
    box = trimesh.creation.box((1, 2, 0.3))
    vertices, faces = subdivided(np.array(box.vertices), np.array(box.faces), 0.2)
    fine = trimesh.Trimesh(vertices, faces, process=False)
    assert fine.edges_unique_length.max() <= 0.2 and not len(boundary_edges(faces))
    assert fine.volume == pytest.approx(0.6)
    assert np.array_equal(vertices[:8], box.vertices)


def test_closest_agrees_with_a_table_of_all_costs():
    rng = np.random.default_rng(0)
    first, second, penalties = rng.random((70, 6)), rng.random((90, 6)), rng.random((70, 90), "f")
    table = cdist(first, second, "sqeuclidean") + penalties
    forward, backward = closest_both_ways(first, second, penalties)
    assert np.allclose(table[np.arange(70), forward], table.min(axis=1), rtol=1e-3)
    assert np.allclose(table[backward, np.arange(90)], table.min(axis=0), rtol=1e-3)


def test_turns_are_scipys_and_never_reflect():
    rng = np.random.default_rng(0)
    rest = rng.normal(size=(30, 3)) * [1, 1, 0.2]
    moved = Rotation.random(rng=rng).apply(rest * [1, 1, -1])
    expected, moments = Rotation.align_vectors(moved, rest)[0], (moved.T @ rest)[None]
    assert np.allclose(kabsch_rotations(moments), expected.as_matrix())
    guess = (expected * Rotation.from_rotvec([0.05, 0.02, 0.1])).as_matrix()[None]
    assert np.allclose(nearest_rotations(moments, guess), expected.as_matrix(), atol=0.01)


@pytest.mark.parametrize("species", ["biped", "quadruped"])
def test_poses_match_with_left_and_right_kept(species):
    source, order = posed(species)
    found = drape(source, posed(species, 1)[0], DrapeSettings(**QUICK), "neither")
    assert errors(found, order, species).mean() < 0.02  # a mirrored map scores over 0.15
    assert found.confidence > 0.5 and np.median(found.vertex_confidence) > 0.5


def test_placement_scale_numbering_and_winding_do_not_matter():
    mesh, order = disguise(creature()[0], "another way", 1)
    source, target = proxy_of(mesh_of(1000 * mesh.vertices, mesh.faces[:, ::-1])), posed(pose=1)[0]
    first = drape(source, target, DrapeSettings(**QUICK), "neither").dense[np.argsort(order)]
    second = drape(posed()[0], target, DrapeSettings(**QUICK), "neither").dense[
        np.argsort(posed()[1])
    ]
    assert (first == second).mean() > 0.8


def test_a_mirror_image_has_its_left_where_its_right_was():
    mesh, mirrored = creature(pose=1)
    found = drape(
        proxy_of(mesh_of(-mesh.vertices, mesh.faces)),
        posed(pose=1)[0],
        DrapeSettings(**QUICK),
        "neither",
    )
    assert errors(found, mirrored).mean() < 0.05


def test_a_part_matches_either_way_round():
    piece, kept = cut(creature("quadruped")[0], np.random.default_rng(1))
    part, (whole, order) = proxy_of(piece), posed("quadruped", 1)
    assert (
        errors(drape(part, whole, DrapeSettings(**QUICK), "source"), kept, "quadruped").mean()
        < 0.04
    )
    back, present = drape(whole, part, DrapeSettings(**QUICK), "target"), np.isin(order, kept)
    assert (
        GeodesicError(creature("quadruped")[0]).between(kept[back.dense], order)[present].mean()
        < 0.04
    )
    assert np.median(back.vertex_confidence[~present]) < 0.1
    assert np.median(back.vertex_confidence[present]) > 0.6


def test_pieced_poses_find_a_body_whose_extremities_are_joined():
    mesh, pitch = creature("quadruped", 1)[0], 0.03
    tips = mesh.vertices[sample_geodesics(mesh, AnalysisSettings()).features_in_file[1:5]]
    rods = np.vstack([np.linspace(tips[i], tips[i + 2], 200) for i in range(2)])
    low = mesh.vertices.min(axis=0) - 0.1
    counts = (np.ptp(mesh.vertices, axis=0) + 0.2) // pitch
    grid = low + pitch * np.moveaxis(np.indices(counts.astype(int)), 0, -1)
    nearest = KDTree(mesh.vertices).query(grid, distance_upper_bound=0.2)[1] % len(mesh.vertices)
    skin = trimesh.Trimesh(mesh.vertices, outward_faces(mesh.vertices, mesh.faces), process=False)
    offsets = grid - mesh.vertices[nearest]
    depth = np.linalg.norm(offsets, axis=-1)
    depth *= np.where((depth < 0.2) & ((offsets * skin.vertex_normals[nearest]).sum(-1) < 0), -1, 1)
    depth = np.minimum(depth, KDTree(rods).query(grid, distance_upper_bound=0.1)[0] - 0.025)
    vertices, faces, _, _ = marching_cubes(depth, 0, allow_degenerate=False)
    joined = mesh_of(low + pitch * vertices, faces.astype(int))
    (moving, order), fixed = posed("quadruped"), proxy_of(joined)
    pair = CoarsePair(moving, fixed, None, np.empty((0, 2), int))
    best = min(map(pair.from_pose, piecewise_rigid_poses(pair, 4)), key=lambda trial: trial.cost)
    on_fixed = fixed.surface.to_file[KDTree(fixed.vertices).query(pair.fixed.points)[1]]
    reached = joined.vertices[on_fixed[best.fit.forward[pair.node_of[moving.cell_of]]]]
    truth = mesh.vertices[order[moving.surface.to_file]]
    assert np.median(np.linalg.norm(reached - truth, axis=1)) < 0.08


def test_noise_on_one_side_does_not_pass_for_a_change_of_size():
    mesh = creature("quadruped")[0]
    vertices, faces = subdivided(mesh.vertices, mesh.faces, 0.02)
    noisy = mesh_of(np.random.default_rng(0).normal(vertices, 0.004), faces)
    assert noisy.area > 1.25 * mesh.area
    reach = [proxy_of(each).distances.mean() for each in (noisy, mesh)]
    assert reach[0] == pytest.approx(reach[1], rel=0.03)


def test_unlike_bodies_get_no_confidence():
    found = drape(posed()[0], posed("quadruped")[0], DrapeSettings(**QUICK), "neither")
    assert found.confidence < DOUBTFUL


@pytest.mark.parametrize("turn", [1, -1])
def test_landmarks_settle_a_symmetry_that_is_reported_without_them(turn):
    sphere, axes = ball(), [4, 1.6, 0.7]
    solid = mesh_of(sphere.vertices * axes, sphere.faces)
    other = mesh_of(Rotation.from_rotvec([1, 2, 3]).apply(sphere.vertices) * axes, sphere.faces)
    truth = KDTree(other.vertices).query(solid.vertices * [turn, turn, 1])[1]
    marked = solid.vertices[:, :2].argmax(axis=0)
    source, target = proxy_of(solid), proxy_of(other)
    found = drape(source, target, DrapeSettings(**QUICK), "neither", np.c_[marked, truth[marked]])
    assert np.array_equal(found.dense[marked], truth[marked])
    assert GeodesicError(other).between(found.dense, truth).mean() < 0.03
    assert (
        drape(source, target, DrapeSettings(**QUICK), "neither").confidence
        < DOUBTFUL
        < found.confidence
    )


def test_a_kneeling_child_with_fused_limbs():
    folder = real_data("TOPKIDS/low resolution")
    source, target = (read_mesh(folder / f"kid{number}.off") for number in ("19", "00"))
    ours, theirs = np.loadtxt(folder / "kid19_ref.txt", int)[::20].T - 1
    found = drape(proxy_of(source), proxy_of(target), DrapeSettings(), "neither")
    assert GeodesicError(target).between(found.dense[ours], theirs).mean() < 0.1


def test_handles_are_counted_whatever_the_holes():
    ring, sphere = trimesh.creation.torus(1, 0.3), ball(2)
    for vertices, faces, genus in (
        (ring.vertices, ring.faces, 1),
        (sphere.vertices, sphere.faces, 0),
    ):
        assert [Surface.of(mesh_of(vertices, faces[cut:])).handles for cut in (0, 1)] == [genus] * 2


def test_tailoring_takes_the_cloth_to_the_forms_proportions():
    mesh = creature("quadruped")[0]
    tall = proxy_of(mesh_of(mesh.vertices * [1, 1.8, 1], mesh.faces))
    pair = CoarsePair(proxy_of(mesh), tall, None, np.empty((0, 2), int))
    nodes = [one.nodes_of_cells()[one.cell_of] for one in pair.proxies]
    true = nodes[1][KDTree(pair.proxies[0].vertices).query(pair.solver.cells.points)[1]]
    cloths = pair.proxies[0], adapt_rest_shape(pair.from_map(true[:200]), true)
    before, after = (np.ptp(one.vertices[:, 1]) / np.ptp(tall.vertices[:, 1]) for one in cloths)
    assert abs(1 - after) < abs(1 - before) / 2
