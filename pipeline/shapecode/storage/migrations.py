"""All that is known about earlier versions of the stored formats. The rest sees only the latest.

| format | version | difference |
| --- | --- | --- |
| model | 1 to 3 | The networks that a header does not name are the dense ones. |
| model | 2 | `deep` stands for the patch encoders. |
| parts | 1 and 2 | The heads read a summary of the whole code, not the code at each point. |
| parts | 1 | Each category holds training clouds, not their layout of mass. |
| any weights | the first files | There is no checksum, and a head does not name its model. |
"""

import numpy as np

from shapecode.storage.versions import MODEL_FORMAT, PARTS_FORMAT, SUPPORT_SET_FORMAT
from shapecode.support.plugins import source_of
from shapecode.support.types import Array, Json

DENSE_NETWORKS = {"encoders": "encoder", "decoders": "networks"}
ZERO_RUN = 16
SCALES = ("weight", "running_var", "scale", "spread", "sharpness")


def migrate_header(header: Json) -> Json:
    """A weights file's header, with the keys of the latest version. `version` stays as it was."""
    if header["format"] == MODEL_FORMAT.name and header["version"] < 4:
        names, model = list(header["rasters"]), header["model"]
        networks = {
            kind: dict.fromkeys(names, module) | model.get(kind, {})
            for kind, module in DENSE_NETWORKS.items()
        }
        for name in names if model.get("deep") else []:
            if source_of(f"shapecode.representations.{name}.patch_encoder"):
                networks["encoders"][name] = "patch_encoder"
        return header | {"model": model | networks}
    if header["format"] == PARTS_FORMAT.name and header["version"] < 3:
        return header | {"reads_summary": True}
    return header


def migrate_weights(weights: dict[str, Array], header: Json) -> dict[str, Array]:
    """A weights file's arrays, under the names of the latest version."""
    if header["format"] == PARTS_FORMAT.name and header["version"] == 1:
        from shapecode.geometry.alignment import MassLayout  # slow to load

        for index in range(len(header["categories"])):
            layout = MassLayout.of(weights.pop(f"templates {index}"))
            weights |= {f"{name} {index}": values for name, values in layout._asdict().items()}
    return weights


def look_trained(weights: dict[str, Array], header: Json) -> bool:
    """In place of a checksum: training leaves no NaN, zero scale or run of zero weights."""
    if header["format"] == SUPPORT_SET_FORMAT.name:  # its codes have length 1, or are pictures'
        return bool((np.linalg.norm(weights.get("code", [[0]]), axis=-1) > 0.5).all())
    for name, values in weights.items():
        zero = values.ravel() == 0
        runs = zero[: len(zero) // ZERO_RUN * ZERO_RUN].reshape(-1, ZERO_RUN).all(axis=1)
        if (
            not np.isfinite(values).all()
            or (name.endswith("weight") and runs.any())
            or (name.endswith(SCALES) and zero.all())
        ):
            return False
    return True
