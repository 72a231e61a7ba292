"""The sentence or two of an abstract that say what is new."""

import re
from functools import lru_cache

from digest.papers.text import shorten

SUMMARY_LENGTH = 400

_SENTENCE_END = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\bal\.)(?<!\bvs\.)(?<!e\.g\.)(?<!i\.e\.)(?<!\bSt\.)(?<!\bDr\.)\s+(?=[A-Z])"
)
_AFTERTHOUGHT = re.compile(
    r"(Furthermore|Moreover|Additionally|In addition|Finally|Second|Next|Then|We (also|further|then))\b"
)
# In order of preference.
_CONTRIBUTIONS = (
    re.compile(r"\b(we (\w+ )?(propose|introduce|present|develop|report)|this (paper|work|study|letter))", re.I),
    re.compile(r"\b(we|here)\b", re.I),
)
_FINDING = re.compile(
    r"\b(we (\w+ )?(find|found|show|prove|establish|discover|reveal)|"
    r"(our|the) (\w+ )?(results|findings|analysis) (show|reveal|indicate|suggest))",
    re.I,
)
_NAMES_A_METHOD = re.compile(r"\b(propose|introduce|develop)s?\b|\bpresents? [A-Z]")
# An opening that only points back at the background.
_LEAD_IN = re.compile(
    r"^(?:(?:(?:In order to|To|[A-Z][a-z]+(?:ed|ing|t|en)(?: by| on| upon| from)?) (?:\w+ ){0,3}"
    r"(?:(?:this|these|the above|such|both)(?: [\w-]+){0,3}|the (?:gap|limitation|issue|challenge|problem)s?)|"
    r"Specifically|In particular|Herein|In (?:this|the) (?:\w+ )?(?:paper|work|study|article|letter|note)|"
    r"Here|Therefore|Thus|Hence|Accordingly|Consequently|However|In response|In contrast|Instead),? )+"
    r"(?=(?:we|this (?:paper|work|study))\b)",
    re.I,
)
_CONTRAST = re.compile(
    r"^(However|Yet|But|Nevertheless|Unfortunately|Thus|Therefore|Hence|Consequently|In particular),? (?=[a-z]+ )"
)
_POINTS_BACK = re.compile(
    r"\b(this|these|such|those)\b"
    r"(?! (\w+ )?(paper|work|study|letter|article|note|survey|review|thesis|report)\b| (as|that)\b)",
    re.I,
)
# Further into a sentence, "this" more often points at something in that sentence.
_OPENING_WORDS = 12


@lru_cache(maxsize=2_000)  # Many readers get the same paper.
def summarise(abstract: str, length: int = SUMMARY_LENGTH) -> str:
    """The sentence that says what the authors did, with its background if it needs that, or else what came of it."""
    if len(abstract) <= length * 3 // 4:
        return abstract
    sentences = _SENTENCE_END.split(abstract)
    main = [(index, sentence) for index, sentence in enumerate(sentences) if not _AFTERTHOUGHT.match(sentence)]
    start = next((index for sign in _CONTRIBUTIONS for index, sentence in main if sign.search(sentence)), 0)
    lead = _without(_CONTRAST, _without(_LEAD_IN, sentences[start]))
    pairs = [f"{lead} {sentence}" for sentence in _sequels(lead, sentences[start + 1 :])]
    if start and _points_back(lead) and not _points_back(sentences[start - 1]):
        pairs.insert(0, f"{_without(_CONTRAST, sentences[start - 1])} {lead}")
    # A very short sentence says too little alone, so its sequel is cut rather than dropped.
    fallback = pairs[-1] if pairs and len(lead) < length // 4 else lead
    return next((pair for pair in pairs if len(pair) <= length), shorten(fallback, length))


def _sequels(lead: str, later: list[str]) -> list[str]:
    """A method is best followed by how it works, which comes next, and a study by what it found."""
    findings = [one for one in later if _FINDING.search(one) and not _AFTERTHOUGHT.match(one) and not _points_back(one)]
    if _NAMES_A_METHOD.search(lead) or _FINDING.search(lead):
        findings = []
    return findings[:1] + later[:1]


def _without(opening: re.Pattern[str], sentence: str) -> str:
    rest = opening.sub("", sentence)
    return sentence if rest == sentence else rest[0].upper() + rest[1:]


def _points_back(sentence: str) -> bool:
    found = _POINTS_BACK.search(sentence)
    return bool(found and sentence.count(" ", 0, found.start()) < _OPENING_WORDS)
