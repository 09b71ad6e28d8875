"""The picture that `shapecode match` draws."""

from pathlib import Path

from shapecode.geometry.frame import to_frame, upright_rotation
from shapecode.geometry.mesh import Mesh
from shapecode.matching.result import Match
from shapecode.report.figures import new_figure
from shapecode.report.meshes import show_match
from shapecode.storage.atomic import replacing


def save_match_picture(path: Path, meshes: list[Mesh], found: Match, up: str, title: str) -> None:
    """Draw the source and the target mesh side by side, with the map between them."""
    figure = new_figure(8, 4.5)
    source, target = (
        (to_frame(mesh, upright_rotation(up)).vertices, mesh.faces) for mesh in meshes
    )
    show_match(
        figure.add_subplot(),
        source,
        target,
        found.dense,
        found.sparse,
        found.anchors,
        title,
        found.vertex_confidence,
    )
    with replacing(path) as draft:
        figure.savefig(draft, format=path.suffix[1:].lower() or "png", dpi=200, bbox_inches="tight")
