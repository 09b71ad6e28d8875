"""SigLIP (Zhai et al. 2023), which gives a picture and the words for it nearly the same vector."""

from functools import cache, partial
from typing import Any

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
from shapecode.embedders.transformers.transformer import EPSILON, Layer, Transformer, stacked
from shapecode.embedders.transformers.weights import PinnedFile
from shapecode.metrics.classification import softmax
from shapecode.storage.cache import cached_bytes
from shapecode.support.errors import ShapecodeError
from shapecode.support.types import Array

SIDE, HEADS, WORD_PIECES = 224, 12, 64
END, UNKNOWN = 1, 2  # word pieces; the first also pads
_pinned = partial(
    PinnedFile, "google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
)
WEIGHTS = _pinned(
    "model.safetensors",
    812_672_320,
    "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
)
TOKENISER = _pinned(
    "tokenizer.json", 2_399_357, "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920"
)


def embed_picture(picture: Array, backend: Backend) -> Array:
    """(768,), of length 1. One learnt query attends to the tokens, and an MLP follows."""
    run, ends = loaded(VISION_TOWER, backend)
    tokens = run(tokens_of(picture, ends)[0])
    attended = softmax(ends["queries"] @ tokens.T) @ tokens
    values = (ends["values"] @ attended[..., None]).ravel() + ends["values_bias"]
    pooled = _linear(values, ends, "attention.out_proj")
    level = (pooled - pooled.mean()) / np.sqrt(pooled.var() + EPSILON)
    wide = _linear(level * ends["layernorm.weight"] + ends["layernorm.bias"], ends, "mlp.fc1")
    wide *= (1 + np.tanh((2 / np.pi) ** 0.5 * (wide + 0.044715 * wide**3))) / 2
    vector = pooled + _linear(wide, ends, "mlp.fc2")
    return vector / np.linalg.norm(vector)


def embed_text(text: str, backend: Backend) -> Array:
    """(768,), of length 1."""
    pieces = _tokeniser(backend).encode(text).ids
    run, ends = loaded(TEXT_TOWER, backend)
    padded = np.pad(pieces, (0, WORD_PIECES - len(pieces)), constant_values=END)
    vector = _linear(run(ends["pieces"][padded] + ends["places"])[-1], ends, "head")
    return vector / np.linalg.norm(vector)


def check_words(words: str, most: int, backend: Backend) -> None:
    """Refuse a phrase with no known word, or with more than `most` tokens."""
    pieces = _tokeniser(backend).encode(words[: 100 * most]).ids[:-1]
    if not any(map(str.isalnum, words)) or set(pieces) <= {UNKNOWN}:
        raise ShapecodeError(f"{words[:80]!r} holds no word that the text model can read")
    if len(pieces) > most:
        raise ShapecodeError(f"{words[:80]!r} is longer than the limit of {most} word pieces")


@cache
def _tokeniser(backend: Backend) -> Any:
    from tokenizers import Tokenizer

    kept = backend.cache / f"{TEXT_TOWER.name}.json"
    text = cached_bytes(kept, lambda: TOKENISER.locate(backend.weights).read_bytes())
    return Tokenizer.from_buffer(text)


def _linear(vector: Array, ends: Ends, name: str) -> Array:
    return ends[f"{name}.weight"] @ vector + ends[f"{name}.bias"]


def _layers(half: str, final_norm: str, tensors: Tensors) -> Transformer:
    def layer(at: str) -> Layer:
        mixing = stacked(*(tensors.affine(f"{at}self_attn.{name}_proj") for name in "qkv"))
        rest = ("self_attn.out_proj", "layer_norm2", "mlp.fc1", "mlp.fc2")
        first = tensors.affine(f"{at}layer_norm1")
        return Layer(first, mixing, *(tensors.affine(at + name) for name in rest))

    layers = [layer(f"{half}.encoder.layers.{index}.") for index in range(12)]
    return Transformer(layers, tensors.affine(f"{half}.{final_norm}"), HEADS, gelu="tanh")


def _named(tensors: Tensors, prefix: str, *layers: str) -> Ends:
    names = (f"{layer}.{part}" for layer in layers for part in ("weight", "bias"))
    return {name: tensors[prefix + name] for name in names}


def _vision_ends(tensors: Tensors) -> Ends:
    head, start = "vision_model.head.", "vision_model.embeddings."
    to_query, to_key, to_value = np.split(tensors[f"{head}attention.in_proj_weight"], 3)
    query_bias, _, value_bias = np.split(tensors[f"{head}attention.in_proj_bias"], 3)
    query = (to_query @ tensors[f"{head}probe"].ravel() + query_bias).reshape(HEADS, 1, -1)
    by_head = (HEADS, query.shape[2], -1)
    colour, places = tensors.affine(f"{start}patch_embedding"), f"{start}position_embedding.weight"
    return {
        **grey_embedding(colour, tensors[places], 0.5, 0.5),
        **_named(tensors, head, "attention.out_proj", "layernorm", "mlp.fc1", "mlp.fc2"),
        "queries": (query @ to_key.reshape(by_head))[:, 0] / query.shape[2] ** 0.5,
        "values": to_value.reshape(by_head),
        "values_bias": value_bias,
    }


def _text_ends(tensors: Tensors) -> Ends:
    return _named(tensors, "text_model.", "head") | {
        "pieces": tensors["text_model.embeddings.token_embedding.weight"].astype(np.float16),
        "places": tensors["text_model.embeddings.position_embedding.weight"],
    }


VISION_TOWER = PretrainedNetwork(
    "siglip-pictures-1", WEIGHTS, partial(_layers, "vision_model", "post_layernorm"), _vision_ends
)
TEXT_TOWER = PretrainedNetwork(
    "siglip-text-1", WEIGHTS, partial(_layers, "text_model", "final_layer_norm"), _text_ends
)
