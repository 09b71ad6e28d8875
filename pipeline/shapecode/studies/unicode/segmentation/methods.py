"""The methods that segmentation reports, by the keys that their results carry."""

from shapecode.representations import having, representation
from shapecode.storage.codes import ALL
from shapecode.studies.unicode.annotated import LOCAL
from shapecode.studies.unicode.provenance import Provenance

METHOD_COLUMNS = ["variant", "head", "trained_on", "tested_on"]
CLOUD = "cloud"  # the paper's head, which decodes each part to points


def segmentation_methods(facts: Provenance) -> dict[str, tuple[str, ...]]:
    """By title: the variant, the head, what it trained on and what it is tested on."""
    names, methods = facts.representations, dict[str, tuple[str, ...]]()
    for variant, aligned in facts.paper_heads:
        for name in names if aligned else sorted(having("PART_DECODER", names)):
            head = (CLOUD, ALL) if aligned else (representation(name).PART_DECODER, name)
            methods[f"{variant}: {name}"] = (variant, *head, name)
    methods |= {f"point code: {name}": (LOCAL, LOCAL, ALL, name) for name in names}
    methods["commonest label"] = (LOCAL, "commonest", "", "")
    methods["nearest shape"] = (LOCAL, "nearest", "", "")
    return methods
