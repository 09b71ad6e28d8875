"""The grid code's voxel decoder, with the distance in which thin parts count for more."""

from shapecode.representations.voxels.fine_networks import augment, distance, from_raster, to_raster
from shapecode.representations.voxels.grid import Decoder

__all__ = ["Decoder", "augment", "distance", "from_raster", "to_raster"]
