"""Label every feature point, by SVMs that never saw the mesh, or the pair, in question."""

from pathlib import Path

import numpy as np
import pandas as pd

from shapecode.matching.analysis import SIGNATURE_COLUMNS
from shapecode.matching.methods.drc.recognition import FoldedSvms, shipped_svm
from shapecode.matching.settings import SvmSettings
from shapecode.storage.records import read_all, write_rows
from shapecode.support.progress import Progress


def recognise_parts(
    features: list[Path],
    pairs: list[Path],
    labels: Path,
    predictions: Path,
    grid: Path,
    settings: SvmSettings,
) -> None:
    """Label every feature point, by SVMs that never saw the mesh, or the pair, in question."""
    points = read_all(features)
    svms = FoldedSvms(points[points.trains], settings.folds, settings.grid_step)
    meshes = dict(iter(points.groupby(["set", "mesh"], sort=False)))

    labelled, listed = [], read_all(pairs)
    progress = Progress("recognise", len(listed) + len(meshes), "pairs and meshes")
    for name, source, target in listed.itertuples(index=False):
        sides = meshes[name, source], meshes[name, target]
        svm = svms.blind_to(*(side.origin.iloc[0] for side in sides))
        words = (" ".join(svm.predict(side[SIGNATURE_COLUMNS].to_numpy())) for side in sides)
        labelled.append((name, source, target, *words))
        progress.advance()
    write_rows(labels, labelled, ["set", "source", "target", "source_labels", "target_labels"])

    shipped, classes, tested = shipped_svm(), points.group[points.trains].nunique(), []
    for rows in meshes.values():
        first = rows.iloc[0]
        if first.part:
            judges = {"mesh": svms.blind_to(first.origin), "shipped": shipped}
            if first.trains and classes > 1:
                judges["class"] = svms.blind_to_class(first.group)
            signatures = rows[SIGNATURE_COLUMNS].to_numpy()
            tested += [
                rows[["set", "mesh", "vertex", "part"]].assign(
                    svm=kind, predicted=svm.predict(signatures)
                )
                for kind, svm in judges.items()
            ]
        progress.advance()
    write_rows(predictions, pd.concat(tested))

    search = svms.blind_to().cv_results_
    powers = {name: np.log2(search[f"param_{name}"].astype(float)) for name in ("C", "gamma")}
    write_rows(grid, powers | {"accuracy": search["mean_test_score"]})
