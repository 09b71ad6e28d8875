import platform
import re
from pathlib import Path

NVIDIA_DEVICE = Path("/dev/nvidiactl")


def cpu_name() -> str:
    """The processor's model, or else its architecture."""
    listing = Path("/proc/cpuinfo")
    named = re.search(r"^model name\s*:(.+)", listing.read_text() if listing.exists() else "", re.M)
    return named[1].strip() if named else f"{platform.machine()} CPU"
