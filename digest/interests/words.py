"""Text as stems, so that "hallucinate" meets "hallucinations" and "optimisation" meets "optimizing"."""

import re
import threading
from functools import lru_cache

import Stemmer

from digest.ranking.documents import fold, singular

ABSTRACT_READ = 5_000
WORD = re.compile(r"[^\W_]+(?:['’][^\W_]+)?[+#]*")
FUNCTION_WORDS = frozenset(
    """a about across after all also am among an and any anything are around as at be because been being
    between both but by can could did do does doing during each either etc for from had has have having
    he her his how however i i'd i'll i'm i've if in into is it its just like may me might more most
    much my no nor not of on onto or other our per she should so some such than that the their them then
    there these they this those through to too toward towards under upon us very via vs was we we're
    were what when where whether which while who whose why will with within without would you your""".split()
)
_BRITISH = (
    (re.compile(r"(?<=\w{3})is(?=(?:e|ed|er|ing|ation)$)"), "iz"),
    (re.compile(r"(?<=\w{3})our(?=$|al$)"), "or"),
)
_stemmer = Stemmer.Stemmer("english")
_stemming = threading.Lock()


def plain(word: str) -> str:
    return fold(word).replace("’", "'").removesuffix("'s")


@lru_cache(maxsize=300_000)
def stem_of(word: str) -> str:
    """Empty for a function word, unless it is written as an acronym, as in "CAN bus"."""
    lower = plain(word)
    if lower in FUNCTION_WORDS and not (len(word) > 2 and word.isupper()):
        return ""
    lower = lower[:-1] if word[-2:-1].isupper() and word.endswith("s") else singular(lower)
    for british, american in _BRITISH:
        lower = british.sub(american, lower)
    with _stemming:
        return str(_stemmer.stemWord(lower))


def stems_of(text: str) -> list[str]:
    return list(filter(None, map(stem_of, WORD.findall(text))))
