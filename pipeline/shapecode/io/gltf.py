"""glTF 2.0: the default scene, as a viewer shows it before any animation plays."""

import base64
import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, islice, takewhile
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import numpy as np

from shapecode.io.polygons import FormatError, Polygons, check_corner_count
from shapecode.io.reading import MAX_FILE_BYTES
from shapecode.support.types import Array

COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
MAX_JSON_BYTES = 2**30
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4, "MAT4": 16}
POINTS, TRIANGLES, STRIP, FAN = 0, 4, 5, 6
DRACO = "KHR_draco_mesh_compression"
MESHOPT = ("EXT_meshopt_compression", "KHR_meshopt_compression")
INSTANCING, MAX_PLACED = "EXT_mesh_gpu_instancing", 200_000
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)
Node = dict[str, Any]


class Asset:
    def __init__(self, folder: Path, content: bytes) -> None:
        self.folder = folder
        text, self.binary = _chunks(content) if content[:4] == b"glTF" else (content, b"")
        try:
            self.document: dict[str, Any] = json.loads(text)
        except ValueError:
            raise FormatError("not glTF, or its JSON is cut short") from None
        self.buffers: dict[int, bytes] = {}
        self.unpacked: dict[int, memoryview] = {}

    def item(self, kind: str, index: int) -> Any:
        if not 0 <= index < len(self.document.get(kind, [])):
            raise FormatError(f"entry {index} of {kind!r} is used but absent")
        return self.document[kind][index]

    def accessor(self, index: int) -> Array:
        accessor = self.item("accessors", index)
        kind, shape = accessor["componentType"], (accessor["count"], WIDTHS[accessor["type"]])
        check_corner_count(shape[0])
        if "bufferView" in accessor:
            values = self._view(accessor, kind, shape).copy()
        else:
            values = np.zeros(shape, COMPONENTS[kind])
        if sparse := accessor.get("sparse"):
            indices, count = sparse["indices"], sparse["count"]
            rows = self._view(indices, indices["componentType"], (count, 1)).ravel()
            values[rows] = self._view(sparse["values"], kind, (count, shape[1]))
        return self.scaled(values, index)

    def scaled(self, values: Array, accessor: int) -> Array:
        """Whole numbers may stand for fractions of their type's range."""
        if self.item("accessors", accessor).get("normalized") and values.dtype.kind != "f":
            return np.maximum(values / np.iinfo(values.dtype).max, -1)
        return values

    def view_bytes(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        packed = next(filter(None, map(view.get("extensions", {}).get, MESHOPT)), None)
        # A file that does not require the extension holds the plain data too.
        if not (packed and set(MESHOPT) & set(self.document.get("extensionsRequired", []))):
            return self._slice(view)
        if index not in self.unpacked:
            self.unpacked[index] = _unpacked(self._slice(packed), packed)
        return self.unpacked[index]

    def _slice(self, view: dict[str, Any]) -> memoryview:
        start = view.get("byteOffset", 0)
        return memoryview(self._buffer(view["buffer"]))[start : start + view["byteLength"]]

    def _view(self, source: dict[str, Any], kind: int, shape: tuple[int, int]) -> Array:
        view = self.item("bufferViews", source["bufferView"])
        dtype = np.dtype(COMPONENTS[kind])
        row_bytes = shape[1] * dtype.itemsize
        stride = view.get("byteStride", row_bytes)
        data = self.view_bytes(source["bufferView"])[source.get("byteOffset", 0) :]
        if (shape[0] - 1) * stride + row_bytes > len(data):
            raise FormatError("cut short: an accessor runs past the end of its buffer")
        return np.ndarray(shape, dtype, data, 0, (stride, dtype.itemsize))

    def _buffer(self, index: int) -> bytes:
        if index not in self.buffers:
            uri = self.item("buffers", index).get("uri")
            self.buffers[index] = self.binary if uri is None else self._fetch(uri)
        return self.buffers[index]

    def _fetch(self, uri: str) -> bytes:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2])
        file = _buffer_file(self.folder, uri)
        if not file.is_file():
            raise FormatError(f"its buffer file {uri!r} is missing")
        return file.read_bytes()


def _unpacked(data: memoryview, packed: dict[str, Any]) -> memoryview:
    try:
        import meshopt
    except ImportError:
        raise FormatError("it is compressed with meshopt; run 'pip install meshopt'") from None
    count, stride, applied = packed["count"], packed["byteStride"], packed.get("filter", "NONE")
    if count * stride > MAX_FILE_BYTES:
        raise FormatError(f"unpacks to more than the limit of {MAX_FILE_BYTES >> 30} GiB")
    try:
        rows = meshopt.decode_gltf_buffer(
            bytes(data), count, stride, packed["mode"], None if applied == "NONE" else applied
        )
    except (ValueError, RuntimeError):
        raise FormatError("its meshopt data is damaged") from None
    return memoryview(rows.tobytes())


def buffer_files(path: Path) -> list[Path]:
    """Those that a file names. None if it is faulty, which reading it reports."""
    with suppress(OSError, FormatError, ValueError, TypeError, AttributeError, RecursionError):
        with path.open("rb") as file:
            # Only the JSON is read, as every run asks this of every file.
            head = file.read(20)
            packed = head[:4] == b"glTF"
            length = int.from_bytes(head[12:16], "little") if packed else path.stat().st_size
            text = (b"" if packed else head) + file.read(min(length, MAX_JSON_BYTES))
        uris = (buffer.get("uri", "data:") for buffer in json.loads(text).get("buffers", []))
        return [_buffer_file(path.parent, uri) for uri in uris if not uri.startswith("data:")]
    return []


def _buffer_file(folder: Path, uri: str) -> Path:
    relative = Path(unquote(uri))
    # A downloaded model must not be able to pull other files into a result.
    if (
        urlsplit(uri).scheme
        or relative.is_absolute()
        or ".." in relative.parts
        or "\0" in str(relative)
    ):
        raise FormatError("a buffer lies outside the file's folder")
    return folder / relative


def _chunks(content: bytes) -> tuple[bytes, bytes]:
    """The JSON and binary chunks of a .glb file."""
    if len(content) < 20:
        raise FormatError("cut short in the header")
    version, length, text_length = map(int, np.frombuffer(content, "<u4", 3, offset=4))
    if version != 2:
        raise FormatError(f"glTF version {version} is not supported; save it as version 2")
    if length > len(content):
        raise FormatError(f"cut short: {len(content):,} of {length:,} bytes")
    return content[20 : 20 + text_length], content[28 + text_length : length]


class Primitive:
    def __init__(self, asset: Asset, entry: dict[str, Any]) -> None:
        self.asset, self.entry, self.draco = asset, entry, None
        self.count: int = asset.item("accessors", entry["attributes"]["POSITION"])["count"]
        check_corner_count(self.count)
        if packed := entry.get("extensions", {}).get(DRACO):
            import DracoPy

            try:
                self.draco = DracoPy.decode(bytes(asset.view_bytes(packed["bufferView"])))
            except DracoPy.FileTypeException:
                raise FormatError("its Draco data is damaged") from None
            self.count = len(self.draco.points)

    def attribute(self, name: str) -> Array:
        accessor = self.entry["attributes"][name]
        packed = self.entry["extensions"][DRACO]["attributes"] if self.draco else {}
        if self.draco and name in packed:
            values = self.draco.get_attribute_by_unique_id(packed[name])["data"]
            return self.asset.scaled(values, accessor)
        return self.asset.accessor(accessor)

    def morphed(self, weights: list[float]) -> Array:
        """Positions (V, 3): p + Σ weight × the target's offsets."""
        positions = self.attribute("POSITION").astype(float)
        for weight, target in zip(weights, self.entry.get("targets", []), strict=False):
            if weight and "POSITION" in target:
                positions += weight * self.asset.accessor(target["POSITION"]).astype(float)
        return positions

    def skinned(self, positions: Array, joints: Array) -> Array:
        """Σ weight × joint's matrix × p, for the joints' matrices (J, 4, 4)."""
        moved, total = np.zeros_like(positions), np.zeros((len(positions), 1))
        for group in takewhile(lambda n: f"JOINTS_{n}" in self.entry["attributes"], count()):
            slots = (self.attribute(f"{name}_{group}").T for name in ("JOINTS", "WEIGHTS"))
            for joint, weight in zip(*slots, strict=True):
                matrices = joints[np.where(weight > 0, joint, 0), :3]
                turned = np.einsum("vij,vj->vi", matrices[..., :3], positions)
                moved += weight[:, None] * (turned + matrices[..., 3])
                total += weight[:, None]
        return np.where(total > 0, moved / total, positions)

    def triangles(self) -> Array:
        if self.draco:
            return np.asarray(self.draco.faces, np.int64).reshape(-1, 3)
        indexed, mode = "indices" in self.entry, self.entry.get("mode", TRIANGLES)
        indices = self.asset.accessor(self.entry["indices"]) if indexed else np.arange(self.count)
        indices = indices.ravel().astype(np.int64)
        if (last := indices.max()) >= self.count:
            raise FormatError(f"vertex index {last} is out of range ({self.count} vertices)")
        if mode == TRIANGLES:
            return indices.reshape(-1, 3)
        first = np.arange(len(indices) - 2)
        if mode == FAN:
            return indices[np.stack([0 * first, first + 1, first + 2], axis=1)]
        return indices[np.stack([first, first + 1 + first % 2, first + 2 - first % 2], axis=1)]


def parse(path: Path, content: bytes | None = None) -> Polygons:
    """The default scene's triangles, or its points if they outnumber those."""
    try:
        return _flatten(Asset(path.parent, content or path.read_bytes()))
    except MALFORMED as error:
        raise FormatError(f"malformed glTF ({type(error).__name__}: {error})") from None


def _flatten(asset: Asset) -> Polygons:
    placed = list(islice(_placed_nodes(asset), MAX_PLACED + 1))
    if len(placed) > MAX_PLACED:
        raise FormatError(f"more than the limit of {MAX_PLACED:,} placed meshes")
    points, corners = (
        sum(
            asset.item("accessors", entry["attributes"]["POSITION"])["count"]
            for node, _ in placed
            for entry in _entries(asset, node, modes)
        )
        for modes in ([POINTS], [TRIANGLES, STRIP, FAN])
    )
    if points > corners:
        return _gathered(asset, placed, [POINTS])._replace(marker_vertices=corners)
    return _gathered(asset, placed, [TRIANGLES, STRIP, FAN])


def _entries(asset: Asset, node: Node, modes: list[int]) -> list[dict[str, Any]]:
    return [
        entry
        for entry in asset.item("meshes", node["mesh"])["primitives"]
        if entry.get("mode", TRIANGLES) in modes and "POSITION" in entry["attributes"]
    ]


def _gathered(asset: Asset, placed: list[tuple[Node, Array]], modes: list[int]) -> Polygons:
    vertices, faces = [np.empty((0, 3))], [np.empty((0, 3), np.int64)]
    vertex_count = corner_count = 0
    skinned = any("skin" in node for node, _ in placed)
    worlds = _world_transforms(asset, _roots(asset)) if skinned else {}
    for node, transform in placed:
        weights = node.get("weights", asset.item("meshes", node["mesh"]).get("weights", []))
        joints = _joint_matrices(asset, node["skin"], worlds) if "skin" in node else None
        starts: dict[str, int] = {}  # primitives often share one list of positions
        for entry in _entries(asset, node, modes):
            primitive = Primitive(asset, entry)
            key = repr(
                [entry["attributes"]["POSITION"], *map(entry.get, ("targets", "extensions"))]
            )
            # The specification has a skinned mesh ignore its node's transform.
            bent = joints is not None and "JOINTS_0" in entry["attributes"]
            if key not in starts:
                starts[key], positions = vertex_count, primitive.morphed(weights)
                if joints is not None and bent:
                    vertices.append(primitive.skinned(positions, joints))
                else:
                    vertices.append(positions @ transform[:3, :3].T + transform[:3, 3])
                vertex_count += len(positions)
            if modes != [POINTS]:
                triangles = primitive.triangles() + starts[key]
                mirrored = not bent and np.linalg.det(transform) < 0
                faces.append(triangles[:, ::-1] if mirrored else triangles)
                corner_count += triangles.size
            check_corner_count(max(corner_count, vertex_count))
    return Polygons.from_triangles(np.concatenate(vertices), np.concatenate(faces))


def _placed_nodes(asset: Asset) -> Iterator[tuple[Node, Array]]:
    if not asset.document.get("scenes"):
        meshes = range(len(asset.document.get("meshes", [])))
        yield from (({"mesh": mesh}, np.eye(4)) for mesh in meshes)
        return
    roots = asset.item("scenes", asset.document.get("scene", 0)).get("nodes", [])
    for index, transform in _world_transforms(asset, roots).items():
        if "mesh" in (node := asset.item("nodes", index)):
            yield from ((node, transform @ one) for one in _instances(asset, node))


def _instances(asset: Asset, node: Node) -> list[Array]:
    """The transform (4, 4) of each copy of a node's mesh, within the node."""
    named = node.get("extensions", {}).get(INSTANCING, {}).get("attributes", {})
    keys = [key for key in ("translation", "rotation", "scale") if key.upper() in named]
    columns = [asset.accessor(named[key.upper()]) for key in keys]
    rows = islice(zip(*columns, strict=True), MAX_PLACED + 1)
    return [_local_transform(dict(zip(keys, row, strict=True))) for row in rows] or [np.eye(4)]


def _roots(asset: Asset) -> list[int]:
    """Of all nodes, since a skeleton need not be in the scene."""
    nodes = asset.document["nodes"]
    children = {child for node in nodes for child in node.get("children", [])}
    return [index for index in range(len(nodes)) if index not in children]


def _world_transforms(asset: Asset, roots: list[int]) -> dict[int, Array]:
    """Of the nodes under `roots`, depth first."""
    pending, found = [(index, np.eye(4)) for index in reversed(roots)], {}
    while pending:
        index, parent = pending.pop()
        if index in found:
            raise FormatError("the node graph has a cycle, or a node with two parents")
        node = asset.item("nodes", index)
        found[index] = parent @ _local_transform(node)
        pending.extend((child, found[index]) for child in reversed(node.get("children", [])))
    return found


def _joint_matrices(asset: Asset, index: int, worlds: dict[int, Array]) -> Array:
    """(J, 4, 4): each joint's transform times its inverse bind matrix."""
    skin = asset.item("skins", index)
    joints = np.stack([worlds[joint] for joint in skin["joints"]])
    if "inverseBindMatrices" not in skin:
        return joints
    unbind = asset.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4).swapaxes(1, 2)
    return joints @ unbind[: len(joints)]


def _local_transform(node: dict[str, Any]) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    quaternion = np.array(node.get("rotation", [0, 0, 0, 1]), float).reshape(4)
    quaternion /= np.linalg.norm(quaternion)
    cross = np.cross(np.eye(3), quaternion[:3])
    transform = np.eye(4)
    transform[:3, :3] += 2 * quaternion[3] * cross + 2 * cross @ cross
    transform[:3, :3] *= node.get("scale", [1, 1, 1])
    transform[:3, 3] = node.get("translation", [0, 0, 0])
    return transform
