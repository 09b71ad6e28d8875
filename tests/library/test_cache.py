"""Each content is worked on once, and a result is never served for another."""

import os
import shutil

import numpy as np
import pytest
import trimesh

from collection import class_folders, moved, rows, written
from shapecode.api import Library
from shapecode.support.wiring import code


@pytest.fixture
def worked(tmp_path, monkeypatch):
    """The names of the files that were encoded."""
    names, record = [], code.record

    def counted(given, *more):
        names.append(given.path.name)
        if given.path.name == "stop.off":
            raise KeyboardInterrupt
        return record(given, *more)

    monkeypatch.setenv("SHAPECODE_CACHE", str(tmp_path / ".cache"))
    monkeypatch.setattr(sources, "SETTLED_SECONDS", 0)
    monkeypatch.setattr(code, "record", counted)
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


def test_processes_give_what_one_does(tmp_path, monkeypatch):

    paths = [*class_folders(tmp_path, [0]), tmp_path / "absent.off"]
    jobs, results, errors = [sources.Job((str(path),), (None,)) for path in paths], [], []
    for cores in (1, 2):
        monkeypatch.setattr(computing, "core_count", lambda cores=cores: cores)
        options = Options("geometric", database=f"{cores} cores")
        work = encoding("geometric")._replace(per_worker=1)
        results.append(computing.computed(work, jobs, options, errors.append))
    assert results[0] == results[1] and list(map(bool, results[0])) == [True, True, True, False]
    assert [error.path for error in errors] == paths[-1:] * 2
