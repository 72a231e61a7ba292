"""Tell what someone wants from what they do not: "X, not Y", "X except Y", "X -Y", "Not relevant: Y"."""

import re
from bisect import bisect_left
from dataclasses import dataclass

# Bounded, or a long run of these would be read again from each of its words.
_BUT = r"(?:\b(?:but|and|though|just|please)\s+){0,5}"
# These take the rest of their sentence, commas and all.
_WIDE = re.compile(
    _BUT + r"(?:\b(?:not[ -]relevant|irrelevant|not wanted|exclusions?|negative(?: keywords)?|not|no|avoid|skip|ignore"
    r"|without)\s*:"
    r"|\b(?:except(?: for)?|excluding|exclude|other than|apart from|nothing (?:on|about)|leave out|filter out)\b:?"
    r"|\b(?:I(?:['’]m| am)\s+)?not interested in\b:?"
    r"|\b(?:I\s+)?(?:do not|don['’]?t) (?:want|need|care (?:about|for)|send(?: me)?)\b:?"
    r"|\b(?:sauf|außer|excepto|exceto|tranne|кроме)\b:?"
    r"|应?(?:过滤掉|排除|不包括|不要|除外)[:：]?)",
    re.I,
)
# These take one item, or a list that ends in "or". Within a phrase, "no" and "without" are part of the subject.
_NARROW = re.compile(
    r"(?:(?:^|(?<=[,;.(|]))\s*" + _BUT + r"(?:no|without|avoid|skip|ignore)|\bbut\s+(?:no|without)"
    r"|(?<!\bdo )(?<!\bdoes )(?<!\bis )(?<!\bare )(?<!\bcan )(?<!\bor )(?<!\bwhy )(?<![\w-])" + _BUT + r"not"
    r"(?! (?:only|just|yet)\b))\s+(?!free lunch)",
    re.I,
)
_MINUS = re.compile(r'(?:^|(?<=[\s,;]))[-−]("[^"]+"|[^\W\d][\w.+-]*\w)')
_SENTENCE_END = re.compile(r"(?=[.!?](?:\s|$)|[。;|)]|\s(?:[-*•]\s+)?relevant\s*:|$)", re.I)
_LIST_WITH_OR = re.compile(r"[^,]+(?:,[^,]+){0,8}?,?\s+n?or\s[^,]+")
QUOTED = re.compile(r'["“„]([^"“”„]+)["”“]')


@dataclass(frozen=True)
class Exclusion:
    # Where it stands in the text, with the word that introduces it.
    start: int
    end: int
    subject: str


def find_exclusions(text: str) -> list[Exclusion]:
    # A word in quotation marks introduces nothing.
    masked = QUOTED.sub(lambda quoted: f'"{"x" * len(quoted[1])}"', text)
    found: list[Exclusion] = []
    markers = [marker for kind in (_WIDE, _NARROW, _MINUS) for marker in kind.finditer(masked)]
    sentence_ends = [end.start() for end in _SENTENCE_END.finditer(masked)] if markers else []
    for marker in sorted(markers, key=lambda marker: marker.start()):
        if found and marker.start() < found[-1].end:
            continue
        sentence_end = sentence_ends[bisect_left(sentence_ends, marker.end())]
        start, end = marker.span(1) if marker.re is _MINUS else (marker.end(), _end_of(marker, sentence_end))
        if text[start:end].strip():
            found.append(Exclusion(marker.start(), end, text[start:end].strip()))
    return found


def without_exclusions(text: str) -> str:
    for exclusion in reversed(find_exclusions(text)):
        text = f"{text[: exclusion.start].rstrip(' ,(-*•')} {text[exclusion.end :].lstrip(') ')}"
    return re.sub(r"(?<!\s)\s+(?=[.,;])", "", text).strip(" ,;.:")


def _end_of(marker: re.Match[str], sentence_end: int) -> int:
    if marker.re is _WIDE:
        return sentence_end
    if items := _LIST_WITH_OR.match(marker.string, marker.end(), sentence_end):
        return items.end()
    comma = marker.string.find(",", marker.end(), sentence_end)
    return sentence_end if comma < 0 else comma
