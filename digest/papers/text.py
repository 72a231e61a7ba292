"""Clean text for the catalogue, and the short abstract that readers see."""

import html
import re
import textwrap
import unicodedata
from functools import lru_cache

from digest.papers.tex import to_text

SUMMARY_LENGTH = 340

# Control characters make Gmail clip a mail; direction overrides reorder the text around them.
_CONTROLS = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|#\d{1,5});")
_SENTENCE_END = re.compile(r"(?<!\b[A-Z]\.)(?<!\bal\.)(?<!\bvs\.)(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?])\s+(?=[A-Z])")
_AFTERTHOUGHT = re.compile(
    r"(Furthermore|Moreover|Additionally|In addition|Finally|Second|Then|We (also|further|then))\b"
)
# In order of preference.
_CONTRIBUTIONS = (
    re.compile(r"\b(we (\w+ )?(propose|introduce|present|develop|report)|this (paper|work|study|letter))", re.I),
    re.compile(r"\bwe\b", re.I),
)


def plain_line(text: str) -> str:
    return " ".join(_CONTROLS.sub("", text).split())


def clean_text(source: str) -> str:
    unescaped = _ENTITY.sub(lambda entity: html.unescape(entity[0]), source)
    return unicodedata.normalize("NFC", plain_line(to_text(plain_line(unescaped))))


@lru_cache(maxsize=2_000)  # Many readers get the same paper.
def summarise(abstract: str) -> str:
    """Whole sentences from the one that says what the authors did; abstracts open with background."""
    if len(abstract) <= SUMMARY_LENGTH:
        return abstract
    sentences = _SENTENCE_END.split(abstract)
    main = [(index, sentence) for index, sentence in enumerate(sentences) if not _AFTERTHOUGHT.match(sentence)]
    start = next((index for sign in _CONTRIBUTIONS for index, sentence in main if sign.search(sentence)), 0)
    summary = re.sub(r"^(?:To (?:\w+ ){1,2}(?:this|these)(?: \w+){0,2}|Here|In response), we\b", "We", sentences[start])
    for sentence in sentences[start + 1 :]:
        if len(summary) + len(sentence) >= SUMMARY_LENGTH and len(summary) > SUMMARY_LENGTH // 3:
            break
        summary += f" {sentence}"
    if len(summary) <= SUMMARY_LENGTH:
        return summary
    return textwrap.wrap(summary, SUMMARY_LENGTH - 1)[0].rstrip(",;:") + "…"
