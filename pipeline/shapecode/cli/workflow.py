import os
import shlex
import sys
from pathlib import Path
from typing import NoReturn

from shapecode.support.bundle import ROOT, SNAKEFILE

DRAWING_RULES = ["all", "table", "seed_table", "figure", "report"]


def run(arguments: list[str], redraw: bool) -> NoReturn:
    """Become Snakemake, so that signals and the exit status are its own."""
    allowed = ["--allowed-rules", *DRAWING_RULES] if redraw else []
    # -P, or a user's own random.py in this folder would be imported.
    command = [
        sys.executable,
        "-P",
        "-m",
        "snakemake",
        *allowed,
        "--rerun-incomplete",  # what a killed run left half written
        "--snakefile",
        str(SNAKEFILE),
    ]
    if "--verbose" not in arguments:
        typed = ["shapecode", "redraw" if redraw else "run", *arguments]
        os.environ["SHAPECODE_TYPED"] = shlex.join(typed)
    os.execv(sys.executable, command + list(map(_bundled_profile, arguments)))


def _bundled_profile(word: str) -> str:
    """Let `--profile workflow/profiles/NAME` work from any folder, as it does in a checkout."""
    bundled = word.startswith("workflow/profiles/") and not Path(word).exists()
    return str(ROOT / word) if bundled else word
