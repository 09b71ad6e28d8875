"""Orthographic cameras that look at the origin."""

from functools import cache

import numpy as np

from shapecode.support.types import Array


def camera_axes(azimuth: float, elevation: float) -> Array:
    """Rows right, up and towards the camera. Azimuth 0 is on +Z and 90 on +X, in degrees."""
    turn, tilt = np.radians(azimuth), np.radians(elevation)
    towards = np.array([np.sin(turn) * np.cos(tilt), np.sin(tilt), np.cos(turn) * np.cos(tilt)])
    right = np.array([np.cos(turn), 0, -np.sin(turn)])
    return np.stack([right, np.cross(towards, right), towards])


@cache
def cameras_at(azimuths: tuple[float, ...], elevation: float) -> tuple[Array, float]:
    """Their axes (V, 3, 3), and their `half_width`."""
    cameras = [camera_axes(azimuth, elevation) for azimuth in azimuths]
    return np.stack(cameras), half_width(cameras)


def half_width(cameras: list[Array]) -> float:
    """Half an image's side: just enough for every camera to see the frame's whole cube."""
    return float(np.abs(np.stack(cameras)[:, :2]).sum(axis=2).max() / 2)
