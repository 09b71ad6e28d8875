"""One code for a shape, from its voxels, points or views."""

from shapecode.support.kernel_cache import ensure_kernel_cache

ensure_kernel_cache()
