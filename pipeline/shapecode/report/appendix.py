"""The report's closing tables: software, data counts, and what each stage cost."""

from pathlib import Path

from shapecode.report.tables import Table
from shapecode.support.types import Json
from shapecode.support.usage import read_usage
from shapecode.support.versions import commit, library_versions


def software(facts: Json | None, sets: list[Json], shown: Json) -> Table:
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
    rows = [[f"{facts['title']}: classes", *facts["sizes"]]] if facts else []
    for about in sets:
        counts = [
            f"{about[key]:,} {key}" for key in ("shapes", "meshes", "pairs") if about.get(key)
        ]
        rows.append([about["title"], ", ".join(counts), official.get(about["title"], "")])
    caption = "What this run read of each data set, beside the size that its makers publish."
    return Table("Data counts", caption, ["data", "used here", "official"], rows)


def costs(logs: Path) -> Table:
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
