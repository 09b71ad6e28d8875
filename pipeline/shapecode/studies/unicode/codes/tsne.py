"""One t-SNE of a variant's test codes from all representations together."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.manifold import TSNE

from shapecode.storage.codes import read_codes
from shapecode.storage.records import write_rows
from shapecode.studies.settings import TsneSettings


def lay_out_codes(codes: Path, layout: Path, seed: int, settings: TsneSettings) -> None:
    """One t-SNE of a variant's test codes from all representations together."""
    test = read_codes(codes).of_split("test")
    order = np.random.default_rng(seed).permutation(len(test.ids))
    chosen = order[: settings.max_shapes]
    union = np.concatenate([means[chosen] for means in test.means.values()])
    perplexity = min(settings.perplexity, (len(union) - 1) / 3)
    x, y = TSNE(perplexity=perplexity, random_state=seed).fit_transform(union).T
    shapes = pd.DataFrame({"id": test.ids[chosen], "label": test.labels[chosen]})
    rows = pd.concat([shapes.assign(source=name) for name in test.means])
    write_rows(layout, rows.assign(x=x, y=y))
