"""Fit a classifier to codes: a small network, or for few labels a linear one."""

from copy import deepcopy

import numpy as np
import pandas as pd
import torch
from scipy.optimize import minimize
from scipy.special import softmax
from torch import Tensor
from torch.nn.functional import cross_entropy

from shapecode.storage.codes import Codes
from shapecode.support.errors import ShapecodeError
from shapecode.support.types import Array
from shapecode.training.heads import Classifier
from shapecode.training.runtime import MovingAverage, flushing_denormals, generator
from shapecode.training.settings import ClassifierSettings

MIN_EPOCH_STEPS = 20  # or a tiny data set would leave the classifier untrained
RIDGE, TEMPERATURE = 0.1, 0.1


def class_names(codes: Codes) -> list[str]:
    """The labels among the codes, sorted."""
    return np.unique(codes.labels).tolist()


@flushing_denormals()
def fit_classifier(
    codes: Codes, names: list[str], settings: ClassifierSettings, seed: int
) -> Classifier:
    """One classifier for the codes of all the named representations."""
    inputs, labels = _examples(codes, names, "train")
    held_inputs, held_labels = _examples(codes, names, "validation")
    if not len(held_labels):
        raise ShapecodeError("no labelled shape is left to validate on; a class needs at least two")
    torch.manual_seed(seed)
    live = Classifier([inputs.shape[1], *settings.hidden, len(class_names(codes))])
    live.centre.copy_(inputs.mean(dim=0))
    live.scale.copy_(inputs.var(dim=0).mean().sqrt().clamp_min(1e-12))
    average = deepcopy(live)
    following = MovingAverage(average, live, settings.averaging)
    optimiser = torch.optim.Adam(live.parameters(), settings.learning_rate, fused=True)
    counts = labels.bincount().float()
    class_weights = 1 / counts if settings.balanced else torch.ones_like(counts)
    # The encoders fit their training shapes almost perfectly. Without noise, nothing would tell the
    # classifier where to put its boundaries in the empty space between the classes.
    blur = settings.noise * live.scale * inputs.shape[1] ** 0.5
    best, least, step = average, np.inf, 0
    for epoch in range(settings.epochs):
        rng = generator(seed, epoch)
        draws = max(len(labels), MIN_EPOCH_STEPS * settings.batch_size)
        order = torch.multinomial(class_weights[labels], draws, True, generator=rng)
        for rows in order.split(settings.batch_size):
            noise = torch.randn(len(rows), inputs.shape[1], generator=rng)
            optimiser.zero_grad()
            cross_entropy(live(inputs[rows] + blur * noise), labels[rows]).backward()
            optimiser.step()
            following.update(step)
            step += 1
        with torch.no_grad():
            loss = cross_entropy(average(held_inputs), held_labels, class_weights).item()
        if not np.isfinite(loss):
            raise ShapecodeError("the classifier diverged to NaN. Lower classifier.learning_rate.")
        if loss < least:
            best, least = deepcopy(average), loss
    return best


def fusion_weights(probabilities: Array, labels: Array) -> Array:
    """The likeliest mixture of classifiers' probabilities (classifiers, shapes, classes)."""
    of_truth = probabilities[:, np.arange(len(labels)), labels].astype(float)

    def cross_entropy(logits: Array) -> float:
        return -np.log(softmax(logits) @ of_truth + 1e-12).mean()

    return softmax(minimize(cross_entropy, np.zeros(len(probabilities))).x)


def prediction_rows(codes: Codes, source: str, probabilities: Array) -> pd.DataFrame:
    """What a classifier says of each validation and test shape."""
    rows = pd.DataFrame({"id": codes.ids, "split": codes.splits, "label": codes.labels})
    return rows.assign(
        source=source,
        predicted=np.array(class_names(codes))[probabilities.argmax(axis=1)],
        confidence=probabilities.max(axis=1),
    ).query("split != 'train'")


def _examples(codes: Codes, names: list[str], split: str) -> tuple[Tensor, Tensor]:
    part = codes.of_split(split)
    labels = np.tile(np.searchsorted(class_names(codes), part.labels), len(names))
    inputs = np.concatenate([part.means[name] for name in names])
    return torch.from_numpy(inputs), torch.from_numpy(labels)


@torch.no_grad()
def fit_ridge(codes: Array, truth: Array, learned: Array) -> Classifier:
    """`codes` is (sources, shapes, D) and `truth` (shapes, classes). Only rows `learned` teach."""
    head = Classifier([codes.shape[2], truth.shape[1]])
    centre = codes.mean(axis=(0, 1))
    scale = max(float(np.sqrt(codes.var(axis=(0, 1)).sum())), 1e-12)
    inputs = np.concatenate(codes[:, learned] - centre).astype(float) / scale
    normal = inputs.T @ inputs + RIDGE * len(codes) * np.eye(len(centre))
    weights = np.linalg.solve(normal, inputs.T @ np.tile(truth[learned], (len(codes), 1)))
    head.centre.copy_(torch.from_numpy(centre))
    head.scale.fill_(scale)
    layer = {
        "weight": torch.from_numpy(weights.T / TEMPERATURE),
        "bias": torch.zeros(head.sizes[1]),
    }
    head.layers[0].load_state_dict(layer)
    return head
