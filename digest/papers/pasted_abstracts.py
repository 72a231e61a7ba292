"""Tell a pasted abstract from a long search, and undo what a PDF or a TeX file has done to it."""

import re
import unicodedata
from collections.abc import Mapping

from digest.papers.catalogue import site_vocabulary
from digest.papers.identity import papers_titled
from digest.papers.pinned_and_hidden import shown_papers
from digest.papers.search import MAX_QUERY
from digest.papers.sentences import sentences_of
from digest.papers.text import clean_text, plain_line
from digest.ranking.drafts import FEWEST_DRAFT_WORDS, MAX_DRAFT
from digest.sources.identifiers import keys_in
from digest.text.words import FUNCTION_WORDS, plain

LONGEST_SHORT_TEXT = 300
LONGEST_TITLE = 50
# Of an abstract's words about a third are function words, and of a reference's about a tenth.
FUNCTION_WORDS_IN_PROSE = 0.18
# A query has an operator for every few words, and an abstract a quotation or two at most.
WORDS_AN_OPERATOR = 6
FEWEST_NUMBERED_LINES = 5
HALVES_COMMONER = 20

_QUOTED = re.compile(r'["“][^"“”]{0,400}["”]')
_OPERATOR = re.compile(r"\b(?:OR|AND|NOT|ANDNOT)\b|[a-z]{3}\*|\b(?:ti|abs?|au|cat|all):\S|\w\[[A-Za-z/ ]+\]|\s-[a-z]")
# Not the sign in "50 %".
_TEX_COMMENT = re.compile(r"(?:^[ \t]*|(?<=[^\d\s])[ \t])%.*$", re.MULTILINE)
_TEX_POINTER = re.compile(r"~?\\(?:cite[a-z]{0,6}|c?ref|eqref|label)\*?(?:\[[^\[\]]{0,80}\]){0,2}\{[^{}]{0,300}\}")
_TEX_FRAME = re.compile(r"\\(?:begin|end)\{abstract\}|\\maketitle")
_HEADING = re.compile(r"^(?:Abstract|A ?BSTRACT)(?: ?[:.—–-]+ ?| (?=[A-Z]))")
# A PDF marks a break in a word with one of these, where it does not use a hyphen.
_SOFT_HYPHEN = re.compile("[\u00ad\ufffe\x02]\\s*")
# A box of one line has turned each line's end into a space. "Pre- and post-training" has no broken word.
_BROKEN_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]{2,30})[-‐] (?!(?:and|or|to|vs\.?|versus) )([^\W\d_]{2,30})")
_YEAR = re.compile(r"[ (](?:19|20)[0-9]{2}(?![0-9]|\.[0-9])")
_LINE_NUMBER = re.compile(r"[0-9]{1,4}")


def is_long(text: str) -> bool:
    """Whether the text could be someone's draft, and so must be in no address."""
    return _word_count(text) >= FEWEST_DRAFT_WORDS or len(text) > LONGEST_SHORT_TEXT


def why_too_long(text: str) -> str:
    """Why the text is not worth reading, as an abstract or as a search; empty if it is."""
    # An abstract's spare spaces and TeX do not count, but one of twice the limit is not worth cleaning.
    if len(text) > 2 * MAX_DRAFT:
        return too_long_for_an_abstract(text)
    if (length := len(plain_line(text))) > MAX_QUERY and not looks_like_an_abstract(text):
        return f"A search may have {MAX_QUERY:,} characters, and this has {length:,}. Only an abstract may be longer."
    return ""


def too_long_for_an_abstract(text: str) -> str:
    return f"That is too long. An abstract may have {MAX_DRAFT:,} characters, and this has {len(text):,}."


def looks_like_an_abstract(text: str) -> bool:
    """Whether a long text is neither a query with operators, nor a title, nor a reference that has an id."""
    line = plain_line(text)
    unquoted, quotations = _QUOTED.subn(" ", line)
    if WORDS_AN_OPERATOR * (quotations + len(_OPERATOR.findall(unquoted))) >= _word_count(unquoted):
        return False
    words = line.split()
    is_prose = sum(word in FUNCTION_WORDS for word in words) >= FUNCTION_WORDS_IN_PROSE * len(words)
    if _word_count(line) > LONGEST_TITLE:
        return is_prose or not keys_in(line)
    # A long title makes a reference read like prose, but then it has a year.
    if keys_in(line) and (not is_prose or _YEAR.search(line)):
        return False
    has_sentences = line.endswith((".", "。")) or len(sentences_of(line)) > 3
    return has_sentences and not papers_titled([line], shown_papers().only("title", "title_hash"))[line]


def clean_abstract(pasted: str) -> str:
    """The abstract as one line of plain text, as the catalogue has its own."""
    text = _TEX_COMMENT.sub("", pasted) if "\n" in pasted.strip() else pasted
    text = _TEX_FRAME.sub(" ", _TEX_POINTER.sub("", _SOFT_HYPHEN.sub("", text)))
    text = re.sub("[ﬀ-ﬆ]", lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    text = _HEADING.sub("", " ".join(_without_line_numbers(plain_line(text).split())))
    known = site_vocabulary().words
    return clean_text(_BROKEN_WORD.sub(lambda broken: _mended(broken[1], broken[2], known), text))


def _word_count(text: str) -> int:
    """Chinese and Japanese have no spaces, and about two characters to a word."""
    return len(text.split()) + len(re.findall("[\u3040-\u9fff]", text)) // 2


def _without_line_numbers(words: list[str]) -> list[str]:
    """A manuscript under review numbers its lines: the longest run of numbers that count up, if it is long."""
    runs: dict[int, list[int]] = {}
    for place, word in enumerate(words):
        if _LINE_NUMBER.fullmatch(word):
            run = [*runs.get(int(word) - 1, []), place]
            runs[int(word)] = max(runs.get(int(word), []), run, key=len)
    longest = max(runs.values(), key=len, default=[])
    return words if len(longest) < FEWEST_NUMBERED_LINES else [w for at, w in enumerate(words) if at not in longest]


def _mended(start: str, end: str, known: Mapping[str, int]) -> str:
    """One word, as in "represen- tation", unless its halves are far commoner, as in "self- supervised"."""
    whole, *halves = (known.get(plain(word), 0) for word in (start + end, start, end))
    is_compound = HALVES_COMMONER * whole < min(halves) or (not whole and (start.isupper() or end[0].isupper()))
    return f"{start}-{end}" if is_compound else start + end
