"""What `search --align` writes: each result as it lies on its query, and a table of the fits."""

from pathlib import Path

from shapecode.cli.outputs import ResultFolder
from shapecode.collection import Collection, Hit
from shapecode.collection.placing import as_model
from shapecode.io.derived import origin_mark
from shapecode.io.writing import write_ply
from shapecode.shape.loading import load
from shapecode.shape.sources import Name
from shapecode.storage.atomic import replacing, write_csv
from shapecode.support.errors import BadFileError
from shapecode.support.files import as_text
from shapecode.support.notes import tell

TABLE = "aligned.csv"
HEADER = ["query", "rank", "path", "file", "misfit", "scale"]
HEADER += [f"m{row}{column}" for row in range(3) for column in range(4)]


def write_aligned(
    output: Path, queries: Collection, gallery: Collection, found: dict[Name, list[Hit]]
) -> None:
    """QUERY.RANK.ply for each result, and TABLE."""
    folder, table = ResultFolder(output, [Path(str(name)) for name in found]), output / TABLE
    if table.exists() and not table.read_bytes().startswith(",".join(HEADER).encode()):
        raise BadFileError(table, "was not written by this command; choose another folder")
    placed, rows = gallery.align(queries, found), []
    positions = {name: at for at, name in enumerate(gallery.names)}
    for query, hits in found.items():
        path, fits = Path(str(query)), placed.get(query, {})
        if len(fits) < len(hits):
            tell(path, "only shapes that have a surface, and whose files are at hand, are aligned")
        ranks = {rank: hit.name for rank, hit in enumerate(hits, 1) if hit.name in fits}
        files = folder.paths(path, [f".{rank}.ply" for rank in ranks])
        for (rank, name), file in zip(ranks.items(), files, strict=True):
            source, fit = gallery.rows.source_of(positions[name]) or "", fits[name]
            model = as_model(load(source, gallery.keep_clutter, gallery.embedder.formats))
            is_mesh = model.cloud is None
            with replacing(file) as draft:
                points = fit.moved(model.surface.vertices if model.cloud is None else model.cloud)
                write_ply(
                    draft, points, model.surface.faces if is_mesh else None, [origin_mark(path)]
                )
            numbers = (f"{one:.10g}" for one in (fit.scale, *fit.transform[:3].ravel()))
            rows.append(
                [str(query), str(rank), str(name), as_text(file), f"{fit.misfit:.4f}", *numbers]
            )
    write_csv(table, HEADER, rows, even_if_empty=True)
