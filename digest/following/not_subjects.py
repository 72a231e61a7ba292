"""Tell a row that is a person or a link from one that is a subject."""

import re

from digest.interests.spelling import is_well_spelled
from digest.interests.vocabulary import Vocabulary
from digest.papers.authors import looks_like_a_name, papers_by

_LINK_OR_ORCID = re.compile(
    r"(?:https?://|www\.|(?:[\w-]+\.)+[a-z]{2,3}/(?=\S*[\d?]))\S+|(?:orcid(?: id)?:? ?)?(?:\d{4}-){3}\d{3}[\dx]", re.I
)


def is_link(text: str) -> bool:
    """Whether the text is only a web address or an ORCID."""
    return bool(_LINK_OR_ORCID.fullmatch(text))


def is_person(text: str, vocabulary: Vocabulary) -> bool:
    """Whether the text is only a person's name.

    A catalogue may have no paper on "Brown Dwarfs", so ordinary words are a name only if an author bears it.
    """
    if not vocabulary.papers or not looks_like_a_name(text):
        return False
    is_ordinary = all(is_well_spelled(word, vocabulary) for word in re.findall(r"\w+", text.lower()))
    return not is_ordinary or bool(papers_by(text, most=1))
