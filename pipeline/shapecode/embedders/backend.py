"""Where the pretrained networks come from, and where they run."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path

from shapecode.storage.cache import cache_folder
from shapecode.support.errors import ShapecodeError
from shapecode.support.hardware import has_nvidia_driver

WORTH_A_GPU = 200  # shapes


def _named_weights() -> Path | None:
    return Path(named) if (named := os.getenv("SHAPECODE_WEIGHTS")) else None


@dataclass(frozen=True)
class Backend:
    """None of this changes a result by more than rounding, so it is in no cache key."""

    weights: Path | None = field(default_factory=_named_weights, repr=False)  # None for the hub's
    device: str = field(default="auto", repr=False)
    cache: Path = field(default_factory=cache_folder, repr=False)

    def __post_init__(self) -> None:
        if self.device not in ("auto", "cpu", "cuda"):
            raise ShapecodeError(f"the device is auto, cpu or cuda, not {self.device!r}")

    def with_weights(self, weights: str | os.PathLike[str] | None) -> "Backend":
        return replace(self, weights=Path(weights)) if weights else self

    def for_jobs(self, count: int) -> "Backend":
        """With `auto` settled for so many shapes."""
        is_few = count < WORTH_A_GPU or not has_nvidia_driver()
        if self.device == "cpu" or (self.device == "auto" and is_few):
            return replace(self, device="cpu")
        from shapecode.training.devices import pick_device  # torch takes over a second to load

        return replace(self, device=pick_device(self.device).type)
