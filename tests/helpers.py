import json
import os
import re
import shutil
import subprocess
import sys
from copy import deepcopy
from functools import cache, reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pytest
import trimesh
import yaml
from scipy.spatial import KDTree

from shapecode.datasets.generated import BUILDERS
from shapecode.datasets.generated.creatures import SPECIES
from shapecode.geometry.frame import to_frame
from shapecode.geometry.mesh import Mesh
from shapecode.geometry.primitives import join
from shapecode.io import shapes as shape_files
from shapecode.io.reading import reading
from shapecode.runner.idle_settings import idle_settings
from shapecode.runner.settings import checked_settings, merged, resolve_settings
from shapecode.support.errors import ShapecodeError

TESTS = Path(__file__).parent
MESH_FILES = TESTS / "mesh_files"
SCAN_FILES = TESTS / "scan_files"
DEFAULTS = resolve_settings({}).plain()
OVERLAY = yaml.safe_load((TESTS / "tiny.yaml").read_text())
TINY = resolve_settings(OVERLAY).plain()


def mesh_of(vertices, faces):
    return Mesh(np.asarray(vertices, float), np.asarray(faces), np.arange(len(faces)))


def generated_mesh(label, seed=0):
    solids = BUILDERS[label](np.random.default_rng(seed)).solids
    return to_frame(mesh_of(*join(solids)), np.eye(3))


@cache
def creature(species="biped", pose=0):
    """A posed creature, and for each vertex the vertex at its mirror image."""
    skeleton = SPECIES[species](np.random.default_rng(0), 0.035)
    vertices, faces, _ = skeleton.skin(0.035)
    mirrored = KDTree(vertices).query(vertices * [-1, 1, 1])[1]
    return mesh_of(skeleton.pose(vertices, np.random.default_rng(pose)), faces), mirrored


def ball(subdivisions=4):
    sphere = trimesh.creation.icosphere(subdivisions)
    return mesh_of(sphere.vertices, np.array(sphere.faces))


def real_data(relative):
    """A file of a real data set. The test is skipped if it is not at hand."""
    path = Path(os.environ.get("SHAPECODE_DATA", "data"), relative)
    if not path.exists():
        pytest.skip(f"set SHAPECODE_DATA to a folder that holds {relative}")
    return path


def shrunk(settings):
    """`settings` on top of as much of the tiny overlay as their study has a use for."""
    user = merged(deepcopy(OVERLAY), settings)
    try:
        whole = checked_settings(user)
    except ShapecodeError:  # the test wants to see the workflow refuse them
        return user
    for name in idle_settings(whole, user):
        *sections, key = name.split(".")
        if key not in reduce(lambda tree, part: tree.get(part, {}), sections, settings):
            del reduce(getitem, sections, user)[key]
    return user


def start_workflow(
    folder,
    settings,
    *words,
    environment=None,
    program=(sys.executable, "-m", "shapecode.cli.main"),
    command="run",
):
    """On the tiny overlay and then `settings`, in a bare environment."""
    (folder / "settings.json").write_text(json.dumps(shrunk(settings)))
    files = ["--configfile", "settings.json"]
    bare = {
        "PYTHONPATH": str(TESTS.parent / "pipeline"),
        "PATH": "/usr/bin:/bin",
        "HOME": str(folder),
        "CUDA_VISIBLE_DEVICES": "",
    }
    return subprocess.Popen(
        [*program, command, *words, "--cores", "2", *files],
        cwd=folder,
        env=bare | (environment or {}),
        text=True,
        errors="replace",
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )


def run_workflow(*arguments, **options):
    run = start_workflow(*arguments, **options)
    printed, _ = run.communicate()
    return subprocess.CompletedProcess(run.args, run.returncode, printed)


def compiled_latex(tables, folder, packages="booktabs"):
    """Put the tables in one document, and give the labels that pdfLaTeX found in it."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex, with booktabs")
    folder.mkdir()
    body = "".join(path.read_text(encoding="utf-8") + "\\clearpage\n" for path in tables)
    opening = rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}\listoftables"
    (folder / "all.tex").write_text(f"{opening}\n{body}\\end{{document}}\n", encoding="utf-8")
    words = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    for _ in range(2):  # the second reads the captions back
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-3000:]
    assert not re.search(r"Overfull .* in paragraph|too large", done.stdout), done.stdout[-6000:]
    return re.findall(r"\\newlabel\{(.*?)\}", (folder / "all.aux").read_text(errors="replace"))


def read_shape(path):
    """What a file holds, before any clutter is looked for."""
    with reading(path, shape_files.SUFFIXES):
        return shape_files.parse_shape(path)
