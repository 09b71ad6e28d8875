"""What surrounds the jobs of one run: their environment, the lock, the display and the record."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from snakemake.logging import logger

from shapecode.runner.data import Data
from shapecode.runner.display import Display
from shapecode.runner.idle_settings import overridden_settings
from shapecode.runner.job_server import ADDRESS, CLIENT, start_server
from shapecode.runner.locks import clear_stale_locks, keep_locks_if_killed
from shapecode.runner.secrets import AddressFilter
from shapecode.runner.settings import built_in_variants, refuse_settings, resolve_settings
from shapecode.runner.slurm import failing_when_preempted
from shapecode.runner.steps import bad_files_warning
from shapecode.runner.targets import TargetFilter
from shapecode.runner.wiring import exposed
from shapecode.storage.run_record import RunRecord
from shapecode.studies.unicode.export import keep_exported
from shapecode.support.bundle import PACKAGE
from shapecode.support.errors import ShapecodeError
from shapecode.support.hardware import JOBS_PER_GPU
from shapecode.support.memory import collect_seldom
from shapecode.support.plugins import allow, root_of
from shapecode.support.text import listed
from shapecode.support.types import Json

# Without a safe path, a user's own random.py would be imported by every job.
STRICT = "set -euo pipefail; export PYTHONSAFEPATH=1; "
# The package's own stages go to the job server, if this run has one.
THROUGH_SERVER = (
    'python() {{ if [[ -n "${{SHAPECODE_JOBS-}}" && "$*" == "-m shapecode."* ]];'
    ' then set -- -I -S "$SHAPECODE_CLIENT" "$SHAPECODE_JOBS" "$@"; fi;'
    ' "$SHAPECODE_PYTHON" "$@"; }}; '
)
# What a rule's `shell` is, if its params come from `stage`.
RUN_STAGE = "python -m shapecode.support.command {params.words:q} 2>&1 | tee {log:q}"
LINKS = Path(".snakemake/shapecode")


@contextmanager
def refusing(config: Json) -> Iterator[None]:
    """Exit with the message alone. Snakemake would print the Snakefile's lines around it."""
    try:
        yield
    except ShapecodeError as error:
        sys.exit(AddressFilter(config).redact(f"error: {error}"))


class Session:
    """`workflow` is Snakemake's, and `config` the settings as the user gave them."""

    def __init__(self, workflow: Any, config: Json) -> None:
        collect_seldom()
        logger.addFilter(AddressFilter(config))
        logger.addFilter(TargetFilter(workflow))
        self.workflow, self.config, self.settings = workflow, config, resolve_settings(config)
        self.is_module = not workflow.modifier.is_main_snakefile()
        self.renamed = workflow.modifier.modify_rulename  # as the importing Snakefile calls a rule
        if workflow.modifier.path_modifier.replace_prefix("results/") != "results/":
            raise ShapecodeError("a module's prefix cannot move all of its files; set `results`")
        self.results = Path(str(self.settings.results)).expanduser()
        allow(*self.settings.users_modules())
        self.record: RunRecord | None = None
        self._alive = workflow.is_main_process and clear_stale_locks()
        # `shapecode run` says what was typed. Plain `snakemake` keeps its own output.
        typed = os.environ.pop("SHAPECODE_TYPED", "")
        self.display = Display(self.results / "logs", typed) if typed else None
        if self.display:
            self.display.attach(
                logger, lambda: workflow.executor_plugin is not None and not workflow.dryrun
            )
        if plugin := sys.modules.get("snakemake_executor_plugin_slurm"):
            vars(plugin)["query_job_status"] = failing_when_preempted(plugin.query_job_status)

    def stage_command(self, shell: Any) -> str:
        """The command of a rule that runs a stage. `shell` is Snakemake's."""
        prefix = self._prepare_jobs()
        if self.is_module:  # a prefix would also reach the importer's own rules
            return prefix + RUN_STAGE
        shell.prefix(prefix)
        return RUN_STAGE

    def _prepare_jobs(self) -> str:
        """Set up the jobs' environment, and give what each of their commands starts with."""
        os.environ[JOBS_PER_GPU] = str(self.settings.compute.jobs_per_gpu)
        # A task's modules run as programs, and the working folder is not on their import path.
        tasks = [str(exposed(root_of(task), LINKS)) for task in self.settings.extra_tasks]
        if any(one.name == "CONDA" for one in self.workflow.deployment_settings.deployment_method):
            # Snakemake drops PYTHONPATH before it activates an environment.
            os.environ["SHAPECODE_PATH"] = os.pathsep.join([str(exposed(PACKAGE, LINKS)), *tasks])
            return f'{STRICT}export PYTHONPATH="$SHAPECODE_PATH"; '
        # `python` in a rule is then the interpreter that runs Snakemake, whatever the PATH holds.
        os.environ.update(SHAPECODE_PYTHON=sys.executable, SHAPECODE_CLIENT=str(CLIENT))
        os.environ.pop(ADDRESS, None)
        if tasks:
            os.environ["PYTHONPATH"] = os.pathsep.join(
                filter(None, [os.getenv("PYTHONPATH"), *tasks])
            )
        return STRICT + THROUGH_SERVER

    def announce(self, data: Data) -> None:
        """Refuse the settings that a profile overrides, and list the data that is missing."""
        if not self.workflow.is_main_process:
            return
        if data.external("codes") and not data.tested:
            refuse_settings(["external: codes have no effect, as these shapes have no test split"])
        limits, given = self.workflow.resource_settings, self.config.get("compute", {})
        resources = [*limits.overwrite_resources.get(train := self.renamed("train"), {}).keys()]
        refuse_settings(
            overridden_settings(
                self.settings.compute, given, resources, train in limits.overwrite_threads
            )
        )
        _warn("Data that is not on disk:", data.advice())
        unlisted = self.settings.rows.keys() - {*self.settings.variants, *built_in_variants()}
        if unlisted:
            logger.warning(
                f"Left out, as `variants` does not list them: {listed(sorted(unlisted))}"
            )

    def finish_parsing(self, *handlers: Callable[[], None]) -> None:
        """Snakemake ignores a module's `onstart`, `onsuccess` and `onerror`, so add them here."""

        def chained(earlier: Callable[[str], Any], ours: Callable[[], Any]) -> object:
            return lambda log: (earlier(log), ours())

        names = ["_onstart", "_onsuccess", "_onerror"] if self.is_module else []
        for name, handler in zip(names, handlers, strict=False):
            setattr(self.workflow, name, chained(getattr(self.workflow, name), handler))

    def start(self, data: Data) -> None:
        workflow, allowed = self.workflow, self.workflow.dag_settings.allowed_rules
        # Snakemake deletes a job's outputs before it starts.
        keep_exported(self.results / "model", self.results / "archive")
        data.remember_slow_sets()
        self.record = self.record or RunRecord(
            self.results,
            data.run,
            self.settings.plain(),
            targets=sorted(workflow.dag_settings.targets) or [workflow.default_target],
            whole_study=self._is_whole_study(),
            redraw=bool(allowed) and self.renamed("train") not in allowed,
            cores=workflow.resource_settings.cores if workflow.local_exec else None,
        )
        if not workflow.local_exec:
            keep_locks_if_killed()
        elif "SHAPECODE_PYTHON" in os.environ and ADDRESS not in os.environ:
            self._server = start_server()
        if self.display:
            self.display.start(f"Running the {self.settings.study} study", len(workflow.dag))

    def end(self, outcome: str) -> None:
        if self.record:  # an importer's own `onstart` may have replaced ours
            self.record.end(outcome)
        if self.display:
            made = {"Report": self.results / "report.html", "Model": self.results / "model"}
            self.display.finish(outcome == "finished", made | {"Results": self.results})

    def succeed(self, data: Data) -> None:
        """Every job is done. The run still fails if it had to do without a download."""
        self.end("finished")
        if warning := bad_files_warning(self.results / "metrics/rejected.csv"):
            logger.warning(warning)
        _warn("This study is INCOMPLETE. Its results leave out what needs these:", data.absences())
        if data.lacking([data.dataset]) and self._is_whole_study():
            sys.exit(f"error: without {data.dataset['title']}, no model could be trained")
        failed = filter(data.failure, data.lacking(data.wanted_rows()))
        if titles := listed(data.sources.table[source]["title"] for source in failed):
            sys.exit(f"error: {titles} could not be downloaded; all else is done")

    def _is_whole_study(self) -> bool:
        targets = set(self.workflow.dag_settings.targets)
        by_default = not targets and self.workflow.default_target == self.renamed("all")
        return by_default or bool(targets & set(map(self.renamed, ["all", "everything"])))


def _warn(title: str, sentences: list[str]) -> None:
    for line in [title, *(f"  - {one}" for one in sentences)] if sentences else []:
        logger.warning(line)
