"""Let every test shape query the test split, and score the lists as SHREC'17 does."""

import re
import zipfile
from itertools import product
from pathlib import Path

import pandas as pd

from shapecode.metrics.ranking import (
    Ranking,
    by_classifier,
    by_distance,
    share_found_first,
    share_with_twin_first,
)
from shapecode.metrics.shrec17 import score_lists
from shapecode.models.classifier import SHARED, load_classifiers
from shapecode.storage.codes import read_codes
from shapecode.storage.rasters import RasterStore
from shapecode.storage.records import read_rows, write_rows
from shapecode.support.command import run_as_command


def run(
    codes: Path, classifier: list[Path], catalogue: Path, rasters: Path, lists: Path, scores: Path
) -> None:
    """`classifier` is empty if the shapes have no labels."""
    test, store = read_codes(codes).of_split("test"), RasterStore(rasters)
    heads = load_classifiers(classifier[0])[0] if classifier else {}
    subclasses = read_rows(catalogue).set_index("id").subclass[test.ids].to_numpy(str)
    voxels = store.read("voxels", store.rows_of(test.ids)) if "voxels" in store.rasters else None
    lists.mkdir(parents=True, exist_ok=True)
    rows = []

    def score(ranked: Ranking, **about: str | float) -> None:
        means = score_lists((results for results, _ in ranked), test.labels, subclasses)
        rows.append(means.rename_axis("average").reset_index().assign(**about))

    for query, gallery in product(test.means, repeat=2):
        nearest = by_distance(test.means[query], test.means[gallery])
        found = {
            "found_first": share_found_first(nearest, test.means[gallery]),
            "twin_first": 0 if voxels is None else share_with_twin_first(nearest, voxels),
        }
        score(nearest, ranking="whole", query=query, gallery=gallery, **found)
        if query == gallery and heads:
            head = heads[SHARED if SHARED in heads else query]
            classified = by_classifier(head.probabilities(test.means[query]))
            # F1 depends on a list's length, so both rankings get the same.
            cut = [
                (results[: len(like)], distances[: len(like)])
                for (results, distances), (like, _) in zip(nearest, classified, strict=True)
            ]
            for name, ranking in (("classifier", classified), ("distance", cut)):
                score(
                    ranking, ranking=name, query=query, gallery=gallery, found_first=0, twin_first=0
                )
                _write_lists(lists / f"{query}-by-{name}.zip", test.ids.tolist(), ranking)
    write_rows(scores, pd.concat(rows))


def _write_lists(path: Path, ids: list[str], ranking: Ranking) -> None:
    """The contest's format: a file named after each query, with lines of an id and a distance."""
    names = [re.sub(r"[%/\\\s]", lambda found: f"%{ord(found[0]):02X}", name) for name in ids]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, (results, distances) in zip(names, ranking, strict=True):
            pairs = zip(results.tolist(), distances.tolist(), strict=True)
            archive.writestr(
                f"test_normal/{name}", "".join(f"{names[i]} {d:.6g}\n" for i, d in pairs)
            )


if __name__ == "__main__":
    run_as_command(run)
