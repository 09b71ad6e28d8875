"""Reading a cloud of 10 million points, beside Open3D, pandas and laspy, on one thread.

python benchmarks/clouds.py DIR/ModelNet10
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import laspy
import numpy as np

from shapecode.geometry.frame import to_frame
from shapecode.geometry.sampling import sample_surface
from shapecode.io.finding import find_meshes
from shapecode.io.meshes import read_mesh
from shapecode.io.writing import write_ply
from shapecode.support.hardware import cpu_name

POINTS, ROUNDS = 10_000_000, 3
# Each reader's import, and how it gets float64 points (N, 3) from `path`.
READERS = {
    "ours": ("from shapecode.io.shapes import parse_shape", "parse_shape(path).rows"),
    "Open3D": ("import open3d", "np.asarray(open3d.io.read_point_cloud(str(path)).points)"),
    "pandas": ("import pandas", "pandas.read_csv(path, sep=' ', header=None).to_numpy()"),
    "laspy": ("import laspy", "laspy.read(path).xyz"),
}
PEERS = {".xyz": ["Open3D", "pandas"], ".ply": ["Open3D"], ".las": ["laspy"]}
# Each reader first reads a small file of the same kind, so that loading code counts for none.
TIMED = """import json, sys, time, pathlib, laspy, numpy as np; {}
for path in pathlib.Path(sys.argv[1]).with_stem("small"), pathlib.Path(sys.argv[1]):
    started = time.perf_counter()
    points = {}
print(json.dumps([time.perf_counter() - started, len(points), *points[::1000].mean(axis=0)]))"""
INSPECT = "import sys; from shapecode.cli.main import main; main(['inspect', sys.argv[1]])"
PEAK = "\nprint(next(line for line in open('/proc/self/status') if 'VmHWM' in line).split()[1])"


def write_clouds(mesh: Path, count: int, stem: Path) -> None:
    triangles = to_frame(read_mesh(mesh), np.eye(3)).triangles
    points = sample_surface(triangles, count, np.random.default_rng(0))[0].round(6)
    np.savetxt(stem.with_suffix(".xyz"), points, "%.6f")
    write_ply(stem.with_suffix(".ply"), points)
    (header := laspy.LasHeader(point_format=3)).scales = np.full(3, 1e-6)
    (survey := laspy.LasData(header)).xyz = points
    survey.write(stem.with_suffix(".las"))


def output_of(script: str, path: Path) -> list[str]:
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-c", script + PEAK, str(path)]
    return subprocess.check_output(command, env=one_thread, text=True).splitlines()


def measured(reader: str, path: Path) -> tuple[float, float, list[float]]:
    """The best seconds, the peak in MB, and a summary of the points."""
    runs = [output_of(TIMED.format(*READERS[reader]), path) for _ in range(ROUNDS)]
    seconds, *summary = min(json.loads(lines[-2]) for lines in runs)
    return seconds, int(runs[0][-1]) / 1024, summary


def main(meshes: Path) -> None:
    print(f"On {cpu_name()}.\n\n| file | ours | peak, reading | peak, `inspect` | peers |")
    print("| --- " * 5 + "|")
    with tempfile.TemporaryDirectory() as folder:
        for stem, count in (("small", 1000), ("cloud", POINTS)):
            write_clouds(find_meshes(meshes)[0], count, Path(folder, stem))
        for suffix, peers in PEERS.items():
            path, ratios = Path(folder, f"cloud{suffix}"), []
            seconds, peak, summary = measured("ours", path)
            for peer in peers:
                theirs, their_peak, their_summary = measured(peer, path)
                np.testing.assert_allclose(their_summary, summary, atol=1e-9)
                ratios.append(
                    f"{theirs / seconds:.1f} times as fast as {peer} ({their_peak:.0f} MB)"
                )
            whole = int(output_of(INSPECT, path)[-1]) / 1024
            cells = [f"{suffix}, {path.stat().st_size >> 20} MB", f"{seconds:.2f} s"]
            print(
                "|",
                " | ".join([*cells, f"{peak:.0f} MB", f"{whole:.0f} MB", "; ".join(ratios)]),
                "|",
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
