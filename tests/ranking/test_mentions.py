import pytest

from digest.ranking.documents import Document
from digest.ranking.mentions import MentionIndex

PAPERS = [
    Document("LLMs for C++", "Two approaches to Schrödinger's cat.", ["cs.CL", "eess.SY"]),
    Document("Black-hole surveys", "A catalogue in C.", ["astro-ph.GA"]),
]


@pytest.mark.parametrize(
    ("mute", "rows"),
    [
        *((mute, [0]) for mute in ("llm", "c++", "approach", "schrodinger", "cat", "cs", "CS.cl", "cs.SY")),
        *((mute, [1]) for mute in ("black holes", "Survey", "astro-ph")),
        *((mute, []) for mute in ("hole black", "cs.CV", "!!")),
    ],
)
def test_mutes_match_whole_words_and_categories(mute, rows):
    assert MentionIndex(PAPERS).rows(mute) == rows
