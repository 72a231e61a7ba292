"""Tell people of one name apart, by whom they write with."""

from collections.abc import Sequence
from dataclasses import dataclass

from digest.matching.paper_index import PaperIndex
from digest.ranking.documents import Document
from digest.text.name_matching import NameCounts
from digest.text.names import name_key

# Two lists of so many authors share one common name by chance.
LONG_AUTHOR_LIST = 30


@dataclass(frozen=True)
class Person:
    """An author as some of their papers show them."""

    coauthors: frozenset[str]
    categories: frozenset[str]

    @classmethod
    def of(cls, name: str, authors: Sequence[str], categories: Sequence[str]) -> "Person":
        return cls(frozenset(map(name_key, authors)) - {name_key(name)}, frozenset(categories))

    def may_be(self, other: "Person", counts: NameCounts) -> bool:
        """Whether both may be one person. That takes a shared co-author with a rare name, or two weaker signs."""
        shared = self.coauthors & other.coauthors
        if not all(map(counts.is_common, shared)):
            return True
        by_chance = max(len(self.coauthors), len(other.coauthors)) // LONG_AUTHOR_LIST
        signs = max(len(shared) - by_chance, 0) + bool(self.categories & other.categories)
        return signs >= (2 if self.coauthors and other.coauthors else 1)


def group_by_person(name: str, documents: Sequence[Document], counts: NameCounts) -> list[list[int]]:
    """The places of these papers by people of that name, in a list for each likely person. The longest comes first."""
    # As printed, or "W. Li" would pass for a co-author whom two bearers of "Wei Li" share.
    printed = {row: spelling for row, (_, spelling) in PaperIndex(documents, counts).bearers(name).items()}
    people = [Person.of(printed.get(row, name), one.authors, one.categories) for row, one in enumerate(documents)]
    groups: list[list[int]] = []
    for place, person in enumerate(people):
        # A paper with one author would link all who share its category.
        near = {other for other in range(place) if not person.coauthors.isdisjoint(people[other].coauthors)}
        linked = [group for group in groups if any(person.may_be(people[one], counts) for one in near & set(group))]
        groups = [group for group in groups if group not in linked]
        groups.append(sorted([place, *(other for group in linked for other in group)]))
    return sorted(groups, key=lambda group: (-len(group), group[0]))
