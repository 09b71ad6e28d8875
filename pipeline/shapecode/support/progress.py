"""Progress as whole lines, which stay readable when jobs share a terminal or write to a log."""

import sys
import time
from datetime import timedelta

SECONDS_BETWEEN_LINES = 15


class Progress:
    def __init__(
        self, task: str, total: int, unit: str, done: int = 0, quiet_if_quick: bool = False
    ) -> None:
        self.task, self.total, self.unit = task, total, unit
        self.quiet_if_quick = quiet_if_quick
        self.done = self.done_at_start = done
        self.started = self.last_line = time.monotonic()

    def advance(self) -> None:
        self.done += 1
        ended = self.done == self.total and not self.quiet_if_quick
        if ended or time.monotonic() - self.last_line > SECONDS_BETWEEN_LINES:
            self.report()

    def report(self, note: str = "") -> None:
        self.last_line = time.monotonic()
        pace = (self.last_line - self.started) / max(self.done - self.done_at_start, 1)
        left = timedelta(seconds=round(pace * (self.total - self.done)))
        line = f"{self.task}: {self.done}/{self.total} {self.unit}, {left} left"
        print(f"{line}; {note}" if note else line, file=sys.stderr, flush=True)
