"""Finding the object in a scan: what must not set its frame."""

from typing import Generic, NamedTuple, TypeVar

from shapecode.support.types import Array

T = TypeVar("T")


class Found(NamedTuple, Generic[T]):
    shape: T  # the object alone
    kept: Array | None  # whether each point or vertex that was given is the object's; None if all
    left_out: dict[str, int]  # by kind
