"""Train the network that stands a user's shapes as the training shapes stand."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from shapecode.geometry.frame import AXIS_ROTATIONS
from shapecode.representations import having
from shapecode.representations.warping import warp_grids
from shapecode.storage.rasters import SHAPES_PER_FILE, RasterStore
from shapecode.storage.records import read_rows
from shapecode.support.types import Array
from shapecode.training.devices import pick_runtime
from shapecode.training.heads import fit_head
from shapecode.training.orienter import SIDE, Orienter, coarse_grids, save_orienter, turned_cells
from shapecode.training.settings import OrientationSettings

MAX_SHAPES, MAX_VALIDATED = 20_000, 500
STEPS_PER_SHAPE = 10  # caps the steps, so that a tiny set is quick
MIN_DOUBT, STRETCH = 0.05, 0.12
SAME_UP = torch.from_numpy(AXIS_ROTATIONS[:, :, 1] @ AXIS_ROTATIONS[:, :, 1].T > 0.5)
SHARPNESSES = 2.0 ** torch.arange(-3, 2.1, 0.25)


def train_orienter(
    rasters: Path,
    split: Path,
    catalogue: Path,
    orienter: Path,
    seed: int,
    settings: OrientationSettings,
) -> None:
    """Train the network that stands a user's shapes as the training shapes stand."""
    runtime = pick_runtime("cpu", "auto", "never", may_mix=True, steps=settings.steps)
    torch.manual_seed(seed)
    store, shapes = RasterStore(rasters), read_rows(split).sample(frac=1, random_state=0)
    names = having("occupancy", store.rasters)
    train, validation = (
        _grids(store, names, store.rows_of(shapes.id[shapes.split == name][:most]))
        for name, most in (("train", MAX_SHAPES), ("validation", MAX_VALIDATED))
    )
    network = Orienter(names, *read_rows(catalogue)[["up", "front"]].value_counts().idxmax())

    # Most shapes are soon easy, so each is drawn as often as its up axis was lately missed.
    doubt = torch.ones(len(train))

    def loss(_: Tensor) -> Tensor:
        rows = torch.multinomial(doubt + MIN_DOUBT, settings.batch_size, replacement=True)
        rotations = torch.randint(len(turned_cells()), rows.shape)
        grids = train[rows].gather(2, turned_cells()[rotations, None].expand(-1, len(names), -1))
        grids = warp_grids(grids.unflatten(2, (SIDE,) * 3), 3, STRETCH, torch.default_generator)
        # A user's shape may come in just one representation.
        alone = torch.randint(2 * len(names), (len(rows), 1, 1))
        kept = (alone >= len(names)) | (alone == torch.arange(len(names))[:, None])
        with runtime.autocast():
            logits = network(grids.flatten(2) * kept).float()
        upright = (logits.detach().softmax(dim=1) * SAME_UP[rotations]).sum(dim=1)
        doubt[rows] = (doubt[rows] + 1 - upright) / 2
        return cross_entropy(logits, rotations)

    steps = min(settings.steps, STEPS_PER_SHAPE * len(train))
    fit_head(network, loss, 1, settings.changed(steps=steps), "orient")
    # Calibrated on unseen shapes, so that a network which has learned little says little.
    evidence = torch.stack([network.eval().evidence(grids) for grids in validation])
    unturned = torch.zeros(len(evidence), dtype=torch.long)
    losses = torch.stack([cross_entropy(value * evidence, unturned) for value in SHARPNESSES])
    network.sharpness.fill_(SHARPNESSES[losses.argmin()])
    save_orienter(orienter, network)


def _grids(store: RasterStore, names: list[str], rows: Array) -> Tensor:
    grids = []
    for block in np.array_split(np.sort(rows), len(rows) // SHAPES_PER_FILE + 1):
        read = {name: store.read(name, block) for name in names}
        grids += [
            coarse_grids(names, {k: v[i] for k, v in read.items()}) for i in range(len(block))
        ]
    return torch.stack(grids)
