"""A sentence in place of Snakemake's traceback, for a target that cannot be made."""

import logging
import re
from difflib import get_close_matches
from typing import Any

from snakemake.exceptions import WorkflowError


class NoSuchResultError(WorkflowError):
    """For input functions to raise. Only its message is shown."""


class TargetFilter(logging.Filter):
    """For Snakemake's logger. `workflow` is Snakemake's too."""

    def __init__(self, workflow: Any) -> None:
        super().__init__()
        self.workflow = workflow

    def filter(self, record: logging.LogRecord) -> bool:
        text = record.getMessage() if record.levelno >= logging.ERROR else ""
        if found := re.search(rf"{NoSuchResultError.__name__}:\s+(.*)", text):
            record.msg, record.args = f"error: {found[1]}", None
        elif found := re.search(r"No rule to produce (.*) \(if you use", text):
            record.msg, record.args = f"error: {self._no_target(found[1])}", None
        return True

    def _no_target(self, name: str) -> str:
        targets = [rule.name for rule in self.workflow.rules if not rule.output]
        close = "".join(f"Did you mean {one}? " for one in get_close_matches(name, targets, n=1))
        return (
            f"there is no target {name}. {close}"
            f"Name a file in the results folder, or one of {', '.join(targets)}."
        )
