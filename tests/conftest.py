import os
from contextlib import suppress

import pytest
import torch

with suppress(ImportError):  # the GPU tests run without it
    from hypothesis import settings

    settings.register_profile(
        "seeded", derandomize=True, deadline=None, max_examples=40, database=None
    )
    settings.load_profile("seeded")
torch.set_num_threads(1)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")


@pytest.fixture(autouse=True, scope="session")
def package_on_path(pytestconfig):
    """Commands that tests start run this checkout's package, on one thread."""
    os.environ["PYTHONPATH"] = str(pytestconfig.rootpath / "pipeline")
    os.environ["OMP_NUM_THREADS"] = "1"
