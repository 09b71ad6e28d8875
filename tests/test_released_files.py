"""Files that earlier releases wrote, beside what those releases computed from them."""

import json
from pathlib import Path

import pytest
import torch

from shapecode.models.files import load_unicode
from tiny_training import NAMES, random_shapes

RELEASED = Path(__file__).parent / "released"


@pytest.mark.parametrize("name", NAMES)
def test_a_model_of_version_1_encodes_and_decodes_as_it_did(name):
    model = load_unicode(RELEASED / "model-1.safetensors")
    then = json.loads((RELEASED / "model-1.json").read_text())[name]
    code = model.encode(name, random_shapes().rasters[name][:1])[0]
    assert code.tolist() == pytest.approx(then["code"], abs=1e-4)
    decoded = model.decoders[name](torch.arange(4.0)[None])
    assert decoded.abs().mean().item() == pytest.approx(then["decoded"], rel=1e-4)
