"""`shapecode match`, and what it writes besides the map."""

import sys
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np

from shapecode.api.matching import analysed, chosen_matcher, labels_of, match
from shapecode.cli.outputs import check_suffix, spare_labels
from shapecode.datasets.deformable.landmarks import read_landmarks
from shapecode.datasets.label_files import read_labels
from shapecode.geometry.mesh import Mesh
from shapecode.io.mesh_file import MeshFile
from shapecode.io.meshes import PARSERS
from shapecode.io.writing import write_ply, write_textured_obj
from shapecode.matching.analysis import UnmatchableError
from shapecode.matching.methods import DEFAULT, MATCHERS
from shapecode.matching.result import Match
from shapecode.matching.shape import AnalysedShape
from shapecode.matching.texturing import transfer_texture
from shapecode.shape import MeshShape
from shapecode.shape.loading import load
from shapecode.storage.atomic import is_stream, replacing
from shapecode.storage.records import write_json
from shapecode.storage.versions import MATCH_DETAILS_FORMAT
from shapecode.support.errors import BadFileError, ShapecodeError
from shapecode.support.types import Json

PICTURE_SUFFIXES = (".png", ".pdf", ".svg", ".jpg", ".jpeg")


def run(
    source: Path,
    target: Path,
    output: Path,
    method: str,
    part: str,
    picture: Path | None,
    details: Path | None,
    up: str | None,
    landmarks: Path | None,
    confidence: Path | None,
    labels: list[Path] | None,
    colours: Path | None,
    texture: Path | None,
    keep_clutter: bool,
) -> int:
    """Match `source` to `target`, and write the map and all else that is asked for."""
    method = method.lower() if method.lower() in MATCHERS else method
    if (landmarks or confidence) and not chosen_matcher(method).landmarks:
        raise ShapecodeError(
            f"--landmarks and --confidence need the method {DEFAULT}, not {method}"
        )
    if up and not picture:
        raise ShapecodeError("--up only turns the picture, so it needs --picture")
    extras = Extras(picture, confidence, labels, colours, texture)
    extras.check_outputs([output, details], [source, target, landmarks])
    given = [load(path, keep_clutter) for path in (source, target)]
    counts = [len(one.vertices) for one in given]
    known = read_landmarks(landmarks, counts) if landmarks else None
    extras.read(target, counts[1])
    ours, theirs = map(analysed, given)
    meshes = [
        one.uncut if isinstance(one, MeshShape) else shape.mesh
        for one, shape in zip(given, (ours, theirs), strict=True)
    ]
    try:
        found = match(ours, theirs, method, part, known)
    except UnmatchableError as error:
        advice = "If one is part of the other, give --part; --part neither matches anyway"
        raise ShapecodeError(f"{source} and {target}: {error}. {advice}.") from None
    with replacing(output) as draft:
        np.savetxt(draft, found.dense, "%d")
    if details:
        with replacing(details) as draft:
            write_json(draft, _details(found, [ours, theirs]) | {"method": method})
    extras.write(meshes, found, up or "y", f"{source.name} to {target.name}")
    if found.warning:
        steer = (
            "; --landmarks can steer it"
            if chosen_matcher(method).landmarks and not found.mirrored
            else ""
        )
        print(f"warning: {found.warning}. Check it with --picture{steer}", file=sys.stderr)
    return 0


def _details(found: Match, sides: list[AnalysedShape]) -> Json:
    features = {
        f"{name}_features": {
            "vertices": side.outline.features_in_file.tolist(),
            "labels": labels_of(side).tolist(),
        }
        for name, side in zip(("source", "target"), sides, strict=True)
    }
    matches = {"anchors": found.anchors.tolist(), "sparse": found.sparse.tolist()}
    quality = {"distortion": found.distortion, "confidence": found.confidence, "part": found.part}
    return MATCH_DETAILS_FORMAT.stamp() | features | matches | quality


@dataclass
class Extras:
    picture: Path | None
    confidence: Path | None
    labels: list[Path] | None  # to read, and to write
    colours: Path | None
    texture: Path | None

    def check_outputs(self, outputs: list[Path | None], inputs: list[Path | None]) -> None:
        labels_in, labels_out = self.labels or (None, None)
        self._outputs = [
            path for path in (*outputs, self.picture, self.confidence, labels_out) if path
        ]
        for path in self._outputs:
            if path.suffix.lower() in PARSERS:
                raise BadFileError(path, "names a mesh, which this result must not replace")
            if path != labels_out:
                spare_labels(path, [])
        self._outputs += filter(None, (self.colours, self.texture))
        for first, second in combinations(self._outputs, 2):
            if _same(first, second) and not is_stream(first):
                raise BadFileError(first, "each result needs a file of its own")
        self._protect([path for path in (*inputs, labels_in) if path])
        check_suffix(self.picture, *PICTURE_SUFFIXES)
        check_suffix(self.colours, ".ply")
        check_suffix(self.texture, ".obj")

    def read(self, target: Path, vertices: int) -> None:
        if self.labels:
            self._labels = read_labels(self.labels[0], {"vertices": vertices})
        if not (self.colours or self.texture):
            return
        file = MeshFile(target)
        if self.colours:
            self._colours = file.colours()
        if self.texture:
            self._texture = file.texture()
            self._protect([*self._texture.libraries, *self._texture.images])

    def write(self, meshes: list[Mesh], found: Match, up: str, title: str) -> None:
        source, target = meshes
        if self.confidence:
            if found.vertex_confidence is None:
                raise BadFileError(self.confidence, "this matcher gives no confidence to write")
            with replacing(self.confidence) as draft:
                np.savetxt(draft, found.vertex_confidence, "%.3f")
        if self.labels:
            with replacing(self.labels[1]) as draft:
                draft.write_text("\n".join(self._labels[found.dense]) + "\n", "utf-8")
        if self.colours:
            red, green, blue = self._colours[found.dense].T
            with replacing(self.colours) as draft:
                write_ply(draft, source.vertices, source.faces, red=red, green=green, blue=blue)
        if self.texture:
            carried = transfer_texture(source, target, self._texture, found)
            with replacing(self.texture) as draft:
                write_textured_obj(draft, source, carried, self.texture.parent)
        if self.picture:
            # Matplotlib takes a second to load.
            from shapecode.matching.picture import save_match_picture

            save_match_picture(self.picture, meshes, found, up, title)

    def _protect(self, inputs: list[Path]) -> None:
        for path in self._outputs:
            if path.is_dir() or any(_same(path, given) for given in inputs):
                raise BadFileError(
                    path, "names an input or a folder, which a result must not replace"
                )


def _same(first: Path, second: Path) -> bool:
    both_exist = first.exists() and second.exists()
    return first.samefile(second) if both_exist else first.resolve() == second.resolve()
