import pytest

from digest.interests.reading import read_unwanted
from digest.interests.vocabulary import Vocabulary
from digest.matching.paper_index import PaperIndex
from digest.ranking.documents import Document

PAPERS = [
    Document("LLMs for C++", "Two approaches to Schrödinger's cat.", ["cs.CL", "eess.SY"]),
    Document("Black-hole surveys", "A catalogue in C.", ["astro-ph.GA"]),
]


@pytest.mark.parametrize(
    ("unwanted", "rows"),
    [
        *((text, [0]) for text in ("llm", "c++", "approach", "schrodinger", "cat", "cs", "CS.cl", "cs.SY")),
        *((text, [1]) for text in ("black holes", "Survey", "astro-ph")),
        *((text, []) for text in ("hole black", "cs.CV", "!!")),
    ],
)
def test_what_is_unwanted_goes_by_whole_words_and_categories(unwanted, rows):
    [term] = read_unwanted(unwanted, Vocabulary()).without
    assert PaperIndex(PAPERS).select(term.mentions).nonzero()[0].tolist() == rows
