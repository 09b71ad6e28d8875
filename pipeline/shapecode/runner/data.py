"""A study's data sets: which it wants, which are on disk, and the downloads that bring the rest."""

import json
import os
import time
from pathlib import Path
from typing import Any

from shapecode.datasets import list_shapes
from shapecode.datasets.selection import own_files, select_annotated, select_sets
from shapecode.datasets.sources import ADDRESSES, Sources, source_paths
from shapecode.datasets.splitting import are_few
from shapecode.matching.methods import matcher
from shapecode.runner.settings import Settings
from shapecode.runner.targets import NoSuchResultError
from shapecode.runner.wiring import fingerprint
from shapecode.support.digest import value_digest
from shapecode.support.types import Json


class Data:
    """`workflow` and `checkpoints` are Snakemake's. A row describes a set, as in config/."""

    def __init__(self, settings: Settings, work: Path, workflow: Any, checkpoints: Any) -> None:
        self.settings, self.workflow, self.checkpoints = settings, workflow, checkpoints
        folder, classes, matching = (
            Path(settings.data).expanduser(),
            settings.classes,
            settings.matching,
        )
        self.sources, tables = (
            Sources(folder, settings.downloads, settings.sources),
            settings.sets("datasets"),
        )
        located, row = self.sources.located, tables[classes.dataset]
        self.generated = row.get("synthetic", False)
        self.dataset = located(
            row | {"data": str(work / "generated" if self.generated else folder)}
        )
        if classes.up:
            self.dataset |= {"up": classes.up, "front": classes.front}
        if classes.categories:
            self.dataset = _narrowed(self.dataset, classes.categories)
        self.own = list_shapes(folder, self.dataset) if self.dataset.get("unsorted") else []
        labels = [entry.label for entry in self.own]
        self.labelled = not self.own or len(set(labels) - {""}) > 1
        # Few labels are all cross-validated on, unless the user has set a test split aside.
        self.folded = all(one.split == "train" for one in self.own) and are_few(
            labels, classes.few_labels
        )
        self.tested, self.parts = self.labelled and not self.folded, settings.segmentation.set
        annotated = select_annotated(
            settings.sets("annotated"),
            self.parts,
            list(settings.correspondence.sets),
            folder,
            work / "generated",
            self.own,
        )
        deformable = select_sets(
            settings.sets("deformable"),
            matching.every_set,
            matching.altered,
            settings.seed,
            folder,
            work / "creatures",
        )
        if settings.segmentation.categories and self.parts in annotated:
            annotated[self.parts] = _narrowed(
                annotated[self.parts], settings.segmentation.categories
            )
        self.annotated = {name: located(row) for name, row in annotated.items()}
        self.deformable = {name: located(row) for name, row in deformable.items()}
        self.collections = {"shapes": self.dataset}
        self.collections |= {
            name: located(tables[name] | {"data": str(folder)}) for name in settings.library.sets
        }
        self.slow = [name for name in matching.slow if name not in matching.sets]
        self._renamed = workflow.modifier.modify_rulename
        self._asked = work / "slow_sets"
        # Each run tries a failed download once more. A cluster's jobs inherit the run's name.
        self.run = os.environ.setdefault(
            "SHAPECODE_RUN", f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
        )
        self.attempt = str(work / f"downloads/{self.run}/{{source}}.txt")
        recipes = map(self.sources.recipe, self.sources.table)
        os.environ[ADDRESSES] = json.dumps({one["into"]: one["addresses"] for one in recipes})

    def is_wanted(self, name: str | None) -> bool:
        """A slow set joins the results once it is a target, and then stays."""
        named = set(map(self._renamed, [str(name), "everything"])) & set(
            self.workflow.dag_settings.targets
        )
        return name not in self.slow or bool(named) or (self._asked / str(name)).exists()

    def remember_slow_sets(self) -> None:
        for name in filter(self.is_wanted, self.slow):
            self._asked.mkdir(parents=True, exist_ok=True)
            (self._asked / name).touch()

    def wanted_sets(self) -> dict[str, Json]:
        return {name: row for name, row in self.deformable.items() if self.is_wanted(name)}

    def wanted_rows(self) -> list[Json]:
        return [*self.collections.values(), *self.annotated.values(), *self.wanted_sets().values()]

    def advice(self) -> list[str]:
        """A sentence on each source that is not on disk before the run, but for the slow sets'."""
        usual = (self.deformable[name] for name in self.settings.matching.sets)
        rows = [*self.collections.values(), *self.annotated.values(), *usual]
        return list(map(self.sources.advice, self.lacking(rows)))

    def lacking(self, rows: list[Json]) -> list[str]:
        return list(dict.fromkeys(source for row in rows for source in self.sources.lacking(row)))

    def attempts(self, rows: list[Json]) -> list[str]:
        """The outputs of the downloads that these sets need."""
        return [
            self.attempt.format(source=one)
            for one in self.lacking(rows)
            if self.sources.obtainable(one)
        ]

    def recipe(self, wildcards: Any) -> Json:
        """Without its addresses, as Snakemake logs a job's command."""
        return {
            key: value
            for key, value in self.sources.recipe(wildcards.source).items()
            if key != "addresses"
        }

    def failure(self, source: str) -> str | None:
        """Why this run's download failed: "" if it did not, and None if it has not been tried."""
        outcome = Path(self.attempt.format(source=source))
        return outcome.read_text(encoding="utf-8") if outcome.exists() else None

    def arrived(self, row: Json | None = None) -> bool:
        """Whether a set, by default that of classes, is on disk. Planning waits to know."""
        row = row or self.dataset
        # Redrawing, and a cluster's job, allow only some rules.
        allowed = self.workflow.dag_settings.allowed_rules
        may_download = not allowed or self._renamed("download") in allowed
        # A dry run downloads nothing, so it plans as if every download will succeed.
        if self.workflow.dryrun and may_download:
            return all(map(self.sources.obtainable, self.sources.lacking(row)))
        for source in self.sources.lacking(row) if may_download else []:
            if self.sources.obtainable(source) and self.failure(source) is None:
                self.checkpoints.download.get(source=source)
        return not self.sources.lacking(row)

    def required(self, row: Json) -> list[str]:
        """No inputs, or in a dry run its downloads, where a set cannot be done without."""
        if not self.arrived(row):
            raise NoSuchResultError(" ".join(self.absences([row])))
        return self.attempts([row])

    def absences(self, rows: list[Json] | None = None) -> list[str]:
        """A sentence on each source that these sets, by default all, still lack."""
        sentences = []
        for name in self.lacking(rows or self.wanted_rows()):
            source, failure = self.sources.table[name], self.failure(name)
            cause = f", as its download failed: {failure}" if failure else ""
            sentences.append(
                f"{source['title']} is missing{cause}. "
                f"{self.sources.by_hand(name)} {source.get('terms', '')}".strip()
            )
        return sentences

    def annotated_at_hand(self) -> list[str]:
        ready = [
            name for name, row in self.annotated.items() if self.arrived() and self.arrived(row)
        ]
        return [name for name in ready if self.annotated[name]["teacher"] in ready]

    def has_parts(self) -> bool:
        return self.parts in self.annotated and self.arrived(self.annotated[self.parts])

    def files_of(self, row: Json) -> str:
        """A fingerprint of a set. Of a user's folder, only the files that are read count."""
        if not (row.get("unsorted") or row.get("from_classes")):
            return fingerprint(source_paths(row))(None)
        files = own_files(self.own, row["labels"] if row.get("from_classes") else "meshes")
        entries = [list(map(str, entry)) for entry in self.own] if row.get("unsorted") else []
        return value_digest([entries, fingerprint([(path, "") for path in files])(None)])

    def external(self, kind: str, set_name: str = "") -> dict[str, str]:
        """By their methods' titles, the paths of others' codes, parts, or maps of one set."""
        paths = {
            one.title or name: one.maps.get(set_name) if kind == "maps" else getattr(one, kind)
            for name, one in self.settings.external.items()
        }
        return {title: str(Path(path).expanduser()) for title, path in paths.items() if path}

    def teaching_sets(self) -> list[str]:
        """Those with the landmarks that train DRC's labels."""
        return [
            name
            for name, row in self.wanted_sets().items()
            if row.get("trains") and self.arrived(row)
        ]

    def dissected_sets(self) -> dict[str, Json]:
        """With those that train the SVM for them."""
        rows = {name: self.deformable[name] for name in self.sets_at_hand()}
        return {k: row for k, row in rows.items() if "dissected" in row["shows"] or "trains" in row}

    def sets_at_hand(self) -> list[str]:
        """The deformable sets that can be matched."""
        ready = [name for name, row in self.wanted_sets().items() if self.arrived(row)]
        needs_labels = any(matcher(name).labels for name in self.settings.matching.methods)
        return ready if self.teaching_sets() or not needs_labels else []

    def base_of(self, wildcards: Any) -> Json:
        """The deformable set, or the one that it is made from."""
        return self.deformable[wildcards.set].get("base", self.deformable[wildcards.set])

    def layouts(self, wildcards: Any) -> list[str]:
        """The functions that read a deformable set."""
        rows = self.deformable[wildcards.set], self.base_of(wildcards)
        return [f"datasets.deformable.layouts:read_{row['layout']}" for row in rows]


def _narrowed(row: Json, categories: list[str]) -> Json:
    """Its title says so, as its figures are no longer those of the whole set."""
    whole = {key: value for key, value in row.items() if key not in ("full_size", "official")}
    title = f"{row['title']}, {len(categories)} of its categories"
    return whole | {"title": title, "categories": categories}
