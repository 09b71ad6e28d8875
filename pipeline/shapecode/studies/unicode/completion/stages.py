"""Train an encoder that gives the whole shape's code from part of it, and measure it."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from shapecode.representations import added
from shapecode.storage.rasters import SHAPES_PER_FILE, RasterStore
from shapecode.storage.records import read_rows, write_rows
from shapecode.storage.versions import MODEL_FORMAT
from shapecode.storage.weights import read_header
from shapecode.studies.unicode.translation import NEAREST
from shapecode.studies.unicode.translation.measuring import likeness_rows
from shapecode.support.types import Array
from shapecode.training.added import attach, load_added, new_encoder, save_added
from shapecode.training.frozen import BATCH_SIZE, FrozenModel
from shapecode.training.heads import fit_head
from shapecode.training.settings import CompletionSettings

STEPS_PER_SHAPE = 2
CODE_WEIGHT = 0.02  # of the squared distance to the whole shape's code, over the codes' variance


def train_added(
    model: Path,
    rasters: Path,
    examples: Path,
    split: Path,
    device: str,
    encoders: Path,
    seed: int,
    settings: CompletionSettings,
) -> None:
    """The model's decoders stay as they are, so all its other codes do too."""
    frozen, store, partial = (
        FrozenModel(model, device, exclusive=True),
        RasterStore(rasters),
        RasterStore(examples),
    )
    torch.manual_seed(seed)
    ids, width = _ids(partial, split, "train"), read_header(model, MODEL_FORMAT)["model"]["width"]
    settings = settings.changed(steps=min(settings.steps, STEPS_PER_SHAPE * len(ids)))
    for name in partial.rasters:
        target = _target(name, store)
        given, wholes = (
            torch.from_numpy(one.read(kind, one.rows_of(ids)))
            for one, kind in ((partial, name), (store, target))
        )
        attach(frozen, name, new_encoder(frozen, name, width))
        _fit(frozen, name, given, target, wholes, settings)
    save_added(encoders, frozen, list(partial.rasters), width)


def _fit(
    frozen: FrozenModel,
    name: str,
    given: Tensor,
    target: str,
    wholes: Tensor,
    settings: CompletionSettings,
) -> None:
    model, device = frozen.model, frozen.device
    encoder, codec = model.encoders[name], model.codecs[target]
    like = dict(model.encoders.items()).get(added(name).LIKE)
    if like and type(like.body) is type(encoder.body):
        encoder.load_state_dict(like.state_dict())
    codes = torch.cat(
        [
            model.encoders[target](codec.from_raster(some.to(device))).mean
            for some in wholes.split(BATCH_SIZE)
        ]
    )
    variance = codes.var(dim=0, correction=0).mean().clamp_min(1e-12)

    def loss(rows: Tensor) -> Tensor:
        rows = rows.repeat(2) if len(rows) == 1 else rows  # for batch normalisation
        seen = given[rows, torch.randint(given.shape[1], rows.shape), None].to(device)
        means = encoder(model.codecs[name].from_raster(seen)).mean
        rebuilt = codec.distance(
            model.decoders[target](means), codec.from_raster(wholes[rows].to(device))
        )
        return rebuilt + CODE_WEIGHT * (means - codes[rows.to(device)]).square().mean() / variance

    fit_head(encoder.train(), loss, len(given), settings, f"complete from {name}")
    encoder.eval()


def measure_completion(
    model: Path, encoders: Path, rasters: Path, examples: Path, split: Path, quality: Path
) -> None:
    """Complete one view of each test shape, beside two baselines that get the same view."""
    frozen, store, partial = FrozenModel(model, "cpu"), RasterStore(rasters), RasterStore(examples)
    load_added(encoders, frozen)
    known, tested, parts = _ids(partial, split, "train"), _ids(partial, split, "test"), []
    for name in partial.rasters if len(tested) else []:
        seen, target, like = (
            partial.read(name, partial.rows_of(tested)),
            _target(name, store),
            added(name).LIKE,
        )
        decoded = {f"The encoder of {name}": frozen.decode(target, frozen.encode(name, seen))}
        if like in store.rasters:
            # The first view is what the added encoder reads too.
            first = np.stack(
                [np.resize(one[0], store.read(like, np.zeros(1, int)).shape[1:]) for one in seen]
            )
            decoded[f"The encoder of {like}"] = frozen.decode(
                target, frozen.encode(like, first.astype(np.float32))
            )
        decoded[NEAREST] = store.read(
            target, store.rows_of(known[_nearest(name, partial, known, seen)])
        )
        truth = store.read(target, store.rows_of(tested))
        for method, made in decoded.items():
            parts += [
                one.assign(method=method)
                for one in likeness_rows(tested, name, target, made, truth)
            ]
    write_rows(
        quality,
        pd.concat(parts) if parts else [],
        ["method", "id", "source", "target", "measure", "value"],
    )


def _nearest(name: str, partial: RasterStore, known: Array, seen: Array) -> Array:
    """For each view, which of the `known` shapes has the nearest of all their examples."""
    asked, scores = added(name).as_vectors(seen), []
    for start in range(0, len(known), SHAPES_PER_FILE):
        block = partial.read(name, partial.rows_of(known[start : start + SHAPES_PER_FILE]))
        vectors = added(name).as_vectors(block.reshape(-1, 1, *block.shape[2:]))
        apart = np.square(vectors).sum(axis=1) - 2 * asked @ vectors.T
        scores.append(apart.reshape(len(asked), len(block), -1).min(axis=2))
    return np.hstack(scores).argmin(axis=1)


def _ids(partial: RasterStore, split: Path, name: str) -> Array:
    ids = read_rows(split).query("split == @name").id
    return ids[ids.isin(partial.ids)].to_numpy(str)


def _target(name: str, store: RasterStore) -> str:
    wanted = added(name).COMPLETED_AS
    return wanted if wanted in store.rasters else next(iter(store.rasters))
