"""A shape as the text model's other half sees it, in the poses in which it may be upright."""

import numpy as np

from shapecode.geometry.cameras import camera_axes
from shapecode.geometry.frame import AXES
from shapecode.library.code import up_scores
from shapecode.library.drawing import picture, redrawn
from shapecode.library.features import seen
from shapecode.library.labelling import softmax
from shapecode.library.options import Options
from shapecode.library.pretrained import dino, siglip
from shapecode.library.solid import Solid
from shapecode.library.upright import stances
from shapecode.library.views import CAMERA, TURNS, all_round
from shapecode.representations.given import Given
from shapecode.support.parallel import one_thread
from shapecode.support.types import Array

MOST_PICTURES, SURE = 6, 0.9


@one_thread()
def looks(given: Given, up: str | None, options: Options) -> bytes:
    if given.has_surface:
        solid = Solid.of(given)
        turns = _about(solid, up) if up else _likeliest(solid, options)
        pictures = [picture(solid, CAMERA @ turn @ solid.axes, siglip.SIDE) for turn in turns]
    else:
        views = given.data[:: -(-len(given.data) // MOST_PICTURES)]
        pictures = [redrawn(view, siglip.SIDE) for view in views]
    return np.array([siglip.of_picture(one, options) for one in pictures], "<f2").tobytes()


def _likeliest(solid: Solid, options: Options) -> Array:
    """Two sides each of the two likeliest ways up, and of a third if those leave doubt."""
    chances = softmax(up_scores(seen(all_round(solid, dino.SIDE), options), stances(solid)))
    order = np.argsort(-chances)
    ways = order[: 2 if chances[order[:2]].sum() > SURE else 3]
    return TURNS.reshape(6, 2, 3, 3)[ways].reshape(-1, 3, 3)


def _about(solid: Solid, up: str) -> Array:
    turn = TURNS[(TURNS[:, 1] @ solid.axes @ AXES[up]).argmax()]
    return np.stack([camera_axes(azimuth, 0) @ turn for azimuth in (0, 90, 180, 270)])
