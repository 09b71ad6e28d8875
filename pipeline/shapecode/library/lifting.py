"""What the image model sees at each point of a surface."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scipy.ndimage import map_coordinates

from shapecode.geometry.mesh import Mesh
from shapecode.geometry.rendering import visible_faces
from shapecode.geometry.shading import pixels_of
from shapecode.library.code import appearance_axes
from shapecode.library.drawing import framing, picture
from shapecode.library.options import Options
from shapecode.library.pretrained import dino
from shapecode.library.solid import Solid, standardised
from shapecode.library.views import CAMERA, TURNS
from shapecode.representations.given import MESH, Given
from shapecode.support.parallel import one_thread
from shapecode.support.types import Array

SIZE, POINTS = 64, 512  # the features are smooth, so a few points stand for all
HIDDEN = 0.1  # how far behind the visible surface a point must lie, at a mean radius of 1


@one_thread()
def lifted(surface: Mesh, cloud: Array, options: Options) -> Array:
    """(POINTS, SIZE), for the first points of an even, random sample of the surface.

    Each is the mean of the patch tokens under the point, over the pictures that show it.
    """
    solid = Solid.of(Given(MESH, surface, None, surface, None, {}))
    points, axes = standardised(cloud, cloud)[:POINTS], appearance_axes(SIZE)
    totals, counts = np.zeros((len(points), SIZE)), np.full((len(points), 1), 1e-6)
    for turn in TURNS:
        camera = CAMERA @ turn @ solid.axes
        centre, reach = framing(solid, camera)
        nearness = visible_faces(solid.triangles - centre, camera, reach, dino.SIDE)[1]
        pixels = pixels_of(points - centre, camera, reach, dino.SIDE).clip(0, dino.SIDE - 1)[
            :, ::-1
        ]
        behind = nearness[*pixels.round().astype(int).T] - (points - centre) @ camera[2]
        tokens = dino.patch_tokens(picture(solid, camera, dino.SIDE), options) @ axes
        places = ((pixels + 0.5) / dino.PATCH - 0.5).T
        under = [
            map_coordinates(one, places, order=1, mode="nearest")
            for one in tokens.transpose(2, 0, 1)
        ]
        shown = behind[:, None] < HIDDEN
        totals, counts = totals + shown * np.transpose(under), counts + shown
    return (totals / counts).astype(np.float16)


def lifter(cache: str, weights: str | None) -> Callable[[Mesh, Array], Array]:
    return partial(lifted, options=Options(device="cpu", cache=Path(cache)).with_weights(weights))
