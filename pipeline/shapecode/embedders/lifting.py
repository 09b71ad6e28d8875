"""What the image model sees at each point of a surface."""

import numpy as np
from scipy.ndimage import map_coordinates

from shapecode.embedders.backend import Backend
from shapecode.embedders.features import appearance_axes
from shapecode.embedders.normalised import normalise, standardise
from shapecode.embedders.rendering import OBLIQUE, WAYS_UP, framing, render
from shapecode.embedders.transformers import dino
from shapecode.geometry.mesh import Mesh
from shapecode.geometry.rendering import visible_faces
from shapecode.geometry.shading import pixels_of
from shapecode.shape import MeshShape
from shapecode.support.parallel import one_thread
from shapecode.support.types import Array

SIZE, POINTS = 64, 512  # the features are smooth, so a few points stand for all
HIDDEN = 0.1  # how far behind the visible surface a point must lie, at a mean radius of 1


@one_thread()
def lift_image_features(surface: Mesh, cloud: Array, backend: Backend) -> Array:
    """(POINTS, SIZE), for the first points of an even, random sample of the surface.

    Each is the mean of the patch tokens under the point, over the pictures that show it.
    """
    normalised = normalise(MeshShape(surface, surface))
    points, axes = standardise(cloud, cloud)[:POINTS], appearance_axes(SIZE)
    totals, counts = np.zeros((len(points), SIZE)), np.full((len(points), 1), 1e-6)
    for turn in WAYS_UP:
        camera = OBLIQUE @ turn @ normalised.axes
        centre, reach = framing(normalised, camera)
        depth = visible_faces(normalised.triangles - centre, camera, reach, dino.SIDE)[1]
        pixels = pixels_of(points - centre, camera, reach, dino.SIDE).clip(0, dino.SIDE - 1)[
            :, ::-1
        ]
        behind = depth[*pixels.round().astype(int).T] - (points - centre) @ camera[2]
        tokens = dino.patch_tokens(render(normalised, camera, dino.SIDE), backend) @ axes
        places = ((pixels + 0.5) / dino.PATCH - 0.5).T
        under = [
            map_coordinates(one, places, order=1, mode="nearest")
            for one in tokens.transpose(2, 0, 1)
        ]
        shown = behind[:, None] < HIDDEN
        totals, counts = totals + shown * np.transpose(under), counts + shown
    return (totals / counts).astype(np.float16)
