"""The step as a GPU runs it. What a CPU can check of it comes first."""

import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from warnings import warn

import numpy as np
import pytest
import torch

from shapecode.geometry.local_features import FEATURES
from shapecode.representations.points import networks as points
from shapecode.representations.voxels import fine_networks
from shapecode.studies.settings import CorrespondenceSettings, SegmentationSettings
from shapecode.studies.unicode.keypoints import descriptor
from shapecode.studies.unicode.segmentation import fit_point_code, part_decoders
from shapecode.support import hardware
from shapecode.support.errors import ShapecodeError
from shapecode.training import devices
from shapecode.training.runtime import Runtime, generator
from shapecode.training.settings import PointCodeSettings, Variant
from shapecode.training.step import Step
from tiny_training import CPU, NAMES, NOISE, kill_during_step, objective, random_shapes, trainer

SOLO = Variant(translation=False, embedding=False, shared_linear_layer=False)
CUDA = torch.device("cuda")


@pytest.fixture
def shapes():
    return random_shapes()


def test_the_gpu_commands_need_only_torch_numpy_and_zarr():
    script = (
        "import sys; sys.path += ['tests', 'benchmarks']; import tiny_training, gpu;"
        "others = {'numba', 'pandas', 'scipy', 'safetensors', 'jsonschema'} & set(sys.modules);"
        "sys.exit(sorted(others) or 0)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def one_step(shapes, runtime, variant="joint"):
    step, device = (
        Step(objective(variant, SOLO if variant == "solo" else None), runtime),
        runtime.device,
    )
    weights = {f"{a}>{b}": torch.ones((), device=device) for a in NAMES for b in NAMES}
    batch = shapes.resident_on(device).batch(torch.arange(8, device=device), device)
    return lambda: step(batch, weights, generator(0), 0, 9)


def numbers(terms):
    return {name: value.item() for name, value in terms.items() if "accuracy" not in name}


@pytest.mark.parametrize("variant", ["joint", "solo", "refined"])
def test_a_step_reads_no_value_back(shapes, variant):
    # A meta tensor has no values, so anything that would stall a GPU raises here.
    terms = one_step(shapes, Runtime(torch.device("meta")), variant)()
    assert all(term.is_meta for term in terms.values())


@pytest.mark.parametrize("variant", ["joint", "refined"])
def test_the_step_traces_as_one_graph_with_the_same_losses(shapes, monkeypatch, variant):
    plain = numbers(one_step(shapes, Runtime(), variant)())
    compile_step = torch.compile
    monkeypatch.setattr(
        torch,
        "compile",
        lambda work, mode, **options: compile_step(work, backend="eager", **options),
    )
    traced = numbers(one_step(shapes, Runtime(compiled=True), variant)())
    assert traced == pytest.approx(plain, rel=1e-4)


def test_mixed_precision_gives_nearly_the_same_losses(shapes):
    plain, mixed = (numbers(one_step(shapes, Runtime(mixed=mix))()) for mix in (False, True))
    assert mixed == pytest.approx(plain, rel=0.03) and mixed != plain


def test_the_gpus_chamfer_agrees_with_the_cpus(monkeypatch):
    decoded, truth = torch.rand(2, 3, 200, 3, generator=generator(0))
    expected = points.distance(decoded, truth)
    monkeypatch.setattr(points, "plain_cpu", lambda _: False)
    torch.testing.assert_close(points.distance(decoded, truth), expected)


def test_jobs_take_different_gpus_and_a_killed_job_frees_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    script = "from shapecode.training.devices import claim_one;"
    script += "print(claim_one('ab'), flush=True); input()"
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    jobs = []
    for expected in (b"0\n", b"1\n", None):
        jobs.append(subprocess.Popen([sys.executable, "-c", script], **pipes))
        assert expected is None or jobs[-1].stdout.readline() == expected
    assert b"waiting" in jobs[2].stderr.readline()
    jobs[1].kill()
    assert jobs[2].stdout.readline() == b"1\n"
    for job in jobs:
        job.communicate(b"\n")


@pytest.mark.gpu
def test_gpu_losses_agree_with_the_cpus(shapes):
    cpu, gpu = (
        objective().to(device)(shapes.batch(torch.arange(8), device), NOISE.to(device)).as_numbers()
        for device in (CPU, CUDA)
    )
    assert gpu == pytest.approx(cpu, rel=0.01)


@pytest.mark.gpu
@pytest.mark.parametrize("variant", ["joint", "refined"])
def test_the_tuned_step_agrees_with_the_plain_one_and_never_waits_for_the_gpu(shapes, variant):
    plain, tuned = (one_step(shapes, Runtime(CUDA, on, on), variant) for on in (False, True))
    for _ in range(4):  # graphs are recorded in the first three
        assert numbers(tuned()) == pytest.approx(numbers(plain()), rel=0.1, abs=0.01)
    torch.cuda.set_sync_debug_mode("error")
    try:
        tuned()
    finally:
        torch.cuda.set_sync_debug_mode("default")


@pytest.mark.gpu
@pytest.mark.parametrize(("first", "second"), [(CPU, CUDA), (CUDA, CPU)])
def test_a_run_resumes_on_another_device(shapes, tmp_path, first, second):
    whole = trainer(shapes).fit(tmp_path / "whole", "test")
    with pytest.raises(KeyboardInterrupt):
        kill_during_step(trainer(shapes, first), 4).fit(tmp_path / "moved", "test")
    moved = trainer(shapes, second).fit(tmp_path / "moved", "test")
    assert len(moved.hardware) == 2
    assert moved.best_score == pytest.approx(whole.best_score, rel=0.2)


@pytest.fixture
def v100(monkeypatch):
    """A GPU that torch sees, but has no kernels for."""
    answers = {
        "is_available": True,
        "device_count": 1,
        "get_arch_list": ["sm_75", "sm_100", "compute_120"],
        "get_device_capability": (7, 0),
        "get_device_name": "Tesla V100",
    }
    for name, answer in answers.items():
        monkeypatch.setattr(torch.cuda, name, lambda *_, answer=answer: answer)
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: True)
    monkeypatch.setattr(hardware, "NVIDIA_FILES", [Path("/absent"), Path(__file__)])
    for name in devices.ALLOTTED:
        monkeypatch.delenv(name, raising=False)


def test_a_job_that_asked_for_a_gpu_it_cannot_use_fails_saying_why(v100, monkeypatch, capsys):
    assert devices.pick_device("auto") == CPU and "Tesla V100" in capsys.readouterr().err
    with pytest.raises(ShapecodeError, match=r"no kernels for the Tesla V100.*CUDA 12\.6"):
        devices.pick_device("cuda")
    monkeypatch.setenv("SLURM_JOB_GPUS", "0")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: warn("old driver", stacklevel=1))
    with pytest.raises(ShapecodeError, match="old driver"):
        devices.pick_device("auto")
    assert devices.pick_device("cpu") == CPU


@pytest.mark.gpu
def test_a_gpu_that_works_is_picked():
    assert devices.pick_device("auto").type == "cuda"


def cards(monkeypatch, *capabilities):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(capabilities))
    monkeypatch.setattr(
        torch.cuda, "get_device_capability", lambda at: capabilities[getattr(at, "index", at)]
    )


def test_only_the_cards_that_the_build_can_run_are_used(v100, monkeypatch):
    cards(monkeypatch, (6, 1), (7, 5), (8, 0), (10, 3), (13, 0))
    assert devices.usable_gpus()[0] == [1, 3, 4] and devices.pick_device("cuda").index == 1
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a"])
    assert devices.usable_gpus()[0] == [1]


def test_jobs_share_a_card_only_once_every_card_has_one(monkeypatch, tmp_path):
    monkeypatch.setenv(hardware.JOBS_PER_GPU, "2")
    monkeypatch.setattr(devices.tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(devices, "_held", [])
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda at: SimpleNamespace(uuid=at))
    monkeypatch.setattr(torch.cuda, "set_device", lambda _: None)
    assert [devices.claim_gpu.__wrapped__((1, 3)).index for _ in range(4)] == [1, 3, 1, 3]


def test_a_gpu_compiles_only_long_runs_with_a_compiler_and_mixes_only_where_allowed(
    v100, monkeypatch, capsys
):
    cards(monkeypatch, (7, 5))
    monkeypatch.setattr(devices, "pick_device", lambda *_, **__: torch.device("cuda", 0))
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: True)
    monkeypatch.setenv("CC", sys.executable)
    monkeypatch.setattr(devices.sysconfig, "get_path", lambda _: "/absent")
    assert devices.pick_runtime("cuda", "auto", "auto", False, 168)[1:] == (False, False)
    assert capsys.readouterr().err == ""
    assert devices.pick_runtime("cuda", "auto", "auto", True, 10**5)[1:] == (True, False)
    assert "Python.h" in capsys.readouterr().err
    monkeypatch.setenv("CC", "absent")
    with pytest.raises(ShapecodeError, match="needs a compiler"):
        devices.pick_runtime("cuda", "auto", "always", True, 1)
    monkeypatch.setattr(devices, "_compiler_lacks", lambda _: "")
    assert devices.pick_runtime("cuda", "auto", "auto", True, 10**5).compiled


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_the_real_compiler_takes_the_loss_of_thin_parts():
    logits = torch.randn(2, 16, 16, 16, generator=generator(0))
    voxels = (torch.rand(2, 16, 16, 16, generator=generator(1)) > 0.03).float()
    compiled = torch.compile(fine_networks.distance, fullgraph=True, dynamic=False)
    torch.testing.assert_close(compiled(logits, voxels), fine_networks.distance(logits, voxels))


@pytest.mark.parametrize("kind", ["cloud", "grid", "point code", "descriptor"])
def test_a_head_learns_on_another_device(monkeypatch, kind):
    def one_step(head, loss, examples, settings):
        loss(torch.arange(4)).backward()
        raise StopIteration(all(one.grad.is_meta for one in head.parameters()))

    for module in (part_decoders, fit_point_code, descriptor):
        monkeypatch.setattr(module, "fit_head", one_step)
    rng, meta = np.random.default_rng(0), torch.device("meta")
    codes, parts = rng.random((1, 4, 128), np.float32), rng.integers(2, size=(4, 50))
    clouds, pairs = rng.random((4, 50, 3), np.float32) - 0.5, np.array([[0, 1], [1, 2]] * 2)
    with pytest.raises(StopIteration, match="True"):
        if kind == "descriptor":
            descriptor.fit_descriptor(
                codes, pairs, clouds[pairs][None], CorrespondenceSettings(), 0, meta
            )
        elif kind == "point code":
            features = rng.random((4, 50, 2, FEATURES), np.float32)
            fit_point_code.fit_point_code(features, codes, parts, 2, PointCodeSettings(), 0, meta)
        else:
            part_decoders.fit_segmenter(kind, codes, clouds, parts, SegmentationSettings(), 0, meta)


def test_the_check_trains_and_times_a_device():
    words = ["check", "--device", "cpu", "--width", "2", "--steps", "2"]
    done = subprocess.run(
        [sys.executable, "-m", "shapecode.cli.main", *words], capture_output=True, text=True
    )
    assert (
        done.returncode == 0 and "in 12 steps" in done.stdout and "shapes a second" in done.stdout
    )
