"""Tell the locks that a killed run left behind from those of a run that is alive."""

import fcntl
import shutil
from contextlib import suppress
from pathlib import Path
from typing import IO

LOCKS, ALIVE = Path(".snakemake/locks"), Path(".snakemake/shapecode/alive")
ON_CLUSTER = LOCKS / "cluster"


def clear_stale_locks() -> IO[bytes]:
    """Keep the file that this gives open: the system lets go of it however the run ends."""
    ALIVE.parent.mkdir(parents=True, exist_ok=True)
    alive = ALIVE.open("a+b")
    with suppress(OSError):  # another run is alive, or the file system cannot tell
        fcntl.flock(alive, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if not ON_CLUSTER.exists():
            shutil.rmtree(LOCKS, ignore_errors=True)
    with suppress(OSError):
        fcntl.flock(alive, fcntl.LOCK_SH)
    return alive


def keep_locks_if_killed() -> None:
    """For a run whose jobs are on a cluster, where they would outlive it."""
    LOCKS.mkdir(parents=True, exist_ok=True)
    ON_CLUSTER.touch()
