"""The table of both papers' claims, each with our effect, its interval and a verdict."""

from pathlib import Path

from shapecode.report.tables import write_table
from shapecode.storage.records import read_all, read_json, read_rows
from shapecode.studies.drc import claims as drc
from shapecode.studies.drc.files import read_sets, sets_note
from shapecode.studies.unicode import claims as unicode
from shapecode.studies.unicode.captions import Published
from shapecode.studies.unicode.provenance import Provenance
from shapecode.studies.verdicts import Claim, verdict_table


def claims_table(
    provenance: list[Path],
    predictions: list[Path],
    transfer: list[Path],
    segmentation: list[Path],
    correspondence: list[Path],
    parts_about: list[Path],
    labels: list[Path],
    matching: list[Path],
    abouts: list[Path],
    published: Path,
    stem: Path,
    card: Path,
) -> None:
    """Each list has the files of all seeds, and is empty if the study does not make them."""
    claims, notes, paper = list[Claim](), [], Published(published)
    if provenance:
        facts, runs = Provenance.read(provenance[0]), unicode.by_variant(predictions)
        claims += unicode.classification_claims(runs, facts, paper)
        claims += unicode.retrieval_claims(runs, facts, paper)
        if segmentation:
            title = read_json(parts_about[0])["title"]
            claims += unicode.segmentation_claims(
                unicode.by_variant(segmentation), facts, paper, title
            )
        if correspondence:
            claims += unicode.correspondence_claims(unicode.by_variant(correspondence), facts)
        claims += unicode.transfer_claims(unicode.by_variant(transfer), facts)
        notes.append(facts.of(*(runs.keys() - {"ensembles"})).note("test"))
    if matching:
        sets = read_sets(abouts)
        claims += drc.label_claims(read_rows(labels[0]), sets)
        claims += drc.matching_claims(read_all(matching), sets)
        notes.append(sets_note(sets, "pairs"))
    write_table(verdict_table(claims, " ".join(notes)), stem, card)
