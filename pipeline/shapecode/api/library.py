"""Search, label, compare and browse a collection. The commands are thin shells around this."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from shapecode.collection import Collection, Copy, Hit, Label
from shapecode.collection.examples import Labelled, classify_like, example_collection
from shapecode.collection.rows import Rows, nearest_in_store
from shapecode.collection.scans import SHORTLIST, Placement, depth_views
from shapecode.embedders import Embedder
from shapecode.embedders.backend import Backend
from shapecode.embedders.model_folder import ModelFolder
from shapecode.embedders.untrained import READY, untrained_embedder
from shapecode.geometry.frame import checked_axis
from shapecode.shape.loading import PathLike, ShapeLike, load
from shapecode.shape.sources import Name, Shapes, Source, as_list
from shapecode.storage.codes import is_store
from shapecode.support.errors import ShapecodeError
from shapecode.support.files import Refuse, stop

if TYPE_CHECKING:
    from shapecode.embedders.text import TextImage

MOST_BROWSED = 50_000
Encoded, Found = Collection, Hit


class Library:
    """Shapes are paths of files or folders, arrays or trimesh objects, alone or in a list.

    Results name a shape by its path, or by its position if it was given in memory. `code` is
    "ready" or "geometric", unless `model` names a trained model's folder; `up` and `front` are then
    the shapes' axes. A bad file raises BadFileError, unless `refuse` takes the error instead.
    """

    def __init__(
        self,
        code: str = READY,
        weights: PathLike | None = None,
        keep_clutter: bool = False,
        device: str = "auto",
        refuse: Refuse = stop,
        model: PathLike | None = None,
        up: str | None = None,
        front: str | None = None,
    ) -> None:
        self.backend = Backend(device=device).with_weights(weights)
        self.code, self.keep_clutter, self.refuse = code, keep_clutter, refuse
        self.folder, self.up, self.front = ModelFolder(model) if model else None, up, front
        if (up or front) and not model:
            raise ShapecodeError(
                "up and front need a model; the other codes are the same in any pose"
            )
        self.embedder()  # so that a wrong choice is refused here

    def embedder(self, via: str | None = None, blended: bool = True) -> Embedder:
        """The one that the arguments chose. A model's is `blended` with an untrained code."""
        if self.folder is None:
            return untrained_embedder(self.code, self.backend, via)
        from shapecode.embedders.trained import model_embedder

        return model_embedder(self.folder, self.backend, via, self.up, self.front, blended)

    def encode(self, shapes: Shapes | Collection, via: str | None = None) -> Collection:
        """Files of stored codes count too. `via` reads shapes as that representation."""
        if isinstance(shapes, Collection):
            return shapes
        return self.collect(shapes, self.embedder(via, blended=not via))

    def collect(
        self, shapes: Shapes | Mapping[Name, Source], embedder: Embedder, limit: int | None = None
    ) -> Collection:
        """`encode`, with any embedder."""
        return Collection(shapes, embedder, self.keep_clutter, self.refuse, limit=limit)

    def gallery(
        self, shapes: Shapes, embedder: Embedder, queries: Collection, count: int | None
    ) -> Collection:
        """`collect` for one search. Of a lone store, only the `count` nearest to each are kept."""
        given = as_list(shapes)
        if count and count > 0 and not embedder.via and len(given) == 1 and is_store(given[0]):
            count = max(count, SHORTLIST) if depth_views(queries) else count
            rows = nearest_in_store(Path(given[0]).expanduser(), embedder, queries.rows, count)
            return Collection(rows, embedder, self.keep_clutter, self.refuse)
        return self.collect(shapes if isinstance(shapes, Mapping) else given, embedder)

    def search(
        self,
        queries: Shapes | Collection,
        collection: Shapes | Collection | None = None,
        count: int = 5,
        rerank: bool = False,
    ) -> dict[Name, list[Hit]]:
        """By query, the nearest first. With no collection, the queries search each other.

        With `rerank`, two shapes are as near as their nearest neighbours are.
        """
        asked = self.encode(queries)
        if collection is None:
            return asked.search(None, count, rerank)
        if not isinstance(collection, Collection):
            collection = self.gallery(collection, self.embedder(), asked, None if rerank else count)
        return collection.search(asked, count, rerank)

    def align(self, query: ShapeLike, model: ShapeLike) -> Placement:
        """Lay `model` on `query`, which may show only one side of it, at any pose and scale."""
        from shapecode.collection.placing import Model, best_placement, scans_of  # slow to load

        scan, whole = (load(one, self.keep_clutter) for one in (query, model))
        return best_placement(drawn := Model(whole), drawn.sides(), scans_of(scan))

    def search_text(
        self, words: str | Iterable[str], collection: Shapes, count: int = 5, up: str | None = None
    ) -> dict[Name, list[Hit]]:
        """By English phrase, the shapes that it fits best. `up` is worked out if not given."""
        phrases, embedder = (
            [words] if isinstance(words, str) else list(words),
            self._text(collection, up),
        )
        asked = Collection(Rows.of(embedder.embed_phrases(phrases), phrases), embedder)
        return self.collect(collection, embedder).search(asked, count)

    def classify(
        self,
        shapes: Shapes | Collection,
        examples: Labelled | None = None,
        classes: Iterable[str] | None = None,
        guess: bool = False,
        up: str | None = None,
    ) -> list[Label]:
        """From `examples` (folders, a table or shapes by label), `classes`' names or the model.

        With `guess`, a shape that is like none of the classes gets the likeliest.
        """
        if (examples is not None and classes is not None) or (examples is classes is self.folder):
            raise ShapecodeError("give either examples or the names of the classes")
        if classes is not None:
            if isinstance(shapes, Collection):
                raise ShapecodeError("codes know no words; name the shapes' files")
            labeller = (embedder := self._text(shapes, up)).labeller_for(classes)
            return self.collect(shapes, embedder).classify(labeller, guess)
        if up:
            raise ShapecodeError("up is for the names of classes, and has no effect here")
        encoded = self.encode(shapes)
        if examples is None:
            return encoded.classify(encoded.embedder.labeller(), guess)
        known = example_collection(examples, encoded.embedder, self.keep_clutter, self.refuse)
        return classify_like(encoded, known, guess)

    def duplicates(self, shapes: Shapes) -> list[list[Copy]]:
        """Groups of one shape in other formats, units, poses or tessellations."""
        from shapecode.collection.duplicates import Signature  # SciPy is slow to load

        if any(map(is_store, shapes := as_list(shapes))):
            raise ShapecodeError(
                "copies are found by comparing shapes, so stored codes will not do"
            )
        return self.collect(shapes, self.embedder() if self.folder else Signature()).duplicates()

    def browse(self, shapes: Shapes, page: PathLike, up: str | None = None) -> None:
        """Write one HTML page that needs no network. `up` is the files' up axis."""
        self.collect(shapes, self.embedder(), MOST_BROWSED).browse(page, up)

    def _text(self, shapes: Shapes, up: str | None) -> "TextImage":
        from shapecode.embedders.text import TextImage

        if self.folder or self.code != READY:
            chosen = "a trained model" if self.folder else "the geometric code"
            raise ShapecodeError(f"{chosen} knows no words; use the ready code")
        if any(map(is_store, shapes if isinstance(shapes, list) else [shapes])):
            raise ShapecodeError("stored codes know no words; name the shapes' files")
        return TextImage(up=checked_axis(up), backend=self.backend)
