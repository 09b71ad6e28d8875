"""A linear classifier in closed form, for labels too few to train and stop a network on."""

import numpy as np
import torch

from shapecode.support.types import Array
from shapecode.training.classifier import Classifier

RIDGE, TEMPERATURE = 0.1, 0.1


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
