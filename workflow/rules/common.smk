import os
import sys
from pathlib import Path

# In a checkout, the package beside the Snakefile is the one that runs.
SOURCE = Path(workflow.basedir, "pipeline")
if SOURCE.is_dir():
    sys.path.insert(0, str(SOURCE))
    inherited = filter(None, [os.getenv("PYTHONPATH")])
    os.environ.update(PYTHONPATH=os.pathsep.join([str(SOURCE), *inherited]))

from shapecode.datasets.sources import source_paths
from shapecode.support.bundle import PACKAGE, bundled_yaml
from shapecode.support.choices import users_modules
from shapecode.support.digest import value_digest
from shapecode.support.errors import ShapecodeError
from shapecode.support.memory import collect_seldom
from shapecode.support.plugins import allow, root_of, short_name, source_of
from shapecode.support.running.job_server import ADDRESS, CLIENT
from shapecode.support.secrets import AddressFilter
from shapecode.support.settings import resolve_settings
from shapecode.support.wiring import as_json, code, content, exposed, fingerprint, flags


def refuse(reason):
    """A WorkflowError would print the Snakefile's lines around what is the user's to mend."""
    sys.exit(SECRETS.redact(f"error: {reason}"))


logger.addFilter(SECRETS := AddressFilter(config))
collect_seldom()
try:
    SETTINGS = resolve_settings(config)
except ShapecodeError as error:
    refuse(error)

RESULTS = Path(SETTINGS["results"]).expanduser()
WORK, METRICS, LOGS = RESULTS / "work", RESULTS / "metrics", RESULTS / "logs"
ARCHIVE = RESULTS / "archive"
SEED, COMPUTE = SETTINGS["seed"], SETTINGS["compute"]
allow(*users_modules(SETTINGS))
# A task's modules run as programs, and the working folder is not on their import path.
TASK_PATHS = [
    str(exposed(root_of(task), Path(".snakemake/shapecode"))) for task in SETTINGS["extra_tasks"]
]

# Outside conda, `python` in a rule is the interpreter that runs Snakemake, whatever the PATH holds.
if all(method.name != "CONDA" for method in workflow.deployment_settings.deployment_method):
    os.environ.update(SHAPECODE_PYTHON=sys.executable)
    if TASK_PATHS:
        inherited = filter(None, [os.getenv("PYTHONPATH")])
        os.environ.update(PYTHONPATH=os.pathsep.join([*inherited, *TASK_PATHS]))
    # The package's own stages go to the job server, if this run has one.
    os.environ.pop(ADDRESS, None)
    os.environ.update(SHAPECODE_CLIENT=str(CLIENT))
    shell.prefix(
        'set -euo pipefail; python() {{ if [[ -n "${{SHAPECODE_JOBS-}}" && "$*" == "-m shapecode."* ]];'
        ' then set -- -I -S "$SHAPECODE_CLIENT" "$SHAPECODE_JOBS" "$@"; fi;'
        ' "$SHAPECODE_PYTHON" "$@"; }}; '
    )
else:
    # Snakemake drops PYTHONPATH before it activates an environment.
    shown = [str(exposed(PACKAGE, Path(".snakemake/shapecode"))), *TASK_PATHS]
    os.environ.update(SHAPECODE_PATH=os.pathsep.join(shown))
    shell.prefix('set -euo pipefail; export PYTHONPATH="$SHAPECODE_PATH"; ')
# Or a user's own random.py, in the working folder, would be imported by every job.
os.environ.update(PYTHONSAFEPATH="1")
ENVIRONMENT = f"{workflow.basedir}/envs/{'cpu' if COMPUTE['device'] == 'cpu' else 'cuda'}.yaml"
