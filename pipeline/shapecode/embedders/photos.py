"""The object in a photo, cut out and drawn grey on white, as shapes are.

The image model tells roughly where the object is: its patches are unlike those at the photo's rim.
A graph cut on colours then finds the outline, as in GrabCut (Rother et al. 2004).
"""

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter, label, zoom
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, maximum_flow
from scipy.special import expit
from skimage.filters import threshold_otsu

from shapecode.embedders.backend import Backend
from shapecode.embedders.rendering import LIGHTEST, WHITE, framed, plain_background, redraw
from shapecode.embedders.transformers import dino
from shapecode.shape import PictureShape
from shapecode.support.types import Array

CUT_SIDE, ROUNDS = 224, 4
LIKEST, CENTRE_WIDTH = 4, 0.35  # of the rim's patches; as a share of the side
BINS, PATCH_WEIGHT, SMOOTHNESS, MOST_ODDS = 24, 0.3, 2.5, 4
SHADOWS, SHADOW_SHARE = (0.85, 0.7, 0.55), 0.15  # the background may be so much darker
RIM, RIM_WEIGHT = 3, 8  # pixels
PIECE = 0.15  # a piece of the cut with less weight, as a share of the most, is another object
LEAST_SHOWN = 0.003
GREY = 8  # channels that differ by no more have no colour
CAPACITY = 100  # whole numbers to a unit of cost


def drawn_like_shapes(shape: PictureShape, side: int, backend: Backend) -> list[Array]:
    """Bytes (side, side) for each of its pictures."""
    drawn = []
    for grey, photo in zip(shape.pictures, shape.photos, strict=True):
        background = plain_background(photo)
        if background is not None and np.ptp(photo, axis=2).max() <= GREY:
            drawn.append(redraw(grey, side))
        else:
            shown = cut_out(photo, backend) if background is None else ~background
            drawn.append(framed(_shades(photo, shown), shown, side))
    return drawn


def cut_out(photo: Array, backend: Backend) -> Array:
    """Which pixels (H, W) of a photo (H, W, 3) show its main object."""
    image = Image.fromarray(photo)
    odds = _patch_odds(np.asarray(image.resize((dino.PHOTO_SIDE,) * 2)), backend)
    odds = zoom(odds, CUT_SIDE / len(odds), order=1, grid_mode=True, mode="nearest")
    small = np.asarray(image.resize((CUT_SIDE,) * 2))
    weights = expit(odds)
    for _ in range(ROUNDS):
        evidence = PATCH_WEIGHT * odds + _colour_odds(small, weights)
        shown = _main_pieces(_graph_cut(small, evidence), expit(odds))
        weights = 0.9 * shown + 0.1 * expit(odds)
    if shown.mean() < LEAST_SHOWN:
        shown = odds >= min(0, np.quantile(odds, 0.9))
    mask = Image.fromarray(shown.astype(np.float32)).resize(image.size, Image.Resampling.BILINEAR)
    return np.asarray(mask) > 0.5


def _patch_odds(photo: Array, backend: Backend) -> Array:
    """Log odds (rows, columns) that a patch shows the object."""
    tokens = dino.photo_tokens(photo, backend)
    tokens = tokens / np.linalg.norm(tokens, axis=2, keepdims=True)
    rim = np.concatenate([tokens[0], tokens[-1], tokens[:, 0], tokens[:, -1]])
    unlike = 1 - np.sort(tokens @ rim.T, axis=2)[..., -LIKEST:].mean(axis=2)
    apart = np.square(np.indices(unlike.shape) / (len(unlike) - 1) - 0.5).sum(axis=0)
    seeds = unlike**3 * np.exp(-apart / CENTRE_WIDTH**2)
    # The object is what most of the seeds are like, which leaves out lesser things around it.
    for _ in range(ROUNDS):
        inside, outside = (
            np.tensordot(one, tokens, 2) / one.sum() for one in (seeds, 1 - seeds / seeds.max())
        )
        along = tokens @ (inside - outside)
        odds = 2 * (along - threshold_otsu(along)) / along.std().clip(1e-6)
        seeds = expit(2 * odds) * unlike * np.exp(-apart / CENTRE_WIDTH**2) + 1e-9
    return odds.clip(-MOST_ODDS, MOST_ODDS)


def _colour_odds(photo: Array, weights: Array) -> Array:
    """Log odds (H, W), from how often each colour is seen inside and outside the object."""

    def bins(light: float) -> Array:
        return (photo.reshape(-1, 3) * (light * BINS / 256)).astype(int) @ [BINS**2, BINS, 1]

    def counts(light: float, weights: Array) -> Array:
        return np.bincount(bins(light), weights.ravel(), BINS**3).reshape((BINS,) * 3)

    # A colour at the rim is the background's, even if most of it lies beside the object.
    against = (1 - weights) * np.pad(
        np.ones([one - 2 * RIM for one in weights.shape]), RIM, constant_values=RIM_WEIGHT
    )
    shaded = SHADOW_SHARE * sum(counts(light, against) for light in SHADOWS)
    inside, outside = (
        gaussian_filter(one, 0.6) + 0.05
        for one in (counts(1, weights), counts(1, against) + shaded)
    )
    odds = np.log(inside / outside).ravel() + 0.5 * np.log(outside.sum() / inside.sum())
    return odds[bins(1)].reshape(weights.shape)


def _graph_cut(photo: Array, odds: Array) -> Array:
    """The pixels (H, W) that agree best with the log odds, and with the photo's edges."""
    pixels, colours = np.arange(odds.size).reshape(odds.shape), photo.reshape(-1, 3).astype(float)
    here = np.r_[pixels[:-1].ravel(), pixels[:, :-1].ravel()]
    there = np.r_[pixels[1:].ravel(), pixels[:, 1:].ravel()]
    steps = np.square(colours[here] - colours[there]).sum(axis=1)
    ties = SMOOTHNESS * np.exp(-steps / (2 * steps.mean() + 1e-9))
    source, sink, each, gains = odds.size, odds.size + 1, pixels.ravel(), odds.ravel()
    starts = np.r_[here, there, np.where(gains > 0, source, each)]
    ends = np.r_[there, here, np.where(gains > 0, each, sink)]
    capacities = (CAPACITY * np.r_[ties, ties, np.abs(gains)]).astype(np.int32)
    graph = csr_array((capacities, (starts, ends)), shape=(sink + 1, sink + 1))
    left = (graph - maximum_flow(graph, source, sink).flow) > 0
    return np.isin(pixels, breadth_first_order(left, source, return_predecessors=False))


def _main_pieces(shown: Array, weights: Array) -> Array:
    pieces = label(shown, np.ones((3, 3)))[0]
    totals = np.bincount(pieces.ravel(), (weights * shown).ravel())
    return shown & (totals >= PIECE * totals.max())[pieces]


def _shades(photo: Array, shown: Array) -> Array:
    """By its brightest channel, and as light as a drawn shape, so that its paint hardly counts."""
    values = photo.max(axis=2).astype(float)
    lightest = np.quantile(values[shown], 0.95) if shown.any() else WHITE
    return (
        (values * (0.95 * LIGHTEST * WHITE / max(lightest, 1)))
        .clip(max=WHITE - 10)
        .astype(np.uint8)
    )
