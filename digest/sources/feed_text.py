"""Find the abstract, the authors and the journal's name among all that publishers put in a feed's fields."""

import re
from collections.abc import Sequence

from digest.sources.authors import is_one_reversed_name, split_authors
from digest.sources.html_to_text import paragraphs_of

_LONGEST_REMARK = 500
_BOILERPLATE = re.compile(
    r"(publication date|source|pmid|doi) ?:|(no )?(abstract|summary)( available)?\.?$|volume \d+, issue|null$|\W*$|"
    r".{0,150}(published online:|\bdoi: ?10\.|, (earlyview|ahead of print|accepted article|volume \d+, issue))",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"^(arXiv:\S+ Announce Type: \S+ )?(Abstract|ABSTRACT|Summary|SUMMARY)[:.]? (?=[^a-z])|^arXiv:\S+ .{0,40}Abstract: "
)
# The American Physical Society's.
_CLOSING = re.compile(r" ?\[[^\[\]]{3,100}\] Published \w{3},? \w{3} \d{1,2}, \d{4}$")
# What stands before it is a citation or a teaser. Wiley may mark the place with only a line break after the picture.
_HEADING = re.compile(r"[\n>][ \t]*(?:Abstract|ABSTRACT)(?:[ \t]*(?=\n|</h\d)|(?=: |</(?:p|b|strong)>))")
_TEASER = re.compile(r"\s*<img\b[^<>]*>\s*<p>(?:(?!</p>).)*</p>\s*<br ?/?>", re.DOTALL)
_AFTERWORD = re.compile(r"<h\d>\s*Graphical Abstract", re.IGNORECASE)
_AUTHOR_LABEL = re.compile(r"(?i:authors?|author\(s\)) ?: ?(.*)|by ([^\Wa-z].*)")
_NAME = re.compile(r"[^\Wa-z\d][\w.'’‐-]*(?: (?:[a-z]{1,3} ){0,2}[^\Wa-z\d][\w.'’‐-]*){1,4}")
_AFFILIATION = re.compile(
    r"\b(?:Universi\w+|Department|Institut\w*|School of|Faculty|College|Hospital|Academy|Laboratory|Cent(?:re|er) for)"
)
_SHORT_NAME = re.compile(r"[^\s,][^,]{0,60}, (?:[A-Z]\.[ -]?)+")
_FEED_WORDS = re.compile(
    r"^(?:Wiley|tandf|SAGE Publications[\w ]{0,10}|ScienceDirect Publication): |^Recent Articles in |"
    r"(?: - |: )(?:new TOC|Table of Contents|New Articles|Latest Articles(?: \(.*\))?|Early Access)$",
    re.IGNORECASE,
)


def abstract_of(bodies: Sequence[str], title: str, authors: Sequence[str]) -> str:
    """The abstract among `bodies`, an item's fields of HTML. One that marks where it starts wins over a longer one."""
    marked = [text for body in bodies if (text := _abstract(_after_mark(body), title, authors))]
    return next(iter(marked), "") or max((_abstract(body, title, authors) for body in bodies), key=len, default="")


def _after_mark(body: str) -> str:
    mark = _HEADING.search(body) or _TEASER.match(body)
    return re.sub(r"^\s*(?:</\w+>)?:", "", body[mark.end() :], count=1) if mark else ""


def _abstract(body: str, title: str, authors: Sequence[str]) -> str:
    names = set(authors)
    kept = [
        text
        for text in paragraphs_of(_AFTERWORD.split(body, maxsplit=1)[0])
        if text != title
        and not (len(text) < _LONGEST_REMARK and _BOILERPLATE.match(text))
        and not author_line([text])
        and text not in names
    ]
    text = " ".join(kept).removeprefix(f"by {', '.join(authors)} ")
    return _CLOSING.sub("", _OPENING.sub("", text))


def author_line(paragraphs: Sequence[str]) -> str:
    """The names in the first paragraph that only says who wrote the paper, or else empty."""
    for text in paragraphs:
        labelled = _AUTHOR_LABEL.fullmatch(text)
        if labelled and labelled[1] is not None:
            return labelled[1] or " "
        # The ACL Anthology goes on: "in Proceedings of…".
        line, has_venue, venue = (labelled[2] if labelled else text).partition(" in ")
        if venue[:1].islower() or (has_venue and venue.endswith(".")):
            continue
        names = split_authors(line[:5_000])
        is_clearly_names = labelled or len(names) > 1 or re.match(r"Proceedings|Findings|Transactions", venue)
        if is_clearly_names and sum(bool(_NAME.fullmatch(name)) for name in names) > 0.8 * len(names):
            return line
    return ""


def names_in(fields: Sequence[str], is_run_together: bool = False) -> tuple[str, ...]:
    """The authors' names as written, or none where they are in doubt, which is better than a wrong one.

    Each field holds one name, or the only field holds them all.
    """
    names = list(fields)
    if len(names) == 1:
        line = names[0]
        if re.fullmatch(rf"(?:{_SHORT_NAME.pattern}(?:, |$))+", line[:2_000]) and ";" not in line:
            names = _SHORT_NAME.findall(line)
        elif not is_one_reversed_name(line):
            names = list(split_authors(line))
        has_address = any(_AFFILIATION.search(name) for name in names) and (len(names) > 1 or is_run_together)
        if has_address or (is_run_together and any(len(name.split()) > 3 for name in names)):
            return ()
    return tuple(name for name in names if name != "null")


def journal_name(feed_title: str) -> str:
    return _FEED_WORDS.sub("", feed_title)
