"""Rebuild the test shapes with no network: as the nearest training shape, or linearly."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from shapecode.representations import having, representation
from shapecode.storage.rasters import SHAPES_PER_FILE, RasterStore
from shapecode.storage.records import read_rows, write_rows
from shapecode.support.command import run_as_command
from shapecode.support.types import Array, Settings
from shapecode.studies.unicode.translation import LINEAR, MAX_TRAINING, NEAREST, TRUTH
from shapecode.studies.unicode.translation.linear import Components
from shapecode.studies.unicode.translation.measuring import blend_rows, likeness_rows, write_blends

QUALITY_COLUMNS = ["method", "id", "source", "target", "measure", "value"]
MAX_VALIDATION = 100
RIDGES = (0, 1, 4, 16)  # as multiples of the components' median sum of squares
GAINS = (1, 1.2, 1.4)  # a gain lowers the level from which a voxel counts as full


def run(rasters: Path, split: Path, quality: Path, blends: Path, settings: Settings) -> None:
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
        components = Components(as_vectors(known[source]), settings["code_size"])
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


if __name__ == "__main__":
    run_as_command(run)
