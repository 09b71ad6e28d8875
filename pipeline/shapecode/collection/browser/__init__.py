"""The page of `browse`. It holds pictures and names, but no geometry and no path above them."""

import base64
import os
import warnings
from pathlib import Path

import numpy as np
from jinja2 import Environment, FileSystemLoader
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.manifold import TSNE
from sklearn.metrics import silhouette_score

from shapecode.collection import Collection
from shapecode.collection.duplicates import find_duplicates
from shapecode.collection.rows import nearest_others
from shapecode.collection.thumbnails import draw_thumbnails
from shapecode.io.meshes import files_of
from shapecode.storage.atomic import replacing
from shapecode.support.types import Array

NEIGHBOURS = 12


def write_page(path: Path, collection: Collection, up: str | None) -> None:
    """`up` is the files' up axis, for the pictures; it is worked out if it is None."""
    embedder, names = collection.embedder, list(map(str, collection.names))
    places, groups = arrange(codes := embedder.descriptors(collection.records)["code"])
    rows, distances = nearest_others(embedder, collection.rows, NEIGHBOURS)
    copies = find_duplicates(collection, any_size=False)
    pictures = draw_thumbnails(collection, up, None, copies)
    shapes = {
        "names": _below_shared(names),
        "places": places.astype(float).round(4).tolist(),
        "groups": groups.tolist(),
        "neighbours": rows.tolist(),
        "distances": distances.round(2).tolist(),
        "typical": [_typical(codes, groups == group) for group in range(groups.max() + 1)],
        "copies": [
            [
                [at, round(fit.difference, 5), float(f"{fit.scale:.4g}"), _bytes(collection, at)]
                for at, fit in group.items()
            ]
            for group in copies
        ],
        "pictures": [base64.b64encode(one).decode() for one in pictures],
    }
    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    with replacing(path) as draft:
        draft.write_text(templates.get_template("page.html").render(shapes=shapes), "utf-8")


def _typical(codes: Array, members: Array) -> int:
    """The member whose code is nearest to their mean."""
    theirs = codes[members].astype(np.float32)
    return int(np.flatnonzero(members)[np.square(theirs - theirs.mean(0)).sum(axis=1).argmin()])


def _bytes(collection: Collection, at: int) -> int | None:
    source = collection.rows.sources[at]
    return (
        sum(one.stat().st_size for one in files_of(Path(source)))
        if isinstance(source, str)
        else None
    )


def _below_shared(names: list[str]) -> list[str]:
    paths = [Path(os.path.abspath(name)) for name in names]  # noqa: PTH100
    shared = os.path.commonpath([path.parent for path in paths])
    return [str(path.relative_to(shared)) for path in paths]


DIMENSIONS, PERPLEXITY, MOST_GROUPS, JUDGED = 48, 30, 48, 2000
FEWEST = 6


def arrange(codes: Array) -> tuple[Array, Array]:
    """Places (N, 2) from 0 to 1, by t-SNE, and groups (N,) by k-means, the largest first."""
    if (distinct := len(np.unique(codes, axis=0))) < FEWEST:
        angles = np.arange(len(codes)) * 2 * np.pi / len(codes)
        return (1 + np.c_[np.cos(angles), np.sin(angles)]) / 2, np.zeros(len(codes), int)
    short = PCA(min(DIMENSIONS, distinct - 1), random_state=0).fit_transform(
        codes.astype(np.float32)
    )
    perplexity = min(PERPLEXITY, (len(codes) - 1) / 3)
    places = TSNE(perplexity=perplexity, max_iter=500, angle=0.7, random_state=0).fit_transform(
        short
    )
    return (places - places.min(axis=0)) / np.ptp(places, axis=0).clip(1e-9), _groups(
        short, distinct
    )


def _groups(codes: Array, distinct: int) -> Array:
    """As many as stand out best, by the silhouette."""
    counts = np.unique(np.geomspace(2, np.clip(distinct // 3, 2, MOST_GROUPS), 10).round())
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        tried = [
            KMeans(int(count), n_init=2, random_state=0).fit_predict(codes) for count in counts
        ]
    judged = min(JUDGED, len(codes))
    best = max(
        tried, key=lambda one: silhouette_score(codes, one, sample_size=judged, random_state=0)
    )
    return np.argsort(np.argsort(-np.bincount(best), kind="stable"))[best]
