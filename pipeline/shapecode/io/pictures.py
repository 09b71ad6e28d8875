"""A shape's views, from image files."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageChops, ImageOps
from PIL.PngImagePlugin import PngInfo

from shapecode.io.polygons import FormatError
from shapecode.io.reading import reading
from shapecode.support.files import walk_folders
from shapecode.support.types import Array

SUFFIXES = (".png", ".jpg", ".jpeg")
MAX_SIDE, KEPT_SIDE, PHOTO_SIDE, STRIP_ROWS = 8192, 2048, 672, 64
BACKGROUND_TOLERANCE = 6  # grey levels, for JPEG's noise
ORIENTATION = ExifTags.Base.Orientation


def in_numbered_order(paths: list[Path]) -> list[Path]:
    """view_30 comes before view_120."""
    return sorted(
        paths, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.name.lower())
    )


def views_in(folder: Path) -> list[Path]:
    """Its own pictures, in numbered order."""
    files = (folder / name for name in next(walk_folders(folder))[1])
    return in_numbered_order([file for file in files if file.suffix.lower() in SUFFIXES])


def read_picture(path: Path) -> Array:
    """8-bit grey, with what is transparent made black, and at most KEPT_SIDE pixels a side."""
    return _read(path, _grey, KEPT_SIDE)


def read_photo(path: Path) -> Array:
    """The same in colour (H, W, 3), and at most PHOTO_SIDE pixels a side."""
    return _read(path, _colour, PHOTO_SIDE)


def _read(path: Path, convert: Callable[[Image.Image], Image.Image], side: int) -> Array:
    with reading(path, SUFFIXES):
        try:
            with Image.open(path, formats=["PNG", "JPEG"]) as image:
                if max(image.size) > MAX_SIDE:
                    raise FormatError(f"more than the limit of {MAX_SIDE} pixels a side")
                (width, height), factor = image.size, -(-max(image.size) // side)
                tops = range(0, height, step := STRIP_ROWS * factor)
                strips = (image.crop((0, top, width, min(top + step, height))) for top in tops)
                small = Image.fromarray(
                    np.vstack([np.asarray(convert(one).reduce(factor)) for one in strips])
                )
                small.getexif()[ORIENTATION] = image.getexif().get(ORIENTATION, 1)
        except (Image.UnidentifiedImageError, Image.DecompressionBombError, SyntaxError):
            raise FormatError("not a PNG or JPEG image of a usual size") from None
    return np.asarray(ImageOps.exif_transpose(small))


def _grey(image: Image.Image) -> Image.Image:
    if image.mode == "I;16":
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return ImageChops.multiply(*image.convert("RGBA").convert("LA").split())


def _colour(image: Image.Image) -> Image.Image:
    if image.mode == "I;16":
        return _grey(image).convert("RGB")
    clear = image.convert("RGBA")
    return Image.composite(clear.convert("RGB"), Image.new("RGB", image.size), clear)


def write_picture(path: Path, picture: Array, comment: str) -> None:
    """Bytes (H, W) or (H, W, 3) as a PNG that carries the `comment`."""
    (notes := PngInfo()).add_text("Comment", comment)
    Image.fromarray(picture).save(path, "png", pnginfo=notes)
