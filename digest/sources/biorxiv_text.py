"""Plain text from the titles and abstracts of bioRxiv and medRxiv, which come with their typesetter's codes."""

import re
from difflib import get_close_matches
from html import unescape

from digest.sources.html_to_text import line_of

_FIGURE = re.compile(r"\bO_(FIG|TBL)\b.*", re.DOTALL)
_SMALL_CAPITALS = re.compile(r"[OC]_SCP(?:LOW|CAP)")
# A heading follows another straight away, as in "SummaryO_ST_ABSBackgroundC_ST_ABS".
_MARKED_HEADING = re.compile(r"(?:^(?i:abstract|summary))?O_ST_ABS(.{1,80}?):?C_ST_ABS")
_TYPESETTING = re.compile(r"[OC]_(?:LI|ST_ABS|QD|TEXTBOX)")
_SYMBOL = re.compile(r"\{([A-Za-z]{2,12}|\+/-)\}|\[&(\w{2,8});\]|\[(~|[<>]=|-?>|<-?)\]")
_OWN_SYMBOLS = {
    **{"+/-": "±", "degrees": "°", "varepsilon": "ε", "superscript2": "²", "approx": "≈", "square": "□"},
    **{"~": "~", "<=": "≤", ">=": "≥", "->": "→", "<-": "←", "<": "<", ">": ">"},
}

# A heading runs into its section without a space. These are headings wherever they stand.
_PLAIN_HEADING = re.compile(
    r"\b(Background|Objectives?|Aims?|Introduction|Methods?|Results|Findings|Conclusions?)(?=[A-Z])"
)
# Others are known by opening a paragraph or a sentence, and by their first and last words.
_LAST_WORDS = (
    "background objective aim purpose introduction importance rationale motivation context hypothesis method "
    "methodology design setting participant population sample intervention exposure outcome measure measurement "
    "analysis result finding interpretation discussion conclusion relevance significance implication "
    "limitation summary abstract highlight message point question meaning evidence study known add funding "
    "registration number dissemination statement contribution availability implementation novelty presentation "
    "source policy"
).split()
_FIRST_WORDS = (
    "what how added key main material research ethic trial strength competing author patient data case clinical".split()
)
_HEADING = re.compile(
    rf"(?:^|(?<=[.)] ))(?=[A-Z])((?i:(?:(?:{'|'.join(_LAST_WORDS + _FIRST_WORDS)})s?(?:[ ,&/]+[a-z]+){{0,7}}?[ ,&/]+)?"
    rf"(?:{'|'.join(_LAST_WORDS)})s?))(?:(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z ]{{2}}|\d))",
    re.MULTILINE,
)
_FIRST_WORD_RUN_ON = re.compile(r"^([A-Z][a-z]{6,13})(?=[A-Z])")


def plain_title(text: str) -> str:
    return line_of(_SYMBOL.sub(_symbol, _TYPESETTING.sub(" ", _SMALL_CAPITALS.sub("", text))))


def plain_abstract(text: str) -> str:
    text = _MARKED_HEADING.sub(r" \1: ", _SMALL_CAPITALS.sub("", _FIGURE.sub("", text)))
    text = _FIRST_WORD_RUN_ON.sub(_misspelt_heading, _HEADING.sub(r"\1: ", text))
    return re.sub(r"^(?i:abstract): ", "", _PLAIN_HEADING.sub(r"\1: ", plain_title(text)))


def _misspelt_heading(found: re.Match[str]) -> str:
    return f"{found[1]}: " if get_close_matches(found[1].lower(), _LAST_WORDS, cutoff=0.88) else found[1]


def _symbol(found: re.Match[str]) -> str:
    name = found[1] or found[2] or found[3]
    character = _OWN_SYMBOLS.get(name) or unescape(f"&{name};")
    return character if len(character) == 1 else found[0]
