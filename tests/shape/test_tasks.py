"""Each content is worked on once, and a result is never served for another."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import trimesh

from shapecode.api import Library
from shapecode.collection import Collection
from shapecode.embedders.untrained import Geometric
from shapecode.shape import tasks
from small_sets import class_folders, moved, rows, written


@pytest.fixture
def worked(tmp_path, monkeypatch):
    """The names of the files that were encoded."""
    names, embed_one = [], Geometric.embed_one

    def counted(embedder, shape):
        names.append(shape.path.name)
        if shape.path.name == "stop.off":
            raise KeyboardInterrupt
        return embed_one(embedder, shape)

    monkeypatch.setenv("SHAPECODE_CACHE", str(tmp_path / ".cache"))
    monkeypatch.setattr(tasks, "SETTLED_SECONDS", 0)
    monkeypatch.setattr(Geometric, "embed_one", counted)
    return names


def codes(place, **options):
    return Library("geometric", **options).encode(place).codes


def test_only_new_content_costs_anything_and_an_interrupted_run_loses_nothing(tmp_path, worked):
    first = written(tmp_path / "a.off", "chair")
    written(stop := tmp_path / "stop.off", "mug")
    with pytest.raises(KeyboardInterrupt):
        codes(tmp_path)
    stop.rename(tmp_path / "b.off")
    shutil.copy(first, tmp_path / "copy.off")
    before = codes(tmp_path)
    np.testing.assert_array_equal(codes(tmp_path), before)
    assert worked == ["a.off", "stop.off", "b.off"] and (before[0] == before[2]).all()
    codes(first, keep_clutter=True)
    assert len(worked) == 4


def test_an_edit_is_seen_with_the_same_size_and_time_or_in_a_file_beside_the_shape(
    tmp_path, worked
):
    (path := tmp_path / "a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    before, stat = codes(path), path.stat()
    path.write_text(path.read_text().replace("v 1", "v 9"))
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert np.linalg.norm(codes(path) - before) > 0.1
    (tmp_path / "b.vert").write_text("0 0 0\n1 0 0\n0 1 0\n0 0 5\n")
    seen = []
    for faces in ("1 2 3\n", "1 2 4\n"):
        (tmp_path / "b.tri").write_text(faces)
        seen.append(codes(tmp_path / "b.vert"))
    assert np.linalg.norm(seen[0] - seen[1]) > 0.1


def test_a_bad_file_and_clutter_are_told_of_every_time(tmp_path, worked, capsys):
    mesh = moved(written(tmp_path / "a.off", "chair"))
    cloud = trimesh.sample.sample_surface(mesh, 3000, seed=0)[0]
    np.savetxt(tmp_path / "scan.xyz", np.vstack([cloud, [np.nan] * 3]))
    (tmp_path / "bad.off").write_text("OFF\n3 1 0\n")
    for _ in range(2):
        found, said = rows(capsys, "encode", tmp_path, "--code", "geometric", status=1)
        assert len(found) == 2 and said.count("bad.off") == 1 and "scan.xyz: left out" in said
    assert worked == ["a.off", "scan.xyz"]


def test_a_cache_that_is_damaged_or_cannot_be_made_costs_only_time(
    tmp_path, worked, monkeypatch, capsys
):
    expected = codes(path := written(tmp_path / "a.off", "chair"))
    next(tmp_path.glob(".cache/*.sqlite")).write_bytes(b"not a database" * 100)
    np.testing.assert_array_equal(codes(path), expected)
    monkeypatch.setenv("SHAPECODE_CACHE", str(path / "cache"))
    np.testing.assert_array_equal(codes(path), expected)
    assert capsys.readouterr().err.count("nothing is kept for next time") == 2


def test_a_result_that_is_damaged_in_the_cache_is_made_again(tmp_path, worked):
    expected = codes(path := written(tmp_path / "a.off", "chair"))
    database, stored = next(tmp_path.glob(".cache/*.sqlite")), expected.astype("<f2").tobytes()
    database.write_bytes(database.read_bytes().replace(stored, bytes(len(stored))))
    np.testing.assert_array_equal(codes(path), expected)
    assert worked == ["a.off"] * 2


def test_processes_give_what_one_does(tmp_path, monkeypatch):
    paths, results, errors = [*class_folders(tmp_path, [0]), tmp_path / "absent.off"], [], []
    monkeypatch.setattr(Geometric, "jobs_per_worker", 1)
    for cores in (1, 2):
        monkeypatch.setattr(tasks, "core_count", lambda cores=cores: cores)
        results.append(
            Collection(
                paths, Geometric(), False, errors.append, tmp_path / f"{cores}.sqlite"
            ).records
        )
    assert results[0].tobytes() == results[1].tobytes() and len(results[0]) == 3
    assert [error.path for error in errors] == paths[-1:] * 2


EMBEDDER = """
import sys
from dataclasses import dataclass
import numpy as np
from shapecode.api import Embedder

@dataclass(frozen=True)
class Extents(Embedder):
    power: float = 1
    size = 3

    def embed_one(self, shape):
        print("embedded", file=sys.stderr)
        return self.record(code=np.ptp(shape.surface.vertices, axis=0) ** self.power + 0)
"""


def test_a_new_embedder_is_cached_until_its_settings_or_its_code_change(tmp_path):
    def run(power):
        codes = f"api.Collection('a.off', mine.Extents({power})).codes"
        program = f"import mine, shapecode.api as api; print({codes}.sum())"
        done = subprocess.run(
            [sys.executable, "-B", "-c", program],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=True,
        )
        return float(done.stdout), "embedded" in done.stderr

    trimesh.creation.box([1, 2, 3]).export(tmp_path / "a.off")
    (tmp_path / "mine.py").write_text(EMBEDDER)
    assert [run(1), run(1), run(2)] == [(6, True), (6, False), (14, True)]
    (tmp_path / "mine.py").write_text(EMBEDDER.replace("+ 0", "+ 1"))
    assert run(1) == (9, True)
