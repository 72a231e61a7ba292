"""Where a paper is printed, from a venue as its authors typed it, such as "Phys. Rev. A 77, 053608 (2008)"."""

import re
from dataclasses import replace

from digest.sources.records import MAX_NAME, Imprint

_YEAR = r"(?:19|20)\d\d"
_LONE_YEAR = re.compile(rf"(?<![\w–-]){_YEAR}(?![\w–-])")
_CONFERENCE = re.compile(
    r"\b(?:conferences?|conf|workshops?|symposium|symp|congress|meeting|lecture notes|lncs|pmlr|findings of|"
    r"advances in neural information)\b|^proc(?:eedings)?\b",
    re.IGNORECASE,
)
_PROCEEDINGS_OF_A_JOURNAL = re.compile(
    r"proc(?:eedings)?\b(?!.*\b(?:conf|workshop|symp|meeting|congress))"
    r".*(?:\b(?:soc|acad|nat|inst\b|institution|endow|combust|acm on|acm [a-z]+\.)|\bieee$)",
    re.IGNORECASE,
)
# "ICML 2026" and "CHI'26". The short names of journals mostly start with T, for Transactions, or hold a J.
_EDITION = re.compile(
    r"\b(?!T|J|PR[A-Z]\b|MNRAS|ApJ|EPJ|IEEE\b|ACM\b)[A-Z][a-z]{0,4}[A-Z][A-Za-z]{1,8}"
    rf"[ -]?(?:{_YEAR}|['’]\d\d)\b"
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?"
_LABELS = {
    "volume": r"vol(?:ume)?|v(?=\.)|tome|band",
    "issue": r"no|nr|num(?:bers?)?|iss(?:ues?)?|n(?=\.)",
    "pages": r"pp|p(?=[. ])|pag(?:es?)?|art(?:icle)?(?:\.? (?:id|no|number))?|id|paper(?: no)?",
}
_NUMBER = r"[A-Za-z]{0,4}\d++(?:[A-Za-z]\d*+)?(?: ?[-–]{1,2} ?[A-Za-z]?\d+)?"
_LABELLED = {name: re.compile(rf"\b(?i:{label})[.:]* ?({_NUMBER})") for name, label in _LABELS.items()}
_ANY_LABEL = rf"\b(?i:{'|'.join(_LABELS.values())})[.:]* ?[A-Z]?\d"
# A number ends a journal's name unless it is part of a word, as in "2D Materials" and "F1000Research".
_END_OF_JOURNAL = re.compile(rf"{_ANY_LABEL}|\b{_MONTH},? \d|(?<=[^\d])\d++(?![A-Za-z]{{2}}|D\b)")
_END_OF_PROCEEDINGS = re.compile(
    rf"{_ANY_LABEL}|[,(] ?(?:{_MONTH} )?{_YEAR}\b|(?<![\w-])\d++(?: ?[-–]{{1,2}} ?|:)\d++\b|\b\d{{1,5}}(?:,| ?\() ?\d"
)
_DATE = rf"\b(?:\d\d?(?: ?[-–] ?\d\d?)? )?{_MONTH}(?: \d\d?(?:[-–]\d\d?)?\b)?"
# Other ids, a second reference, and a count of pages.
_NO_PART = re.compile(
    r"\b(?:isbn|issn|doi|https?|arxiv)\b.*|; ?[a-z]{4}.*|\((?:\d+ ?p|pp ?1-)[^()]{1,9}\)$", re.IGNORECASE
)


def named_imprint(name: str) -> Imprint:
    is_conference = bool(_CONFERENCE.search(name) or _EDITION.search(name))
    return Imprint(name, is_proceedings=is_conference and not _PROCEEDINGS_OF_A_JOURNAL.match(name))


def typed_imprint(venue: str, preprint_year: int) -> Imprint:
    """The imprint in a venue as its authors typed it. What cannot be taken apart stays whole, as the name."""
    text = re.sub(r"^(?:[Ii]n:? ?(?=[A-Z][a-z]|\d)|[Ii]n:? |Dans )", "", _NO_PART.sub("", venue[:MAX_NAME]))
    imprint = _take_apart(text, _END_OF_JOURNAL, preprint_year)
    # "JCAP 2008, 12, 018" starts like a conference, but has a volume.
    if named_imprint(text).is_proceedings and (_CONFERENCE.search(text) or not imprint.volume):
        imprint = replace(_take_apart(text, _END_OF_PROCEEDINGS, preprint_year), issue="", is_proceedings=True)
    is_name = re.search(r"[^\W\d]{2}|&", imprint.name) and not re.match(_YEAR + r"\w", imprint.name)
    return imprint if is_name else named_imprint(venue)


def _take_apart(text: str, end_of_name: re.Pattern[str], preprint_year: int) -> Imprint:
    end = found.start() if (found := end_of_name.search(text)) else len(text)
    name = text[:end].rstrip(" ,;:([-")
    rest = re.sub(_DATE, " ", text[end:])
    parts = {}
    for part, pattern in _LABELLED.items():
        if found := pattern.search(rest):
            parts[part] = found[1]
            rest = rest.replace(found[0], " ", 1)
    # A volume or a page may look like a year too.
    years = _LONE_YEAR.findall(rest) or _LONE_YEAR.findall(name)
    year = min(years, key=lambda one: (f"({one})" not in rest, abs(int(one) - preprint_year)), default="")
    numbers = re.findall(rf"(?<![\w-]){_NUMBER}\b", rest)
    if year in numbers:
        numbers.remove(year)
    if "volume" not in parts and numbers and numbers[0].isdecimal():
        parts["volume"] = numbers.pop(0)
    if "issue" not in parts and numbers and (len(numbers) > 1 or "pages" in parts or f"({numbers[0]})" in rest):
        parts["issue"] = numbers.pop(0)
    if "pages" not in parts and numbers:
        parts["pages"] = numbers[0]
    volume, issue, pages = (parts.get(part, "") for part in _LABELS)
    return Imprint(name, volume, issue, pages, int(year) if year else None, is_proceedings=False)


def first_and_last(pages: str) -> tuple[str, str]:
    first, *others = re.split(r" ?[-–‐]{1,2} ?", pages)
    return (first, others[0]) if len(others) == 1 else (pages, "")
