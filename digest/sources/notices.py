"""Tell a journal's notice about a paper, such as a correction, from a paper about corrections."""

import re

_KIND = (
    r"(?i:(?:(?:authors?|publishers?|editorial|editors?)['’]?s?['’]? |(?:notice|statement) of |partial )?"
    r"(?:(?:additions?(?: and | & |/))?corrections?(?: (?:and|&) (?:clarifications?|amendments?|republication))?|"
    r"errat(?:um|a)|corrigend(?:um|a)|addend(?:um|a)|retraction(?: and (?:replacement|republication))?|withdrawal|"
    r"temporary removal|"
    r"expressions? of concern|publisher['’]?s? note|department of error)(?: (?:note|notice|statement))?)"
)
# These words open no paper's title, whatever follows them.
_SURE_KIND = (
    r"(?i:(?:erratum|corrigendum)\b|(?:errata|corrigenda|addendum) (?:to|for)\b|notice of (?:retraction|correction)|"
    r"(?:retraction|correction|withdrawal) (?:note|notice|statement) (?:to|for|regarding)\b|"
    r"(?:editorial )?expression of concern (?:to|for|on|regarding)\b)"
)
_NAME = r"(?:[a-z]{2,3} ){0,2}[^\Wa-z\d][\w'’‐-]{1,30}(?: [^\Wa-z\d][\w'’‐-]{1,30})?"
_QUOTED = r"[“\"‘'«](?:[^”\"»]{25}|[^”\"»]{0,25}+(?:[”\"»](?:\.?$|,? (?:[\[(]|by [A-Z]))|$))"
_CITED_PAPER = (
    rf"{_QUOTED}|(?i:the )?(?i:article|paper|report|research article)\b:? ?[“\"‘]|{_NAME},? et al\b|"
    rf"{_NAME}(?: (?:and|&) {_NAME})?(?: \((?:19|20)\d\d\)|, [“\"‘])|"
    r"[\w. ]{3,50} (?:19|20)\d\d; ?(?:\d|published)|(?i:doi:|https?://doi)"
)
# PNAS's own form. A capital shows a name only where other words have none, and where no list goes on after it.
_FOR_AUTHORS = (
    rf"(?:Correction|Retraction) for {_NAME}(?: and {_NAME})?, [A-Z][\w-]*+(?!,| and | or ).{{0,300}} [a-z]{{5}}"
)
# JAMA names only the place of the error.
_ERROR_IN = (
    r"Errors? in (?:the )?(?:e?(?:Figures?|Tables?)(?: \d+)?|Abstract|Byline|Supplement|Text|"
    r"Author (?:Name|Affiliation)s?)\.?$"
)
_LINK = r"(?i: (?:to|for|of|in|on|regarding)(?: supporting information for)?)"
_OPENING = re.compile(
    rf"{_SURE_KIND}|{_FOR_AUTHORS}|{_ERROR_IN}|"
    rf"[\[(]{_KIND}[\])]|"
    rf"{_KIND}(?:{_LINK}?(?: ?:|$)|\.(?: |$)| [-–] | ?—| ?[\[“\"]|{_LINK} (?:{_CITED_PAPER}))"
)
_CLOSING = re.compile(
    rf"(?:[:.?] | [-–] |— ?|–(?=[A-Z]{{5}})| ?[\[(])(?=[A-Z]|errat|corrigend|publisher|retraction\W?$){_KIND}"
    rf"(?:[\])]?\.?$|{_LINK} {_NAME}(?: et al\.| (?:and|&) {_NAME})? \(\d{{4}}\)\.?$)|"
    r"\((?i:(?:retraction of )?vol \d+, pg) \w+, \d{4}\)$"
)
_SECTION = re.compile(_KIND)


def is_notice(title: str) -> bool:
    return bool(_OPENING.match(title) or _CLOSING.search(title))


def is_notice_section(name: str) -> bool:
    return bool(_SECTION.fullmatch(name))
