"""The tables and figures of a study, in the order in which its rule files list them."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from snakemake.io import expand

from shapecode.report.overview import public_settings
from shapecode.report.settings import FiguresSettings, ReportOutline
from shapecode.runner.data import Data
from shapecode.runner.runs import Runs
from shapecode.runner.settings import checked_settings
from shapecode.runner.targets import NoSuchResultError
from shapecode.runner.wiring import in_full, stage
from shapecode.support.bundle import ROOT
from shapecode.support.errors import ShapecodeError
from shapecode.support.types import Json

# Any other section follows these.
FIRST_SECTIONS = [
    "Verdicts",
    "Classification",
    "The code",
    "Training",
    "Data",
    "Retrieval",
    "Segmentation",
    "Correspondence",
]
# The variants and the deformable sets that the papers make claims about.
RIVALS = ("solo", "no_embedding", "no_translation", "no_classification")
CLAIMED_SETS = ("scape", "tosca", "creatures", "samba", "topkids", "noise")
KINDS = ("table", "figure")
# From a seed's tag to the module's input files by its parameters' names, or to nothing.
Inputs = Callable[[str], dict[str, Any] | None]


class Text(str):
    """Among a result's inputs, a value that is not a file."""


class Result(NamedTuple):
    section: str
    kind: str
    name: str
    function: str
    inputs: Inputs
    uses: list[str]  # modules that it loads by name
    target: str


class Contents:
    """`rules` is Snakemake's. `provenance` is the file that captions are made from."""

    def __init__(self, data: Data, runs: Runs, rules: Any, provenance: Path) -> None:
        self.data, self.runs, self.rules, self.provenance = data, runs, rules, provenance
        self.results: dict[tuple[str, str], Result] = {}

    def add(
        self,
        section: str,
        module: str,
        inputs: Inputs,
        uses: list[str] | None = None,
        target: str = "",
    ) -> None:
        """List a module NAME_table or NAME_figure with a function `run`, or `module:NAME_table`.

        `target` is a rule that makes it too.
        """
        name, _, kind = re.split("[.:]", module)[-1].rpartition("_")
        if kind not in KINDS or (kind, name) in self.results:
            raise ShapecodeError(f"{module} must be NAME_table or NAME_figure, with a new NAME")
        function = in_full(module if ":" in module else f"{module}:run")
        self.results[kind, name] = Result(section, kind, name, function, inputs, uses or [], target)

    def show(self, section: str, module: str, inputs: Inputs, **options: Any) -> None:
        """`add` a result of the trained code. It also gets the provenance, for its caption."""

        def captioned(tag: str) -> Json | None:
            given = inputs(tag) if self.data.arrived() else None
            return given and given | {"provenance": self.provenance}

        self.add(section, module, captioned, **options)

    def show_task(self, section: str, module: str, inputs: Inputs, **options: Any) -> None:
        """`show`, in the target `tasks`."""
        self.show(section, module, inputs, target="tasks", **options)

    def show_heads(
        self,
        section: str,
        module: str,
        sets: list[str],
        shared: Json | None = None,
        **files: str,
    ) -> None:
        """`show_task` for a result that reads these `files` of every head on these sets, and the
        `shared` ones."""

        def inputs(tag: str) -> Json | None:
            if not (shapes := [name for name in sets if name in self.data.annotated_at_hand()]):
                return None
            heads = [name + tag for name in self.runs.head_names]
            found = {
                key: expand(pattern, shapes=shapes, heads=heads) for key, pattern in files.items()
            }
            return (
                found
                | {"abouts": expand(self.rules.annotate.output.about, shapes=shapes)}
                | (shared or {})
            )

        self.show_task(section, module, inputs)

    def show_matching(
        self,
        section: str,
        module: str,
        shows: Callable[[Json], object],
        slow: str | None = None,
        **files: str,
    ) -> None:
        """List a result of the deformable sets whose row `shows` accepts.

        It reads these `files` of each. Those with no wildcard are shared, and need a set that
        teaches DRC's labels. `slow` is the name by which `matching.slow` can hold it back.
        """
        data, files = self.data, files | {"abouts": self.rules.analyse.output.about}
        shared = {key: file for key, file in files.items() if "{set}" not in file}

        def inputs(tag: str) -> Json | None:
            sets = [name for name in data.sets_at_hand() if shows(data.deformable[name])]
            if not (sets and data.is_wanted(slow) and (data.teaching_sets() or not shared)):
                return None
            return {key: shared.get(key) or expand(file, set=sets) for key, file in files.items()}

        if any(map(shows, data.deformable.values())):
            self.add(section, module, inputs, target="matching")

    def claims_inputs(self, tag: str) -> Json | None:
        """What the table of claims reads. It joins the seeds itself, so `tag` does not matter."""
        data, runs, rules, variants = self.data, self.runs, self.rules, self.data.settings.variants

        def of_seeds(pattern: str, key: str, names: Iterable[str], **more: Any) -> list[str]:
            return expand(pattern, **{key: [a + b for a in names for b in runs.tags]}, **more)

        joint = ["joint"] if "joint" in variants and data.tested and data.arrived() else []
        rivals = [name for name in RIVALS if joint and name in variants]
        annotated = data.annotated_at_hand() if joint else []
        heads = ["joint", "solo"] if {"joint", "solo"} <= set(runs.paper_heads) else []
        parts = [data.parts] if heads and data.parts in annotated else []
        keypoints = [name for name in data.settings.correspondence.sets if name in annotated]
        matched = data.sets_at_hand() if "drc" in data.settings.matching.methods else []
        sets = [name for name in matched if name in CLAIMED_SETS]
        ensembles = [*runs.tags] if "solo" in rivals else []
        inputs = {
            "provenance": [self.provenance] if joint else [],
            "predictions": of_seeds(rules.classify.output.predictions, "variant", joint + rivals)
            + expand(rules.ensemble.output.predictions, tag=ensembles),
            "transfer": of_seeds(rules.transfer.output.by_shape, "variant", joint),
            "segmentation": of_seeds(rules.segment.output.scores, "heads", heads if parts else []),
            "correspondence": of_seeds(
                rules.correspond.output.by_shape, "heads", heads, shapes=keypoints
            ),
            "parts_about": expand(rules.annotate.output.about, shapes=parts),
            "labels": [rules.recognise.output.predictions] if sets else [],
            "matching": expand(rules.score.output.scores, set=sets),
            "abouts": expand(rules.analyse.output.about, set=sets),
            "published": ROOT / "config/published_unicode.yaml",
        }
        return inputs if joint or sets else None

    def names(self, kind: str, target: str | None = None) -> list[str]:
        """Of those that have their data. Only the target's own downloads are waited for."""
        wanted = (one for one in self.results.values() if target in (None, one.target))
        return [one.name for one in wanted if one.kind == kind and one.inputs("")]

    def files(self, target: str | None = None) -> list[str]:
        """The outputs of all tables and figures, or of a target's."""
        return [
            file
            for kind in KINDS
            for file in expand(getattr(self.rules, kind).output, name=self.names(kind, target))
        ]

    def inputs(self, kind: str) -> Callable[[Any], Json]:
        """The input files of a rule that makes a table or a figure."""
        return lambda wildcards: {
            k: v for k, v in self._job(kind, wildcards)[1].items() if not isinstance(v, Text)
        }

    def stage(self, kind: str, **values: Any) -> dict[str, Callable[..., Any]]:
        """Its params."""
        return stage(
            lambda wildcards: self._job(kind, wildcards)[0],
            lambda wildcards: self.results[kind, wildcards.name].uses,
            more=lambda w: {k: v for k, v in self._job(kind, w)[1].items() if isinstance(v, Text)},
            **values,
        )

    def listing(self, kind: str, form: str) -> Json:
        """Where `snakemake --report` lists one of its files."""
        return {
            "category": lambda wildcards: self.results[kind, wildcards.name].section,
            "labels": {"name": "{name}", "file": f"{kind}: {form}"},
        }

    def report_inputs(self, wildcards: Any) -> dict[str, list[str]]:
        rules, data, figures = self.rules, self.data, self.names("figure")
        return {
            "cards": expand(rules.table.output.card, name=self.names("table"))
            + expand(rules.figure.output.card, name=figures),
            "pictures": expand(rules.figure.output.png, name=figures),
            "provenance": [str(self.provenance)] if data.arrived() else [],
            "scene": [rules.explorer_scene.output.scene] if data.arrived() else [],
            "abouts": expand(rules.annotate.output.about, shapes=data.annotated_at_hand())
            + expand(rules.analyse.output.about, set=data.sets_at_hand()),
        }

    def report_outline(self, wildcards: Any) -> ReportOutline:
        self.report_inputs(wildcards)  # a param must wait for the same download as the inputs do
        data, settings = self.data, self.data.settings
        absent, matched = data.absences(), data.sets_at_hand()
        if not matched and any(map(data.arrived, data.wanted_sets().values())):
            absent.append(
                "Matching is left out, as none of its sets has the landmarks that train DRC."
            )
        named = {settings.classes.dataset: data.dataset} | data.collections
        used = {name: row for name, row in named.items() if data.arrived(row)}
        used |= {name: data.annotated[name] for name in data.annotated_at_hand()}
        used |= {name: data.deformable[name] for name in matched}
        sections: dict[str, dict[str, None]] = {title: {} for title in FIRST_SECTIONS}
        for result in self.results.values():
            sections.setdefault(result.section, {})[result.name] = None
        return ReportOutline(
            sections=[(title, list(names)) for title, names in sections.items()],
            shown=public_settings(settings.plain()),
            usual=public_settings(checked_settings({"study": settings.study}).plain()),
            absent=absent,
            unasked=[name for name in data.slow if not data.is_wanted(name)],
            official={row["title"]: row["official"] for row in used.values() if "official" in row},
            titles=list(dict.fromkeys(row["title"] for row in used.values())),
            cited=[
                *used,
                *(settings.matching.altered.base for row in used.values() if "base" in row),
            ],
        )

    def idle_figures(self) -> list[str]:
        """Faults of the settings that change a figure which this study does not draw."""
        figures, drawn = (
            self.data.settings.figures,
            [name for kind, name in self.results if kind == "figure"],
        )
        return [
            f"figures.{name}: has no effect, as this study's figures are {', '.join(drawn)}"
            for name in sorted(dict(figures).keys() - {"dpi", *drawn})
            if figures.of(name) != FiguresSettings(dpi=figures.dpi).of(name)
        ]

    def _job(self, kind: str, wildcards: Any) -> tuple[str, Json]:
        """Its function and inputs. With several seeds a table is made for each, and then joined."""
        result, tag = self.results.get((kind, wildcards.name)), wildcards.get("tag")
        if not (result and (inputs := result.inputs(tag or ""))):
            others = ", ".join(name for one, name in self.results if one == kind)
            cause = " ".join(self.data.absences()) if result else f"Its {kind}s are {others}."
            raise NoSuchResultError(f"This study has no {kind} {wildcards.name}. {cause}".strip())
        if kind == "table" and tag is None and inputs != result.inputs([*self.runs.tags][-1]):
            cards = expand(self.rules.seed_table.output.card, name=result.name, tag=self.runs.tags)
            return "report.spread:join_seeds", {"cards": cards}
        return result.function, inputs


def showing(*kinds: str) -> Callable[[Json], bool]:
    """Accepts the deformable sets that show any of these."""
    return lambda row: bool(set(kinds) & set(row["shows"]))
