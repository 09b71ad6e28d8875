"""One task on many shapes: from the cache where it can be, and else on all cores."""

import hashlib
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

from shapecode.io.meshes import COMPANIONS, files_of
from shapecode.io.reading import MAX_FILE_BYTES
from shapecode.io.slicers import file_and_plate
from shapecode.shape import Shape
from shapecode.shape.loading import USUAL_FORMATS, Formats, load
from shapecode.shape.sources import Source, source_path
from shapecode.storage.cache import Cached, ResultCache, cached_code_digest
from shapecode.support.digest import value_digest
from shapecode.support.errors import NO_MEMORY, BadFileError
from shapecode.support.files import Refuse
from shapecode.support.notes import in_words, tell
from shapecode.support.parallel import core_count, one_thread, parallel_map
from shapecode.support.plugins import allow, source_of
from shapecode.support.progress import Progress

Result = TypeVar("Result")
SPREAD_FORMATS = tuple(COMPANIONS)  # these keep part of a shape in other files
SETTLED_SECONDS = 2  # a file that is younger could change again with no change in its times


class Job(NamedTuple):
    """The shapes that a task is run on at once, and its further arguments."""

    sources: tuple[Source, ...]
    arguments: tuple[object, ...] = ()

    def stamp(self) -> int | None:
        """Stands for its files as they lie. None unless all have been left alone for a while."""
        try:
            stamps = [_stamp(file) for file in self._files()]
        except (OSError, BadFileError):
            return None
        if not stamps or None in stamps:
            return None
        return hash((*stamps, int.from_bytes(self._extras())))

    def content(self, in_memory_too: bool = False) -> bytes | None:
        """A digest of its files' bytes. None if reading will refuse one."""
        digest = hashlib.sha256(self._extras())
        try:
            for file in map(Path, files := self._files()):
                if not file.is_file() or file.stat().st_size > MAX_FILE_BYTES:
                    return None
                with file.open("rb") as opened:
                    digest.update(hashlib.file_digest(opened, "sha256").digest())
                digest.update(os.fsencode(file.suffix.lower()))
        except (OSError, BadFileError):
            return None
        if not files and in_memory_too:
            from joblib import hash as deep_hash  # slow to load

            digest.update(deep_hash(self.sources).encode())
        return digest.digest()[:16] if files or in_memory_too else None

    def _extras(self) -> bytes:
        """All that tells it apart, but for its files."""
        named = (one for one in self.sources if isinstance(one, str) and "#" in one)
        plates = [plate for one in named if (plate := file_and_plate(Path(one))[1])]
        return repr((*self.arguments, *plates)).encode()

    def _files(self) -> list[Path | str]:
        files: list[Path | str] = []
        for source in self.sources:
            if isinstance(source, Shape):
                return []
            if isinstance(source, tuple):
                files += source
            else:
                is_spread = source.lower().endswith(SPREAD_FORMATS) or "#" in source
                files += files_of(Path(source)) if is_spread else [source]
        return files


class Task(ABC):
    """Work whose results are cached. It is sent to other processes, so it should be small."""

    verb = "encode"  # for progress lines
    jobs_per_worker = 40  # fewer take less time than starting a process does
    notes_clutter = True
    caches_memory = False  # whether shapes that are given as arrays are cached too

    @abstractmethod
    def run(self, shapes: list[Shape], *arguments: Any) -> bytes:
        """The result of one job."""

    @property
    def formats(self) -> Formats:
        return USUAL_FORMATS

    @property
    def depends_on(self) -> object:
        """All but code that its results depend on, such as settings and digests of weights."""
        return None

    @property
    def loaded_by_name(self) -> list[str]:
        """The modules that it uses without an import statement."""
        return []

    @cached_property
    def key(self) -> str | None:
        """Changes whenever its results could. None for a class with no source file."""
        module, name = type(self).__module__, type(self).__qualname__
        if not module.startswith("shapecode."):
            if module == "__main__" or not name.isidentifier() or not source_of(module):
                return None
            allow(module)  # so that the digest follows it
        code = cached_code_digest(f"{module}:{name}", f"{__name__}:_run", *self.loaded_by_name)
        return value_digest([code, name, self.depends_on])

    @property
    def most_workers(self) -> int:
        return core_count()

    def prepared(self, jobs: int) -> Self:
        """Called once before there is work to do: the place to download, or to pick a device."""
        return self

    def readings(self, shapes: list[Shape]) -> list[Shape]:
        """What `run` is given for a job's shapes."""
        return shapes


def cached_map(
    task: Task,
    jobs: list[Job],
    keep_clutter: bool,
    refuse: Refuse,
    database: Path | None,
) -> list[bytes | None]:
    """Each job's result, or None where a file went to `refuse`.

    Each is kept in `database`, if there is one, as soon as it is done.
    """
    in_memory = all(isinstance(job.sources[0], Shape) for job in jobs)
    if database is None or (in_memory and not task.caches_memory) or task.key is None:
        results = dict(_compute(task, jobs, keep_clutter, refuse))
    else:
        cache = ResultCache(database, f"{task.key} {keep_clutter}")
        with closing(cache):
            results = _through_cache(task, jobs, keep_clutter, refuse, cache)
    for at, (_, note) in sorted(results.items()) if task.notes_clutter else []:
        if note:
            tell(source_path(jobs[at].sources[0]), f"left out {note}")
    return [results[at][0] if at in results else None for at in range(len(jobs))]


def map_jobs(
    verb: str, work: Callable[[Job], Result], jobs: list[Job], refuse: Refuse, workers: int = 1
) -> Iterator[tuple[int, Result]]:
    """Each job's position and result, in order. A bad file goes to `refuse`."""
    progress = Progress(verb, len(jobs), "shapes", quiet_if_quick=True)
    for at, outcome in enumerate(parallel_map(partial(_attempt, work), jobs, workers)):
        progress.advance()
        if isinstance(outcome, BadFileError):
            refuse(outcome)
        else:
            yield at, outcome


def _through_cache(
    task: Task, jobs: list[Job], keep_clutter: bool, refuse: Refuse, cache: ResultCache
) -> dict[int, Cached]:
    stamps = [job.stamp() for job in jobs]
    results = cache.by_stamp(stamps)
    contents = {
        at: job.content(task.caches_memory) for at, job in enumerate(jobs) if at not in results
    }
    cache.add_stamps((stamp, one) for at, one in contents.items() if one and (stamp := stamps[at]))
    results |= {at: hit for at, one in contents.items() if one and (hit := cache.by_content(one))}
    missing = [at for at in contents if at not in results]
    # Of identical files, one is read. If it is refused, so must each of the others be, by name.
    firsts = sorted({contents[at] or at: at for at in reversed(missing)}.values())
    for some in (firsts, sorted({*missing} - {*firsts})):
        done = {contents[at]: results[at] for at in firsts if at in results and contents[at]}
        results |= {at: done[contents[at]] for at in some if contents[at] in done}
        some = [at for at in some if at not in results]
        for index, result in _compute(task, [jobs[at] for at in some], keep_clutter, refuse):
            results[at := some[index]] = result
            is_file = not isinstance(jobs[at].sources[0], Shape)
            # A file that was edited meanwhile may not be the one that was read.
            if is_file and contents[at] != jobs[at].content():
                contents[at] = None
            if content := contents[at]:
                cache.add(content, result)
    return results


def _compute(
    task: Task, jobs: list[Job], keep_clutter: bool, refuse: Refuse
) -> Iterator[tuple[int, Cached]]:
    task = task.prepared(len(jobs)) if jobs else task
    workers = min(task.most_workers, len(jobs) // task.jobs_per_worker)
    return map_jobs(task.verb, partial(_run, task, keep_clutter), jobs, refuse, workers)


def _run(task: Task, keep_clutter: bool, job: Job) -> Cached:
    with one_thread():
        shapes = task.readings([load(one, keep_clutter, task.formats) for one in job.sources])
        return task.run(shapes, *job.arguments), in_words(shapes[0].left_out)


def _attempt(work: Callable[[Job], Result], job: Job) -> Result | BadFileError:
    try:
        return work(job)
    except BadFileError as error:
        return error
    except MemoryError:
        if (path := source_path(job.sources[0])) is None:
            raise
        return BadFileError(path, NO_MEMORY)


def _stamp(file: Path | str) -> int | None:
    stat = os.stat(file)  # noqa: PTH116 (a Path is slow to make)
    facts = stat.st_dev, stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
    return hash(facts) if stat.st_ctime < time.time() - SETTLED_SECONDS else None
