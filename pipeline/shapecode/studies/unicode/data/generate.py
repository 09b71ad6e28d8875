"""Write the synthetic data set, laid out as ModelNet is."""

from pathlib import Path

import numpy as np

from shapecode.datasets.generated import BUILDERS
from shapecode.datasets.generated.damage import damaged
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings


def run(folder: Path, settings: Settings) -> None:
    for label, build in BUILDERS.items():
        for split in ("train", "test"):
            (folder / label / split).mkdir(parents=True, exist_ok=True)
            for number in range(settings[f"{split}_per_class"]):
                name = f"{label}/{split}/{label}_{number:04}.off"
                rng = np.random.default_rng([settings["seed"], *name.encode()])
                damaged(build(rng), settings["damage"], rng).write(folder / name)


if __name__ == "__main__":
    run_as_command(run)
