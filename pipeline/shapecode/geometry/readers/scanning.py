"""A compiled reader for OFF and OBJ as programs write them.

It gives None for anything else, faults included. The general parsers then read the file or say
what is wrong, so the two must agree only on what is read here.
"""

import re

import numba
import numpy as np

from shapecode.geometry.readers.polygons import Polygons
from shapecode.support.types import Array

OFF_HEADER = re.compile(rb"OFF\s*(\d{1,9})[ \t]+(\d{1,9})(?:[ \t]+\d+)?[ \t]*\r?\n")
TAB, NEWLINE, RETURN, SPACE, PLUS, MINUS, POINT, SLASH, ZERO, LOWER_E, V, F = b"\t\n\r +-./0evf"
# Whole numbers below 2⁵³ and these powers are exact, so their quotient is rounded correctly.
POWERS = np.array([float(10**power) for power in range(23)])
FAILED = -1


def scan_off(content: bytes) -> Polygons | None:
    header = OFF_HEADER.match(content)
    if not header or int(header[1]) + int(header[2]) > len(content):
        return None
    vertices, sizes = np.empty((int(header[1]), 3)), np.empty(int(header[2]), np.int64)
    corners = np.empty(len(content) // 2, np.int64)
    used = _scan_off(_ended(content), header.end(), vertices.ravel(), corners, sizes)
    return None if used == FAILED else Polygons(vertices, corners[:used], sizes)


def scan_obj(content: bytes) -> Polygons | None:
    if not content[:3].isascii() or re.search(rb"\\[ \t]*[\r\n#]", content):
        return None
    # Room for the shortest possible rows. Pages that are never written cost nothing.
    rows = len(content) // 8 + 1
    vertices, sizes = np.empty((rows, 3)), np.empty(rows, np.int64)
    corners = np.empty(len(content) // 2, np.int64)
    count, faces, used = _scan_obj(_ended(content), vertices.ravel(), corners, sizes)
    if count <= 0 or corners[:used].max(initial=0) >= count:
        return None
    return Polygons(vertices[:count].copy(), corners[:used], sizes[:faces])


def _ended(content: bytes) -> Array:
    """Every loop below stops at a line's end, so none needs to check the length."""
    return np.frombuffer(content + b"\n\n", np.uint8)


@numba.njit(cache=True)
def _scan_off(text: Array, at: int, coordinates: Array, corners: Array, sizes: Array) -> int:
    used = 0
    for first in range(0, len(coordinates), 3):
        at = _past_blank_lines(text, at)
        for axis in range(3):
            coordinates[first + axis], at = _decimal(text, at)
            if at == FAILED:
                return FAILED
        if not _at_line_end(text, at):
            return FAILED
    for face in range(len(sizes)):
        sizes[face], at = _whole(text, _past_blank_lines(text, at))
        for _ in range(sizes[face]):
            if at == FAILED or not _is_space(text[at]):
                return FAILED
            corners[used], at = _whole(text, _past_spaces(text, at))
            used += 1
        if at == FAILED or not _at_line_end(text, _past_spaces(text, at)):
            return FAILED
    return used if _past_blank_lines(text, at) == len(text) - 1 else FAILED


@numba.njit(cache=True)
def _scan_obj(text: Array, coordinates: Array, corners: Array, sizes: Array) -> tuple[int, ...]:
    at, count, faces, used = _past_blank_lines(text, 0), 0, 0, 0
    while at < len(text) - 1:
        letter, after = text[at] | 32, text[at + 1] | 32
        if letter in (V, F) and not 97 <= after <= 122:
            if not _is_space(text[at + 1]):
                return FAILED, 0, 0
            at = _past_spaces(text, at + 1)
            if letter == V:
                for axis in range(3):
                    coordinates[3 * count + axis], at = _decimal(text, at)
                    if at == FAILED:
                        return FAILED, 0, 0
                while at != FAILED and not _at_line_end(text, at):  # a weight or a colour
                    at = _decimal(text, at)[1]
                count += 1
            else:
                at, end = _obj_corners(text, at, corners, used)
                if end - used < 3:
                    return FAILED, 0, 0
                sizes[faces], faces, used = end - used, faces + 1, end
            if at == FAILED:
                return FAILED, 0, 0
        while not _at_line_end(text, at):
            at += 1
        at = _past_blank_lines(text, at)
    return count, faces, used


@numba.njit(cache=True, forceinline=True)
def _obj_corners(text: Array, at: int, corners: Array, used: int) -> tuple[int, int]:
    while not _at_line_end(text, at):
        index, at = _whole(text, at)
        if at == FAILED or index == 0:
            return FAILED, used
        if text[at] == SLASH:
            while SLASH <= text[at] <= ZERO + 9:
                at += 1
        corners[used], used, at = index - 1, used + 1, _past_spaces(text, at)
    return at, used


@numba.njit(cache=True, forceinline=True)
def _whole(text: Array, at: int) -> tuple[int, int]:
    value, start = 0, at
    while ZERO <= text[at] <= ZERO + 9:
        value, at = 10 * value + (text[at] - ZERO), at + 1
    return value, at if 0 < at - start <= 15 else FAILED


@numba.njit(cache=True, forceinline=True)
def _decimal(text: Array, at: int) -> tuple[float, int]:
    """A number, and where the next begins. Past 15 digits, it may be off in the last two bits."""
    sign = -1.0 if text[at] == MINUS else 1.0
    at += sign < 0
    digits, power, start = 0, 0, at
    while ZERO <= text[at] <= ZERO + 9:
        digits, at = 10 * digits + (text[at] - ZERO), at + 1
    if not 0 < at - start <= 17:
        return 0.0, FAILED
    if text[at] == POINT:
        at += 1
        while ZERO <= text[at] <= ZERO + 9:
            if digits < 10**17:
                digits, power = 10 * digits + (text[at] - ZERO), power - 1
            at += 1
    if text[at] | 32 == LOWER_E:
        negative = text[at + 1] == MINUS
        exponent, at = _whole(text, at + 1 + (negative or text[at + 1] == PLUS))
        power += -exponent if negative else exponent
    if at == FAILED or not (_is_space(text[at]) or _at_line_end(text, at)) or abs(power) > 250:
        return 0.0, FAILED
    if abs(power) < len(POWERS):
        value = digits * POWERS[power] if power > 0 else digits / POWERS[-power]
    else:
        value = digits * 10.0 ** float(power)
    return sign * value, _past_spaces(text, at)


@numba.njit(cache=True, forceinline=True)
def _is_space(byte: int) -> bool:
    return byte in (SPACE, TAB)


@numba.njit(cache=True, forceinline=True)
def _at_line_end(text: Array, at: int) -> bool:
    return text[at] == NEWLINE or text[at] == RETURN


@numba.njit(cache=True, forceinline=True)
def _past_spaces(text: Array, at: int) -> int:
    while _is_space(text[at]):
        at += 1
    return at


@numba.njit(cache=True, forceinline=True)
def _past_blank_lines(text: Array, at: int) -> int:
    while at < len(text) - 1 and (_is_space(text[at]) or _at_line_end(text, at)):
        at += 1
    return at
