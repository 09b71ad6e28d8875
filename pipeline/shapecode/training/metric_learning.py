"""Fit a trained model's metric, on its training shapes."""

from typing import cast

import torch
from torch import nn

from shapecode.representations.grid_code import CELLS, local_channels
from shapecode.training.model import Metric
from shapecode.training.objective import Objective
from shapecode.training.runtime import generator
from shapecode.training.shapes import Shapes

BATCH_SIZE = 64
CLASS_WEIGHT = 1.5  # against the rest of the code, whose root mean square length is 1


@torch.no_grad()
def learn_metric(trained: Objective, shapes: Shapes, seed: int) -> Metric | None:
    """None for a model with no linear layer over classes that all its encoders share."""
    if not (trained.classifies and trained.variant.shared_linear_layer):
        return None
    head = cast(nn.Linear, trained.linear["shared"])
    means = torch.cat(
        [
            trained.model.encode(name, rasters).cpu()
            for batch in shapes.batches(BATCH_SIZE, head.weight.device)
            for name, rasters in batch.rasters.items()
        ]
    )
    metric = Metric(head.in_features, head.out_features)
    # The cells stay in their places, so that a stored code can still be read at a point.
    local = CELLS * local_channels(head.in_features)
    if 2 * (metric.kept - local) < head.in_features - local:
        local = 0  # so many classes would take the places of most of the global numbers
    axes = torch.linalg.eigh(means[:, local:].T.cov().double())[1].flip(1)
    metric.centre.copy_(means.mean(dim=0))
    metric.axes.copy_(torch.block_diag(torch.eye(local), axes)[:, : metric.kept])
    metric.spread.fill_(means.var(dim=0).sum().clamp_min(1e-12).sqrt())
    metric.classes.load_state_dict(head.state_dict())
    nn.init.orthogonal_(metric.anchors, CLASS_WEIGHT, generator(seed))
    return metric.to(head.weight.device)
