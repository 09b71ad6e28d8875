"""Grey pictures on white, of the kind that image models have seen."""

import numba
import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter, grey_closing

from shapecode.embedders.normalised import Normalised
from shapecode.geometry.cameras import camera_axes
from shapecode.geometry.rendering import visible_faces
from shapecode.io.pictures import BACKGROUND_TOLERANCE
from shapecode.support.types import Array

WHITE = 255
FILL = 0.94  # of a picture's side
PLAIN = 0.5  # the share of a picture's rim that a plain background has
LIGHT = np.array([-0.35, 0.55, 0.76])  # right, up and towards the camera
DARKEST, LIGHTEST = 0.15, 0.85
SHADOW, SHADOW_REACH, SHADOW_DEPTH = 0.55, 0.025, 0.15


def render(surface: Normalised, camera: Array, side: int) -> Array:
    """Bytes (side, side), which the shape fills. `camera` has rows right, up and towards it."""
    centre, reach = framing(surface, camera)
    centred = surface.triangles - centre
    faces, depth = visible_faces(centred, camera, reach, 2 * side)
    if surface.grain:
        depth, normals = _smooth_depth(depth * side / reach, surface.grain * side / reach)
        faces = np.arange(faces.size, dtype=np.int32).reshape(faces.shape)
        faces[np.isinf(depth)] = -1
        depth, lit = depth * reach / side, normals.reshape(-1, 3) @ LIGHT
    else:
        # Files wind their faces either way, so each is lit on the side that is seen.
        lit = surface.face_normals @ (LIGHT @ camera) * np.sign(surface.face_normals @ camera[2])
    shades = DARKEST + (LIGHTEST - DARKEST) * ((lit + 0.4) / 1.4).clip(0)
    return _shaded(faces, depth / reach, shades)


def framing(surface: Normalised, camera: Array) -> tuple[Array, float]:
    """The place at the middle of the picture, and half of its width."""
    seen = camera[:2] @ surface.points.T
    low, high = seen.min(axis=1), seen.max(axis=1)
    return (low + high) / 2 @ camera[:2], max((high - low).max() / 2 / FILL, 1e-3)


def redraw(view: Array, side: int) -> Array:
    """A user's grey picture of any size, cropped to the object and on white if its rim is plain."""
    background = plain_background(view[..., None])
    shown = np.ones(view.shape, bool) if background is None else ~background
    return framed((LIGHTEST * view).astype(np.uint8), shown, side)


def plain_background(picture: Array) -> Array | None:
    """Which pixels (H, W) of a picture (H, W, channels) have its rim's colour, if that has one."""
    rim = np.concatenate([picture[0], picture[-1], picture[:, 0], picture[:, -1]])
    usual = np.array([np.bincount(channel).argmax() for channel in rim.T], np.int16)
    on_rim, everywhere = (
        (np.abs(one - usual) <= BACKGROUND_TOLERANCE).all(axis=-1) for one in (rim, picture)
    )
    return everywhere if on_rim.mean() > PLAIN else None


def framed(shades: Array, shown: Array, side: int) -> Array:
    """Bytes (side, side): the `shown` pixels of `shades` (H, W), on white, filling the picture."""
    image = Image.fromarray(np.where(shown, shades, np.uint8(WHITE)))
    image = image.crop(Image.fromarray(shown).getbbox())
    longest = round(max(image.size) / FILL)
    square = Image.new("L", (longest, longest), WHITE)
    square.paste(image, ((longest - image.width) // 2, (longest - image.height) // 2))
    return np.asarray(square.resize((side, side), Image.Resampling.BILINEAR))


@numba.njit(cache=True)
def _shaded(faces: Array, depth: Array, shades: Array) -> Array:
    """Half the size. What lies behind its neighbours is darker, which parts parallel faces."""
    last = len(faces) - 1
    far, totals = max(round(SHADOW_REACH * last), 1), np.zeros((len(faces) // 2, len(faces) // 2))
    for y in range(len(faces)):
        for x in range(len(faces)):
            shade = 1.0
            if faces[y, x] >= 0:
                hidden, here = 0.0, depth[y, x]
                for dy, dx in ((0, far), (far, 0), (far // 2, far // 2), (far // 2, -(far // 2))):
                    ahead = depth[min(y + dy, last), min(max(x + dx, 0), last)] - here
                    behind = depth[max(y - dy, 0), min(max(x - dx, 0), last)] - here
                    rise = max(ahead, -SHADOW_DEPTH) + max(behind, -SHADOW_DEPTH)  # 0 on a slope
                    hidden += min(max(rise / SHADOW_DEPTH, 0.0), 1.0) / 4
                shade = shades[faces[y, x]] * (1 - SHADOW * hidden)
            totals[y // 2, x // 2] += shade
    return np.rint(totals * (WHITE / 4)).astype(np.uint8)


OBLIQUE = camera_axes(azimuth=40, elevation=25)
# Each of the six ways up, from two opposite sides. Reversing any two axes gives the same twelve.
WAYS_UP = np.array(
    [
        np.roll(np.diag(signs), shift, axis=1)
        for shift in range(3)
        for signs in ((1, 1, 1), (-1, 1, -1), (-1, -1, 1), (1, -1, -1))
    ],
    float,
)


def render_all_round(surface: Normalised, side: int) -> list[Array]:
    """Pictures 2k and 2k + 1 have the same way up."""
    return [render(surface, OBLIQUE @ turn @ surface.axes, side) for turn in WAYS_UP]


TAPS = 3  # samples to each side of a pixel
FAR = -1e6


def _smooth_depth(depth: Array, grain: float) -> tuple[Array, Array]:
    """Depth (S, S) in pixels towards the camera, -inf where empty, and unit normals (S, S, 3).

    Holes and bumps of about `grain` pixels are removed. Steps between surfaces stay sharp.
    """
    closed = grey_closing(depth.clip(FAR).astype(np.float32), 2 * round(0.6 * grain) + 1)
    seen = closed > FAR
    seen &= gaussian_filter(seen.astype(np.float32), 0.5 * grain, truncate=2) > 0.45
    return _fitted_planes(np.where(seen, closed, -np.inf), max(round(0.7 * grain), 1), 5 * grain)


@numba.njit(cache=True, fastmath={"reassoc", "contract", "arcp"}, error_model="numpy")
def _fitted_planes(depth: Array, stride: int, step_height: float) -> tuple[Array, Array]:
    """z = a + b x + c y at each pixel, by least squares over the neighbours of a similar depth."""
    side = len(depth)
    fitted, normals = depth.copy(), np.zeros((side, side, 3))
    for row, column in np.argwhere(depth > FAR):
        total = sx = sy = sz = sxx = sxy = syy = sxz = syz = 0.0
        for y in range(-TAPS * stride, TAPS * stride + 1, stride):
            for x in range(-TAPS * stride, TAPS * stride + 1, stride):
                if not (0 <= row + y < side and 0 <= column + x < side):
                    continue
                z = depth[row + y, column + x] - depth[row, column]
                weight = 1 - (z / step_height) ** 2 - (x * x + y * y) / ((TAPS + 1) * stride) ** 2
                if weight > 0:
                    total += weight
                    sx, sy, sz = sx + weight * x, sy + weight * y, sz + weight * z
                    sxx, sxy, syy = sxx + weight * x * x, sxy + weight * x * y, syy + weight * y * y
                    sxz, syz = sxz + weight * x * z, syz + weight * y * z
        xx, xy, yy = sxx - sx * sx / total + 1, sxy - sx * sy / total, syy - sy * sy / total + 1
        xz, yz = sxz - sx * sz / total, syz - sy * sz / total
        b, c = (xz * yy - yz * xy) / (xx * yy - xy * xy), (yz * xx - xz * xy) / (xx * yy - xy * xy)
        fitted[row, column] += (sz - b * sx - c * sy) / total
        length = np.sqrt(1 + b * b + c * c)
        normals[row, column] = -b / length, c / length, 1 / length
    return fitted, normals
