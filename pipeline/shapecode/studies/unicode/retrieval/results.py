"""The tables and the figure of retrieval."""

from pathlib import Path

import numpy as np
import pandas as pd

from shapecode.report.figures import new_figure, save_figure, show_picture
from shapecode.report.settings import FigureSettings
from shapecode.report.tables import MISSING, Finding, Table, write_table
from shapecode.representations import draw, having, representation
from shapecode.storage.records import read_all, read_rows
from shapecode.studies.unicode.captions import Published, paper_data
from shapecode.studies.unicode.provenance import Provenance
from shapecode.support.text import listed

RANKINGS, AVERAGES = ("classifier", "distance"), ("micro", "macro")
MEASURES = {"mAP": "class mAP", "found_first": "same shape first", "twin_first": "or its twin"}


def retrieval_table(
    scores: list[Path],
    untrained: list[Path],
    published: Path,
    provenance: Path,
    stem: Path,
    card: Path,
) -> None:
    """The paper's Table 4: retrieval, scored as SHREC'17 does."""
    facts, paper, rows = Provenance.read(provenance), Published(published), []
    first, found = facts.representations[0], {}
    for variant, path in facts.by_variant(scores).items():
        own = read_rows(path).query("query == gallery").set_index(["query", "ranking", "average"])
        f1 = own.F1
        found[facts.titles[variant]] = round(f1[first, "classifier", "micro"], 3)
        for name in facts.representations:
            ours = [f"{f1[name, by, mean]:.3f}" for by in RANKINGS for mean in AVERAGES]
            theirs = paper.cells("retrieval", variant, name, len(AVERAGES))
            rows.append(
                [
                    f"{facts.titles[variant]}, {name}",
                    *ours,
                    *theirs,
                    f"{own.mAP[name, 'whole', 'micro']:.3f}",
                ]
            )
    for _, code in read_all(untrained).iterrows():
        keys = [f"{by}_{mean}" for by in RANKINGS for mean in AVERAGES]
        ours = [MISSING if pd.isna(code[key]) else f"{code[key]:.3f}" for key in keys]
        rows.append([code.title, *ours, *[MISSING] * len(AVERAGES), f"{code.mAP:.3f}"])
    rows += [
        [name, *[MISSING] * 4, *(f"{value:.2f}" for value in pair), MISSING]
        for name, pair in paper.tables["retrieval_peers"].items()
    ]
    (theirs_f1, _) = paper.cells("retrieval", "joint", first, len(AVERAGES))
    told = "" if theirs_f1 == MISSING else f"{theirs_f1} with Shape Unicode, {paper_data(facts)}"
    ours_told = listed(f"{score:.3f} with {title}" for title, score in found.items())
    table = Table(
        "Retrieval, F1 (the paper's Table 4)",
        "Each test shape searches the test shapes, with the model and representation of its row. "
        "By classifier, it returns the shapes of its predicted class, as in the paper. By "
        "distance, it returns as many of its nearest codes. F1 is 1 at best; micro averages it "
        "over queries, and macro over classes. The last column is the mean average precision of "
        f"the 1,000 nearest codes. {facts.of(*facts.compared).note('test')} "
        "Published figures, which "
        "include other methods', are on SHREC'17's ShapeNetCore test split, and compare only on "
        "that data.",
        [
            "method",
            *(
                f"{by}: {mean}"
                for by in ("by classifier", "by distance", "published")
                for mean in AVERAGES
            ),
            "by distance: mAP",
        ],
        rows,
        [
            Finding(
                f"Retrieval by class from {first} has a micro F1 of {ours_told}.",
                told,
                "retrieval",
                found,
            )
        ],
    )
    write_table(table, stem, card)


def cross_retrieval_table(scores: list[Path], provenance: Path, stem: Path, card: Path) -> None:
    """Retrieval with the query in one representation and the gallery in another."""
    facts, rows = Provenance.read(provenance), []
    names = facts.representations
    absent = [] if "mAP" in read_rows(scores[0]) else ["mAP"]
    judges = having("are_twins", sorted(names))[:1]
    absent += [] if judges else ["twin_first"]
    twins = "".join(f"Twins have {representation(name).TWINS}. " for name in judges)
    measures = {key: title for key, title in MEASURES.items() if key not in absent}
    for variant, path in facts.by_variant(scores).items():
        whole = read_rows(path).query("ranking == 'whole' and average == 'micro'")
        whole = whole.set_index(["query", "gallery"])
        for query in names:
            cells = [f"{100 * whole[key][query, name]:.1f}" for key in measures for name in names]
            rows.append([facts.titles[variant], query, *cells])
    table = Table(
        "Retrieval across representations, %",
        "Each row is a model and the query's representation, and each heading ends with the "
        "representation that is searched, by distance between codes. The columns give mean average "
        "precision by class, if there are classes, and how often the first result is the query's "
        "own shape. Higher is better. Within one representation a query always finds itself. "
        f"{twins}{facts.of(*facts.compared).note('test')}",
        ["code", "query", *(f"{title}: {name}" for title in measures.values() for name in names)],
        rows,
    )
    write_table(table, stem, card)


def retrieval_figure(
    examples: Path, provenance: Path, stem: Path, card: Path, settings: FigureSettings
) -> None:
    """Queries, and their nearest shapes in another representation."""
    arrays, facts = np.load(examples), Provenance.read(provenance)
    down, across = int(arrays["count"]), len(arrays["0 labels"])
    figure = new_figure(1.35 * across, 1.5 * down)
    for row, (first, *panels) in enumerate(figure.subplots(down, across, squeeze=False)):
        (asked, searched), (label, *labels) = arrays[f"{row} names"], arrays[f"{row} labels"]
        show_picture(first, draw(asked, arrays[f"{row} query"]), f"query: {label or 'no label'}")
        first.set_ylabel(f"{asked} → {searched}")
        results = zip(panels, arrays[f"{row} results"], labels, arrays[f"{row} same"], strict=True)
        for axes, raster, found, same in results:
            show_picture(axes, draw(searched, raster))
            known = "C2" if found == label else "C3"
            colour = known if same or (found and label) else "0.4"
            axes.set_title("the same shape" if same else found or "no label", color=colour)
    save_figure(
        figure,
        "Queries and their results",
        "Each row starts with a random test shape. The shapes with the nearest codes from another "
        "representation follow, best first. A result of another class is named in red.",
        facts.model_note(facts.lead, "test"),
        stem,
        card,
        settings.dpi,
    )
