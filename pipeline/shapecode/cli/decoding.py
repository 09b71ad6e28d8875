"""translate and segment, which write a folder of results for a trained model's shapes."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from matplotlib import colormaps

from shapecode.api.model import Model
from shapecode.cli.outputs import Refusals, ResultFolder
from shapecode.embedders.segmentation import categories_named
from shapecode.io.derived import origin_mark
from shapecode.io.writing import write_ply
from shapecode.representations import Writers, files
from shapecode.shape import Shape
from shapecode.shape.pose import allowed_rotations
from shapecode.shape.sources import find_sources, source_path
from shapecode.shape.tasks import Job, map_jobs
from shapecode.storage.atomic import replacing, write_csv
from shapecode.support.errors import ShapecodeError
from shapecode.support.files import Refuse, as_text
from shapecode.support.notes import tell

LEFT_OUT_COLOUR = np.zeros(3, np.uint8)
Result = TypeVar("Result")


def run(command: str, model: Path, keep_clutter: bool, weights: Path | None, **options: Any) -> int:
    """Run `translate` or `segment` with the model in this folder. Gives the exit status."""
    refuse = Refusals()
    globals()[command](Model(model, keep_clutter=keep_clutter, weights=weights), refuse, **options)
    return refuse.exit_status


def translate(
    model: Model,
    refuse: Refuse,
    paths: list[Path],
    output: Path,
    to: str | None,
    via: str | None,
    up: str | None,
    front: str | None,
) -> None:
    """Decode each shape into the representation `to`, or into all, under `output`."""
    model.files.check_names(to, decoded=True)
    embedder, names = model.embedder(via, up, front), [to] if to else model.representations
    if not (kinds := {name: kind for name in names if (kind := files(name))}):
        raise ShapecodeError(f"{to} cannot be written to a file")

    def write_results(path: Path, shape: Shape, folder: ResultFolder) -> None:
        record, mark = embedder.embed([shape]), origin_mark(path)
        if note := embedder.unusual_axes(record["upright"][0]):
            tell(path, note)
        code = embedder.codes(record)[0]
        writers: Writers = {}
        for name, kind in kinds.items():
            if not (raster := model.decode(code, name)).any():
                print(f"warning: {as_text(path)}: its {name} decode to nothing", file=sys.stderr)
            writers |= kind.writers(raster, mark)
        paths = folder.paths(path, list(writers))
        for file, write in zip(paths, writers.values(), strict=True):
            with replacing(file) as draft:
                write(draft)
        wholes = (
            file.parent if "/" in end else file for end, file in zip(writers, paths, strict=True)
        )
        for result in dict.fromkeys(wholes):
            print(as_text(result))

    list(_each("translate", write_results, model, paths, output, refuse))


def segment(
    model: Model,
    refuse: Refuse,
    paths: list[Path],
    output: Path,
    category: str | None,
    via: str | None,
    up: str | None,
    front: str | None,
) -> None:
    """Write each shape's part labels and a picture of them under `output`."""
    categories_named(model.files, category)
    model.files.check_names(via)
    allowed_rotations(up, front)

    def write_results(path: Path, shape: Shape, folder: ResultFolder) -> list[str]:
        found = model.segment(shape, category, via, up, front)
        palette = colormaps["tab10" if len(found.parts) <= 10 else "tab20"]
        colours = palette(np.arange(len(found.parts)) % palette.N, bytes=True)[:, :3]
        # NO_PART is -1, and so picks the last.
        red, green, blue = np.vstack([colours, LEFT_OUT_COLOUR])[found.labels].T
        names = [*found.parts, ""]
        legend = [f"label {index} {part}" for index, part in enumerate(found.parts)]
        file, table = folder.paths(path, [".parts.ply", ".parts.csv"])
        label = found.labels.astype(np.int32)
        with replacing(file) as draft:
            write_ply(
                draft,
                found.vertices,
                found.faces,
                [origin_mark(path), *legend],
                red=red,
                green=green,
                blue=blue,
                label=label,
            )
        rows = (
            [str(vertex), str(part), names[part], f"{confidence:.3f}"]
            for vertex, (part, confidence) in enumerate(zip(label, found.confidence, strict=True))
        )
        write_csv(table, ["vertex", "label", "part", "confidence"], rows)
        return [as_text(path), found.category, found.up, found.front, as_text(file)]

    done = _each("segment", write_results, model, paths, output, refuse)
    write_csv(None, ["path", "category", "up", "front", "result"], done)


def _each(
    verb: str,
    work: Callable[[Path, Shape, ResultFolder], Result],
    model: Model,
    paths: list[Path],
    output: Path,
    refuse: Refuse,
) -> Iterator[Result]:
    sources = find_sources(enumerate(paths), model.keep_clutter, model.embedder().formats, refuse)
    named = {Job((source,)): cast(Path, source_path(source)) for source in sources.values()}
    folder = ResultFolder(output, list(named.values()))

    def run_job(job: Job) -> Result:
        return work(named[job], model.read(job.sources[0]), folder)

    return (result for _, result in map_jobs(verb, run_job, list(named), refuse))
