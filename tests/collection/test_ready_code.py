"""The code itself, and the commands on it."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

from shapecode.api import Library, ShapecodeError
from shapecode.collection.rows import Rows, nearest, nearest_others
from shapecode.embedders.descriptors import shape_dna
from shapecode.embedders.transformers import dino, siglip
from shapecode.embedders.untrained import Geometric
from shapecode.geometry.axes import canonical_axes
from shapecode.geometry.mesh import Mesh
from shapecode.metrics.retrieval import nearest_and_first_tier
from shapecode.representations.settings import default_rasters
from shapecode.representations.shapes import rasterise_shape
from shapecode.shape.loading import load
from shapecode.storage.codes import read_codes, write_codes
from small_sets import KINDS, class_folders, moved, need, pedestal_table, rows, written

GEOMETRIC = ("--code", "geometric")


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    class_folders(folder := tmp_path_factory.mktemp("shapes"), range(3))
    return folder


@pytest.fixture(params=["ready", "geometric"])
def code(request):
    need(*[dino.WEIGHTS][: request.param == "ready"])
    return request.param


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("sides", [(1, 1, 1), (2, 2, 1), (3, 2, 1)])
def test_a_boxs_axes_lie_along_its_edges_even_where_principal_axes_are_arbitrary(sides, seed):
    turn, box = Rotation.random(rng=seed).as_matrix(), trimesh.creation.box(sides)
    points, faces = trimesh.sample.sample_surface(box, 1024, seed=seed)
    axes = canonical_axes(points @ turn.T, box.face_normals[faces] @ turn.T)
    assert np.abs(axes @ turn).max(axis=1).min() > 0.999 and np.linalg.det(axes) > 0


def test_a_spheres_spectrum_is_the_closed_form_and_an_open_or_broken_mesh_has_none():
    ball = trimesh.creation.icosphere(4)
    mesh = Mesh(np.array(ball.vertices), np.array(ball.faces), np.arange(len(ball.faces)))
    expected = np.repeat([2, 6, 12], [3, 5, 7]) * 4 * np.pi
    np.testing.assert_allclose(np.exp(shape_dna(mesh, 15)), expected, rtol=0.05)
    assert shape_dna(mesh.with_faces(np.arange(len(mesh.faces)) % 5 > 0), 15) is None
    two = np.vstack([mesh.faces, mesh.faces + len(mesh.vertices)])
    assert (
        shape_dna(Mesh(np.vstack([mesh.vertices, mesh.vertices + 3]), two, two[:, 0]), 15) is None
    )


def test_a_bent_pose_is_nearer_than_a_straight_figure_of_another_build():
    def sausage(radius, bend):
        mesh = trimesh.creation.icosphere(4)
        x, y, z = (mesh.vertices * [radius, radius, 1]).T
        arc = 1 / bend + x
        return np.c_[arc * np.cos(z * bend), y, arc * np.sin(z * bend)], mesh.faces

    found = Library("geometric").search(sausage(0.1, 0.01), [sausage(0.13, 0.01), sausage(0.1, 2)])
    assert [hit.name for hit in found[0]] == [1, 0]


def test_nearest_codes_agree_with_brute_force():
    table = np.zeros(300, Geometric().record_type)
    table["code"], table["spectrum"] = np.random.default_rng(0).normal(size=(300, 64)) / 8, np.nan
    every = cdist(*[table["code"].astype(float)] * 2)
    found, distances = nearest(Geometric(), Rows.of(table[:20]), Rows.of(table), 7)
    np.testing.assert_array_equal(found, every[:20].argsort()[:, :7])
    np.testing.assert_allclose(distances, np.sort(every[:20])[:, :7], atol=1e-3)
    np.testing.assert_array_equal(
        nearest_others(Geometric(), Rows.of(table), 3)[0], every.argsort()[:, 1:4]
    )


def test_tiers_by_hand():
    others = np.array([[1, 3, 2], [3, 0, 2], [0, 1, 3], [0, 1, 2]])
    assert nearest_and_first_tier(others, np.array(list("aaab"))) == pytest.approx((2 / 3, 2 / 3))


def test_a_turned_copy_and_its_cloud_find_their_mesh(shapes, code):
    paths = sorted(shapes.rglob("1.off"))
    copies = [moved(path, seed) for seed, path in enumerate(paths)]
    clouds = [trimesh.sample.sample_surface(one, 2048, seed=0)[0] for one in copies]
    found = Library(code).search([*copies, *clouds], shapes, count=1)
    assert [hits[0].name for hits in found.values()] == list(map(str, paths * 2))


def test_voxels_and_any_number_of_pictures_find_their_class(shapes, tmp_path, capsys):
    need(dino.WEIGHTS)
    rasters = rasterise_shape(load(shapes / "chair/0.off"), np.eye(3), default_rasters())
    np.save(tmp_path / "grid.npy", rasters["voxels"])
    np.save(tmp_path / "stack.npy", rasters["views"][:3])
    (pictures := tmp_path / "pictures").mkdir()
    for number, view in enumerate(rasters["views"][:2]):
        Image.fromarray(np.pad(view, 90)).save(pictures / f"{number}.png")
    queries = [tmp_path / "grid.npy", tmp_path / "stack.npy", pictures]
    sheet = tmp_path / "sheet.png"
    found, _ = rows(capsys, "search", *queries, "--in", shapes, "-k", 1, "--sheet", sheet)
    assert [(row["query"], row["path"].split("/")[-2]) for row in found] == [
        (str(one), "chair") for one in queries
    ]
    assert np.asarray(Image.open(sheet).convert("L")).std() > 10
    _, said = rows(capsys, "search", pictures, "--in", shapes, *GEOMETRIC, status=1)
    assert "pictures have no geometry" in said


def test_stored_codes_give_the_same_answers_and_another_codes_are_refused(shapes, tmp_path, capsys):
    query, store = shapes / "mug/1.off", tmp_path / "codes.h5"
    rows(capsys, "encode", shapes, "-o", store, *GEOMETRIC)
    direct, _ = rows(capsys, "search", query, "--in", shapes, *GEOMETRIC)
    assert (direct[0]["path"], direct[0]["distance"]) == (str(query), "0")
    assert rows(capsys, "search", query, "--in", store, *GEOMETRIC)[0] == direct
    assert rows(capsys, "search", query, "--in", store, shapes, *GEOMETRIC)[0] == direct
    among, _ = rows(capsys, "search", shapes, "-k", 1, *GEOMETRIC)
    assert len(among) == 9 and all(row["query"] != row["path"] for row in among)
    with pytest.raises(ShapecodeError, match="give --code geometric"):
        Library().encode(store)


def test_examples_label_turned_shapes_and_leave_a_stranger_empty(shapes, tmp_path, code, capsys):
    for path in class_folders(tmp_path / "new", [7]):
        moved(path).export(path)
    (tmp_path / "new/sheet.obj").write_text("v 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nf 1 2 3 4\n")
    words = ("classify", tmp_path / "new", "--examples", shapes, "--code", code)
    found, _ = rows(capsys, *words)
    assert [row["label"] for row in found] == [*KINDS, ""]
    assert [float(row["confidence"]) > 0.5 for row in found] == [True, True, True, False]
    assert rows(capsys, *words, "--guess")[0][3]["label"] in KINDS


def test_an_example_keeps_its_label_even_beside_its_copy_with_another(tmp_path, capsys):
    for name in ("a", "b", "c"):
        written(tmp_path / f"{name}.off", "chair", seed=name == "c")
    (table := tmp_path / "mine.csv").write_text(
        "My shapes\n\nFile;Class\na.off;x\nb.off;=y\nc.off;X\n"
    )
    found, _ = rows(capsys, "classify", tmp_path, "--examples", table, *GEOMETRIC)
    assert [row["label"] for row in found] == ["x", "'=y", "x"]
    _, said = rows(capsys, "classify", tmp_path, "--examples", table, "-o", table, status=1)
    assert "must not replace" in said and "My shapes" in table.read_text()


def test_one_example_each_of_many_classes_is_enough(tmp_path):
    kinds = ["airplane", "boat", "car", "chair", "lamp", "mug", "table"]
    paths = class_folders(tmp_path, [0], kinds)
    found = Library("geometric").classify(list(map(moved, paths)), tmp_path)
    assert [(one.name, one.label) for one in found] == list(enumerate(kinds))


def test_words_label_and_find_shapes_in_any_pose(tmp_path, capsys):
    need(dino.WEIGHTS, siglip.WEIGHTS, siglip.TOKENISER)
    for path in (paths := class_folders(tmp_path, [0])):
        moved(path).export(path)
    found, _ = rows(capsys, "classify", tmp_path, "--classes", "Airplane, chair,,office_desk,CHAIR")
    assert [row["label"] for row in found] == ["Airplane", "chair", ""]
    found, _ = rows(capsys, "search", "--text", "a cup with a handle", "--in", tmp_path, "-k", 1)
    assert [(row["query"], row["path"]) for row in found] == [
        ("a cup with a handle", str(paths[2]))
    ]
    for words, cause in (("?!", "holds no word"), ("chair " * 60, "limit")):
        assert cause in rows(capsys, "search", "--text", words, "--in", tmp_path, status=1)[1]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("classify a.off", "one of --examples, --classes and --model"),
        ("classify a.off --classes a --examples b", "one of --examples"),
        ("classify a.off --classes a --model m", "--classes cannot be used with --model"),
        ("classify a.off --classes a --axes", "--axes needs --model"),
        ("classify a.off --classes a --code geometric", "knows no words"),
        ("classify a.off --examples nowhere", "nowhere: no such folder"),
        ("search", "name a shape"),
        ("search a.off --text chair --in b", "takes no other query"),
        ("search --text chair --in codes.h5", "stored codes know no words"),
        ("search a.off --in codes.h5 --in-via views", "--in-via cannot change stored codes"),
        ("encode codes.h5 --via views --model m", "--via cannot change stored codes"),
        ("encode codes.h5 --up z --model m", "--up cannot change stored codes"),
        ("encode codes.h5 --keep-clutter", "--keep-clutter cannot change stored codes"),
        ("search a.off --in codes.h5 --up z", "--up has no effect"),
        ("classify a.off --classes a --front z", "--front has no effect"),
        ("encode a.off --code geometric --weights w", "--weights has no effect"),
        ("duplicates codes.h5", "stored codes will not do"),
        ("match a.off b.off -o map.txt --up z", "needs --picture"),
        ("browse a.off -o page.txt", "ending in .html"),
    ],
)
def test_options_that_cannot_take_effect_are_errors(words, cause, capsys):
    assert cause in rows(capsys, *words.split(), status=1)[1]


@pytest.mark.parametrize(
    "cloud", [np.eye(3), np.outer(np.arange(50), [1, 2, 3]), np.mgrid[:9, :9, :1].reshape(3, -1).T]
)
def test_degenerate_clouds_get_a_code_and_are_their_own_duplicates(cloud, code):
    assert np.linalg.norm(Library(code).encode(cloud).codes) == pytest.approx(1, abs=1e-3)
    assert len(Library().duplicates([cloud, cloud * 2.0])) == 1


def test_adding_to_a_store_keeps_its_labels_and_splits(tmp_path, capsys):
    paths, store = class_folders(tmp_path, [0]), tmp_path / "store.h5"
    rows(capsys, "encode", *paths[:2], "-o", store, *GEOMETRIC)
    columns = {"labels": np.array(["a", "b"]), "splits": np.array(["train", "test"])}
    write_codes(store, replace(read_codes(store), **columns))
    _, said = rows(capsys, "encode", paths[2], "-o", store, *GEOMETRIC, status=1)
    assert "holds labels" in said
    rows(capsys, "encode", store, *paths[1:], "-o", store, *GEOMETRIC)
    grown = read_codes(store)
    assert grown.ids.tolist() == list(map(str, paths))
    assert (grown.labels.tolist(), grown.splits.tolist()) == (["a", "b", ""], ["train", "test", ""])
    np.testing.assert_array_equal(
        grown.means["geometric"], Library("geometric").encode(paths).codes
    )


def test_a_damaged_store_is_refused(shapes, tmp_path):
    Library("geometric").encode(shapes).save(store := tmp_path / "codes.h5")
    first = read_codes(store).means["geometric"][0].tobytes()
    store.write_bytes(store.read_bytes().replace(first, bytes(len(first))))
    with pytest.raises(ShapecodeError, match="cannot be read as codes"):
        Library("geometric").encode(store)


def test_no_copy_is_at_distance_minus_zero(shapes, capsys):
    found, _ = rows(capsys, "search", shapes, "--in", shapes, "-k", 1, *GEOMETRIC)
    assert {row["distance"] for row in found} == {"0"}


def test_a_clean_shape_that_looks_cluttered_keeps_its_copy_and_its_class(shapes, tmp_path, code):
    (table, turned), library = pedestal_table(tmp_path), Library(code)
    trimesh.creation.box([0.2, 1, 0.2]).export(leg := tmp_path / "leg.off")
    library.encode([turned, shapes]).save(store := tmp_path / "codes.h5")
    for query, gallery, copy in (
        (turned, [table, shapes], table),
        (table, [turned, shapes], turned),
        (table, store, turned),
    ):
        (hits,) = library.search(query, gallery).values()
        assert hits[0].name == str(copy) and hits[0].distance < hits[1].distance / 2
    assert library.classify(turned, {"table": table, "chair": shapes / "chair"})[0].label == "table"
    assert [[one.name for one in group] for group in library.duplicates([table, turned, leg])] == [
        [str(table), str(turned)]
    ]


def test_scans_are_not_alike_for_standing_on_floors(shapes):
    def on_floor(path):
        points = trimesh.sample.sample_surface(trimesh.load_mesh(path), 3000, seed=0)[0]
        floor = (
            np.random.default_rng(0).uniform(-1, 1, (9000, 3)) * 1.5 * np.ptp(points, axis=0).max()
        )
        floor[:, 1] = points[:, 1].min()
        return np.r_[points, floor]

    chair, mug = on_floor(shapes / "chair/0.off"), on_floor(shapes / "mug/0.off")
    apart, with_floors = (
        Library("geometric", keep_clutter=keep).search(chair, [mug])[0][0].distance
        for keep in (False, True)
    )
    objects = Geometric().embed([chair, mug])
    assert apart == pytest.approx(Geometric().distances(objects, objects)[0, 1], rel=1e-3)
    assert Geometric.second_reading_penalty * with_floors < apart
