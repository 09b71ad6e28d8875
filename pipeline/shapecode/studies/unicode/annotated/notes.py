"""The sentences that every result on parts or keypoints carries."""

from pathlib import Path

from shapecode.storage.records import read_json
from shapecode.studies.unicode.provenance import Provenance
from shapecode.support.text import listed

MAX_NAMED_CLASSES = 10


def task_note(abouts: list[Path], provenance: Path) -> str:
    facts, sentences = Provenance.read(provenance), []
    for about in map(read_json, abouts):
        split = "cross-validated shapes" if about["folded"] else "test shapes"
        overlap = f"after dropping {about['dropped']} that the encoders trained on"
        if about["reused"]:
            overlap = "most of which the encoders trained on, without these labels"
        sentences.append(
            f"Data: {about['title']} ({about['credit']}), {about['tested']} {split}, {overlap}; "
            f"run on {about['hardware']}."
        )
        if about["teacher"] != about["title"]:
            sentences.append(f"Heads train on {about['teacher']}.")
        if about["splatted"]:
            sentences.append(f"{about['splatted']} have no mesh, so their points were splatted.")
    few = 0 < len(facts.classes) <= MAX_NAMED_CLASSES
    seen = ", ".join(facts.classes) if few else f"{len(facts.classes)} classes"
    models = [f"{name} is {facts.titles[name]}" for name, _ in facts.paper_heads]
    models.append(f"the point code builds on {facts.titles[facts.lead]}")
    sentences.append(
        f"Models: {listed(models)}. Their encoders have seen only {facts.title}: {seen}."
    )
    return " ".join(sentences)
