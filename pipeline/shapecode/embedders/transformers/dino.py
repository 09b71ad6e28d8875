"""DINOv2-small (Oquab et al. 2023), which describes what a picture shows."""

import numpy as np

from shapecode.embedders.backend import Backend
from shapecode.embedders.transformers.running import (
    Ends,
    PretrainedNetwork,
    Tensors,
    grey_embedding,
    loaded,
    tokens_of,
)
from shapecode.embedders.transformers.transformer import Affine, Layer, Transformer, stacked
from shapecode.embedders.transformers.weights import PinnedFile
from shapecode.support.types import Array

SIDE, PHOTO_SIDE, PATCH, WIDTH = 112, 336, 14, 384
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
WEIGHTS = PinnedFile(
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "model.safetensors",
    88_249_960,
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
)


def features(picture: Array, backend: Backend) -> Array:
    """(384,): the mean token of the patches that show the shape, at length 1."""
    run, ends = loaded(DINO, backend)
    tokens, shown = tokens_of(picture, ends)
    result = run(np.vstack([ends["first"], tokens]))[1:]
    mean = result[shown if shown.any() else ~shown].mean(axis=0)
    return mean / np.linalg.norm(mean)


def patch_tokens(picture: Array, backend: Backend) -> Array:
    """(rows, columns, 384), for every patch."""
    run, ends = loaded(DINO, backend)
    tokens = tokens_of(picture, ends, every=True)[0]
    return run(np.vstack([ends["first"], tokens]))[1:].reshape(SIDE // PATCH, -1, WIDTH)


def photo_tokens(photo: Array, backend: Backend) -> Array:
    """(rows, columns, 384), for bytes (PHOTO_SIDE, PHOTO_SIDE, 3)."""
    (run, ends), across = loaded(IN_COLOUR, backend), PHOTO_SIDE // PATCH
    scaled = ((photo / 255 - MEAN) / DEVIATION).astype(np.float32)
    patches = scaled.reshape(across, PATCH, across, PATCH, 3).transpose(0, 2, 4, 1, 3)
    tokens = patches.reshape(across**2, -1) @ ends["patches"] + ends["places"]
    return run(np.vstack([ends["first"], tokens]))[1:].reshape(across, across, WIDTH)


def _layers(tensors: Tensors) -> Transformer:
    def layer(at: str) -> Layer:
        def scaled(name: str, by: str) -> Affine:
            (weight, bias), scale = tensors.affine(at + name), tensors[f"{at}{by}.lambda1"]
            return Affine(weight * scale[:, None], bias * scale)

        names = (f"{at}attention.attention.{name}" for name in ("query", "key", "value"))
        return Layer(
            tensors.affine(f"{at}norm1"),
            stacked(*map(tensors.affine, names)),
            scaled("attention.output.dense", "layer_scale1"),
            tensors.affine(f"{at}norm2"),
            tensors.affine(f"{at}mlp.fc1"),
            scaled("mlp.fc2", "layer_scale2"),
        )

    layers = [layer(f"encoder.layer.{index}.") for index in range(12)]
    return Transformer(layers, tensors.affine("layernorm"), heads=6, gelu="none")


def _ends(tensors: Tensors) -> Ends:
    first, colour, positions = _embedding(tensors, SIDE)
    return grey_embedding(colour, positions, MEAN, DEVIATION) | {"first": first}


def _colour_ends(tensors: Tensors) -> Ends:
    first, (weight, bias), positions = _embedding(tensors, PHOTO_SIDE)
    places = (positions + bias).astype(np.float32)
    return {"first": first, "patches": weight.reshape(WIDTH, -1).T, "places": places}


def _embedding(tensors: Tensors, side: int) -> tuple[Array, Affine, Array]:
    """The first token, the patches' projection, and their positions in a picture of this size."""
    first, positions = np.split(tensors["embeddings.position_embeddings"][0], [1])
    shrink = _bicubic(round(len(positions) ** 0.5), side // PATCH)
    colour = tensors.affine("embeddings.patch_embeddings.projection")
    return tensors["embeddings.cls_token"][0] + first, colour, np.kron(shrink, shrink) @ positions


def _bicubic(old: int, new: int) -> Array:
    """(new, old): torch's resampling, with no smoothing first, as DINOv2 was trained with it."""
    far = np.abs((np.arange(new)[:, None] + 0.5) * old / new - 0.5 - np.arange(old))
    inner, outer = np.polyval([1.25, -2.25, 0, 1], far), np.polyval([-0.75, 3.75, -6, 3], far)
    return np.where(far <= 1, inner, outer * (far < 2))


DINO = PretrainedNetwork("dinov2-small-1", WEIGHTS, _layers, _ends)
IN_COLOUR = DINO._replace(ends=_colour_ends, ends_name="-colour")
