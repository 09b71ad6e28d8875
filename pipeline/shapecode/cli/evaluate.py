"""`shapecode evaluate`, which scores results from any method."""

from pathlib import Path
from typing import Any

from shapecode.cli.outputs import Refusals, check_suffix, spare_input
from shapecode.storage.atomic import write_csv
from shapecode.studies import evaluation


def run(kind: str, path: Path, output: Path | None, **options: Any) -> int:
    """Print the measures of the codes, map, maps or parts at `path`. Gives the exit status."""
    check_suffix(output, ".csv")
    spare_input(output, options.get("labels"), "the labels")
    refuse = Refusals()
    if kind in ("maps", "parts"):
        options["refuse"] = refuse
    measures = getattr(evaluation, f"evaluate_{kind}")(path, **options)
    rows = (
        [name, str(value) if isinstance(value, int) else f"{value:.4f}"]
        for name, value in measures.items()
    )
    write_csv(output, ["measure", "value"], rows)
    return refuse.exit_status
