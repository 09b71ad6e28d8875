"""Views as a mosaic of the images themselves."""

import numpy as np

from shapecode.support.types import Array


def draw(views: Array) -> Array:
    """One picture with the views (V, S, S) side by side."""
    across = int(np.ceil(np.sqrt(len(views))))
    padded = np.pad(views, ((0, -len(views) % across), (0, 0), (0, 0)))
    mosaic = np.vstack([np.hstack(row) for row in padded.reshape(-1, across, *views.shape[1:])])
    return np.stack([mosaic / 255] * 3, axis=-1)


def thumbnail(views: Array) -> Array:
    """The views (V, S, S) as one grey picture."""
    return np.rint(255 * draw(views)[..., 0]).astype(np.uint8)
