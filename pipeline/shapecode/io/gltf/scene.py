"""The default scene's triangles, or its points if they outnumber the triangles' vertices."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from shapecode.io.gltf.buffers import Asset
from shapecode.io.gltf.primitives import FAN, POINTS, STRIP, TRIANGLES, Primitive
from shapecode.io.polygons import FormatError, Polygons, check_corner_count
from shapecode.support.types import Array

UNREADABLE_EXTENSIONS = {
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "EXT_mesh_gpu_instancing",
}
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)
Node = dict[str, Any]


def parse(path: Path) -> Polygons:
    try:
        return _flatten(Asset(path))
    except MALFORMED as error:
        raise FormatError(f"malformed glTF ({type(error).__name__}: {error})") from None


def _flatten(asset: Asset) -> Polygons:
    if needed := UNREADABLE_EXTENSIONS & set(asset.document.get("extensionsRequired", [])):
        raise FormatError(f"needs the extension {min(needed)}; export it without that")
    placed = list(_placed_nodes(asset))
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
            if "EXT_mesh_gpu_instancing" in node.get("extensions", {}):
                raise FormatError("uses EXT_mesh_gpu_instancing; export it without that")
            yield node, transform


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
