import shutil

import pytest

from helpers import DEFAULTS
from shapecode.runner.settings import resolve_settings
from shapecode.support import code_digest as digests
from shapecode.support import plugins
from shapecode.support.bundle import PACKAGE
from shapecode.training.key import training_digest

TOP = "from shapecode.low import f\ndef run():\n    return f()"
LOW = "import math\nX = 1\ndef f():\n    return math.floor(X)\n"


@pytest.fixture
def package(tmp_path, monkeypatch):
    """Write modules into a package of the test's own."""
    (tmp_path / "shapecode").mkdir()
    monkeypatch.setattr(plugins, "SOURCE_ROOT", tmp_path)

    def write(sources, mode="w"):
        for name, source in sources.items():
            with (tmp_path / f"shapecode/{name}.py").open(mode) as file:
                file.write(source)
        digests._read.cache_clear()
        digests._meaning.cache_clear()
        plugins.source_of.cache_clear()

    write({"__init__": ""})
    yield write
    write({})


@pytest.mark.parametrize(
    ("edits", "changes"),
    [
        ({"low": '"""Words."""\n# more words\n' + LOW.replace("1", "(\n    1\n)")}, False),
        ({"low": LOW.replace("f():", "f() -> int:")}, False),
        ({"low": LOW + "def unused():\n    return 2"}, False),
        ({"low": LOW.replace("    ret", "    print('X', file=sys.stderr)\n    ret")}, False),
        ({"moved": LOW, "top": TOP.replace("low", "moved")}, False),
        ({"low": LOW.replace("1", "2")}, True),
        ({"low": LOW.replace("    ret", "    print(f'{save()}', file=sys.stderr)\n    ret")}, True),
        ({"low": LOW.replace("    ret", "    save(file=sys.stderr)\n    ret")}, True),
        ({"low": LOW.replace("1", "1.0")}, True),
        ({"low": LOW + "X += 1"}, True),
        ({"low": LOW + "math.floor = abs"}, True),
        ({"low": LOW.replace("import math", "import numpy as math")}, True),
        ({"low": LOW.replace("    ret", "    print(X, file=out)\n    ret")}, True),
        ({"low": LOW.replace("X = 1", "from shapecode.base import X"), "base": "X = 2"}, True),
    ],
)
def test_only_code_that_is_reached_and_can_change_a_result_counts(package, edits, changes):
    package({"top": TOP, "low": LOW})
    before = digests.code_digest("shapecode.top")
    package(edits)
    assert (digests.code_digest("shapecode.top") != before) == changes


@pytest.mark.parametrize(
    ("module", "name", "retrains"),
    [
        ("studies/unicode/codes/train", "train_variant", []),
        ("storage/rasters", "RasterStore", []),
        ("storage/weights", "write_weights", []),
        ("training/devices", "pick_device", []),
        ("training/loop", "SECONDS_BETWEEN_SAVES", []),
        ("representations/voxels/networks", "OCCUPIED", []),
        ("geometry/neighbours", "chamfer_table", []),
        ("representations/layers", "PatchNetwork", []),
        ("representations/warping", "SHIFT", ["refined"]),
        ("representations/voxels/fine_networks", "THIN_WEIGHT", ["refined"]),
        ("representations/grid_code", "AxialBlock", ["joint", "refined"]),
        ("geometry/cameras", "camera_axes", ["joint", "refined"]),
        ("geometry/neighbours", "_least_keys", ["joint", "refined"]),
        ("training/objective", "embedding_loss", ["joint", "refined"]),
    ],
)
def test_a_model_is_retrained_only_by_edits_that_can_change_it(
    package, tmp_path, module, name, retrains
):
    def keys():
        return {
            variant: training_digest(DEFAULTS["rasters"], resolve_settings({}).plan(variant))
            for variant in ("joint", "refined")
        }

    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(PACKAGE, tmp_path / "shapecode", dirs_exist_ok=True, ignore=skipped)
    before = keys()
    package({module: f"{name} = None\n"}, mode="a")
    assert [variant for variant, key in keys().items() if key != before[variant]] == retrains
