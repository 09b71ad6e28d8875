"""Write posed creatures with exact ground truth, laid out as the Princeton benchmark is."""

from pathlib import Path

import numpy as np

from shapecode.datasets.generated.creatures import SPECIES
from shapecode.io.writing import write_off
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings

CELL = 0.028


def run(folder: Path, settings: Settings) -> None:
    meshes, corrs = folder / "Meshes", folder / "Corrs"
    meshes.mkdir(parents=True, exist_ok=True)
    corrs.mkdir(exist_ok=True)
    query = []
    for species, build in SPECIES.items():
        for individual in range(settings["individuals"]):
            group = f"{species}{individual}"
            rng = np.random.default_rng([settings["seed"], *group.encode()])
            skeleton = build(rng, CELL)
            vertices, faces, landmarks = skeleton.skin(CELL)
            _write_landmarks(corrs / group, landmarks, [name for name, _ in skeleton.landmarks])
            for pose in range(settings["poses"]):
                write_off(meshes / f"{group}_{pose}.off", skeleton.pose(vertices, rng), faces)
                query += [
                    "creatures",
                    group,
                    pose,
                    "creatures",
                    group,
                    (pose + 1) % settings["poses"],
                ]
    (folder / "pairs.query").write_text("".join(f"{word}\n" for word in query))


def _write_landmarks(stem: Path, vertices: np.ndarray, names: list[str]) -> None:
    np.savetxt(f"{stem}.pid", vertices, "%d")
    Path(f"{stem}.info").write_text("".join(f"{i}: {name}\n" for i, name in enumerate(names)))
    lefts = [(i, name) for i, name in enumerate(names) if "left" in name]
    twins = [f"{i} {names.index(name.replace('left', 'right'))}\n" for i, name in lefts]
    Path(f"{stem}.sym.info").write_text("".join(twins))


if __name__ == "__main__":
    run_as_command(run)
