"""A record of each run in a results folder: its settings, version, targets and time."""

import json
from datetime import datetime
from pathlib import Path

import yaml

from shapecode.support.errors import BadFileError
from shapecode.support.hardware import cpu_name
from shapecode.support.notes import tell
from shapecode.support.types import Json
from shapecode.support.versions import commit, library_versions

FORMAT = 1
RECORDS = "runs/????????-??????-*.json"  # named for their date, time and process
HEADER = "# Every setting of the last run here, but for download addresses, which may hold keys.\n"


class RunRecord:
    def __init__(self, results: Path, name: str, settings: Json, **facts: object) -> None:
        self.path = results / "runs" / f"{name}.json"
        unaddressed = settings["downloads"] | {"addresses": {}, "mirror": None}
        saved = json.loads(json.dumps(settings | {"downloads": unaddressed}))
        self.facts: Json = facts | {
            "format": FORMAT,
            "started": _now().isoformat(),
            "outcome": "unfinished",
            "version": library_versions().get("shapecode", "unknown"),
            "commit": commit(),
            "libraries": library_versions(),
            "processor": cpu_name(),
            "settings": saved,
        }
        self._save()
        if not facts["redraw"]:
            _save_settings(results, saved)

    def end(self, outcome: str) -> None:
        self.facts |= {"outcome": outcome, "seconds": seconds_since_start(self.facts)}
        self._save()

    def _save(self) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        draft = self.path.with_suffix(".draft")
        draft.write_text(json.dumps(self.facts, indent=1) + "\n")
        draft.replace(self.path)


def _save_settings(results: Path, settings: Json) -> None:
    path = results / "settings.yaml"
    ours = (_as_yaml(run["settings"]) for run in reversed(read_runs(results)))
    if path.exists() and path.read_bytes() not in ours:
        tell(path, "is left alone, as you wrote or edited it; runs/ has this run's settings")
    else:
        path.write_bytes(_as_yaml(settings))


def _as_yaml(settings: Json) -> bytes:
    text = yaml.safe_dump(settings, default_flow_style=None, sort_keys=False, allow_unicode=True)
    return (HEADER + text).encode()


def read_runs(results: Path) -> list[Json]:
    """Oldest first."""
    runs = []
    for path in sorted(results.glob(RECORDS)):
        try:
            run = json.loads(path.read_bytes())
            started, newer = datetime.fromisoformat(run["started"]), run["format"] > FORMAT
        except (ValueError, KeyError, TypeError):
            raise BadFileError(path, "is not the record of a run") from None
        if newer:
            raise BadFileError(path, "is from a later release; upgrade shapecode")
        runs.append((started, run))
    return [run for _, run in sorted(runs, key=lambda pair: pair[0])]


def without_redraws(runs: list[Json]) -> list[Json]:
    """The runs that did more than draw tables and figures again."""
    return [run for run in runs if not run["redraw"]]


def seconds_since_start(run: Json) -> float:
    """How long ago the run began."""
    return (_now() - datetime.fromisoformat(run["started"])).total_seconds()


def _now() -> datetime:
    return datetime.now().astimezone()
