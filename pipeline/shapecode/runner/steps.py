"""One job of a run as its user is told about it, and the last lines that `shapecode run` prints."""

import csv
import re
import signal
import textwrap
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from shapecode.support.text import counted, duration

INTERRUPTED, KILLED = 128 + signal.SIGINT, 128 + signal.SIGKILL  # as a shell reports them
TOLD = ("warning: ", "note: ", "left out: ")


@dataclass
class Step:
    name: str
    log: Path | None
    status: int | None = None  # its exit status, if it failed
    complaint: str = ""  # what the scheduler said of its failure

    def lines(self) -> list[str]:
        with suppress(OSError):
            text = self.log.read_text(encoding="utf-8", errors="replace") if self.log else ""
            return [_printable(line) for line in text.splitlines() if line.strip()]
        return []

    def state(self) -> str:
        """Its name, and how far it says that it is."""
        found = re.search(r"\d+/\d+ \w+, [^;]* left", "".join(self.lines()[-1:]))
        return f"{self.name} ({found[0]})" if found else self.name

    def cause(self) -> str:
        if self.status == KILLED:
            return "it was killed, most likely because memory ran out"
        lines = self.lines()
        starts = [at for at, line in enumerate(lines) if re.match(r"error: |[\w.]+Error\b", line)]
        if starts:
            return " ".join(map(str.strip, lines[starts[-1] :][:6])).removeprefix("error: ")
        if self.status and self.status > 128:
            return f"it was ended by signal {self.status - 128}"
        return self.complaint or "".join(lines[-1:]) or "its log gives none"


def exit_status(message: str) -> int | None:
    """From the message of a CalledProcessError."""
    found = re.search(r"non-zero exit status (\d+)|died with <Signals\.\w+: (\d+)>", message)
    return int(found[1] or 128 + int(found[2])) if found else None


def _printable(line: str) -> str:
    """A file's name must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line)


MAX_FAILURES, MAX_FINDINGS, WIDTH = 5, 12, 100


def success_summary(steps: int, seconds: float, findings: list[str], made: dict[str, Path]) -> str:
    """What a finished run prints: its time, its findings and what it `made`."""
    lines = [f"Finished {counted(steps, 'step')} in {duration(seconds)}."]
    for finding in findings[:MAX_FINDINGS]:
        lines += textwrap.wrap(
            finding, WIDTH, initial_indent="- ", subsequent_indent="  ", max_lines=6
        )
    lines += [f"{title + ':':10}{path}" for title, path in made.items() if path.exists()]
    return "\n".join(lines)


def bad_files_warning(rejected: Path) -> str | None:
    """A line on the files that the table `rejected` lists, if there are any."""
    if not rejected.exists():
        return None
    with rejected.open(errors="replace", newline="") as file:
        count = len(list(csv.DictReader(file)))
    return f"{counted(count, 'bad file')} could not be used; see {rejected}." if count else None


def failure_summary(failed: list[Step], command: str, log: Path) -> str:
    """What a failed run prints: each failed step's cause, and how to go on."""
    lines = []
    for step in failed[:MAX_FAILURES]:
        lines += [f"The step {step.name} failed.", f"  Cause: {step.cause()}"]
        lines += [f"  Its log: {step.log}"] if step.log else []
    if len(failed) > MAX_FAILURES:
        lines.append(f"{len(failed) - MAX_FAILURES} more steps failed; see {log}.")
    advice = "Fix the cause, and run" if failed else "The run was stopped. To go on, run"
    if any(step.status == KILLED for step in failed):
        advice = "Free some memory or lower --cores, and run"
    # An address may hold a key, and this output may be kept.
    again = "the same command" if "://" in command else command
    return "\n".join([*lines, f"{advice} this again. Finished steps are kept.", f"  {again}"])
