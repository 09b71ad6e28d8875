"""One run of the `paper` study for many tests: from a local server, with a toy of each plug-in.

It runs in a copy of the project, which the tests may edit.
"""

import hashlib
import html
import re
import shutil
from contextlib import contextmanager
from copy import deepcopy

import miniature
from helpers import TESTS, run_workflow
from loopback import TOKEN, hub_environment
from shapecode.runner.settings import merged
from shapecode.support.bundle import ROOT

RESULTS = "my results; $HOME"
SETS = ["scape", "tosca", "samba", "pfarm", "cuts", "noise"]  # those with pairs
METHODS = ["drc", "drc_unlabelled", "ravac", "drape", "toys.nearest"]
VARIANTS = [
    "joint",
    "solo",
    "no_embedding",
    "no_translation",
    "no_classification",
    "refined",
    "mine",
]
TOYS = {
    "variants": VARIANTS,
    "mine": {"tasks": False, "epochs": 1, "encoders": {"points": "toys.mean_encoder"}},
    "representations": ["voxels", "points", "views", "toys.heights"],
    "rasters": {"heights": {"bins": 64}},
    "matching": {"methods": METHODS, "toys.nearest": {"power": 2}},
    "extra_tasks": ["toys.lengths"],
    "lengths": {"order": 1},
}


class Project:
    def __init__(self, folder, server):
        self.folder, self.results, self.server = folder, folder / RESULTS, server
        for name in ("config", "envs", "pipeline", "workflow"):
            shutil.copytree(ROOT / name, folder / name)
        shutil.copy(ROOT / "Snakefile", folder)
        shutil.copytree(TESTS / "toys", folder / "toys")
        (folder / "my data").mkdir()
        (folder / "my data/BHCP.zip").write_bytes(miniature.bhcp())
        hub, others = miniature.published()
        server.files |= hub | {f"/{name}": content for name, content in others.items()}
        server.faults["/topkids"], server.faults["/samba"] = ["page"] * 99, ["cut"]
        downloads = {
            "enabled": True,
            "retries": 1,
            "addresses": {
                name: f"{server.address}/{name}?key={TOKEN}" for name in [*others, "topkids"]
            },
            "checksums": {
                name: f"sha256:{hashlib.sha256(data).hexdigest()}" for name, data in others.items()
            },
        }
        self.settings = deepcopy(TOYS) | {
            "study": "paper",
            "data": "my data",
            "results": RESULTS,
            "downloads": downloads,
            "library": {"sets": ["psb_retrieval"]},
            "compute": {"shards": 2, "training_threads": 1},
        }

    def run_from_nothing(self):
        """First with a host that is dead, and then without its set."""
        self.first_plan, self.first_requests = self.run("--dry-run"), len(self.server.requests)
        self.run("data", status=1)
        (self.folder / "downloads/T_samba").rename(self.folder / "fetched again")
        # FAUST has been fetched, but its 190 pairs would take too long.
        sets = self.settings["matching"]["sets"] = [*SETS, "psb_human", "psb_fourleg", "topkids"]
        self.printed, self.incomplete_page = self.run(status=1), self.page()
        self.first_shown = self.shown
        self.second_jobs = jobs_in(self.run(status=1))
        sets.remove("topkids")
        self.run()

    def page(self):
        page = (self.results / "report.html").read_text(encoding="utf-8")
        return html.unescape(page.partition("<script")[0])

    def call(self, *words, command="run", **changes):
        environment = hub_environment(self.server, self.folder / "hub")
        environment["PYTHONPATH"] = str(self.folder / "pipeline")
        settings = merged(self.settings, changes)
        return run_workflow(self.folder, settings, *words, environment=environment, command=command)

    def run(self, *words, status=0, **options):
        """What it printed, and then what it added to the run's log."""
        log = self.results / "logs/run.log"
        earlier = log.stat().st_size if log.exists() else 0
        done = self.call(*words, **options)
        assert done.returncode == status, done.stdout[-6000:]
        self.shown = done.stdout
        return done.stdout + (
            log.read_bytes()[earlier:].decode(errors="replace") if log.exists() else ""
        )

    def plan(self, *words, **options):
        return jobs_in(self.run(*words, "--dry-run", **options))

    @contextmanager
    def edited(self, *edits):
        """As if definitions, each given by its file and name, had been rewritten."""
        paths = [
            self.folder / ("" if file.startswith("toys") else "pipeline/shapecode") / file
            for file, _ in edits
        ]
        sources = [path.read_text(encoding="utf-8") for path in paths]
        for path, (_, name) in zip(paths, edits, strict=True):
            with path.open("a", encoding="utf-8") as file:
                file.write(f"{name} = None\n")
        try:
            yield
        finally:
            for path, source in zip(paths, sources, strict=True):
                path.write_text(source, encoding="utf-8")


def jobs_in(printed):
    """Each is named by its log file."""
    return set(re.findall(r"^\s+log: .*/logs/(.*)\.log$", printed, re.MULTILINE))
