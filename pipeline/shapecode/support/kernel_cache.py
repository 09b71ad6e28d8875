"""Somewhere for numba to keep compiled kernels, which it refuses to run without."""

import os
import shutil
import tempfile
from pathlib import Path


def ensure_kernel_cache() -> None:
    """numba tries the package's folder, then the user's cache. A container may allow neither."""
    usual = Path(__file__).parent, _home_cache()
    if "NUMBA_CACHE_DIR" in os.environ or any(map(_writable, usual)):
        return
    folder = Path(tempfile.gettempdir(), f"shapecode-kernels-{os.getuid()}")
    folder.mkdir(0o700, exist_ok=True)
    # Kernels are code, so a folder that someone else could have filled is not used.
    if folder.lstat().st_uid != os.getuid() or folder.lstat().st_mode & 0o077:
        folder = Path(tempfile.mkdtemp(prefix=folder.name))
    os.environ["NUMBA_CACHE_DIR"] = str(folder)


def full_folder() -> Path | None:
    """Which of the folders that libraries write to has no room. Their errors name none."""
    kernels = os.getenv("NUMBA_CACHE_DIR") or Path(__file__).parents[1]
    folders = filter(Path.exists, (Path(kernels), _home_cache(), Path(tempfile.gettempdir())))
    return next((one for one in folders if shutil.disk_usage(one).free < 2**20), None)


def _home_cache() -> Path:
    return Path(os.getenv("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111


def _writable(folder: Path) -> bool:
    return os.access(next(filter(os.path.exists, (folder, *folder.absolute().parents))), os.W_OK)
