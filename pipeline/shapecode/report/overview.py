"""The report's opening: what was run, when, with which settings and in how long."""

from datetime import datetime
from pathlib import Path

from shapecode.storage.run_record import read_runs, seconds_since_start, without_redraws
from shapecode.support.text import counted, duration, listed
from shapecode.support.trees import differing_settings
from shapecode.support.types import Json
from shapecode.support.usage import read_usage
from shapecode.support.versions import commit, library_versions

# A report gets passed on, so it leaves out the user's paths and addresses.
PRIVATE = ("data", "results", "downloads", "compute")
DRAWING = ("figures", "report")


def public_settings(settings: Json) -> Json:
    shown = {key: value for key, value in settings.items() if key not in PRIVATE}
    return shown | {"library": {key: settings["library"][key] for key in ("codes", "sets")}}


def settings_in_effect(results: Path, given: Json) -> Json:
    """A redraw changes only the drawing, whatever else it is given."""
    runs = read_runs(results)
    computing = without_redraws(runs)
    if not (computing and runs[-1]["redraw"]):
        return given
    return public_settings(computing[-1]["settings"]) | {key: given[key] for key in DRAWING}


def overview(results: Path, settings: Json, usual: Json, data: list[str]) -> list[tuple[str, str]]:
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
        killed = ", not counting those that were killed" * any(
            "seconds" not in run for run in earlier
        )
        sentence += (
            f" It built on {counted(len(earlier), 'earlier run')} in this folder since "
            f"{earlier[0]['started'][:10]}, which took {duration(spent)}{killed}."
        )
    return sentence
