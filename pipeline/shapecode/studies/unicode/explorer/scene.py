"""What the report's interactive part shows: a map of codes, and shapes that turn and blend."""

import base64
import io
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from skimage.measure import block_reduce
from sklearn.manifold import TSNE

from shapecode.geometry.cameras import camera_axes
from shapecode.representations import drawing, having
from shapecode.storage.codes import read_codes
from shapecode.storage.rasters import RasterStore
from shapecode.storage.records import write_json
from shapecode.studies.settings import TsneSettings
from shapecode.studies.unicode.explorer.decoders import (
    packed,
    portable_decoder,
    portable_settling,
    quantised,
)
from shapecode.support.errors import ShapecodeError
from shapecode.support.types import Array, Json
from shapecode.training.frozen import FrozenModel

MAX_DOTS, MAX_CELLS = 1000, 64
THUMBNAIL = 128
CLOUD_POINTS = 1024


def make_scene(
    model: Path,
    rasters: Path,
    codes: Path,
    scene: Path,
    seed: int,
    representations: list[str],
    settings: TsneSettings,
) -> None:
    """What the report's interactive part shows: a map of codes, and shapes that turn and blend."""
    frozen, store, stored = FrozenModel(model, "cpu"), RasterStore(rasters), read_codes(codes)
    source = representations[0]
    # Test shapes first. A small set has room for the rest too.
    order = np.random.default_rng(seed).permutation(len(stored.ids))
    chosen = order[np.argsort(stored.splits[order] != "test", kind="stable")][:MAX_DOTS]
    rows, means = store.rows_of(stored.ids[chosen]), stored.means[source][chosen]
    perplexity = min(settings.perplexity, (len(chosen) - 1) / 3)
    places = TSNE(perplexity=perplexity, random_state=seed).fit_transform(means)
    solid = [*having("cloud", store.rasters, drawing), *having("mesh", store.rasters, drawing)]
    if not solid:
        raise ShapecodeError("the explorer needs a representation that is drawn as a cloud or mesh")
    clouds = [_cloud(solid[0], raster) for raster in store.read(solid[0], rows)]
    pictures = map(_dotted, clouds)
    for name in having("thumbnail", store.rasters, drawing)[:1]:
        pictures = map(drawing(name).thumbnail, store.read(name, rows))
    columns = stored.ids[chosen], stored.labels[chosen], stored.splits[chosen]
    dots = [
        {"id": name, "label": label, "split": split, "place": place.round(2).tolist()}
        | {"picture": _png(picture)}
        for name, label, split, place, picture in zip(*columns, places, pictures, strict=True)
    ]
    drawn_as = {
        kind: name
        for kind in ("cloud", "cells")
        for name in having(kind, store.rasters, drawing)[:1]
    }
    codes_read = frozen.model.means_of(torch.from_numpy(means))
    decoders = {
        kind: portable_decoder(frozen.model, name, kind, codes_read[:1])
        for kind, name in drawn_as.items()
    }
    shapes = {
        "cloud": packed(np.rint(255 * (np.concatenate(clouds) + 0.5)).clip(0, 255), "uint8"),
        "counts": list(map(len, clouds)),
        "cells": _grids(store, drawn_as["cells"], rows) if "cells" in drawn_as else None,
        "codes": quantised(codes_read.numpy(), "int8"),
        "settling": portable_settling(frozen.model) if decoders.get("cloud") else None,
        "decoders": {kind: decoder for kind, decoder in decoders.items() if decoder},
    }
    write_json(scene, {"source": source, "dots": dots, "shapes": shapes})


def _grids(store: RasterStore, name: str, rows: Array) -> Json:
    bits = []
    for some in np.array_split(rows, -(-len(rows) // 100)):
        for grid in map(drawing(name).cells, store.read(name, some)):
            coarse = block_reduce(grid, -(-len(grid) // MAX_CELLS), np.any)
            bits.append(np.packbits(coarse))
    return {"side": len(coarse), "bits": packed(np.stack(bits), "uint8")}


def _cloud(name: str, raster: Array) -> Array:
    drawn = drawing(name)
    points = drawn.cloud(raster) if hasattr(drawn, "cloud") else drawn.mesh(raster).vertices
    return points[np.random.default_rng(0).permutation(len(points))[:CLOUD_POINTS]]


def _dotted(cloud: Array) -> Array:
    x, y, _ = camera_axes(30, 25) @ cloud.T
    seen = np.histogram2d(-y, x, THUMBNAIL // 2, [(-0.8, 0.8)] * 2)[0] > 0
    return seen.astype(np.uint8) * 255


def _png(picture: Array) -> str:
    file = io.BytesIO()
    Image.fromarray(picture).resize((THUMBNAIL, THUMBNAIL)).save(file, "png")
    return base64.b64encode(file.getvalue()).decode()
