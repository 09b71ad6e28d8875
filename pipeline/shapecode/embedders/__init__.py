"""An `Embedder` turns shapes into records, and says how far apart two records are.

A record is one row of a NumPy array with named fields: a shape's code, and whatever else the
embedder wants to keep of it. The modules that define embedders import nothing slow at their top.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from shapecode.shape import Shape
from shapecode.shape.loading import ShapeLike, load
from shapecode.shape.tasks import Task
from shapecode.storage.codes import Codes
from shapecode.support.errors import BadFileError, ShapecodeError
from shapecode.support.parallel import one_thread
from shapecode.support.types import Array

if TYPE_CHECKING:
    from shapecode.embedders.labelling import Labeller

Index = Callable[[Array], Array]  # from records (Q,) to their distances (Q, N) to a gallery
EIGENVALUES = 24


@dataclass(frozen=True, kw_only=True)
class Embedder(Task):
    """A subclass needs only `size` and `embed_one`. Its attributes and its code make its `key`."""

    via: str | None = None  # the representation to read every shape as
    same_within: ClassVar[float] = 0.005  # how far rounding moves a code, over its length
    # A shape's second reading counts as this many times farther off than it is.
    second_reading_penalty: ClassVar[float] = 1.15

    @property
    @abstractmethod
    def size(self) -> int:
        """The length of a code."""

    @abstractmethod
    def embed_one(self, shape: Shape) -> Array:
        """The shape's record (1,), as `record` makes it."""

    @property
    def name(self) -> str:
        return type(self).__name__.lower()

    @property
    def record_type(self) -> np.dtype:
        """`upright` is the rotation that stands the shape up, for pictures of it."""
        return np.dtype([("code", "<f4", self.size), ("upright", "<f4", (3, 3))])

    def record(self, **fields: ArrayLike) -> Array:
        """One record (1,). The fields that are not given are NaN."""
        record = np.full(1, np.nan, self.record_type)
        for name, value in fields.items():
            record[name] = value
        return record

    def embed(self, shapes: Iterable[ShapeLike]) -> Array:
        """Records (N,), with no cache. A `Collection` has one, and uses all cores."""
        with one_thread():
            records = [self.embed_one(load(shape, formats=self.formats)) for shape in shapes]
        return np.concatenate([np.empty(0, self.record_type), *records])

    def codes(self, records: Array) -> Array:
        """(N, size), in float32."""
        return records["code"].astype(np.float32)

    def index(self, gallery: Array) -> Index:
        """Lay out records (N,) to be compared with many queries. Euclidean by default."""
        codes = self.codes(gallery).astype(float)
        squares = np.einsum("nd,nd->n", codes, codes)

        def distances(queries: Array) -> Array:
            asked = self.codes(queries).astype(float)
            sums = np.square(asked).sum(axis=1, keepdims=True) + squares
            apart = sums - 2 * asked @ codes.T
            return np.sqrt(np.where(apart <= 1e-12 * sums, 0, apart))

        return distances

    def distances(self, queries: Array, gallery: Array) -> Array:
        """(Q, N), between records (Q,) and (N,)."""
        return self.index(gallery)(queries)

    def descriptors(self, records: Array) -> Array:
        """Records (N,) as labels and the map read them: a `code` of length 1, no spectrum."""
        codes = self.codes(records)
        table = np.full(len(codes), np.nan, descriptor_type(codes.shape[1], "<f4"))
        table["code"] = codes / np.linalg.norm(codes, axis=1, keepdims=True).clip(1e-12)
        return table

    def has_surface(self, records: Array) -> Array:
        """(N,): False for those of shapes that came as pictures."""
        return np.ones(len(records), bool)

    def tables(self, records: Array) -> dict[str, Array]:
        """The codes (N, size) by what they were read as, with NaN where a shape has none."""
        return {self.name: self.codes(records)}

    def labeller(self) -> "Labeller":
        """For the classes that it knows by itself."""
        raise ShapecodeError(f"the {self.name} code has no classes; give examples")

    def to_store(self, records: Array, ids: Array, labels: Array, splits: Array) -> Codes:
        """What `from_store` reads back."""
        return Codes(ids, labels, splits, self.tables(records), f"{self.name} {self.key}")

    def from_store(self, stored: Codes, path: Path) -> Array:
        """The records (N,) in a file of codes, which is refused if another embedder made it."""
        if stored.model != f"{self.name} {self.key}":
            raise BadFileError(path, f"these are not {self.name} codes; encode the shapes again")
        records = np.full(len(stored.ids), np.nan, self.record_type)
        records["code"] = stored.means[self.name]
        return records

    def usable_rows(self, records: Array, path: Path) -> Array:
        """(N,): which of a file's records can be read as `via` asks."""
        if self.via:
            raise BadFileError(path, f"holds finished codes, which cannot be read as {self.via}")
        return np.ones(len(records), bool)

    @property
    def depends_on(self) -> object:
        derived = (
            name for name in vars(self) if isinstance(getattr(type(self), name, 0), cached_property)
        )
        return {name: repr(vars(self)[name]) for name in vars(self).keys() - set(derived)}

    def readings(self, shapes: list[Shape]) -> list[Shape]:
        """Geometry alone cannot tell a floor from a table top, so both readings are embedded."""
        return [*shapes, *filter(None, [shapes[0].whole])]

    def run(self, shapes: list[Shape], *arguments: Any) -> bytes:
        return b"".join(self.embed_one(shape).tobytes() for shape in shapes)


def descriptor_type(size: int, precision: str) -> np.dtype:
    """`spectrum` holds a shape's Laplacian eigenvalues, or NaN."""
    fields = {"code": size, "spectrum": EIGENVALUES, "upright": (3, 3)}
    return np.dtype([(name, precision, shape) for name, shape in fields.items()])
