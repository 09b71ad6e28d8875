"""Class probabilities, and how often they are right."""

import numpy as np

from shapecode.support.types import Array


def accuracy(truth: Array, predicted: Array) -> float:
    """The share of predicted labels (N,) that are right."""
    return float(np.mean(truth == predicted))


def mean_iou(truth: Array, predicted: Array, parts: int) -> float:
    """Over a category's parts. As in ShapeNetPart, one that is rightly absent scores 1."""
    ours, theirs = (labels[:, None] == np.arange(parts) for labels in (predicted, truth))
    both, either = (ours & theirs).sum(axis=0), (ours | theirs).sum(axis=0)
    return float(np.where(either > 0, both / np.maximum(either, 1), 1).mean())


def softmax(logits: Array) -> Array:
    """Along the last axis."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)
