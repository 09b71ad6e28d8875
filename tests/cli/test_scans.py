"""Scans, and folders as people really have them."""

import errno
import json
import os
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from helpers import MESH_FILES, SCAN_FILES, creature
from shapecode.cli.main import main
from shapecode.geometry.neighbours import chamfer
from shapecode.io.shapes import CLOUD_PARSERS
from shapecode.io.writing import write_ply
from shapecode.metrics.likeness import intersection_over_union
from shapecode.storage.rasters import RasterStore

MESHES = ["count_zero", "draco", "far_speck", "morphed", "skinned", "unused_nan"]
UNTIDY = {
    "far_speck",
    "flying_points",
    "nan_pixels",
    "on_the_floor",
    "points_and_cameras",
    "zero_pixels",
}


def test_every_scan_gives_its_clean_twins_rasters(tmp_path, capsys):
    assert main(["rasterise", str(SCAN_FILES), "-o", str(tmp_path / "a.zarr")]) == 0
    made = dict(RasterStore(tmp_path / "a.zarr"))
    assert len(made) == len(list(SCAN_FILES.iterdir())) == 22
    notes = capsys.readouterr().err
    for path in SCAN_FILES.iterdir():
        twin = "clean.obj" if path.stem in MESHES or path.name == "clean.obj" else "clean.xyz"
        ours, clean = made[str(path)], made[str(SCAN_FILES / twin)]
        # Another order gives another sample, and the feet's soles go with the floor.
        exact = path.stem not in ("draco", "flying_points", "on_the_floor")
        apart = chamfer(ours["points"][None], clean["points"][None])
        alike = intersection_over_union(ours["voxels"][None], clean["voxels"][None])
        assert apart < (1e-3 if exact else 0.04) and alike > (0.98 if exact else 0.75), path
        assert (f"{path}: left out" in notes) == (path.stem in UNTIDY)


def test_clutter_can_be_kept(capsys):
    names = ["on_the_floor.ply", "far_speck.obj", "zero_pixels.ply", "nan_pixels.ply"]
    assert (
        main(["inspect", *(str(SCAN_FILES / name) for name in names), "--json", "--keep-clutter"])
        == 0
    )
    floor, speck, zeros, missed = map(json.loads, capsys.readouterr().out.splitlines())
    assert (floor["points"], speck["faces"], zeros["points"]) == (7000, 73, 4800)
    assert (missed["points"], missed["left_out"]) == (3000, {"invalid points": 1800})


def test_inspect_takes_voxels(tmp_path, capsys):
    np.save(tmp_path / "a.npy", np.tri(8)[:, :, None].repeat(6, axis=2))
    assert main(["inspect", str(tmp_path)]) == 0
    assert capsys.readouterr().out.endswith("a.npy: 216 voxels, grid 8 × 8 × 6\n")


def test_what_looks_like_a_shape_is_read_or_named_and_all_else_is_passed_over(tmp_path, capsys):
    shutil.copy(SCAN_FILES / "headed_table.csv", tmp_path)
    named = {
        "a.FBX": "?",
        **dict.fromkeys(["a.ply.gz", "scans.ZIP", "ct.nii", "ct.nii.gz", "ct.nrrd", "b.tar"], "?"),
        "few.txt": "1 2 3\n4 5 6",
        "gps.csv": "lat,lon,h\n1,2,3",
    }
    silent = {
        "README.txt": "Scans of 3 chairs",
        "labels.csv": "path,label\na.obj,1",
        "map.txt": "1\n2",
        "a_keypoints.csv": "name,x,y,z\na,1,2,3",
    }
    for name, text in (named | silent).items():
        (tmp_path / name).write_text(text)
    assert main(["inspect", str(tmp_path)]) == 0
    printed = capsys.readouterr()
    assert printed.out.count("\n") == 1 and "3000 points" in printed.out
    assert printed.err.count("passed over") == len(named) and all(
        name in printed.err for name in named
    )


def test_folders_nested_deeper_than_python_recurses(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = ["/".join("a" * depth) for depth in range(1, 1101)]
    try:
        list(map(os.mkdir, folders))
    except OSError:
        pytest.skip("this system's paths are too short")
    else:
        shutil.copy(MESH_FILES / "ok/off_plain.off", folders[-1])
        assert main(["inspect", "a"]) == 0 and "12 vertices" in capsys.readouterr().out
    finally:
        os.system("rm -rf a")  # pytest's own cleaning recurses


def test_running_out_of_memory_loses_only_that_file(monkeypatch, capsys):
    monkeypatch.setitem(CLOUD_PARSERS, ".xyz", lambda path: np.empty(2**58))
    assert main(["inspect", str(SCAN_FILES / "clean.xyz"), str(SCAN_FILES / "clean.obj")]) == 1
    printed = capsys.readouterr()
    assert "clean.xyz: needs more memory" in printed.err and "72 faces" in printed.out


def test_a_scan_on_its_floor_is_matched_in_the_files_numbering(tmp_path, capsys):
    mesh, _ = creature()
    (_, low, _), reach = mesh.bounds[0], 2 * np.ptp(mesh.bounds, axis=0).max()
    floor = [(x, low, z) for x in (-reach, reach) for z in (-reach, reach)]
    write_ply(tmp_path / "a.ply", mesh.vertices, mesh.faces)
    faces = np.r_[[[1, 2, 3], [2, 4, 3]], mesh.faces + 5]
    write_ply(tmp_path / "b.ply", np.r_[[[np.nan] * 3], floor, mesh.vertices], faces)
    assert (
        main(
            [
                "match",
                *(str(tmp_path / name) for name in ("b.ply", "a.ply")),
                "-o",
                str(tmp_path / "map.txt"),
            ]
        )
        == 0
    )
    found = mesh.vertices[np.loadtxt(tmp_path / "map.txt", int)[5:]]
    assert np.linalg.norm(found - mesh.vertices, axis=1).mean() < 0.01 * reach
    assert "b.ply: left out faces of a floor" in capsys.readouterr().err


def test_a_full_disk_that_a_library_meets_is_named(tmp_path, monkeypatch, capsys):
    def full(path):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    monkeypatch.setattr("shapecode.cli.reading._facts", full)
    assert main(["inspect", str(SCAN_FILES / "clean.obj")]) == 1
    assert capsys.readouterr().err == f"error: {tmp_path}: No space left on device\n"
