"""Which code is running."""

import json
import platform
import subprocess
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution, version

from shapecode.support.bundle import ROOT


def library_versions() -> dict[str, str]:
    """The installed version of Python, shapecode and each pinned library."""
    pins = (ROOT / "envs/requirements.txt").read_text(encoding="utf-8").splitlines()
    versions = {"python": platform.python_version()}
    for name in ["shapecode", *(line.split("==")[0] for line in pins if "==" in line)]:
        with suppress(PackageNotFoundError):  # a conda environment has no Snakemake
            versions[name] = version(name)
    return versions


def commit() -> str:
    """Of the checkout, or of the repository that pip installed from."""
    with suppress(OSError, subprocess.CalledProcessError, PackageNotFoundError, KeyError):
        if (ROOT / ".git").exists():
            words = ["git", "describe", "--always", "--abbrev=40", "--dirty=, with changes"]
            return subprocess.check_output(words, cwd=ROOT, text=True).strip()
        origin = distribution("shapecode").read_text("direct_url.json")
        return str(json.loads(origin or "{}")["vcs_info"]["commit_id"])
    return "not known, as this copy did not come from git"
