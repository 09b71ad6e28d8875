"""Turn the settings' list of sets into full descriptions."""

from pathlib import Path

from shapecode.datasets.settings import AlteredSettings
from shapecode.support.bundle import bundled_yaml
from shapecode.support.types import Json

ALTERATIONS = {
    "cuts": ["cut_pairs"],
    "noise": ["noise_pairs", "noise_levels"],
    "clouds": ["cloud_pairs"],
}


def select_sets(
    names: list[str], altered: AlteredSettings, seed: int, data: Path, generated: Path
) -> dict[str, Json]:
    rows = bundled_yaml("config/deformable.yaml")
    for row in rows.values():
        row["data"] = str(generated if row.get("synthetic") else data)
    base = rows[altered.base]
    for name, keys in ALTERATIONS.items():
        row = rows[name]
        row |= {key: base[key] for key in ("credit", "up", "front")}
        row |= {key: getattr(altered, key) for key in keys}
        row |= {"base": base, "seed": seed, "title": row["title"].format(base=base["title"])}
    return {name: rows[name] for name in names}
