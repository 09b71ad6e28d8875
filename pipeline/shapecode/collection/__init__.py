"""A `Collection`: named shapes with their records, and all that can be asked of them."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from shapecode.collection.reranking import CANDIDATES, reranked
from shapecode.collection.rows import Rows, merge_rows, nearest_others
from shapecode.collection.scans import Placement, nearest_with_fits, placements
from shapecode.embedders import Embedder
from shapecode.embedders.labelling import Labeller
from shapecode.shape.loading import PathLike
from shapecode.shape.sources import Name, Shapes, Source, as_list, find_sources
from shapecode.shape.tasks import Job, Task, cached_map
from shapecode.storage.cache import DATABASE, cache_folder
from shapecode.storage.codes import is_store, write_codes
from shapecode.support.errors import ShapecodeError
from shapecode.support.files import Refuse, stop
from shapecode.support.types import Array


class Hit(NamedTuple):
    name: Name
    distance: float

    @property
    def position(self) -> Name:
        """The name, of a shape that is named by its place in a list."""
        return self.name


class Label(NamedTuple):
    name: Name
    label: str  # empty for a shape that is like none of the classes
    confidence: float


class Collection:
    """Embeds its shapes as it is made: from the cache where it can, and else on all cores.

    `shapes` are files, folders, files of stored codes, arrays or trimesh objects, alone or in a
    list. Each is named by its path, or by its position if it is in memory. A dictionary from names
    to shapes will do too. A bad file raises BadFileError, unless `refuse` takes the error instead.
    `database` takes the place of the user's cache. More shapes than `limit` are refused.
    """

    def __init__(
        self,
        shapes: Shapes | Mapping[Name, Source] | Rows,
        embedder: Embedder,
        keep_clutter: bool = False,
        refuse: Refuse = stop,
        database: Path | None = None,
        limit: int | None = None,
    ) -> None:
        self.embedder, self.keep_clutter, self.refuse = embedder, keep_clutter, refuse
        self.database = database or cache_folder() / DATABASE
        self.rows = shapes if isinstance(shapes, Rows) else self._gather(shapes, limit)

    @property
    def names(self) -> list[Name]:
        return self.rows.names

    @property
    def records(self) -> Array:
        """(N,), of the embedder's `record_type`."""
        return self.rows.records

    @property
    def codes(self) -> Array:
        """(N, size), in float32."""
        return self.embedder.codes(self.records)

    def search(
        self, queries: "Collection | None" = None, count: int = 5, rerank: bool = False
    ) -> dict[Name, list[Hit]]:
        """For each query, its `count` nearest shapes. With no queries, each searches the others.

        With `rerank`, two shapes are as near as their nearest neighbours are.
        """
        if count < 1:
            raise ShapecodeError("the count must be at least 1")
        self._check_filled()
        wanted = max(count, CANDIDATES) if rerank else count
        if queries is None:
            positions, distances = nearest_others(self.embedder, self.rows, wanted)
        else:
            positions, distances = nearest_with_fits(self, queries, wanted)
        if rerank and positions.size:
            found = reranked(self.embedder, (queries or self).rows, self.rows, positions, distances)
            positions, distances = (one[:, :count] for one in found)
        return {
            query: [Hit(self.names[at], far) for at, far in zip(*found, strict=True)]
            for query, *found in zip(
                (queries or self).names, positions.tolist(), distances.tolist(), strict=True
            )
        }

    def align(
        self, queries: "Collection", found: Mapping[Name, list[Hit]]
    ) -> dict[Name, dict[Name, Placement]]:
        """How each of the shapes that `search` found lies on its query, if both have a surface."""
        ours, theirs = ({name: at for at, name in enumerate(one.names)} for one in (self, queries))
        chosen = {theirs[query]: [ours[hit.name] for hit in hits] for query, hits in found.items()}
        return {
            queries.names[query]: {self.names[at]: one for at, one in placed.items()}
            for query, placed in placements(self, queries, chosen).items()
        }

    def classify(self, labeller: Labeller, guess: bool = False) -> list[Label]:
        """With `guess`, a shape that is like none of the classes gets the likeliest."""
        records = self.records.copy()
        if labeller.gallery is not None and self.rows.second:
            # Of a shape's two readings, the one that is nearer to a class decides.
            at, others = self.rows.second_readings()
            to_classes = self.embedder.index(labeller.gallery)
            first, second = (to_classes(some).min(axis=1) for some in (records[at], others))
            wins = self.embedder.second_reading_penalty * second < first
            records[at[wins]] = others[wins]
        predictions = labeller.predict(records)
        labels = predictions.labels(labeller.classes, guess)
        return list(map(Label, self.names, labels, predictions.confidences.tolist()))

    def duplicates(self, any_size: bool = False) -> "list[list[Copy]]":
        """Groups of one shape in other formats, units, poses or tessellations.

        With `any_size`, shapes count as copies if they are alike once they are scaled.
        """
        from shapecode.collection.duplicates import find_duplicates

        groups = find_duplicates(self, any_size)
        return [[Copy.of(self.names[at], *fit[:2]) for at, fit in one.items()] for one in groups]

    def browse(self, page: PathLike, up: str | None = None) -> None:
        """Write one HTML page that needs no network."""
        from shapecode.collection.browser import write_page

        self._check_filled()
        write_page(Path(page), self, up)

    def save(self, path: PathLike) -> None:
        """Write the codes, labels and splits as HDF5, which any collection can take in again."""
        self._check_filled()
        write_codes(Path(path), self.rows.to_store(self.embedder))

    def run(self, task: Task, jobs: list[Job]) -> list[bytes | None]:
        """Another task on its shapes, through the same cache."""
        return cached_map(task, jobs, self.keep_clutter, self.refuse, self.database)

    def _gather(self, shapes: Shapes | Mapping[Name, Source], limit: int | None) -> Rows:
        embedder, stores = self.embedder, list[Path]()
        if not isinstance(shapes, Mapping):
            given = as_list(shapes)
            stores = [Path(one).expanduser() for one in given if is_store(one)]
            others = [(at, one) for at, one in enumerate(given) if not is_store(one)]
            shapes = find_sources(others, self.keep_clutter, embedder.formats, self.refuse)
        parts = {path: Rows.from_store(path, embedder) for path in stores}
        if limit and len(shapes) + sum(len(part.names) for part in parts.values()) > limit:
            raise ShapecodeError(f"this takes at most {limit:,} shapes; give a part of them")
        results = self.run(embedder, [Job((source,)) for source in shapes.values()])
        return merge_rows(parts, Rows.from_results(shapes, results, embedder), embedder)

    def _check_filled(self) -> None:
        if not self.names:
            raise ShapecodeError("the collection has no shape that could be read")


class _Pair(NamedTuple):
    name: Name
    difference: float  # from the first of its group


class Copy(_Pair):
    """It unpacks as its name and its difference."""

    scale: float  # its size over that of the first of its group

    @classmethod
    def of(cls, name: Name, difference: float, scale: float) -> "Copy":
        (copy := cls(name, difference)).scale = scale
        return copy
