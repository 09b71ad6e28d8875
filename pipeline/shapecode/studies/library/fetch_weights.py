"""Make the image model ready in one job, as a cluster's other nodes may have no network."""

from pathlib import Path

from shapecode.embedders.backend import Backend
from shapecode.embedders.transformers.dino import DINO
from shapecode.support.command import run_as_command
from shapecode.support.errors import ShapecodeError
from shapecode.support.types import Settings


def run(folder: Path, done: Path, settings: Settings) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        DINO.prepare(Backend(cache=folder).with_weights(settings["weights"]))
    except ShapecodeError as error:
        hint = "In the workflow, the settings are library.weights and library.codes"
        raise ShapecodeError(f"{error}. {hint}") from None
    done.touch()


if __name__ == "__main__":
    run_as_command(run)
