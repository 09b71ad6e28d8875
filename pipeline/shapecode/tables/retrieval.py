"""The paper's Table 4: retrieval, scored as SHREC'17 does."""

from pathlib import Path

from shapecode.storage.provenance import VARIANT_TITLES, Provenance
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command
from shapecode.tables.writing import MISSING, Table, write_table

# Micro and macro F1, from Table 4 of Muralikrishnan et al., CVPR 2019.
PUBLISHED = {
    "joint": {"points": (0.73, 0.50), "views": (0.72, 0.48), "voxels": (0.71, 0.48)},
    "solo": {"points": (0.73, 0.49), "views": (0.72, 0.48), "voxels": (0.68, 0.46)},
}
PUBLISHED_PEERS = {
    "RotationNet": (0.80, 0.59),
    "GIFT": (0.77, 0.58),
    "ReVGG": (0.77, 0.52),
    "MVCNN": (0.76, 0.58),
    "DLAN": (0.71, 0.51),
    "MV FusionNet": (0.69, 0.48),
    "CMCNN": (0.48, 0.17),
    "ZFDR": (0.28, 0.20),
    "VoxelNet": (0.25, 0.26),
}
AVERAGES = ("micro", "macro")


def run(scores: list[Path], provenance: Path, stem: Path, card: Path) -> None:
    facts, rows = Provenance.read(provenance), []
    for variant, path in facts.by_variant(scores).items():
        f1 = read_rows(path).query("query == gallery").set_index(["query", "ranking", "average"]).F1
        for name in facts.representations:
            ours = [
                f"{f1[name, by, mean]:.3f}"
                for by in ("classifier", "distance")
                for mean in AVERAGES
            ]
            published = PUBLISHED.get(variant, {}).get(name, ())
            theirs = [f"{value:.2f}" for value in published] or [MISSING] * 2
            rows.append([f"{VARIANT_TITLES[variant]}, {name}", *ours, *theirs])
    rows += [
        [name, *[MISSING] * 4, *(f"{value:.2f}" for value in pair)]
        for name, pair in PUBLISHED_PEERS.items()
    ]
    table = Table(
        "Retrieval, F1 (the paper's Table 4)",
        "By classifier, a query returns the shapes of its predicted class, as in the paper. By "
        f"distance, it returns as many of its nearest codes. Ours: {facts.note('test')} Published: "
        "on SHREC'17's ShapeNetCore test split, with 55 classes; comparable only on that data.",
        [
            "method",
            *(
                f"{by}: {mean}"
                for by in ("by classifier", "by distance", "published")
                for mean in AVERAGES
            ),
        ],
        rows,
    )
    write_table(table, stem, card)


if __name__ == "__main__":
    run_as_command(run)
