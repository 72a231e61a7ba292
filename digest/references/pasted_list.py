"""A typed or pasted list: arXiv links, ids or titles, a line each."""

import re
from collections.abc import Iterator

from digest.references.entries import Entry, Reference, Unread, make_entry
from digest.sources.identifiers import BARE_ARXIV_ID, find_arxiv_ids, parse_arxiv_id

MAX_LINE = 500_000

_BULLET = re.compile(r"^\s*(?:[-*•–]|\d{1,5}[.)]|\[\d{1,5}\])\s+")
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]*)\]\(([^()\s]*)\)")
_ADDRESS = re.compile(r"https?://\S+|\b(?:doi: ?)?10\.\d{4,9}/\S+|\barxiv(?:\.org/|: ?)\S+", re.IGNORECASE)
# A paper's page on this site, under whatever name the site has.
_PAPER_PAGE = re.compile(r"/(?:papers|bibtex)/(\d{4}\.\d{4,5}|[a-z-]{2,20}/\d{7})(?:v\d+)?(?![\w.-]*\w)")


def read(text: str) -> Iterator[Entry]:
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > MAX_LINE:
            yield Unread(f"line {number}", f"it is longer than {MAX_LINE:,} characters")
        elif re.search(r"\w", line) and line.strip(' :"').lower() not in ("title", "titles"):
            yield from _read_line(f"line {number}", _MARKDOWN_LINK.sub(r"\1 \2", _BULLET.sub("", line)))


def _read_line(place: str, line: str) -> Iterator[Entry]:
    tokens = re.findall(r"[^\s,;]+", line)
    bare = [parsed[0] for token in tokens if (parsed := parse_arxiv_id(token))]
    words = _ADDRESS.sub(" ", line)
    ids = list(dict.fromkeys([*bare, *find_arxiv_ids(line), *_PAPER_PAGE.findall(line), *BARE_ARXIV_ID.findall(words)]))
    if len(ids) > 1 or len(bare) == len(tokens):
        yield from (Reference(place, key=key) for key in ids)
        return
    title = BARE_ARXIV_ID.sub(" ", words).strip(' \t,;:|-–"“”<>').removesuffix("(").strip()
    entry = make_entry(place, title, "", (), "", "", [*(f"arXiv:{key}" for key in ids), line])
    is_foreign_link = isinstance(entry, Unread) and not title
    yield Unread(place, "only links to arXiv can be read; give the title instead") if is_foreign_link else entry
