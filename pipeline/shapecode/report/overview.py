"""The report's opening and closing: what was run, with what, at what cost, and references."""

from collections.abc import Collection
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from shapecode.report.tables import Table
from shapecode.storage.run_record import read_runs, seconds_since_start, without_redraws
from shapecode.support.bundle import bundled_yaml
from shapecode.support.text import counted, differing_settings, duration, listed
from shapecode.support.types import Json
from shapecode.support.usage import read_usage
from shapecode.support.versions import commit, library_versions

# A report gets passed on, so it leaves out the user's paths and addresses.
PRIVATE = ("data", "results", "downloads", "datasets", "external", "compute")
DRAWING = ("figures", "report")


def public_settings(settings: Json) -> Json:
    """The settings without those that could name a private folder or address."""
    shown = {key: value for key, value in settings.items() if key not in PRIVATE}
    for key, section in shown.items():
        if isinstance(section, dict) and section.get("start_from"):
            shown[key] = section | {"start_from": "a given model"}
    return shown | {"library": {key: settings["library"][key] for key in ("codes", "sets")}}


def settings_in_effect(results: Path, given: Json) -> Json:
    """A redraw changes only the drawing, whatever else it is given."""
    runs = read_runs(results)
    computing = without_redraws(runs)
    if not (computing and runs[-1]["redraw"]):
        return given
    return public_settings(computing[-1]["settings"]) | {key: given[key] for key in DRAWING}


def overview(results: Path, settings: Json, usual: Json, data: list[str]) -> list[tuple[str, str]]:
    """The rows of the report's opening, each a heading and its text."""
    version = library_versions().get("shapecode", "")
    return [
        (
            "Study",
            f"{settings['study']}, with {counted(len(settings['seeds']), 'seed')} of training",
        ),
        ("Data", "; ".join(data)),
        ("Made", f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}"),
        ("Version", f"shapecode {version} (commit {commit()})"),
        ("Settings", _changes(settings, usual)),
        ("Time", _time(results)),
    ]


def _changes(settings: Json, usual: Json) -> str:
    usual = usual | {"study": settings["study"], "seeds": [settings["seed"]]}
    changes = [
        f"{name} = {values[0]}" for name, values in differing_settings([settings, usual]).items()
    ]
    return "The study's own" + (f", except {listed(changes)}" if changes else "")


def _time(results: Path) -> str:
    history = read_runs(results)
    runs = without_redraws(history)
    used = sum(job[1] for jobs in read_usage(results / "logs").values() for job in jobs)
    sentence = f"The steps behind these results took {duration(used)} of CPU time."
    if not runs:
        return sentence
    *earlier, last = runs
    place = (
        f"{counted(last['cores'], 'core')} of {last['processor']}" if last["cores"] else "a cluster"
    )
    seconds = last.get("seconds", seconds_since_start(last) if last == history[-1] else 0)
    sentence += f" The last run took {duration(seconds)} on {place}." if seconds else ""
    if earlier:
        spent = sum(run.get("seconds", 0) for run in earlier)
        any_killed = any("seconds" not in run for run in earlier)
        killed = ", not counting those that were killed" if any_killed else ""
        sentence += (
            f" It built on {counted(len(earlier), 'earlier run')} in this folder since "
            f"{earlier[0]['started'][:10]}, which took {duration(spent)}{killed}."
        )
    return sentence


def software(facts: Json | None, sets: list[Json], shown: Json) -> Table:
    """The table of the commit, versions and seeds."""
    rows = [
        ["commit", commit()],
        ["versions", ", ".join(f"{name} {number}" for name, number in library_versions().items())],
        ["seed of data and splits", str(shown["seed"])],
        ["seeds of training", ", ".join(map(str, shown["seeds"]))],
        ["training hardware", "; ".join(facts["hardware"] if facts else [])],
        ["other hardware", "; ".join(sorted({about["hardware"] for about in sets}))],
    ]
    caption = "As they were when this report was made. A change to a stage's code reruns it."
    return Table("Software and hardware", caption, ["item", "value"], rows)


def data_counts(facts: Json | None, sets: list[Json], official: Json) -> Table:
    """The table of how many shapes each data set gave."""
    rows = [[f"{facts['title']}: classes", *facts["sizes"]]] if facts else []
    for about in sets:
        counts = [
            f"{about[key]:,} {key}" for key in ("shapes", "meshes", "pairs") if about.get(key)
        ]
        rows.append([about["title"], ", ".join(counts), official.get(about["title"], "")])
    caption = "What this run read of each data set, beside the size that its makers publish."
    return Table("Data counts", caption, ["data", "used here", "official"], rows)


def costs(logs: Path) -> Table:
    """The table of each stage's time and memory, from the jobs' logs."""
    rows = []
    for stage, jobs in read_usage(logs).items():
        seconds, processor, megabytes = zip(*jobs, strict=True)
        times = [f"{value / 60:.1f}" for value in (sum(seconds), max(seconds), sum(processor))]
        rows.append([stage, str(len(jobs)), *times, f"{max(megabytes):,.0f}"])
    return Table(
        "Time and memory",
        "What each stage cost, counting each job's last run in this folder. Training that was "
        "resumed, or taken from the archive, took longer than shown here; the table of training "
        "runs has its whole time.",
        ["stage", "jobs", "minutes", "longest job, minutes", "CPU minutes", "largest job, MB"],
        rows,
    )


class Reference(NamedTuple):
    text: str
    doi: str


def references(sets: Collection[str], codes: Collection[str]) -> list[Reference]:
    """The papers, and the works behind these data sets and codes."""
    cited = []
    for work in bundled_yaml("config/references.yaml").values():
        uses = {*work.get("sets", []), *([work["code"]] if "code" in work else [])}
        if not uses or uses & {*sets, *codes}:
            fields = [
                work[key]
                for key in ("known_as", "authors", "title", "venue", "year")
                if key in work
            ]
            cited.append(Reference(". ".join(map(str, fields)) + ".", work.get("doi", "")))
    return cited
