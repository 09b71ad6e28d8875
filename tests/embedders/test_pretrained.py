"""Our runs of the pretrained models, beside those of transformers."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from shapecode.embedders.backend import Backend
from shapecode.embedders.normalised import normalise
from shapecode.embedders.rendering import render_all_round
from shapecode.embedders.transformers import dino, siglip
from shapecode.embedders.transformers.on_gpu import InTorch
from shapecode.embedders.transformers.running import Tensors
from shapecode.shape.loading import load
from shapecode.support.errors import BadFileError
from small_sets import need, written

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]


def peer(weights):
    from transformers import AutoModel

    need(weights)
    return AutoModel.from_pretrained(weights.repository, revision=weights.revision)


def view(tmp_path, side):
    return render_all_round(normalise(load(written(tmp_path / "a.off", "chair"))), side)[4]


def cosine(ours, theirs):
    return torch.cosine_similarity(torch.tensor(ours).float(), theirs, dim=0).item()


def in_float32(monkeypatch, module, device):
    def loaded(model, backend):
        tensors = Tensors(model.weights.locate(backend.weights))
        return InTorch(model.layers(tensors), device), model.ends(tensors)

    monkeypatch.setattr(module, "loaded", loaded)


@pytest.mark.parametrize("device", DEVICES)
@torch.no_grad()
def test_dino_is_exact_in_float32_and_close_in_8_bits_without_empty_patches(
    tmp_path, monkeypatch, device
):
    model, picture = peer(dino.WEIGHTS), view(tmp_path, dino.SIDE)
    mean, deviation = (torch.tensor(one)[:, None, None] for one in (dino.MEAN, dino.DEVIATION))

    def tokens(grey):
        return model(((torch.tensor(grey) / 255 - mean) / deviation)[None]).last_hidden_state[0, 1:]

    shown = picture.reshape(8, 14, 8, 14).min(axis=(1, 3)).ravel() < 255
    assert 10 < shown.sum() < 50
    assert cosine(dino.features(picture, Backend()), tokens(picture)[shown].mean(0)) > 0.95
    in_float32(monkeypatch, dino, device)
    filled = picture.clip(max=254)
    assert cosine(dino.features(filled, Backend()), tokens(filled).mean(0)) > 0.9999


@torch.no_grad()
def test_both_halves_of_siglip_agree_with_transformers(tmp_path, monkeypatch):
    from transformers import AutoTokenizer

    model, filled = peer(siglip.WEIGHTS), view(tmp_path, siglip.SIDE).clip(max=254)
    text = "A chair, with ARMS!"
    pieces = AutoTokenizer.from_pretrained(siglip.WEIGHTS.repository)(
        [text], padding="max_length", max_length=64, return_tensors="pt"
    )
    theirs = model(pieces.input_ids, (torch.tensor(filled) / 127.5 - 1).expand(1, 3, -1, -1))
    assert cosine(siglip.embed_text(text, Backend()), theirs.text_embeds[0]) > 0.995
    in_float32(monkeypatch, siglip, "cpu")
    assert cosine(siglip.embed_picture(filled, Backend()), theirs.image_embeds[0]) > 0.9999


def test_a_folder_of_weights_is_used_and_checked(tmp_path):
    (real,) = need(dino.WEIGHTS)
    with pytest.raises(BadFileError, match=r"has no dinov2-small/model\.safetensors.*hf download"):
        dino.WEIGHTS.locate(tmp_path)
    (own := tmp_path / "dinov2-small/model.safetensors").parent.mkdir()
    own.write_bytes(b"something else")
    with pytest.raises(BadFileError, match="damaged"):
        dino.WEIGHTS.locate(tmp_path)
    own.unlink()
    own.symlink_to(real)
    assert dino.WEIGHTS.locate(tmp_path) == own


def test_with_no_network_the_error_says_what_to_do_and_the_geometric_code_works(tmp_path):
    shape = written(tmp_path / "a.off", "chair")
    places = {"HF_HUB_CACHE": str(tmp_path / "hub"), "SHAPECODE_CACHE": str(tmp_path / "cache")}
    environment = os.environ | places | {"HF_HUB_OFFLINE": "1", "SHAPECODE_WEIGHTS": ""}
    failed, worked = (
        subprocess.run(
            [sys.executable, "-m", "shapecode.cli.main", "encode", shape, *more],
            env=environment,
            capture_output=True,
            text=True,
        )
        for more in ([], ["--code", "geometric"])
    )
    assert (failed.returncode, failed.stdout) == (1, "") and "Traceback" not in failed.stderr
    assert all(words in failed.stderr for words in ("88 MB", "--weights DIR", "--code geometric"))
    code = np.array(worked.stdout.splitlines()[1].split(",")[2:], float)
    assert code.shape == (64,) and np.linalg.norm(code) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("kept", [0, 4096, None])
def test_a_damaged_copy_of_the_image_model_is_made_again(tmp_path, kept):
    need(dino.WEIGHTS)
    whole = dino.DINO.prepare(backend := Backend(cache=tmp_path))
    for file in (*tmp_path.glob("*.onnx"), *tmp_path.glob("*.ends")):
        content = file.read_bytes()
        file.write_bytes(
            content[:kept] if kept is not None else content[:-9000] + bytes(4096) + content[-4904:]
        )
    assert dino.DINO.prepare(backend) == whole


def test_a_ready_code_does_not_depend_on_the_number_of_threads(tmp_path):
    need(dino.WEIGHTS)
    words = [
        sys.executable,
        "-m",
        "shapecode.cli.main",
        "encode",
        written(tmp_path / "a.off", "chair"),
    ]
    runs = ({"OMP_NUM_THREADS": n, "SHAPECODE_CACHE": str(tmp_path / n)} for n in "12")
    one, two = (subprocess.check_output(words, env=os.environ | more) for more in runs)
    assert one == two


def test_only_a_hub_that_does_not_answer_skips_a_test(tmp_path, monkeypatch):
    (tmp_path / "model.safetensors").write_bytes(b"something else")
    monkeypatch.setenv("SHAPECODE_WEIGHTS", str(tmp_path))
    with pytest.raises(BadFileError, match="damaged"):
        need(dino.WEIGHTS)
