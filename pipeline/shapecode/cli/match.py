import sys
from functools import partial
from pathlib import Path

import numpy as np

from shapecode.api.matching import as_shape, chosen_matcher, labels_of, match
from shapecode.cli.match_extras import Extras
from shapecode.datasets.deformable.landmarks import read_landmarks
from shapecode.geometry.mesh import Mesh
from shapecode.io.shapes import read_geometry
from shapecode.matching.analysis import UnmatchableError
from shapecode.matching.methods import DEFAULT, MATCHERS
from shapecode.matching.result import Match
from shapecode.matching.shape import Shape
from shapecode.storage.atomic import replacing
from shapecode.storage.records import write_json
from shapecode.storage.versions import Format
from shapecode.support.errors import ShapecodeError
from shapecode.support.types import Settings

DETAILS = Format("shapecode match", 1)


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
    method = method.lower() if method.lower() in MATCHERS else method
    if (landmarks or confidence) and not chosen_matcher(method).landmarks:
        raise ShapecodeError(
            f"--landmarks and --confidence need the method {DEFAULT}, not {method}"
        )
    if up and not picture:
        raise ShapecodeError("--up only turns the picture, so it needs --picture")
    extras = Extras(picture, confidence, labels, colours, texture)
    extras.check_outputs([output, details], [source, target, landmarks])
    given = [read_geometry(source), read_geometry(target)]
    counts = [len(one.vertices if isinstance(one, Mesh) else one.rows) for one in given]
    known = read_landmarks(landmarks, counts) if landmarks else None
    extras.read(target, counts[1])
    ours, theirs = map(partial(as_shape, keep_clutter=keep_clutter), given, (source, target))
    meshes = [
        one if isinstance(one, Mesh) else shape.mesh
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
        steer = "; --landmarks can steer it" * chosen_matcher(method).landmarks
        print(f"warning: {found.warning}. Check it with --picture{steer}", file=sys.stderr)
    return 0


def _details(found: Match, sides: list[Shape]) -> Settings:
    features = {
        f"{name}_features": {
            "vertices": side.outline.features_in_file.tolist(),
            "labels": labels_of(side).tolist(),
        }
        for name, side in zip(("source", "target"), sides, strict=True)
    }
    matches = {"anchors": found.anchors.tolist(), "sparse": found.sparse.tolist()}
    quality = {"distortion": found.distortion, "confidence": found.confidence, "part": found.part}
    return DETAILS.stamp() | features | matches | quality
