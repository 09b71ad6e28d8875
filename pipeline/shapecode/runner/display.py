"""What `shapecode run` prints in place of Snakemake's own account, which goes to a log."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from tqdm import tqdm

from shapecode.runner.steps import (
    INTERRUPTED,
    TOLD,
    Step,
    exit_status,
    failure_summary,
    success_summary,
)
from shapecode.support.notes import FINDING
from shapecode.support.text import counted, duration
from shapecode.support.usage import RUN_LOG

# Ever rarer, so that a run of days still prints few lines.
FIRST_PAUSE, PAUSE_SHARE, MAX_LINES = 15, 0.12, 80


class Meter:
    def __init__(self, screen: IO[str]) -> None:
        self.screen, self.lines = screen, 0
        self.started = self.last_line = time.monotonic()
        self.bar = tqdm(
            file=screen,
            bar_format="{bar:12} {desc}",
            dynamic_ncols=True,
            leave=False,
            total=1,
            disable=not screen.isatty(),
        )

    def show(self, done: int, total: int, running: list[str]) -> None:
        now = time.monotonic()
        more = [f"{len(running) - 2} more"] if len(running) > 2 else []
        line = f"{done}/{total} steps, {duration(now - self.started)}: "
        line += ", ".join(running[:2] + more)
        pause = max(FIRST_PAUSE, PAUSE_SHARE * (now - self.started))
        if not self.bar.disable:
            self.bar.n, self.bar.total = done, total
            self.bar.set_description_str(line)
        elif now - self.last_line > pause and self.lines < MAX_LINES:
            self.last_line, self.lines = now, self.lines + 1
            self.say(line)

    def say(self, text: str) -> None:
        self.bar.write(text, self.screen)
        self.screen.flush()

    def close(self) -> None:
        self.bar.close()


MAX_MESSAGES, MAX_CHARACTERS = 20, 400
UNCHANGED = "Nothing to be done"
IMPLIED = "At least one job did not complete"  # the summary has said which


class Display(logging.Handler):
    """A handler of Snakemake's log records, which carry an `event` and its details."""

    def __init__(self, logs: Path, command: str) -> None:
        super().__init__()
        self.logs, self.command, self.log = logs, command, logs / RUN_LOG
        self.running: dict[int, Step] = {}
        self.failed: dict[int, Step] = {}
        self.messages: set[str] = set()
        self.findings: list[str] = []
        self.done = self.total = 0
        # By thread, which reports a job's exit status just before it reports the job.
        self.statuses: dict[int, int] = {}
        self.meter: Meter | None = None
        self.ended = threading.Event()

    def attach(self, logger: logging.Logger, is_executing: Callable[[], bool]) -> None:
        """Listen to Snakemake's logger, and hold back its own printing."""
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler":
                handler.addFilter(lambda record: self.lets_through(record, is_executing()))
        logger.addHandler(self)

    def lets_through(self, record: logging.LogRecord, executing: bool) -> bool:
        """The filter of Snakemake's own printing, which goes to the log while jobs run."""
        if self.meter:
            return True
        if _event(record) == "workflow_started" or IMPLIED in record.getMessage():
            return False
        return not executing or record.levelno > logging.INFO or UNCHANGED in record.getMessage()

    def start(self, title: str, total: int) -> None:
        self.log.parent.mkdir(parents=True, exist_ok=True)
        self.total, self.started = total, time.monotonic()
        print(f"{title}: {counted(total, 'step')}. The log is {self.log}.", file=sys.stderr)
        self.streams = [os.dup(1), os.dup(2)]
        self.meter = Meter(os.fdopen(os.dup(2), "w", errors="backslashreplace"))
        with self.log.open("ab") as log:
            _redirect([log.fileno()] * 2)
        self.ticker = threading.Thread(target=self._tick, daemon=True)
        self.ticker.start()

    def finish(self, succeeded: bool, made: dict[str, Path]) -> None:
        self.ended.set()
        self.ticker.join()
        assert self.meter
        self.meter.close()
        self.meter = None
        _redirect(self.streams)
        if succeeded:
            seconds = time.monotonic() - self.started
            print(success_summary(self.done, seconds, self.findings, made), flush=True)
        else:
            failed = list(self.failed.values())
            print(failure_summary(failed, self.command, self.log), file=sys.stderr)

    def emit(self, record: Any) -> None:
        if not self.meter:
            return
        match _event(record):
            case "job_info":
                self.running[record.jobid] = self._step(record)
            case "job_finished":
                self.failed.pop(record.job_id, None)  # a retry has succeeded
                self._pass_on(self.running.pop(record.job_id, Step("", None)))
            case "progress":
                self.done, self.total = record.done, record.total
            case "job_error":
                step = self.running.pop(record.jobid, None) or self._step(record)
                step.status = self.statuses.pop(record.thread, None)
                step.complaint = (record.rule_msg or "").strip()
                if step.status != INTERRUPTED:
                    self.failed[record.jobid] = step
                    self._say(f"{step.name} failed. {step.complaint}")
            case _ if (status := exit_status(record.getMessage())) is not None:
                self.statuses[record.thread] = status
            case _ if record.levelno > logging.INFO or "Will exit after" in record.getMessage():
                self._say(record.getMessage())

    def _step(self, record: Any) -> Step:
        """Named after its log, which tells apart the jobs of one rule."""
        log = Path(record.log[0]) if record.log else None
        ours = log and log.is_relative_to(self.logs)
        name = log.relative_to(self.logs).with_suffix("") if log and ours else record.rule_name
        return Step(str(name), log)

    def _pass_on(self, step: Step) -> None:
        for line in step.lines():
            if line.startswith(FINDING):
                self.findings.append(line.removeprefix(FINDING))
            elif line.startswith(TOLD):
                self._say(line)

    def _say(self, message: str) -> None:
        line = " ".join(message.split())[:MAX_CHARACTERS]
        if self.meter and line not in self.messages:
            self.messages.add(line)
            if len(self.messages) <= MAX_MESSAGES:
                self.meter.say(line)
            elif len(self.messages) == MAX_MESSAGES + 1:
                self.meter.say(f"Further notes are only in {self.log}.")

    def _tick(self) -> None:
        while not self.ended.wait(1) and self.meter:
            steps = list(self.running.values())
            self.meter.show(self.done, self.total, [step.state() for step in steps])


def _event(record: logging.LogRecord) -> str:
    return str(getattr(record, "event", ""))


def _redirect(streams: list[int]) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    for number, stream in enumerate(streams, 1):
        os.dup2(stream, number)
