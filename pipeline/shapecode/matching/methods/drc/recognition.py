"""DRC's step 2: an SVM names each feature point from its heat kernel signature."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.svm import SVC

from shapecode.matching.analysis import SIGNATURE_COLUMNS, with_heat
from shapecode.matching.shape import AnalysedShape
from shapecode.storage.records import read_json
from shapecode.support.types import Array

SHIPPED = Path(__file__).with_name("creature_features.json")
INNER_FOLDS = 3


def search_grid(signatures: Array, parts: Array, meshes: Array, step: int) -> GridSearchCV:
    """Choose C and the kernel width from 2⁻¹⁰ to 2¹⁰, testing always on unseen meshes."""
    powers = 2.0 ** np.arange(-10, 11, step)
    folds = GroupKFold(min(INNER_FOLDS, len(set(meshes))))
    search = GridSearchCV(SVC(kernel="rbf"), {"C": powers, "gamma": powers}, cv=folds)
    return search.fit(signatures, parts, groups=meshes)


@cache
def shipped_svm() -> SVC:
    """Fitted on the spot to generated creatures, which unlike a pickle works in any version."""
    shipped = read_json(SHIPPED)
    parts, signatures = zip(*(row.split(maxsplit=1) for row in shipped["features"]), strict=True)
    return SVC(kernel="rbf", **shipped["svm"]).fit(np.loadtxt(signatures), parts)


def shipped_labels(shape: AnalysedShape) -> Array:
    """The body part (F,) of each feature point, by the shipped SVM."""
    return shipped_svm().predict(with_heat(shape.outline).signatures)


class FoldedSvms:
    """SVMs trained on a benchmark's landmarked meshes, each kept from some of them."""

    def __init__(self, examples: pd.DataFrame, folds: int, step: int) -> None:
        self.examples, self.step = examples, step
        # Dealt out in class order, so that every fold has some of each class.
        meshes = examples.sort_values(["group", "origin"]).origin.unique()
        self.fold_of = {mesh: index % folds for index, mesh in enumerate(meshes)}
        self.fitted: dict[frozenset[str], GridSearchCV] = {}

    def blind_to(self, *origins: str) -> GridSearchCV:
        """An SVM that has seen no mesh in the same fold as any of these."""
        folds = {self.fold_of[origin] for origin in origins if origin in self.fold_of}
        return self._without({mesh for mesh, fold in self.fold_of.items() if fold in folds})

    def blind_to_class(self, group: str) -> GridSearchCV:
        return self._without(set(self.examples.origin[self.examples.group == group]))

    def _without(self, meshes: set[str]) -> GridSearchCV:
        key = frozenset(meshes)
        if key not in self.fitted:
            rows = self.examples[~self.examples.origin.isin(key)]
            columns = (rows[name].to_numpy() for name in (SIGNATURE_COLUMNS, "part", "origin"))
            signatures, parts, origins = columns
            self.fitted[key] = search_grid(signatures, parts, origins, self.step)
        return self.fitted[key]
