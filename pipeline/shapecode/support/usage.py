"""What a job cost, as the last line of its log."""

import re
import resource
import sys
from pathlib import Path

RUN_LOG = "run.log"  # it repeats what every job printed
LINE = re.compile(rb"^used ([\d.]+) s, ([\d.]+) CPU s and (\d+) MB$", re.MULTILINE)


def usage_line(seconds: float) -> str:
    """This process's time and memory, after `seconds` of work."""
    used = resource.getrusage(resource.RUSAGE_SELF)
    megabytes = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return f"used {seconds:.1f} s, {used.ru_utime + used.ru_stime:.1f} CPU s and {megabytes:.0f} MB"


def read_usage(logs: Path) -> dict[str, list[tuple[float, ...]]]:
    """By stage, each finished job's seconds, CPU seconds and peak megabytes."""
    stages: dict[str, list[tuple[float, ...]]] = {}
    for log in sorted(set(logs.rglob("*.log")) - {logs / RUN_LOG}):
        if found := LINE.search(log.read_bytes()):
            stage = log.relative_to(logs).parts[0].removesuffix(".log")
            stages.setdefault(stage, []).append(tuple(map(float, found.groups())))
    return stages
