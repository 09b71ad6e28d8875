"""What the Slurm profiles and rules need beyond Snakemake's own plugin."""

import getpass
import subprocess
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from shapecode.support.types import Json

Query = Callable[..., Awaitable[tuple[dict[str, str] | None, Any]]]


def default_account() -> str | None:
    """The one that sbatch would charge. Told none, the plugin guesses from earlier jobs."""
    words = ["sacctmgr", "-nP", "show", "user", getpass.getuser(), "format=DefaultAccount"]
    with suppress(OSError, subprocess.SubprocessError):  # a cluster need not keep accounts
        accounts = subprocess.check_output(words, text=True, stderr=subprocess.DEVNULL, timeout=30)
        return next(iter(accounts.split()), None)
    return None


def without_gpus(profile: Json, threads: int, minutes: int) -> Json:
    """The Slurm profile for a cluster with none, where training takes these threads and minutes."""
    rules = profile["set-resources"]
    for name, resources in rules.items():
        if resources.pop("gpu", None):
            runtime = minutes if name == "train" else f"4 * {resources['runtime']}"
            resources |= {"device": "cpu", "runtime": runtime}
    return profile | {"set-threads": profile["set-threads"] | {"train": threads}}


def failing_when_preempted(query: Query) -> Query:
    """The plugin waits for Slurm to requeue a preempted job, for ever if the cluster cancels it.

    Reported as failed, the job is submitted again, and training resumes.
    """

    async def statuses(*arguments: Any) -> tuple[dict[str, str] | None, Any]:
        found, seconds = await query(*arguments)
        # sacct adds "by USER" to a cancelled job's state, which the plugin does not know either.
        ended = ("PREEMPTED", "CANCELLED")
        plain = {job: "CANCELLED" for job, now in (found or {}).items() if now.startswith(ended)}
        return found and found | plain, seconds

    return statuses
