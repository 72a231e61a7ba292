from itertools import permutations, product

import pytest

from digest.matching.namesakes import LONG_AUTHOR_LIST, Person, group_by_person
from digest.ranking.documents import Document
from digest.text.name_matching import NameCounts

COUNTS = NameCounts.of(map(" ".join, product(["Wen", "Jia", "Ning", "W."], ["Luo", "Gao", "Tan"])))
MANY = [f"{'Ab' * number} Roe" for number in range(1, LONG_AUTHOR_LIST + 1)]


def person(coauthors, category):
    return Person.of("Wen Luo", ["Wen Luo", *coauthors], [category])


@pytest.mark.parametrize(
    ("other", "may_be"),
    [
        (person(["Ida K. Tarnow"], "cs.CV"), True),
        (person(["Jia Gao", "Ning Tan"], "cs.CV"), True),
        (person(["Jia Gao"], "math.GT"), True),
        (person([], "math.GT"), True),
        (person(["Jia Gao"], "cs.CV"), False),
        (person(["Jo Doe"], "math.GT"), False),
        (person([], "cs.CV"), False),
        (person(["Jia Gao", *MANY], "math.GT"), False),
    ],
)
def test_one_rare_coauthor_or_two_weaker_signs_make_one_person(other, may_be):
    known = person(["Ida Tarnow", "Jia Gao", "Ning Tan"], "math.GT")
    assert known.may_be(other, COUNTS) == other.may_be(known, COUNTS) == may_be


def paper(*authors):
    return Document("On Knots", categories=["math.GT"], authors=authors)


def test_papers_are_linked_through_coauthors_in_any_order():
    papers = [
        paper("Wen Luo", "Ida Tarnow"),
        paper("Wen Luo", "Jo Doe"),
        paper("W. Luo", "Jo Doe", "Ida Tarnow"),
        paper("Wen Luo"),
    ]
    for order in permutations(papers):
        alone = order.index(papers[3])
        assert group_by_person("Wen Luo", order, COUNTS) == [sorted({0, 1, 2, 3} - {alone}), [alone]]


@pytest.mark.parametrize("typed", ["Wen Luo", "W. Luo", "Luo W", "Luo Wen"])
def test_the_name_itself_links_no_papers_however_it_was_typed(typed):
    papers = [paper("Wen Luo", "Ida Tarnow"), paper("Wen Luo", "Jo Doe")]
    assert group_by_person(typed, papers, COUNTS) == [[0], [1]]


def test_no_papers_make_no_groups():
    assert group_by_person("Wen Luo", [], COUNTS) == []
