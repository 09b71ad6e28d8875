"""The last lines that `shapecode run` prints."""

import csv
import textwrap
from pathlib import Path

from shapecode.support.running.steps import KILLED, Step
from shapecode.support.text import counted, duration

MAX_FAILURES, MAX_FINDINGS, WIDTH = 5, 12, 100


def success_summary(steps: int, seconds: float, findings: list[str], made: dict[str, Path]) -> str:
    lines = [f"Finished {counted(steps, 'step')} in {duration(seconds)}."]
    for finding in findings[:MAX_FINDINGS]:
        lines += textwrap.wrap(
            finding, WIDTH, initial_indent="- ", subsequent_indent="  ", max_lines=6
        )
    lines += [f"{title + ':':10}{path}" for title, path in made.items() if path.exists()]
    return "\n".join(lines)


def bad_files_warning(rejected: Path) -> str | None:
    if not rejected.exists():
        return None
    with rejected.open(errors="replace", newline="") as file:
        count = len(list(csv.DictReader(file)))
    return f"{counted(count, 'bad file')} could not be used; see {rejected}." if count else None


def failure_summary(failed: list[Step], command: str, log: Path) -> str:
    lines = []
    for step in failed[:MAX_FAILURES]:
        lines += [f"The step {step.name} failed.", f"  Cause: {step.cause()}"]
        lines += [f"  Its log: {step.log}"] * bool(step.log)
    if len(failed) > MAX_FAILURES:
        lines.append(f"{len(failed) - MAX_FAILURES} more steps failed; see {log}.")
    advice = "Fix the cause, and run" if failed else "The run was stopped. To go on, run"
    if any(step.status == KILLED for step in failed):
        advice = "Free some memory or lower --cores, and run"
    # An address may hold a key, and this output may be kept.
    again = "the same command" if "://" in command else command
    return "\n".join([*lines, f"{advice} this again. Finished steps are kept.", f"  {again}"])
