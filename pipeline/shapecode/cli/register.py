import sys
from contextlib import suppress
from pathlib import Path

import numpy as np

from shapecode.api.matching import register
from shapecode.cli.outputs import Refusals, ResultFolder, list_files
from shapecode.datasets.label_files import read_labels
from shapecode.datasets.landmark_files import Landmarks, landmark_file_beside, write_landmark_file
from shapecode.geometry.mesh import Mesh
from shapecode.io.derived import mark_of, origin_mark
from shapecode.io.finding import find_shapes
from shapecode.io.mesh_file import MeshFile
from shapecode.io.polygons import Texture
from shapecode.io.writing import write_ply, write_textured_obj
from shapecode.matching.registration.collection import Registered
from shapecode.matching.registration.files import (
    COLLECTION,
    Specimen,
    check_collection,
    earlier_specimens,
    write_collection,
)
from shapecode.matching.registration.pair import Registration
from shapecode.storage.atomic import replacing
from shapecode.support.errors import BadFileError
from shapecode.support.files import Refuse, as_text
from shapecode.support.notes import tell
from shapecode.support.types import Array


def run(
    template: Path,
    paths: list[Path],
    output: Path,
    part: str,
    labels: Path | None,
    landmarks: Path | None,
    also: list[Path],
    up: str,
    keep_clutter: bool,
) -> int:
    """Fit the template to each target, and write the results under `output`."""
    cargo = Cargo(MeshFile(template), labels)
    beside = map(landmark_file_beside, [template, *also] if also and not landmarks else also)
    tables = {path.resolve() for path in (labels, landmarks, *beside) if path}

    def targets_in(folder: Path, refuse: Refuse) -> list[Path]:
        found = [
            path for path in find_shapes(folder, refuse=refuse) if path.resolve() not in tables
        ]
        return [path for path in found if not _is_result(path, output)]

    refuse = Refusals()
    targets = list_files(paths, refuse, targets_in)
    folder = ResultFolder(output, targets)
    folder.given |= {*map(Path.resolve, [template, *also]), *tables}
    check_collection(output / COLLECTION)
    earlier = earlier_specimens(output / COLLECTION, cargo.mesh, targets)
    kept = output / COLLECTION / "kept"
    done = register(template, targets, part, keep_clutter, kept, refuse, landmarks, also)
    names = {}
    for at, specimen in done.specimens.items():
        try:
            print(as_text(file := cargo.write(folder, targets[at], specimen, done)))
            names[at] = as_text(file.relative_to(output).with_suffix(""))
        except BadFileError as error:
            refuse(error)
        if specimen.mirrored:
            tell(targets[at], "it is a mirror image of the template, so the statistics reflect it")
        if specimen.failed:
            cause = f"it may have failed (confidence {specimen.confidence:.2f}); see the sheet"
            print(f"warning: {as_text(targets[at])}: {cause}", file=sys.stderr)
    new = {
        names[at]: Specimen(one, names.get(one.via, ""))
        for at, one in done.specimens.items()
        if at in names
    }
    # A target that has only been moved or renamed must not count twice.
    laid = {one.vertices.tobytes() for one, _ in new.values()}
    earlier = {name: one for name, one in earlier.items() if one[0].vertices.tobytes() not in laid}
    if new:
        write_collection(output / COLLECTION, done.template, earlier | new, done.marks, up)
    return refuse.exit_status


def _is_result(path: Path, output: Path) -> bool:
    """Of an earlier run into the same folder, which may lie among the targets."""
    if not path.resolve().is_relative_to(output.resolve()):
        return False
    stems = [path.with_name(path.name.rsplit(".", count)[0]) for count in (1, 2, 3)]
    ours = path.resolve().is_relative_to((output / COLLECTION).resolve())
    # A mesh that was laid on this very file makes it a target, not a result.
    laid = [Path(f"{stem}.ply") for stem in stems]
    return ours or any(mark_of(one) not in (None, origin_mark(path)) for one in laid)


class Cargo:
    """What the template carries to each target. All is read before any matching starts."""

    def __init__(self, file: MeshFile, labels: Path | None) -> None:
        self.mesh, self.colours = file.mesh, dict[str, Array]()
        self.texture: Texture | None = None
        with suppress(BadFileError):  # it need have neither
            self.colours = dict(zip(("red", "green", "blue"), file.colours().T, strict=True))
        with suppress(BadFileError):
            self.texture = file.texture()
        self.labels = read_labels(labels, {"vertices": len(self.mesh.vertices)}) if labels else None

    def write(
        self, folder: ResultFolder, target: Path, specimen: Registration, done: Registered
    ) -> Path:
        """Gives the registered mesh's path."""
        extra: dict[str, object] = {".obj": self.texture, ".labels.txt": self.labels}
        if done.marks and done.given:
            written = done.given.written(places := done.marks.on(specimen.vertices), target)
            plain = Landmarks(written.names, places)
            extra |= {f".landmarks{one.form}": one for one in (plain, written)}
        endings = [".ply", ".map.txt", ".back.txt", *(k for k, v in extra.items() if v is not None)]
        paths = dict(zip(endings, folder.paths(target, endings), strict=True))
        laid = Mesh(specimen.vertices, self.mesh.faces, self.mesh.source_faces)
        with replacing(paths[".ply"]) as draft:
            columns = self.colours | {"confidence": specimen.vertex_confidence.astype(np.float32)}
            write_ply(draft, laid.vertices, laid.faces, [origin_mark(target)], **columns)
        for ending, indices in ((".map.txt", specimen.forward), (".back.txt", specimen.backward)):
            with replacing(paths[ending]) as draft:
                np.savetxt(draft, indices, "%d")
        if self.texture:
            with replacing(paths[".obj"]) as draft:
                write_textured_obj(draft, laid, self.texture, paths[".obj"].parent)
        if self.labels is not None:
            with replacing(paths[".labels.txt"]) as draft:
                draft.write_text("\n".join(self.labels[specimen.backward]) + "\n", "utf-8")
        for ending, marks in extra.items():
            if isinstance(marks, Landmarks):
                with replacing(paths[ending]) as draft:
                    write_landmark_file(draft, marks, as_text(Path(target.stem)))
        return paths[".ply"]
