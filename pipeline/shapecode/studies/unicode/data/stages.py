"""From a data folder to a store of rasters and its splits."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from math import ceil
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy.spatial.transform import Rotation

from shapecode.datasets import list_shapes
from shapecode.datasets.catalogue import DOUBTED, KEPT, REMOVED, load_entry
from shapecode.datasets.generated import BUILDERS
from shapecode.datasets.generated.damage import damaged
from shapecode.datasets.settings import ClassesSettings, GeneratedSettings
from shapecode.datasets.splitting import separate_splits, twin_groups, with_folds, with_test_split
from shapecode.geometry.frame import ANY, USUAL_FRONT, to_frame
from shapecode.io.meshes import files_of, read_mesh
from shapecode.representations import file_modules, having, path_of
from shapecode.representations.shapes import Rasters, formats_of, rasterise_shape
from shapecode.shape import Shape, is_clean_collection
from shapecode.shape.collection_axes import are_mixed, likelier_up
from shapecode.shape.pose import PoseFinder, stated_pose
from shapecode.shape.tasks import Job
from shapecode.storage.rasters import SHAPES_PER_CHUNK, RasterRow, RasterStore, write_store
from shapecode.storage.records import read_all, read_rows, write_rows
from shapecode.support.code_digest import code_digest
from shapecode.support.digest import file_stamps, value_digest
from shapecode.support.errors import NO_MEMORY, BadFileError, ShapecodeError
from shapecode.support.memory import keep_freed_memory
from shapecode.support.notes import tell_left_out
from shapecode.support.progress import Progress
from shapecode.support.types import Array, Json

WEIGHED_SHAPES = 150
ALWAYS_Y_UP = (".gltf", ".glb")  # by the specification
Result = TypeVar("Result")
ROWS_PER_READ = 4 * SHAPES_PER_CHUNK
MAX_LISTED = 20


def generate_shapes(folder: Path, seed: int, settings: GeneratedSettings) -> None:
    """Write the synthetic data set, laid out as ModelNet is."""
    for label, build in BUILDERS.items():
        for split in ("train", "test"):
            (folder / label / split).mkdir(parents=True, exist_ok=True)
            for number in range(getattr(settings, f"{split}_per_class")):
                name = f"{label}/{split}/{label}_{number:04}.off"
                rng = np.random.default_rng([seed, *name.encode()])
                damaged(build(rng), settings.damage, rng).write(folder / name)


def list_catalogue(catalogue: Path, dataset: Json, keep_clutter: bool) -> None:
    """List a data set's shapes, with their classes, official splits and axes."""
    entries = list_shapes(Path(dataset["data"]), dataset)
    paths, up = [entry.path for entry in entries], dataset["up"]
    clutter = KEPT if keep_clutter else _clutter_rule(paths)
    ups = [up] * len(paths) if up != "auto" else _guessed_ups(paths, clutter)
    rows = pd.DataFrame(entries).assign(
        clutter=clutter,
        up=ups,
        front=[ANY if up == ANY else dataset.get("front") or USUAL_FRONT[up] for up in ups],
        # This makes the catalogue change when a mesh does.
        stamp=[file_stamps(files_of(path)) for path in paths],
    )
    write_rows(catalogue, rows)


def _clutter_rule(paths: list[Path]) -> str:
    cut = _of_some(paths, REMOVED, lambda shape: shape.whole is not None)
    return DOUBTED if is_clean_collection(sum(cut), len(cut)) else REMOVED


def _guessed_ups(paths: list[Path], clutter: str) -> list[str]:
    """A file's own word counts, unless the others are in mixed poses."""
    declared = {path: up for path in paths if (up := _declared_up(path))}
    others = [path for path in paths if path not in declared]
    shared = _shared_ups(others, clutter) if others else []
    ups = declared | dict(zip(others, shared, strict=True))
    return [ANY] * len(paths) if ANY in shared else [ups[path] for path in paths]


def _declared_up(path: Path) -> str | None:
    with suppress(BadFileError):  # rasterising reports it
        return read_mesh(path).up if path.suffix.lower() == ".dae" else None
    return None


def _shared_ups(paths: list[Path], clutter: str) -> list[str]:
    """One axis for all. Only glTF files, if there are others too, are judged apart."""
    if are_mixed(_of_some(paths, clutter, lambda shape: shape.samples[:2])):
        advice = "set classes.up if they do share one"
        print(f"note: the shapes are in mixed poses; {advice}", file=sys.stderr)
        return [ANY] * len(paths)
    free = [path for path in paths if path.suffix.lower() not in ALWAYS_Y_UP]
    up = _guessed_up(free, clutter) if free else "y"
    print(f"note: taking {up} as up; set classes.up if that is wrong", file=sys.stderr)
    fixed = [path for path in paths if path.suffix.lower() in ALWAYS_Y_UP]
    # Converters often leave a Z-up mesh as it was, whatever the specification says.
    gltf_up = _guessed_up(fixed, clutter) if up == "z" and fixed else "y"
    return [gltf_up if path.suffix.lower() in ALWAYS_Y_UP else up for path in paths]


def _guessed_up(paths: list[Path], clutter: str) -> str:
    return likelier_up(_of_some(paths, clutter, lambda shape: to_frame(shape.surface, np.eye(3))))


def _of_some(paths: list[Path], clutter: str, work: Callable[[Shape], Result]) -> list[Result]:
    results = []
    for path in paths[:: len(paths) // WEIGHED_SHAPES + 1]:
        with suppress(BadFileError):  # rasterising reports it
            results.append(work(load_entry(path, clutter)))
    return results


def rasterise_shard(
    catalogue: Path,
    shard: int,
    shards: int,
    earlier: list[Path],
    part: Path,
    outcomes: Path,
    settings: Rasters,
) -> None:
    """Rasterise one shard of the catalogue, but for the files that the last store already holds.

    `earlier` is the last run's store and its keys, which may be absent.
    """
    keep_freed_memory()
    entries, rasters = read_rows(catalogue), settings
    entries = entries[shard * len(entries) // shards : (shard + 1) * len(entries) // shards]
    rasterisers = (f"{path_of(name, 'raster')}:rasterise" for name in rasters)
    code = code_digest(f"{__spec__.name}:rasterise_entry", *rasterisers, *file_modules(rasters))
    recipe = value_digest([settings, code])
    known, rows = EarlierRasters(*earlier), []
    progress = Progress(f"rasterise shard {shard + 1} of {shards}", len(entries), "shapes")

    def shapes() -> Iterator[RasterRow]:
        for entry in entries.itertuples():
            how = recipe, entry.up, entry.front, entry.clutter
            key, cause = (Job((entry.path,), how).content() or b"").hex(), ""
            try:
                pose = stated_pose(entry.up, entry.front)
                yield (
                    entry.id,
                    known.get(key) or rasterise_entry(entry.path, entry.clutter, pose, rasters),
                )
            except BadFileError as error:
                cause = error.cause
            except MemoryError:
                cause = NO_MEMORY
            rows.append((entry.id, key, cause))
            progress.advance()

    write_store(part, shapes(), rasters)
    print(f"{progress.task}: {known.reused} shapes were rasterised before", file=sys.stderr)
    table, store = pd.DataFrame(rows, columns=["id", "key", "cause"]), RasterStore(part)
    contents = dict(zip(store.ids, store.contents(), strict=True))
    write_rows(outcomes, table.assign(content=[contents.get(name, "") for name in table.id]))


def rasterise_entry(
    path: str, clutter: str, pose: PoseFinder, rasters: Rasters
) -> dict[str, Array]:
    """A row of the catalogue in each of `rasters`. Says on stderr what was left out."""
    shape = load_entry(path, clutter, formats_of(rasters))
    tell_left_out(shape.path, shape.left_out)
    return rasterise_shape(shape, pose.poses(shape)[0].rotation, rasters)


class EarlierRasters:
    def __init__(self, rasters: Path, keys: Path) -> None:
        self.rows: dict[str, int] = {}
        self.block: dict[str, Array] = {}
        self.start, self.reused = -1, 0
        with suppress(BadFileError, OSError, ValueError):
            self.store, listed = RasterStore(rasters), read_rows(keys)
            # By content, so keys that belong to another store find nothing.
            row_of = {content: row for row, content in enumerate(self.store.contents())}
            pairs = zip(listed.key, listed.content, strict=True)
            self.rows = {
                key: row_of[content] for key, content in pairs if key and content in row_of
            }

    def get(self, key: str) -> dict[str, Array] | None:
        if key not in self.rows:
            return None
        offset = self.rows[key] % ROWS_PER_READ
        if (start := self.rows[key] - offset) != self.start:
            rows = np.arange(start, min(start + ROWS_PER_READ, len(self.store.ids)))
            try:
                self.block = {name: self.store.read(name, rows) for name in self.store.rasters}
            except BadFileError:
                return None
            self.start = start
        self.reused += 1
        return {name: rasters[offset].copy() for name, rasters in self.block.items()}


def merge_rasters(
    parts: list[Path],
    outcomes: list[Path],
    rasters: Path,
    file_keys: Path,
    rejected: Path,
    settings: Rasters,
) -> None:
    """Join the shards into one store, and list the shapes that were refused."""
    write_store(rasters, chain.from_iterable(map(RasterStore, parts)), settings)
    rows = read_all(outcomes)
    write_rows(file_keys, rows[["key", "content"]])
    write_rows(rejected, rows[rows.cause != ""][["id", "cause"]])


def split_shapes(
    catalogue: Path,
    rasters: Path,
    rejected: Path,
    copies: list[Path],
    split: Path,
    seed: int,
    needs_test_split: bool,
    folded: bool,
    settings: ClassesSettings,
) -> None:
    """Decide which shapes train, validate and test, or stop if too many files were bad."""
    entries, bad = read_rows(catalogue).set_index("id"), read_rows(rejected)
    if len(bad) / len(entries) > settings.max_bad_share:
        listed = [f"{entries.path[row.id]}: {row.cause}" for row in bad[:MAX_LISTED].itertuples()]
        raise ShapecodeError(
            f"{len(bad)} of {len(entries)} shapes are bad, more than classes.max_bad_share "
            f"({100 * settings.max_bad_share:g}%). {rejected} lists them all.\n  "
            + "\n  ".join(listed)
        )
    store = RasterStore(rasters)
    shapes = entries.loc[store.ids]
    # Twins are named by the raster that changes least when a shape is saved in another way.
    sampled, judges = having("SAMPLED", store.rasters), having("are_twins", store.rasters)
    names = sorted(store.rasters, key=lambda name: (name in sampled, name not in judges))
    keys = [store.contents([name]) for name in names]
    for path in copies:  # only a user's shapes have this file
        group = dict(read_rows(path)[["id", "group"]].to_numpy())
        # A scan and the model that it is named after should not be tested on each other.
        stems = [re.sub(r"(\.(points|voxels|parts))?\.[^./]*$", "", name) for name in store.ids]
        keys += [[group.get(name, name) for name in store.ids], list(shapes.split + "/" + stems)]
    shapes = shapes.assign(content=twin_groups(keys))
    labels = shapes.label
    # With few labels the encoders train without them, so the splits need not spare any class.
    shapes = shapes.assign(label="") if folded else shapes
    if needs_test_split:
        shapes = with_test_split(shapes, settings.test_share, seed)
    shapes = separate_splits(shapes, settings.validation_share, seed)
    shapes = shapes.assign(label=labels).reset_index()[["id", "label", "split", "content"]]
    write_rows(split, with_folds(shapes, seed) if folded else shapes)


def turn_copies(
    catalogue: Path, split: Path, turned: Path, share: float, seed: int, settings: Rasters
) -> None:
    """Rasterise some training shapes again, turned at random.

    Aligned furniture has few slanting or round surfaces. These copies teach a model to hold them.
    """
    rng, ids = (
        np.random.default_rng(seed),
        read_rows(split).query("split == 'train'").id,
    )
    chosen = rng.permutation(ids.to_numpy(str))[: ceil(share * len(ids))]
    entries, rasters = read_rows(catalogue).set_index("id").loc[chosen], settings
    progress = Progress("rasterise turned copies", len(entries), "shapes")

    def shapes() -> Iterator[RasterRow]:
        for entry in entries.itertuples():
            shape = load_entry(entry.path, entry.clutter, formats_of(rasters))
            yield entry.Index, rasterise_shape(shape, Rotation.random(rng=rng).as_matrix(), rasters)
            progress.advance()

    write_store(turned, shapes(), settings)
