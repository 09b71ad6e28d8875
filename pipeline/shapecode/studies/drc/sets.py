"""The small result files of deformable sets, as their tables and figures read them."""

from pathlib import Path

from shapecode.storage.records import read_json
from shapecode.support.types import Settings


def read_sets(abouts: list[Path]) -> dict[str, Settings]:
    return {about["name"]: about for about in map(read_json, abouts)}


def sets_note(sets: dict[str, Settings], counted: str | None) -> str:
    """Name the data and the hardware. `counted` is pairs, meshes or None."""
    each = [
        f"{about['title']} ({about['credit']})"
        + (f", {about[counted]} {counted}" if counted else "")
        for about in sets.values()
    ]
    hardware = " and ".join(sorted({about["hardware"] for about in sets.values()}))
    return f"Data: {'; '.join(each)}. Run on {hardware}."
