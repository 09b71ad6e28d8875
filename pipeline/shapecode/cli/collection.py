"""search, encode, classify, duplicates and browse, with any embedder."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from shapecode.api.library import Library
from shapecode.cli.outputs import Refusals, check_suffix, spare_input, spare_labels
from shapecode.collection import Collection
from shapecode.embedders.untrained import GEOMETRIC, READY
from shapecode.shape.sources import Source
from shapecode.storage.atomic import write_csv
from shapecode.storage.codes import STORE_SUFFIXES, is_store, read_codes
from shapecode.support.errors import BadFileError, ShapecodeError
from shapecode.support.files import as_text
from shapecode.support.notes import tell

if TYPE_CHECKING:
    from shapecode.embedders.trained import Trained

FLAGS = {"collection_via": "--in-via", "keep_clutter": "--keep-clutter"}


def run(command: str, **options: Any) -> int:
    """Run one of the five commands with its parsed options. Gives the exit status."""
    _check_options(command, options)
    model, refuse = options.pop("model"), Refusals()
    # Without a model, only words and pictures need to know which way is up.
    axes = options.get("up") if model else None, options.pop("front", None)
    if command in ("encode", "duplicates") or (model and command == "classify"):
        options.pop("up")
    code, weights = options.pop("code", None) or READY, options.pop("weights")
    library = Library(code, weights, options.pop("keep_clutter"), "auto", refuse, model, *axes)
    given = [*options["paths"], *(options.get("collection") or []), options.get("examples")]
    spare_labels(options["output"], list(filter(None, given)))
    globals()[command](library, **options)
    return refuse.exit_status


def search(
    library: Library,
    paths: list[Path],
    text: list[str] | None,
    collection: list[Path] | None,
    via: str | None,
    collection_via: str | None,
    up: str | None,
    count: int,
    rerank: bool,
    output: Path | None,
    sheet: Path | None,
    align: Path | None,
) -> None:
    """Print the `count` nearest shapes to each query, or to the phrase `text`."""
    check_suffix(output, ".csv")
    check_suffix(sheet, ".png", ".pdf")
    if count < 1:
        raise ShapecodeError("--count must be at least 1")
    if text:
        found = library.search_text(text, collection or paths, count, up)
        names = {str(hit.name) for hits in found.values() for hit in hits}
        shown = [library.encode(list(names))] if sheet else []
    else:
        blended = not (via or collection_via)
        embedder, other = (library.embedder(one, blended) for one in (via, collection_via))
        shown = [asked := library.collect(paths, embedder)]
        if collection:
            shown.append(library.gallery(collection, other, asked, None if rerank else count))
            found = shown[1].search(asked, count, rerank)
        elif library.folder and via != collection_via:
            sources = dict(zip(asked.names, cast(list[Source], asked.rows.sources), strict=True))
            every = library.collect(sources, other).search(asked, count + 1, rerank)
            found = {k: [hit for hit in hits if hit.name != k][:count] for k, hits in every.items()}
        else:
            found = asked.search(None, count, rerank)
        _tell_axes(*shown)
    rows = (
        [as_text(str(query)), str(rank), str(name), f"{distance:.5g}"]
        for query, hits in found.items()
        for rank, (name, distance) in enumerate(hits, 1)
    )
    write_csv(output, ["query", "rank", "path", "distance"], rows)
    if sheet and found:
        from shapecode.collection.thumbnails import draw_sheet

        draw_sheet(sheet, found, shown, up)
    if align and found:
        from shapecode.cli.aligned import write_aligned

        write_aligned(align, shown[0], shown[-1], found)


def encode(library: Library, paths: list[Path], via: str | None, output: Path | None) -> None:
    """Write the shapes' codes as CSV, or as a store if `output` is one."""
    check_suffix(output, ".csv", *STORE_SUFFIXES)
    stores = bool(output and is_store(output))
    if output and stores:
        _spare_store(output, paths)
    encoded = library.collect(paths, library.embedder(via, blended=stores and not via))
    _tell_axes(encoded)
    if output and stores:
        if encoded.names:
            encoded.save(output)
        return
    tables = encoded.embedder.tables(encoded.records)
    rows = (
        [str(name), read_as, *(f"{value:.9g}" for value in codes[at])]
        for at, name in enumerate(encoded.names)
        for read_as, codes in tables.items()
        if np.isfinite(codes[at, 0])
    )
    write_csv(output, ["path", "via", *(f"code{at}" for at in range(encoded.embedder.size))], rows)


def classify(
    library: Library,
    paths: list[Path],
    examples: Path | None,
    classes: str | None,
    guess: bool,
    via: str | None,
    axes: bool,
    output: Path | None,
    up: str | None = None,
) -> None:
    """Print each shape's label and confidence."""
    check_suffix(output, ".csv")
    spare_input(output, examples, "the examples")
    if library.folder and not examples:
        library.embedder().labeller()  # so that a model with no classes is refused at once
    shapes = library.collect(paths, library.embedder(via)) if library.folder else paths
    found = library.classify(shapes, examples, classes, guess, up)
    rows = [[str(name), label, f"{confidence:.4f}"] for name, label, confidence in found]
    if isinstance(shapes, Collection) and axes:
        taken = cast("Trained", shapes.embedder).axes(shapes.records)
        rows = [[*row, *pair] for row, pair in zip(rows, taken, strict=True)]
    elif isinstance(shapes, Collection):
        _tell_axes(shapes)
    write_csv(output, ["path", "label", "confidence", *(["up", "front"] if axes else [])], rows)


def duplicates(library: Library, paths: list[Path], output: Path | None) -> None:
    """Print the groups of copies, a row for each file."""
    check_suffix(output, ".csv")
    rows = (
        [str(number), str(copy.name), f"{copy.difference:.5f}", f"{copy.scale:.4g}"]
        for number, group in enumerate(library.duplicates(paths), 1)
        for copy in group
    )
    write_csv(output, ["group", "path", "difference", "scale"], rows, even_if_empty=True)


def browse(library: Library, paths: list[Path], up: str | None, output: Path) -> None:
    """Write the collection's page to `output`."""
    check_suffix(output, ".html", ".htm")
    library.browse(paths, output, up)


def _check_options(command: str, options: dict[str, Any]) -> None:
    """An option that cannot take effect is an error."""

    def refuse(cause: str, *keys: str) -> None:
        for key in filter(options.get, keys):
            raise ShapecodeError(f"{FLAGS.get(key, f'--{key}')} {cause}")

    paths, collection, text = options["paths"], options.get("collection") or [], options.get("text")
    if not (paths or text):
        raise ShapecodeError("name a shape to search for, or give --text")
    draws = command == "browse" or options.get("sheet")
    if any(map(is_store, paths)):
        refuse("cannot change stored codes", "via", "collection_via" if not collection else "via")
    if all(map(is_store, [*paths, *collection])) and not draws:
        refuse("cannot change stored codes", "up", "front", "keep_clutter")
    if options["model"]:
        return refuse("cannot be used with --model", "code", "text", "classes")
    if command == "classify":
        if (options["examples"] is None) == (options["classes"] is None):
            raise ShapecodeError("give one of --examples, --classes and --model")
        refuse("needs --model", "axes", "via")
    if text:
        if bool(paths) == bool(collection):
            raise ShapecodeError("--text searches the shapes after --in, and takes no other query")
        refuse("cannot be used with --text", "via", "collection_via", "align", "rerank")
    if not collection:
        refuse("needs --in, or --model", "collection_via")
    if any(map(is_store, collection)):
        refuse("cannot change stored codes", "collection_via")
    if options.get("code") == GEOMETRIC or command == "duplicates":
        refuse("has no effect, as no pretrained model is used", "weights")
    uses_up = draws or text or options.get("classes")
    refuse(
        "has no effect, as this code is the same in any pose", "front", *([] if uses_up else ["up"])
    )


def _spare_store(output: Path, paths: list[Path]) -> None:
    if output.is_file() and not any(path.exists() and path.samefile(output) for path in paths):
        with suppress(BadFileError):
            stored = read_codes(output)
            if not (any(stored.labels) or any(stored.splits)):
                return
            raise ShapecodeError(
                f"{output}: holds labels or splits, which a result must not replace; to add to it, "
                "name it among the inputs too"
            )


def _tell_axes(*collections: Collection) -> None:
    """Of the shapes that a model took to be in an unusual pose."""
    for shapes in collections:
        if unusual := getattr(shapes.embedder, "unusual_axes", None):
            for name, rotation in zip(shapes.names, shapes.records["upright"], strict=True):
                if note := unusual(rotation):
                    tell(Path(str(name)), note)
