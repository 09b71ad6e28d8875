"""Feed damaged copies of the sample files to our own parsers: `make fuzz MINUTES=30`.

Every input must give a result or a one-line refusal, within the limits on time and memory. The
first input of each kind that does not is kept in the folder named on the command line.
"""

import argparse
import multiprocessing
import os
import random
import re
import resource
import shutil
import signal
import struct
import sys
import tempfile
import time
import traceback
import warnings
from pathlib import Path

TESTS = Path(__file__).parent
SECONDS, BYTES = 10, 4 * 2**30
MESHES = (".obj", ".off", ".ply", ".stl", ".gltf", ".glb")
CLOUDS = (".pcd", ".xyz", ".pts", ".txt", ".csv")
WORDS = [
    *("0", "-1", "1", "3", "255", "65536", "2147483647", "4294967296", "9" * 18, "9" * 400),
    *("nan", "inf", "-inf", "1e308", "1e-320", "1e", "-", ".", "1.5", "0x10", "1/", "//", "\u0661"),
    *("", " ", "\0", "\r", "\n", "\t", '"', ",", ";", "|", "#", "\\", "\ufeff"),
    *("null", "true", "[]", "{}", "[0]", '"a"', "list", "float", "uchar", "binary", "ascii"),
]
TOKEN = re.compile(rb'-?[\d.]+(?:e[-+]?\d+)?|"[^"\n]{0,40}"|\[[^][]*\]|[A-Za-z_]+')


def mutated(content, rng):
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        # Headers decide the most, so half of the changes fall near the start.
        at = rng.randrange(min(len(content), rng.choice([1500, len(content)])) + 1)
        end, word = at + rng.choice([1, 1, 2, 4, 16, 200]), rng.choice(WORDS).encode()
        match rng.randrange(8):
            case 0:
                content = content[:at]
            case 1:
                content = content[:at] + content[end:]
            case 2:
                content = content[:at] + rng.randbytes(end - at) + content[end:]
            case 3:
                content = content[:at] + word + content[at:]
            case 4:
                lines = content.splitlines(keepends=True) or [b""]
                lines.insert(rng.randrange(min(len(lines), 30)), rng.choice(lines))
                content = b"".join(lines)
            case _ if token := TOKEN.search(content, at):
                content = content[: token.start()] + word + content[token.end() :]
    return content


def mutated_glb(content, rng):
    """With its lengths made right again, or hardly any change would get past the container."""
    end = 20 + int.from_bytes(content[12:16], "little")
    text = mutated(content[20:end], rng)
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + content[end:]
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def table_readers():
    from shapecode.datasets.label_files import _listed, read_labels
    from shapecode.datasets.landmark_files import read_landmark_file
    from shapecode.datasets.own import list_shapes

    return [
        lambda path: list_shapes(path, {}),
        lambda path: read_labels(path, {"vertices": path.read_bytes().count(b"\n")}),
        read_landmark_file,
        lambda path: list(_listed(path)),
    ]


def keep(path, kind, failures):
    kept = failures / (re.sub(r"\W+", "-", kind) + path.suffix)
    if not kept.exists():
        print(f"{kept}: {kind}", flush=True)
        shutil.copyfile(path, kept)


def work(seed, until, scratch, failures, count):
    from shapecode.io import columns
    from shapecode.io import rows as lines
    from shapecode.shape.loading import load
    from shapecode.support.errors import ShapecodeError

    def overdue(*_):
        raise TimeoutError

    rng, tables = random.Random(seed), table_readers()
    files = (*TESTS.glob("mesh_files/*/*"), *TESTS.glob("scan_files/*"))
    shapes = sorted(path for path in files if path.suffix.lower() in MESHES + CLOUDS)
    typed = sorted(TESTS.glob("typed_files/*"))
    for path in TESTS.glob("scan_files/*"):  # compiling is not held to the limit on time
        load(path)
    resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))
    signal.signal(signal.SIGALRM, overdue)
    warnings.simplefilter("error")
    while time.time() < until:
        is_table, suffix = rng.random() < 0.1, rng.choice(MESHES + CLOUDS)
        source = rng.choice(
            typed if is_table else [p for p in shapes if p.suffix == suffix] or shapes
        )
        mutate = mutated_glb if source.suffix == ".glb" and rng.random() < 0.8 else mutated
        (path := scratch / f"input{source.suffix}").write_bytes(mutate(source.read_bytes(), rng))
        # The samples are too small for the compiled scanner to be chosen.
        lines.MIN_SCANNED_BYTES = columns.MIN_SCANNED_BYTES = rng.choice([1, 2**13])
        signal.alarm(SECONDS)
        try:
            rng.choice(tables)(path) if is_table else load(path)
        except ShapecodeError as error:
            if len(str(error).splitlines()) > 1 or len(str(error)) > 600:
                keep(path, "long refusal " + re.sub("[^a-z]", "", error.cause)[:12], failures)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            last = [frame for frame in frames if "shapecode" in frame.filename][-1]
            keep(path, f"{type(error).__name__} {Path(last.filename).stem} {last.name}", failures)
        signal.alarm(0)
        path.unlink()
        count.value += 1


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("failures", type=Path)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--seed", type=int, default=0)
    failures, minutes, seed = vars(parser.parse_args()).values()
    failures.mkdir(parents=True, exist_ok=True)
    until, count = time.time() + 60 * minutes, multiprocessing.Value("q", lock=False)
    with tempfile.TemporaryDirectory() as folder:
        # Kernels with bounds checks must not mix with the usual ones.
        os.environ.update(NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=folder, OMP_NUM_THREADS="1")
        while time.time() < until:
            seed += 1
            arguments = seed, until, Path(folder), failures, count
            (worker := multiprocessing.Process(target=work, args=arguments)).start()
            worker.join()
            if worker.exitcode:
                if not (path := next(Path(folder).glob("input.*"), None)):
                    sys.exit("the fuzzer itself failed")
                keep(path, f"crash {worker.exitcode}", failures)
                path.unlink()
    kinds = len(list(failures.iterdir()))
    print(f"{count.value:,} inputs, {kinds} kinds of failure")
    sys.exit(bool(kinds))


if __name__ == "__main__":
    main()
