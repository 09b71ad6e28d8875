"""One code for a shape, from its voxels, points or views."""

import os

from shapecode.support.kernel_cache import ensure_kernel_cache
from shapecode.support.memory import collect_seldom, wait_quietly

# These libraries report usage to their makers unless told not to before they load. Workers and
# jobs inherit the environment. The second switch also covers hf_xet, the hub's downloader.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
ensure_kernel_cache()
if "SHAPECODE_RUN" in os.environ:  # a job of the workflow, before it imports anything large
    collect_seldom()
    wait_quietly()
