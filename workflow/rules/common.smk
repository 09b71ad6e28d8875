import json
import os
import re
import sys
from pathlib import Path

# In a checkout, the package beside the Snakefile is the one that runs.
SOURCE = Path(str(workflow.current_basedir)).parents[1] / "pipeline"
if (SOURCE / "shapecode").is_dir():
    sys.path.insert(0, str(SOURCE))
    inherited = filter(None, [os.getenv("PYTHONPATH")])
    os.environ.update(PYTHONPATH=os.pathsep.join([str(SOURCE), *inherited]))

from shapecode.representations import ADDED, path_of
from shapecode.runner.contents import Contents, Text, showing
from shapecode.runner.data import Data
from shapecode.runner.runs import Runs, of, of_runs
from shapecode.runner.session import Session, refusing
from shapecode.runner.settings import refuse_settings
from shapecode.runner.wiring import as_json, code, content, folders_fingerprint, stage
from shapecode.support.bundle import ROOT
from shapecode.support.plugins import source_of

with refusing(config):
    SESSION = Session(workflow, config)
    CONFIG, RESULTS = SESSION.settings, SESSION.results
    WORK, METRICS, LOGS, ARCHIVE = (
        RESULTS / name for name in ("work", "metrics", "logs", "archive")
    )
    DATA = Data(CONFIG, WORK, workflow, checkpoints)
    SESSION.announce(DATA)
RUN_STAGE = SESSION.stage_command(shell)

RUNS = Runs(CONFIG)
CONTENTS = Contents(DATA, RUNS, rules, METRICS / "provenance.json")
show, show_task, arrived = CONTENTS.show, CONTENTS.show_task, DATA.arrived

SETTINGS = CONFIG.plain()  # as a dictionary, with the sections of a user's own tasks
SEED, RASTERS, NAMES = CONFIG.seed, CONFIG.used_rasters, list(CONFIG.used_rasters)
VARIANTS, COMPARED, LEAD = CONFIG.variants, CONFIG.compared, RUNS.lead
SHARDS = range(CONFIG.compute.shards)
PUBLISHED = dict(published=f"{ROOT}/config/published_unicode.yaml")
ENVIRONMENT = f"{ROOT}/envs/{'cpu' if CONFIG.compute.device == 'cpu' else 'cuda'}.yaml"
# For the rules that can use a GPU. A profile's own resources take precedence.
ON_GPU = {"device": CONFIG.compute.device}
if CONFIG.compute.gpu_partition:
    ON_GPU["slurm_partition"] = CONFIG.compute.gpu_partition
FOR_HEADS = ON_GPU | {"gpu": 1} if CONFIG.compute.heads_on_gpu else {"device": "cpu"}


wildcard_constraints:
    variant="|".join(RUNS.plans),
    heads="|".join(name + tag for name in RUNS.head_names for tag in RUNS.tags),
    tag=r"(-seed\d+)?",
    shard=r"\d+",
    code="ready|geometric",
    collection="|".join(DATA.collections),
    shapes="|".join(CONFIG.sets("annotated")),
    set="|".join(CONFIG.sets("deformable")),
    method="|".join(map(re.escape, CONFIG.matching.methods)),
    name=r"\w+",
    external=r"\w+",
