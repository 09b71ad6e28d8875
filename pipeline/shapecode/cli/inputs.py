"""The files that a command was given. A bad one is reported, and the rest are still done."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar

from shapecode.io.finding import find_shapes
from shapecode.support.errors import NO_MEMORY, BadFileError
from shapecode.support.parallel import core_count, parallel_map
from shapecode.support.progress import Progress

Result = TypeVar("Result")


class Refusals:
    def __init__(self) -> None:
        self.refusals = 0

    def refuse(self, error: BadFileError) -> None:
        print("error:", " ".join(str(error).splitlines()), file=sys.stderr)
        self.refusals += 1

    @property
    def exit_status(self) -> int:
        return min(self.refusals, 1)


class Inputs(Refusals):
    def __init__(self, paths: list[Path], find: Callable[..., list[Path]] = find_shapes) -> None:
        super().__init__()
        self.files: list[Path] = []
        for path in paths:
            told = self.refusals
            found = find(path, refuse=self.refuse) if path.is_dir() else [path]
            if not found and told == self.refusals:
                self.refuse(BadFileError(path, "no shapes in this folder"))
            self.files += found

    def each(
        self, task: str, work: Callable[[Path], Result], per_worker: int | None = None
    ) -> Iterator[tuple[Path, Result]]:
        """A file that is named twice is done once."""
        files = dict.fromkeys(self.files)
        progress = Progress(task, len(files), "shapes", quiet_if_quick=True)
        workers = min(core_count(), len(files) // per_worker) if per_worker else 1
        results = parallel_map(partial(_attempt, work), files, workers)
        for path, result in zip(files, results, strict=True):
            if isinstance(result, BadFileError):
                self.refuse(result)
            else:
                yield path, result
            progress.advance()


def _attempt(work: Callable[[Path], Result], path: Path) -> Result | BadFileError:
    try:
        return work(path)
    except BadFileError as error:
        return error
    except MemoryError:
        return BadFileError(path, NO_MEMORY)
