import platform
import re
from pathlib import Path

JOBS_PER_GPU = "SHAPECODE_JOBS_PER_GPU"  # the variable that takes this setting to the jobs
# WSL has no NVIDIA device. Its /dev/dxg serves any maker's card, so the driver's library tells.
NVIDIA_FILES = [Path("/dev/nvidiactl"), Path("/usr/lib/wsl/lib/libcuda.so.1")]


def has_nvidia_driver() -> bool:
    """Told without loading torch."""
    return any(map(Path.exists, NVIDIA_FILES))


def cpu_name() -> str:
    """The processor's model, or else its architecture."""
    listing = Path("/proc/cpuinfo")
    named = re.search(r"^model name\s*:(.+)", listing.read_text() if listing.exists() else "", re.M)
    return named[1].strip() if named else f"{platform.machine()} CPU"
