"""Greyscale images on black, lit from the camera, indexed [view, row, column]."""

import numpy as np

from shapecode.geometry.cameras import cameras_at
from shapecode.geometry.rendering import headlit, visible_faces
from shapecode.metrics.likeness import psnr
from shapecode.support.types import Array, Json

MEASURE = "PSNR, dB ↑"
likeness = psnr

AMBIENT = 0.25
SUPERSAMPLING = 2


def rasterise(triangles: Array, settings: Json) -> Array:
    """Bytes (V, S, S): triangles (F, 3, 3) as each camera sees them."""
    cameras, reach = cameras_at(tuple(settings["azimuths"]), settings["elevation"])
    images = []
    for camera in cameras:
        faces, _ = visible_faces(triangles, camera, reach, settings["size"] * SUPERSAMPLING)
        images.append(headlit(triangles, faces, camera[2], AMBIENT, SUPERSAMPLING))
    return np.stack(images)


def as_vectors(rasters: Array) -> Array:
    """Views (B, V, S, S) as rows of pixels."""
    return rasters.reshape(len(rasters), -1)


def from_vectors(vectors: Array, shape: tuple[int, ...]) -> Array:
    """Rows of pixels as rasters of bytes (B, *shape)."""
    return vectors.reshape(-1, *shape).clip(0, 255).round().astype(np.uint8)
