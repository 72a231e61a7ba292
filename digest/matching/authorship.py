"""Which papers are by a followed author."""

from digest.matching.namesakes import Person
from digest.matching.paper_index import PaperIndex
from digest.ranking.documents import Document
from digest.text.name_matching import Fit, NameCounts


def papers_of(index: PaperIndex, name: str, person: Person | None) -> dict[int, tuple[Fit, str]]:
    """The name's bearers, as `PaperIndex.bearers` gives them. Of a common name, only those who may be `person`."""
    counts = index.name_counts
    bearers = index.bearers(name)
    if not (person and counts.is_common(name)):
        return bearers
    shown = ((row, printed, index.documents[row]) for row, (_, printed) in bearers.items())
    return {
        row: bearers[row]
        for row, printed, document in shown
        if person.may_be(Person.of(printed, document.authors, document.categories), counts)
    }


def name_by_initials(name: str, document: Document, counts: NameCounts) -> str:
    """The name as the paper prints it, if only the initials fit. Otherwise it is empty."""
    fit, printed = PaperIndex([document], counts).bearers(name).get(0, (Fit.NONE, ""))
    return printed if fit == Fit.INITIALS else ""
