"""Somewhere for numba to keep compiled kernels, which it refuses to run without."""

import os
import tempfile
from pathlib import Path


def ensure_kernel_cache() -> None:
    """numba tries the package's folder, then the user's cache. A container may allow neither."""
    home_cache = Path(os.getenv("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111
    if "NUMBA_CACHE_DIR" in os.environ or any(map(_writable, (Path(__file__).parent, home_cache))):
        return
    folder = Path(tempfile.gettempdir(), f"shapecode-kernels-{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    # Kernels are code, so a folder that someone else could have filled is not used.
    if folder.lstat().st_uid != os.getuid() or folder.lstat().st_mode & 0o077:
        folder = Path(tempfile.mkdtemp(prefix=folder.name))
    os.environ["NUMBA_CACHE_DIR"] = str(folder)


def _writable(folder: Path) -> bool:
    return os.access(next(filter(os.path.exists, (folder, *folder.absolute().parents))), os.W_OK)
