"""Do one kind of work on many shapes: from the cache where it can, and else on all cores."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pkgutil import resolve_name
from typing import NamedTuple

from shapecode.library.cache import Cache, Result
from shapecode.library.options import Options
from shapecode.library.sources import Job, path_of, read
from shapecode.support.errors import NO_MEMORY, BadFileError
from shapecode.support.files import Refuse, stop
from shapecode.support.hardware import NVIDIA_DEVICE
from shapecode.support.memory import keep_freed_memory
from shapecode.support.notes import in_words, tell
from shapecode.support.parallel import core_count, parallel_map
from shapecode.support.progress import Progress

WORTH_A_GPU, GPU_WORKERS = 200, 4  # shapes; processes, of which each takes GPU memory


class Work(NamedTuple):
    """Its parts are named by import path, so that a run which finds all in the cache loads none."""

    task: str  # for progress lines
    kind: str  # in the cache: it must change whenever the function's results do
    function: str  # (shapes..., arguments..., options) -> bytes
    models: tuple[str, ...] = ()
    per_worker: int = 40  # fewer jobs take less time than starting a process does
    tells: bool = True  # of what was left out of a shape


def computed(
    work: Work, jobs: list[Job], options: Options, refuse: Refuse = stop
) -> list[bytes | None]:
    """None where a file went to `refuse`."""
    results: list[Result | None] = [None] * len(jobs)
    kind = work.kind + " with clutter" * options.keep_clutter
    with Cache(options.cache / options.database, kind) as cache:
        stamps = [job.stamp() for job in jobs]
        for position, value, note in cache.by_stamp(stamps):
            results[position] = value, note
        contents = {at: jobs[at].content() for at, result in enumerate(results) if not result}
        cache.keep_stamps(
            (stamp, content)
            for at, content in contents.items()
            if content and (stamp := stamps[at])
        )
        for at, content in contents.items():
            results[at] = cache.by_content(content) if content else None
        missing = [at for at in contents if not results[at]]
        progress = Progress(work.task, len(missing), "shapes", quiet_if_quick=True)
        done = _worked(work, [jobs[at] for at in missing], options)
        for at, outcome in zip(missing, done, strict=True):
            progress.advance()
            if isinstance(outcome, BadFileError):
                refuse(outcome)
                continue
            results[at] = outcome
            if (content := contents[at]) and content == jobs[at].content():  # not edited meanwhile
                cache.keep(content, outcome)
    for job, result in zip(jobs, results, strict=True):
        if work.tells and result and result[1]:
            tell(path_of(job.sources[0]), f"left out {result[1]}")
    return [result[0] if result else None for result in results]


def _worked(work: Work, jobs: list[Job], options: Options) -> Iterable[Result | BadFileError]:
    if not jobs:
        return []
    options = replace(options, device=_device(options.device, len(jobs) if work.models else 0))
    for model in work.models:
        resolve_name(model).prepare(options)  # here, so that it is fetched once
    most = min(core_count(), GPU_WORKERS) if options.device == "cuda" else core_count()
    workers = min(most, len(jobs) // work.per_worker)
    attempt = partial(_attempt, work, options=options, in_worker=workers > 1)
    return parallel_map(attempt, jobs, workers)


def _attempt(
    work: Work, job: Job, options: Options, in_worker: bool = False
) -> Result | BadFileError:
    if in_worker:
        keep_freed_memory()
    path = path_of(job.sources[0])
    try:
        shapes = [read(source, options.keep_clutter) for source in job.sources]
        value = resolve_name(work.function)(*shapes, *job.arguments, options)
    except BadFileError as error:
        return error
    except MemoryError:
        if path is None:
            raise
        return BadFileError(path, NO_MEMORY)
    return value, in_words(shapes[0].left_out)


def _device(asked: str, shapes: int) -> str:
    if not shapes or (asked == "auto" and (shapes < WORTH_A_GPU or not NVIDIA_DEVICE.exists())):
        return "cpu"
    if asked == "cpu":
        return asked
    from shapecode.training.devices import pick_device  # torch takes over a second to load

    return pick_device(asked).type
