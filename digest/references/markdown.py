"""References as Markdown, and the same read back. Titles and notes stay text, whatever signs they have."""

import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote, unquote

from digest.references.bibtex_export import PaperReference
from digest.references.entries import Entry, make_entry, records_in

# A viewer does not show it. Without it, each line of a note would be read as a title.
MARK = "<!-- A list of papers: each begins at a second-level heading. -->"
START = re.compile(rf"\A\s*{re.escape(MARK)}")
_HEADING = re.compile(r"^## ", re.MULTILINE)
_LINK = re.compile(r"\[(.*)\]\(([^()]*)\)")
# Signs that mean something anywhere, in CommonMark or in GitHub's and Obsidian's dialects, and those that do so first.
_SIGNS = re.compile(r"[\\`*_\[\]<>#|~&$^]|(?<=[=%])[=%]|^[-+=:]|(?<=\d)[.)](?= |$)")


def to_markdown(title: str, references: Iterable[PaperReference]) -> str:
    return "\n\n".join([MARK, f"# {_escaped(title)}", *map(_entry, references)]) + "\n"


def read(text: str) -> Iterator[Entry]:
    for place, record in records_in(text, _HEADING):
        heading, *lines = record.removeprefix("## ").splitlines() or [""]
        link = _LINK.fullmatch(heading.strip())
        title, address = link.groups() if link else (heading, "")
        parts = (line.removeprefix("- ").partition(": ") for line in lines if line.startswith("- "))
        facts = {label: _unescaped(value) for label, _, value in parts}
        authors, year, venue = (facts.get(label, "") for label in ("Authors", "Year", "Venue"))
        yield make_entry(place, _unescaped(title), "", authors.split("; "), year, venue, [unquote(address)])


def _entry(reference: PaperReference) -> str:
    title = _escaped(reference.title)
    address = quote(reference.cited_address, safe="/:?&=%#+@,;")
    facts = {
        "Authors": "; ".join(reference.authors),
        "Year": str(reference.cited_year or ""),
        "Venue": reference.imprint.name if reference.imprint else reference.venue,
        "Status": ". ".join(reference.notes),
    }
    parts = [
        f"## [{title}]({address})" if address else f"## {title}",
        "\n".join(f"- {label}: {_escaped(text)}" for label, text in facts.items() if text),
        # Two spaces end a line.
        "  \n".join(f"> {_escaped(line)}".rstrip() for line in reference.annotation.splitlines()),
    ]
    return "\n\n".join(filter(None, parts))


def _escaped(text: str) -> str:
    return _SIGNS.sub(r"\\\g<0>", " ".join(text.split()))


def _unescaped(text: str) -> str:
    return re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", text.strip())
