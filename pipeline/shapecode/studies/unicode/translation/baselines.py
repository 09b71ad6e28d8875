"""What the nearest training shape and a linear model rebuild."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.linalg import eigh

from shapecode.representations import having, representation
from shapecode.storage.rasters import SHAPES_PER_FILE, RasterStore
from shapecode.storage.records import read_rows, write_rows
from shapecode.studies.unicode.translation import LINEAR, MAX_TRAINING, NEAREST, TRUTH
from shapecode.studies.unicode.translation.measuring import blend_rows, likeness_rows, write_blends
from shapecode.support.types import Array

QUALITY_COLUMNS = ["method", "id", "source", "target", "measure", "value"]
MAX_VALIDATION = 100
RIDGES = (0, 1, 4, 16)  # as multiples of the components' median sum of squares
GAINS = (1, 1.2, 1.4)  # a gain lowers the level from which a voxel counts as full
COLUMNS_AT_ONCE = 4096  # rasters stay bytes, and only this much of them is ever floats


class Components:
    """Of training rows (N, D), found from their inner products."""

    def __init__(self, rows: Array, count: int) -> None:
        self.rows, self.centre = rows, rows.mean(axis=0, dtype=np.float32)
        gram = np.zeros((len(rows),) * 2, np.float32)
        for block in self._centred(rows):
            gram += block @ block.T
        self.squared_lengths = gram.diagonal().copy()
        squares, axes = eigh(gram, driver="evd")
        kept = np.flatnonzero(squares > 1e-6 * squares[-1])[-count:]
        self.scales, self.axes = np.sqrt(squares[kept]), axes[:, kept]

    def encode(self, rows: Array) -> tuple[Array, Array]:
        """Each row's components, and the training row that is nearest to it."""
        pairs = zip(self._centred(rows), self._centred(self.rows), strict=True)
        products = sum((ours @ theirs.T for ours, theirs in pairs), np.float32(0))
        nearest = np.argmin(self.squared_lengths - 2 * products, axis=1)
        return products @ self.axes / self.scales, nearest

    def regress(self, codes: Array, targets: Array, ridge: float) -> Array:
        """From components (B, count), by ridge regression on the training rows' `targets`."""
        weights = (codes * self.scales / (self.scales**2 + ridge)) @ self.axes.T
        weights += (1 - weights.sum(axis=1, keepdims=True)) / len(targets)  # the intercept
        weights = weights.astype(np.float32)
        return np.hstack([weights @ targets[:, at].astype(np.float32) for at in _columns(targets)])

    def _centred(self, rows: Array) -> Iterator[Array]:
        return (rows[:, at] - self.centre[at] for at in _columns(rows))


def reconstruct_by_baselines(
    rasters: Path, split: Path, quality: Path, blends: Path, code_size: int
) -> None:
    """Rebuild the test shapes with no network: as the nearest training shape, or linearly."""
    store, shapes = RasterStore(rasters), read_rows(split)
    known, held = learning_sets(store, shapes)
    test = shapes[shapes.split == "test"]
    tested = _rasters(store, test)
    ids, labels = test.id.to_numpy(str), test.label.to_numpy(str)
    parts, blended = list[pd.DataFrame](), list[pd.DataFrame]()

    def measure(method: str, source: str, target: str, decode: Callable[[slice], Array]) -> None:
        for start in range(0, len(ids), SHAPES_PER_FILE):
            at = slice(start, start + SHAPES_PER_FILE)
            rows = likeness_rows(ids[at], source, target, decode(at), tested[target][at])
            parts.extend(one.assign(method=method) for one in rows)

    def rebuild_from(source: str) -> None:
        as_vectors = representation(source).as_vectors
        components = Components(as_vectors(known[source]), code_size)
        codes, nearest = components.encode(as_vectors(tested[source]))
        held_codes = components.encode(as_vectors(held[source]))[0]

        def rebuild(target: str) -> None:
            measure(NEAREST, source, target, lambda at: known[target][nearest[at]])
            if not having("from_vectors", [target]):
                return
            decode = fit_decoder(target, components, known[target], held_codes, held[target])
            measure(LINEAR, source, target, lambda at: decode(codes[at]))
            if source == target and having("largest_piece", [target]):
                about = target, tested[target], labels
                blended.append(blend_rows(TRUTH, *about, lambda first, _: tested[target][first]))
                blended.append(
                    blend_rows(LINEAR, *about, lambda a, b: decode((codes[a] + codes[b]) / 2))
                )

        for target in store.rasters:
            rebuild(target)

    for source in having("as_vectors", store.rasters):
        rebuild_from(source)
    write_rows(quality, pd.concat(parts) if parts else [], QUALITY_COLUMNS)
    write_blends(blends, blended)


def learning_sets(store: RasterStore, shapes: pd.DataFrame) -> list[dict[str, Array]]:
    """The rasters of the training shapes and of the validation shapes that the baselines use."""
    shuffled = shapes.sample(frac=1, random_state=0)
    limits = {"train": MAX_TRAINING, "validation": MAX_VALIDATION}
    return [_rasters(store, shuffled[shuffled.split == one][:most]) for one, most in limits.items()]


def _rasters(store: RasterStore, shapes: pd.DataFrame) -> dict[str, Array]:
    return {name: store.read(name, store.rows_of(shapes.id)) for name in store.rasters}


def fit_decoder(
    name: str, components: Components, known: Array, held_codes: Array, held: Array
) -> Callable[[Array], Array]:
    """From components to rasters like `known`, with the ridge and gain that best rebuild `held`."""
    kind = representation(name)
    targets, scores = kind.as_vectors(known), dict[tuple[float, float], float]()
    for ridge in np.multiply(RIDGES, np.median(components.scales**2)).tolist():
        vectors = components.regress(held_codes, targets, ridge)
        for gain in GAINS:
            scores[ridge, gain] = kind.likeness(
                kind.from_vectors(gain * vectors, held.shape[1:]), held
            ).mean()
    ridge, gain = max(scores, key=scores.__getitem__)

    def decode(codes: Array) -> Array:
        return kind.from_vectors(gain * components.regress(codes, targets, ridge), held.shape[1:])

    return decode


def _columns(rows: Array) -> Iterator[slice]:
    return (slice(at, at + COLUMNS_AT_ONCE) for at in range(0, rows.shape[1], COLUMNS_AT_ONCE))
