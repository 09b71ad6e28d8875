"""The methods that keypoint correspondence reports, by the keys that their results carry."""

from shapecode.representations import having
from shapecode.storage.codes import ALL
from shapecode.studies.unicode.annotated import LOCAL
from shapecode.studies.unicode.provenance import Provenance

METHODS_NOTE = (
    "A method that is named after a model and a representation is the paper's head on that code. "
    "The point code and bending onto peers, which are training shapes, are ours. Nearest in space, "
    "the baseline, takes the target's point at the same position."
)


def correspondence_methods(facts: Provenance) -> dict[str, tuple[str, ...]]:
    """By title: the variant, what it trained on and what it is tested on."""
    inputs = sorted(having("locate", facts.representations))
    methods: dict[str, tuple[str, ...]] = {
        f"{variant}: {name}": (variant, ALL if aligned else name, name)
        for variant, aligned in facts.paper_heads
        for name in inputs
    }
    methods["point code"] = (LOCAL, ALL, (inputs or facts.representations)[0])
    methods["bent onto peers"] = (LOCAL, "bent", "")
    methods["nearest in space"] = (LOCAL, "space", "")
    return methods
