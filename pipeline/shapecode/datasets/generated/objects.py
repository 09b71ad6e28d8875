"""Furniture and vehicles, put together from named parts, with named keypoints."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from shapecode.geometry.primitives import Part, beam, box, ellipsoid, join, lathe, rod
from shapecode.io.writing import write_off

MIRROR = np.array([-1, 1, 1])


class Assembly:
    """Y is up and the front faces +Z, so the shape's own left is +X."""

    def __init__(self) -> None:
        self.solids: list[Part] = []
        self.face_parts: list[str] = []
        self.keypoints: dict[str, list[float]] = {}

    def add(self, part: str, solid: Part) -> None:
        self.solids.append(solid)
        self.face_parts += [part] * len(solid[1])

    def add_pair(self, part: str, left: Part) -> None:
        self.add(part, left)
        self.add(part, (left[0] * MIRROR, left[1][:, ::-1]))

    def mark(self, name: str, point: ArrayLike) -> None:
        self.keypoints[name] = np.asarray(point, float).tolist()

    def mark_pair(self, name: str, left: ArrayLike) -> None:
        self.mark(f"left {name}", left)
        self.mark(f"right {name}", MIRROR * left)

    def write(self, path: Path) -> None:
        """An OFF file, and beside it a JSON file of each face's part and of the keypoints."""
        write_off(path, *join(self.solids))
        labels = {"face_parts": self.face_parts, "keypoints": self.keypoints}
        path.with_suffix(".json").write_text(json.dumps(labels))


def chair(rng: Generator) -> Assembly:
    """A chair of random proportions."""
    shape = Assembly()
    x, z, height = rng.uniform(0.2, 0.33), rng.uniform(0.2, 0.28), rng.uniform(0.3, 0.5)
    thick = rng.uniform(0.04, 0.1)
    top, lean = height + rng.uniform(0.35, 0.65), rng.uniform(0, 0.15)
    shape.add("seat", box((0, height - thick / 2, 0), (2 * x, thick, 2 * z)))
    shape.mark_pair("seat corner", (x, height, z))
    low, high = np.array([0, height, 0.03 - z]), np.array([0, top, 0.03 - z - lean])
    gap = rng.choice([0, rng.uniform(0.3, 0.6)])
    shape.add("back", beam(low + gap * (high - low), high, (2 * x, 0, 0.05)))
    if gap:
        post = np.array([x - 0.025, 0, 0])
        shape.add_pair("back", beam(low + post, low + gap * (high - low) + post, (0.05, 0, 0.05)))
    shape.mark_pair("back corner", np.add(high, (x, 0, 0)))
    if rng.random() < 0.4:
        rest = height + rng.uniform(0.15, 0.22)
        behind = low[2] - lean * (rest - height) / (top - height)
        shape.add_pair("arm", beam((x, rest, behind), (x, rest, z), (0.06, 0.04, 0)))
        shape.add_pair("arm", rod((x - 0.01, height, z - 0.04), (x, rest, z - 0.04), 0.02))
    _stand(shape, rng, x, z, height - thick, pedestal=rng.random() < 0.2)
    return shape


def table(rng: Generator) -> Assembly:
    """A round or square table of random proportions."""
    shape = Assembly()
    x, height, thick = rng.uniform(0.35, 0.7), rng.uniform(0.35, 0.75), rng.uniform(0.04, 0.09)
    round_top = rng.random() < 0.3
    if round_top:
        shape.add("top", rod((0, height - thick, 0), (0, height, 0), x))
        x = z = x / np.sqrt(2)
    else:
        z = rng.uniform(0.25, 0.4)
        shape.add("top", box((0, height - thick / 2, 0), (2 * x, thick, 2 * z)))
    shape.mark_pair("front corner", (x, height, z))
    shape.mark_pair("rear corner", (x, height, -z))
    pedestal = rng.random() < (0.7 if round_top else 0.1)
    _stand(shape, rng, x, z, height - thick, pedestal)
    if not pedestal and rng.random() < 0.35:
        shape.add("shelf", box((0, rng.uniform(0.3, 0.6) * height, 0), (2 * x, 0.03, 2 * z)))
    return shape


def _stand(
    shape: Assembly, rng: Generator, x: float, z: float, height: float, pedestal: bool
) -> None:
    if pedestal:
        foot, stem = min(x, z) * rng.uniform(0.8, 1.1), rng.uniform(0.03, 0.06)
        profile = [(0, foot), (0.05, foot), (0.15, stem), (1, stem)]
        shape.add("leg", lathe((0, 0, 0), (0, height, 0), profile))
        return
    side, splay = rng.uniform(0.04, 0.08), rng.uniform(0, 0.05)
    for end, sign in (("front", 1), ("rear", -1)):
        hip = np.array([x - side / 2, height, sign * (z - side / 2)])
        toe = np.add(hip, (splay, -height, sign * splay))
        shape.add_pair("leg", beam(toe, hip, (side, 0, side)))
        shape.mark_pair(f"{end} foot", toe)


def lamp(rng: Generator) -> Assembly:
    """A standing lamp of random proportions."""
    shape = Assembly()
    foot, rim = rng.uniform(0.1, 0.22), rng.uniform(0.15, 0.33)
    waist, stem = rng.uniform(0.5, 0.8), rng.uniform(0.015, 0.03)
    shape.add(
        "base", lathe((0, 0, 0), (0, rng.uniform(0.04, 0.1), 0), [(0, foot), (1, 0.7 * foot)])
    )
    belly = rng.choice([stem, rng.uniform(0.06, 0.13)])
    profile = [(0, stem), (0.15, belly), (0.35, belly), (0.7, stem), (1, stem)]
    shape.add("stem", lathe((0, 0.03, 0), (0, waist, 0), profile))
    shape.add("shade", lathe((0, waist, 0), (0, 1, 0), [(0, rim), (1, rim * rng.uniform(0.3, 1))]))
    shape.mark("top", (0, 1, 0))
    shape.mark_pair("rim", (rim, waist, 0))
    shape.mark_pair("foot", (foot, 0, 0))
    return shape


def mug(rng: Generator) -> Assembly:
    """A mug of random proportions."""
    shape = Assembly()
    rim, height = rng.uniform(0.3, 0.45), rng.uniform(0.6, 1.1)
    foot, wall = rim * rng.uniform(0.7, 1), rng.uniform(0.03, 0.05)
    profile = [(0, foot), (1, rim), (1, rim - wall), (0.08, foot - wall)]
    shape.add("body", lathe((0, 0, 0), (0, height, 0), profile))
    reach, span, radius = rng.uniform(0.2, 0.35), rng.uniform(0.22, 0.36), rng.uniform(0.03, 0.05)
    angles = np.linspace(0, np.pi, 8)
    shares = 0.52 + span * np.cos(angles)
    arc = np.stack(
        [foot + shares * (rim - foot) + reach * np.sin(angles), height * shares, 0 * angles], axis=1
    )
    for start, end in pairwise(arc):
        shape.add("handle", lathe(start, end, [(-0.1, radius), (1.1, radius)], sides=8))
    shape.mark("handle", np.add((arc[3] + arc[4]) / 2, (radius, 0, 0)))
    shape.mark("base", (0, 0, 0))
    shape.mark_pair("rim", (rim, height, 0))
    return shape


def airplane(rng: Generator) -> Assembly:
    """An airplane of random proportions."""
    shape = Assembly()
    radius, nose = rng.uniform(0.045, 0.08), rng.uniform(0.08, 0.2)
    profile = [(0, radius / 3), (0.3, radius), (1 - nose, radius), (1 - nose / 3, 0.7 * radius)]
    shape.add("body", lathe((0, 0, -0.5), (0, 0, 0.5), [*profile, (1, radius / 5)]))
    shape.mark("nose", (0, 0, 0.5))
    chord, root = rng.uniform(0.16, 0.32), np.array([0, 0, rng.uniform(-0.02, 0.18)])
    tip = root + rng.uniform((0.33, 0, -0.28), (0.6, 0.06, 0))
    tip_size = (0, 0.015, chord * rng.uniform(0.3, 0.8))
    shape.add_pair("wing", beam(root, tip, (0, 0.035, chord), tip_size))
    shape.mark_pair("wing tip", tip)
    for share in [0.38, 0.66][: rng.integers(3)]:
        mount = np.add(root + share * (tip - root), (0, -0.035, 0))
        shape.add_pair("engine", rod(mount, np.add(mount, (0, 0, 0.65 * chord)), 0.03))
    _tail(shape, rng)
    return shape


def helicopter(rng: Generator) -> Assembly:
    """A helicopter of random proportions."""
    shape = Assembly()
    x, y, z = rng.uniform((0.08, 0.09, 0.18), (0.14, 0.14, 0.3))
    middle = 0.5 - z
    shape.add("body", ellipsoid((0, 0, middle), (x, y, z)))
    shape.add("body", lathe((0, 0, -0.5), (0, 0, middle), [(0, 0.018), (1, 0.055)]))
    shape.mark("nose", (0, 0, 0.5))
    hub, blade = np.array([0, y + 0.06, middle]), rng.uniform(0.35, 0.55)
    shape.add("rotor", rod((0, 0, middle), hub, 0.018))
    shape.add("rotor", box(hub, (2 * blade, 0.012, 0.055)))
    shape.mark_pair("wing tip", np.add(hub, (blade, 0, 0)))
    if rng.random() < 0.6:
        shape.add("rotor", box(hub, (0.055, 0.012, 2 * blade)))
    skid = np.array([x, -y - 0.04, middle])
    shape.add_pair("skid", box(skid, (0.025, 0.025, 1.6 * z)))
    for along in (-0.4 * z, 0.4 * z):
        shape.add_pair("skid", rod((0, 0, middle + along), np.add(skid, (0, 0, along)), 0.012))
    _tail(shape, rng)
    return shape


def _tail(shape: Assembly, rng: Generator) -> None:
    root, sweep = (0, 0, -0.42), -rng.uniform(0.43, 0.52)
    fin, tip = (0, rng.uniform(0.13, 0.24), sweep), (rng.uniform(0.11, 0.2), 0, sweep)
    shape.add("tail", beam(root, fin, (0.02, 0, 0.15), (0.012, 0, 0.06)))
    shape.add_pair("tail", beam(root, tip, (0, 0.02, 0.12), (0, 0.012, 0.05)))
    shape.mark("fin tip", fin)
    shape.mark_pair("stabiliser tip", tip)


def car(rng: Generator) -> Assembly:
    """A car of random proportions."""
    shape = Assembly()
    x, wheel, waist = rng.uniform((0.17, 0.07, 0.19), (0.24, 0.11, 0.27))
    shape.add("body", box((0, (wheel + waist) / 2, 0), (2 * x, waist - wheel, 1)))
    shape.mark_pair("headlight", (x, waist, 0.5))
    shape.mark_pair("tail light", (x, waist, -0.5))
    length, roof = rng.uniform(0.35, 0.72), waist + rng.uniform(0.1, 0.17)
    middle = rng.uniform(length / 2 - 0.5, 0.3 - length / 2)
    roof_size = (1.6 * x, 0, length - rng.uniform(0.1, 0.22))
    shape.add("cabin", beam((0, waist, middle), (0, roof, middle), (1.9 * x, 0, length), roof_size))
    shape.mark("roof", (0, roof, middle))
    axle = rng.uniform(0.27, 0.36)
    for end, z in (("front", axle), ("rear", -axle)):
        shape.add_pair("wheel", rod((x - 0.06, wheel, z), (x + 0.02, wheel, z), wheel))
        shape.mark_pair(f"{end} hub", (x + 0.02, wheel, z))
    return shape


def boat(rng: Generator) -> Assembly:
    """A boat of random proportions."""
    shape = Assembly()
    width, depth, shoulder = rng.uniform((0.2, 0.09, 0), (0.36, 0.16, 0.2))
    section, middle = (width, depth, 0), (0, -depth / 2, shoulder)
    shape.add("hull", beam((0, -depth / 2, -0.5), middle, (0.8 * width, depth, 0), section))
    shape.add("hull", beam(middle, (0, -0.015, 0.5), section, (0.02, 0.03, 0)))
    shape.mark("bow", (0, 0, 0.5))
    shape.mark_pair("stern", (0.4 * width, 0, -0.5))
    mast, top = rng.uniform(0, 0.15), rng.uniform(0.55, 0.9)
    shape.add("mast", rod((0, 0, mast), (0, top, mast), 0.014))
    shape.mark("mast top", (0, top, mast))
    for foot in [-rng.uniform(0.35, 0.5), 0.45 - mast][: rng.integers(1, 3)]:
        low, high = (0, 0.08, mast + foot / 2), (0, 0.95 * top, mast)
        shape.add("sail", beam(low, high, (0.012, 0, abs(foot)), (0.012, 0, 0.02)))
    return shape
