"""DRC's Figure 5: cross-validated accuracy over the SVM's grid."""

from pathlib import Path

from shapecode.studies.drc.sets import read_sets, sets_note
from shapecode.report.figures import new_figure, save_figure
from shapecode.storage.records import read_rows
from shapecode.support.command import run_as_command
from shapecode.support.types import Settings


def run(grid: Path, abouts: list[Path], stem: Path, card: Path, settings: Settings) -> None:
    rows = read_rows(grid)
    table, best = (
        rows.pivot(index="C", columns="gamma", values="accuracy"),
        rows.loc[rows.accuracy.idxmax()],
    )
    figure = new_figure(5.6, 4.4)
    axes = figure.add_subplot()
    cells = axes.pcolormesh(table.columns, table.index, 100 * table.to_numpy(), shading="nearest")
    axes.plot(best.gamma, best.C, "*", color="C3", markersize=13, clip_on=False)
    title = f"best: {best.accuracy:.1%} at log₂ C = {best.C:g}, log₂ γ = {best.gamma:g}"
    axes.set(xlabel="log₂ γ", ylabel="log₂ C", title=title)
    figure.colorbar(cells, label="accuracy, %")
    save_figure(
        figure,
        "The SVM's grid (the DRC paper's Figure 5)",
        "The accuracy of DRC's labels for each setting of its SVM, cross-validated over meshes. "
        "The star marks the best. "
        "The paper's published choice is log₂ C = −1 and log₂ γ = −5, "
        "for signatures whose scaling we do not know.",
        sets_note(read_sets(abouts), "meshes"),
        stem,
        card,
        settings["dpi"],
    )


if __name__ == "__main__":
    run_as_command(run)
