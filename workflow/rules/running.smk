from shapecode.support.running.display import Display
from shapecode.support.running.history import RunRecord
from shapecode.support.running.job_server import start_server
from shapecode.support.running.locks import clear_stale_locks, keep_locks_if_killed
from shapecode.support.running.summary import bad_files_warning
from shapecode.support.text import listed
from shapecode.unicode.exported import keep_exported

ALIVE = workflow.is_main_process and clear_stale_locks()
# `shapecode run` says what was typed. Plain `snakemake` keeps its own output.
DISPLAY = (TYPED := os.environ.pop("SHAPECODE_TYPED", "")) and Display(LOGS, TYPED)
MADE = dict(Report=RESULTS / "report.html", Model=RESULTS / "model", Results=RESULTS)
STARTED = {}

# The longest chains of jobs start first, or one core idles while the last of them runs.
URGENCY = [
    ["segment", "correspond", "orient"],
    ["annotate", "register", "encode_annotated"],
    ["train"],
    [
        "generate",
        "catalogue",
        "rasterise",
        "merge",
        "split",
        "fetch_weights",
        "encode_shard",
        "merge_shards",
    ],
]
for rank, names in enumerate(URGENCY, 1):
    for name in names:
        workflow.get_rule(name).priority = rank


def executing():
    return workflow.executor_plugin is not None and not workflow.dryrun


def is_whole_study():
    targets = set(workflow.dag_settings.targets)
    return not targets or bool(targets & {"all", "everything"})


def end_run(outcome):
    STARTED["record"].end(outcome)
    if DISPLAY:
        DISPLAY.finish(outcome == "finished", MADE)


if DISPLAY:
    for handler in logger.handlers:
        if handler.name == "DefaultStreamHandler":
            handler.addFilter(lambda record: DISPLAY.lets_through(record, executing()))
    logger.addHandler(DISPLAY)


onstart:
    # Snakemake deletes a job's outputs before it starts, and an earlier release kept no copy.
    keep_exported(RESULTS / "model", ARCHIVE)
    remember_slow_sets()
    allowed = workflow.dag_settings.allowed_rules
    STARTED["record"] = RunRecord(
        RESULTS,
        RUN,
        SETTINGS,
        targets=sorted(workflow.dag_settings.targets) or ["all"],
        whole_study=is_whole_study(),
        redraw=bool(allowed) and "train" not in allowed,
        cores=workflow.resource_settings.cores if workflow.local_exec else None,
    )
    if not workflow.local_exec:
        keep_locks_if_killed()
    elif "SHAPECODE_PYTHON" in os.environ:
        STARTED["server"] = start_server()
    if DISPLAY:
        DISPLAY.start(f"Running the {SETTINGS['study']} study", len(workflow.dag))


onsuccess:
    end_run("finished")
    if warning := bad_files_warning(Path(rules.merge.output.rejected)):
        logger.warning(warning)
    if absent := absences(wanted_rows()):
        logger.warning("This study is INCOMPLETE. Its results leave out what needs these:")
        for sentence in absent:
            logger.warning(f"  - {sentence}")
    if lacking([DATASET]) and is_whole_study():
        sys.exit(f"error: without {DATASET['title']}, no model could be trained")
    if failed := [SOURCES.table[one]["title"] for one in lacking(wanted_rows()) if failure(one)]:
        sys.exit(f"error: {listed(failed)} could not be downloaded; all else is done")


onerror:
    end_run("failed")
