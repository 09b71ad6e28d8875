"""Deformable sets. The function `read_LAYOUT` loads one, with its pairs and its ground truth."""

import re
import tempfile
import zipfile
from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from shapecode.datasets.annotated.layouts import CLASS_SIZE, landmark_vertices
from shapecode.datasets.deformable import Benchmark, Landmarks, Pair, Specimen, load_benchmark
from shapecode.datasets.deformable.parts import BODY, nearest_parts, part_named, parts_near_tips
from shapecode.datasets.label_files import read_face_parts
from shapecode.geometry.cloud_mesh import cloud_mesh
from shapecode.geometry.geodesics import Graph
from shapecode.geometry.mesh import Mesh, triangle_areas
from shapecode.geometry.surface import Surface
from shapecode.io.finding import find_meshes
from shapecode.io.meshes import read_mesh
from shapecode.support.errors import BadFileError
from shapecode.support.types import Array, Json

PARTNERS = 2
REST = "kid00"
KEPT_AREA = (0.5, 0.85)


def read_princeton(data: Path, dataset: Json) -> Benchmark:
    """Kim, Lipman and Funkhouser's benchmark. Poses of a class share their numbering."""
    folder, query = data / dataset["folder"], data / dataset["pairs_file"]
    words = query.read_text(encoding="utf-8-sig").split()
    if not words or len(words) % 6 or not all(number.isdecimal() for number in words[2::3]):
        raise BadFileError(query, "each pair must be six lines: set, class and pose number, twice")
    landmarks = {group: _landmarks(folder / "Corrs", group) for group in dict.fromkeys(words[1::3])}
    names, specimens = [], {}
    for group, number in zip(words[1::3], words[2::3], strict=True):
        name = dataset["mesh_name"].format(group=group, number=int(number))
        marks = landmarks[group]
        names.append(name)
        specimens[name] = Specimen(
            load=partial(read_mesh, _mesh_file(folder / "Meshes", name)),
            group=dataset.get("group", group),
            origin=name,
            parts=partial(nearest_parts, landmarks=marks.vertices, parts=marks.parts),
            landmarks=marks,
        )
    pairs = list(zip(names[::2], names[1::2], strict=True))
    maps = {}
    if "published_maps" in dataset:
        maps = {
            pair: data / dataset["published_maps"] / "{}_{}.map".format(*pair) for pair in pairs
        }
    complete = all(path.exists() for path in maps.values())
    return Benchmark(specimens, [Pair(*pair) for pair in pairs], maps if complete else {})


def _mesh_file(folder: Path, name: str) -> Path:
    """The benchmark's OFF, or else the file as SCAPE's or TOSCA's own makers give it."""
    files = [folder / f"{name}{suffix}" for suffix in (".off", ".ply", ".vert")]
    return next(filter(Path.exists, files), files[0])


def _landmarks(folder: Path, group: str) -> Landmarks:
    vertices = read_indices(folder / f"{group}.pid")[:, 0]
    # Names go by their order, as one of the benchmark's files misnumbers them.
    names = re.findall(
        r"^\s*\d+\s*:(.*)", (folder / f"{group}.info").read_text("utf-8"), re.MULTILINE
    )
    if len(names) != len(vertices):
        raise BadFileError(
            folder / f"{group}.info", f"{len(names)} names for {len(vertices)} landmarks"
        )
    mirrored = np.arange(len(vertices))
    for line in (folder / f"{group}.sym.info").read_text("utf-8").splitlines():
        twins = [int(word) for word in line.split()]
        mirrored[twins] = twins[::-1]
    return Landmarks(vertices, np.array([part_named(name) for name in names]), mirrored)


def read_remeshed(data: Path, dataset: Json) -> Benchmark:
    """Ren et al.'s remeshed sets. Line k of two .vts files holds matching 1-based vertices."""
    folder = data / dataset["folder"]
    meshes = folder / dataset.get("meshes_in", "")
    if "numbers" in dataset:
        first, last = dataset["numbers"]
        names = [dataset["mesh_name"].format(number=number) for number in range(first, last + 1)]
    else:
        names = sorted(path.stem for path in meshes.glob("*.off"))
    if len(names) < 2:
        raise BadFileError(meshes, "holds fewer than two OFF files")
    specimens = {
        name: Specimen(partial(read_mesh, meshes / f"{name}.off"), dataset["title"])
        for name in names
    }
    pairs = [
        Pair(*ends, known=partial(_known, *(folder / f"corres/{name}.vts" for name in ends)))
        for ends in combinations(names, 2)
    ]
    return Benchmark(specimens, pairs)


def _known(source: Path, target: Path) -> Array:
    ours, theirs = read_indices(source), read_indices(target)
    if len(ours) != len(theirs):
        raise BadFileError(target, f"has {len(theirs)} lines, but {source.name} has {len(ours)}")
    return np.hstack([ours, theirs]) - 1


def read_poses(data: Path, dataset: Json) -> Benchmark:
    """Meshes that share their numbering with the others in their folder. Each meets the next."""
    root, groups = data / dataset["folder"], defaultdict(list)
    specimens = {}
    for path in find_meshes(root):
        if path.stem in specimens:
            raise BadFileError(path, "has another mesh's name; each pose needs its own")
        specimens[path.stem] = Specimen(partial(read_mesh, path), path.parent.name)
        groups[path.parent].append(path.stem)
    rings = [[*names, names[0]] for names in groups.values() if len(names) > 1]
    if not rings:
        raise BadFileError(root, "has no folder with two meshes")
    return Benchmark(specimens, [Pair(*ends) for ring in rings for ends in pairwise(ring)])


def read_shrec07(data: Path, dataset: Json) -> Benchmark:
    """One class of SHREC'07. Each mesh is matched to the next two, and scored at its landmarks."""
    root, numbers = data / dataset["folder"], range(dataset["first"], dataset["first"] + CLASS_SIZE)
    specimens = {
        str(number): Specimen(partial(read_mesh, root / f"Meshes/{number}.off"), dataset["title"])
        for number in numbers
    }
    ends = [
        (number, numbers[(at + step) % CLASS_SIZE])
        for step in range(1, PARTNERS + 1)
        for at, number in enumerate(numbers)
    ]
    pairs = [Pair(str(a), str(b), known=partial(_shrec07_known, root, a, b)) for a, b in ends]
    return Benchmark(specimens, pairs)


def _shrec07_known(root: Path, source: int, target: int) -> Array:
    return np.c_[landmark_vertices(root, source), landmark_vertices(root, target)]


def read_sequence(data: Path, dataset: Json) -> Benchmark:
    """Evenly spaced frames of one tracked mesh. The first is matched to each of the others."""
    # By the number in its name, so that a copy with only those frames gives the same pairs.
    frames = [
        path
        for path in find_meshes(data / dataset["folder"])
        if int(re.sub(r"\D", "", path.stem) or 0) % dataset["frame_step"] == 0
    ]
    if len(frames) < 2:
        raise BadFileError(
            data / dataset["folder"], "holds fewer than two of the frames that are used"
        )
    parts = partial(parts_near_tips, tips=dataset["tips"])
    specimens = {
        path.stem: Specimen(partial(read_mesh, path), dataset["title"], parts=parts)
        for path in frames
    }
    return Benchmark(specimens, [Pair(frames[0].stem, path.stem) for path in frames[1:]])


def read_topkids(data: Path, dataset: Json) -> Benchmark:
    """TOPKIDS: poses whose touching parts are fused, each matched to the rest pose."""
    folder = data / dataset["folder"]
    rest_parts = parts_near_tips(read_mesh(folder / f"{REST}.off"), dataset["tips"])

    def specimen(name: str, on_rest: Array | slice) -> Specimen:
        load_mesh = partial(read_mesh, folder / f"{name}.off")
        return Specimen(load_mesh, dataset["title"], parts=lambda _: rest_parts[on_rest])

    specimens, pairs = {REST: specimen(REST, slice(None))}, []
    for path in sorted(folder.glob("kid*_ref.txt")):
        name = path.name.removesuffix("_ref.txt")
        if name != REST:
            specimens[name] = specimen(name, _truth(path))
            pairs.append(Pair(name, REST, partial(_truth, path)))
    return Benchmark(specimens, pairs)


def _truth(path: Path) -> Array:
    vertices, on_rest = read_indices(path, (0, 1)).T - 1
    if not np.array_equal(np.sort(vertices), np.arange(len(vertices))):
        raise BadFileError(path, "does not list every vertex once; use the low-resolution set")
    return on_rest[np.argsort(vertices)]


def read_pfarm(data: Path, dataset: Json) -> Benchmark:
    """PFARM: parts of humans, each matched to one whole template. It is read from its archive."""
    try:
        root = zipfile.Path(data / dataset["folder"], "pfarm/")
    except zipfile.BadZipFile as error:
        raise BadFileError(data / dataset["folder"], str(error)) from None
    maps = sorted((path for path in (root / "maps").iterdir() if path.suffix == ".map"), key=str)
    pairs = [Pair(*_ends(path.stem), partial(_pfarm_truth, path)) for path in maps]
    specimens = {
        # "cut-1--20-michael5" was cut from TOSCA's michael5.
        name: Specimen(partial(_mesh, root / f"shapes/{name}.off"), "human", name.split("-")[-1])
        for pair in pairs
        for name in (pair.source, pair.target)
    }
    return Benchmark(specimens, pairs)


def _ends(stem: str) -> tuple[str, str]:
    source, _, target = stem.rpartition("_")
    return source, target


def _pfarm_truth(member: zipfile.Path) -> Array:
    return read_indices(member)[:, 0]


def _mesh(member: zipfile.Path) -> Mesh:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, member.name).write_bytes(member.read_bytes())
        return read_mesh(Path(folder, member.name))


def read_labeled_psb(data: Path, dataset: Json) -> Benchmark:
    """A category of the Labeled PSB. It has part labels but no pairs."""
    specimens = {}
    for path in find_meshes(data / dataset["folder"]):
        parts = partial(_parts, path, dataset["parts"])
        specimens[path.stem] = Specimen(partial(read_mesh, path), dataset["title"], parts=parts)
    return Benchmark(specimens)


def _parts(path: Path, renamed: dict[str, str], mesh: Mesh) -> Array:
    parts = np.full(len(mesh.vertices), BODY, object)
    named = read_face_parts(path, mesh)[mesh.source_faces]
    parts[mesh.faces] = [[renamed.get(name.lower(), BODY)] for name in named]
    return parts


def read_cuts(data: Path, dataset: Json) -> Benchmark:
    """Another set's pairs, with each source cut down to a part."""
    base = load_benchmark(dataset["base"])
    specimens, pairs = {}, []
    for number, pair in enumerate(base.evenly_chosen_pairs(dataset["cut_pairs"])):
        whole, name, seed = (
            base.specimens[pair.source],
            f"{pair.source}-cut{number}",
            [dataset["seed"], number],
        )
        specimens[name] = Specimen(partial(_part, whole, seed), whole.group, whole.origin)
        specimens[pair.target] = replace(base.specimens[pair.target], parts=None, landmarks=None)
        pairs.append(Pair(name, pair.target, partial(_cuts_truth, whole, seed)))
    return Benchmark(specimens, pairs)


def cut(mesh: Mesh, rng: np.random.Generator) -> tuple[Mesh, Array]:
    """The geodesic disc about a random vertex, and its vertices' indices in the whole."""
    surface = Surface.of(mesh)
    graph = Graph.with_shortcuts(surface.vertices, surface.faces)
    distances = graph.distances([int(rng.integers(len(surface.vertices)))])[0]
    order = np.argsort(distances[surface.faces].max(axis=1), kind="stable")
    areas = np.cumsum(triangle_areas(surface.vertices[surface.faces[order]]))
    faces = surface.to_file[surface.faces[order[areas < rng.uniform(*KEPT_AREA)]]]
    kept, corners = np.unique(faces, return_inverse=True)
    return Mesh(mesh.vertices[kept], corners.reshape(-1, 3), np.arange(len(faces))), kept


def _part(whole: Specimen, seed: list[int]) -> Mesh:
    return cut(whole.load(), np.random.default_rng(seed))[0]


def _cuts_truth(whole: Specimen, seed: list[int]) -> Array:
    return cut(whole.load(), np.random.default_rng(seed))[1]


def read_noise(data: Path, dataset: Json) -> Benchmark:
    """Another set's pairs, with Gaussian noise added to every vertex of both meshes."""
    base = load_benchmark(dataset["base"])
    specimens, pairs = {}, []
    for pair in base.evenly_chosen_pairs(dataset["noise_pairs"]):
        for level in dataset["noise_levels"]:
            for name in (pair.source, pair.target):
                clean = base.specimens[name]
                noisy = partial(_noisy, clean, level, [dataset["seed"], *name.encode()])
                specimens[f"{name}~{level:g}"] = Specimen(
                    noisy, clean.group, clean.origin, landmarks=clean.landmarks, clean=clean.load
                )
            pairs.append(Pair(f"{pair.source}~{level:g}", f"{pair.target}~{level:g}", noise=level))
    return Benchmark(specimens, pairs)


def _noisy(clean: Specimen, level: float, seed: list[int]) -> Mesh:
    """`level` is the standard deviation of each coordinate, in mean edge lengths."""
    mesh = clean.load()
    deviation = level * Graph.of_edges(mesh.vertices, mesh.faces).lengths.mean()
    return replace(mesh, vertices=np.random.default_rng(seed).normal(mesh.vertices, deviation))


def read_clouds(data: Path, dataset: Json) -> Benchmark:
    """Another set's pairs, with each source as a bare cloud of its vertices."""
    base = load_benchmark(dataset["base"])
    specimens, pairs = {}, []
    for pair in base.evenly_chosen_pairs(dataset["cloud_pairs"]):
        whole, name = base.specimens[pair.source], f"{pair.source}~cloud"
        specimens[name] = replace(
            whole, load=partial(_rebuilt, whole), clean=whole.load, parts=None
        )
        specimens[pair.target] = replace(base.specimens[pair.target], parts=None)
        pairs.append(pair._replace(source=name))
    return Benchmark(specimens, pairs)


def _rebuilt(whole: Specimen) -> Mesh:
    return cloud_mesh(whole.load().vertices)


def read_indices(path: Path | Any, columns: tuple[int, ...] = (0,)) -> Array:
    """(rows, columns) of whole numbers, from a path on disk or inside an archive."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        return np.loadtxt(lines, np.int64, usecols=columns, ndmin=2)
    except (OSError, KeyError, ValueError) as error:
        raise BadFileError(path, f"not a list of vertex indices ({error})") from None
