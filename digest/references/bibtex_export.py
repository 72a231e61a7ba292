"""References as BibTeX that compiles."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from digest.ranking.documents import fold, name_key
from digest.references.entries import Reference
from digest.references.tex_writing import checked, escape, preamble_for
from digest.sources.identifiers import address_of, is_doi, parse_arxiv_id

_GROUP = re.compile(
    r"\b(?:collaborations?|consortium|team|group|project|network|committee|initiative|investigators|institute|"
    r"laboratory|labs?|society|association|organi[sz]ation|foundation|survey|experiment|university|and)\b",
    re.IGNORECASE,
)
_SUFFIXED = re.compile(r"([^,]+) ([^\s,]+),? (Jr\.?|Sr\.?|II|III|IV)")


@dataclass(frozen=True)
class PaperReference(Reference):
    """What the catalogue knows besides."""

    link: str = ""
    is_withdrawn: bool = False
    # The title as its source wrote it, if that was TeX.
    tex_title: str = ""
    # The reader's own note.
    annotation: str = ""


def to_bibtex(references: Iterable[Reference]) -> str:
    seen: Counter[str] = Counter()
    entries = []
    for reference in references:
        key = _citation_key(reference)
        seen[key] += 1
        entries.append(_entry(key if seen[key] == 1 else f"{key}-{seen[key]}", reference))
    text = "\n".join(entries)
    return f"@preamble{{{{{preamble}}}}}\n\n{text}" if (preamble := preamble_for(text)) else text


def _entry(key: str, reference: Reference) -> str:
    is_on_arxiv = bool(parse_arxiv_id(reference.key))
    fields = {
        # The inner braces keep a style from lowering capitals.
        "title": f"{{{_title(reference)}}}",
        "author": " and ".join(map(_author, reference.authors)),
        "year": str(reference.year or ""),
        "howpublished": escape(reference.venue),
        "eprint": reference.key if is_on_arxiv else "",
        "archivePrefix": "arXiv" if is_on_arxiv else "",
        "doi": re.sub(r"[{}\\]", "", reference.key) * is_doi(reference.key),
        "url": address_of(reference.key),
    }
    if isinstance(reference, PaperReference):
        fields["url"] = fields["url"] or re.sub(r"[{}\\]", "", reference.link)
        fields["note"] = "Withdrawn" if reference.is_withdrawn else ""
        fields["annote"] = escape(" ".join(reference.annotation.split()))
    body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{key},\n{body}}}\n"


def _title(reference: Reference) -> str:
    # A dollar sign that is left in the plain title is a price, which TeX would take for a formula.
    tex = reference.tex_title if isinstance(reference, PaperReference) and "$" not in reference.title else ""
    return checked(tex) or escape(reference.title)


def family_name_first(name: str) -> str:
    """As "van Doe, Jo", which reference managers need in order to tell the parts. A group's name stays as it is."""
    if _GROUP.search(name) or "," in name or " " not in name:
        return name
    suffixed = _SUFFIXED.fullmatch(name)
    words = (f"{suffixed[1]} {suffixed[2]}" if suffixed else name).split()
    family = next((place for place, word in enumerate(words) if place and word.islower()), len(words) - 1)
    return ", ".join([" ".join(words[family:]), " ".join(words[:family]), *([suffixed[3]] if suffixed else [])])


def _author(name: str) -> str:
    """Braces make one word of a name, so that a style does not shorten "LHCb collaboration" to "L. collaboration"."""
    if _GROUP.search(name) or name.count(",") > 2 or name.strip().endswith(","):
        return f"{{{escape(name)}}}"
    suffixed = _SUFFIXED.fullmatch(name)
    return escape(f"{suffixed[2]}, {suffixed[3]}, {suffixed[1]}" if suffixed else name)


def _citation_key(reference: Reference) -> str:
    """A paper's key ends in its id, so that entries that were saved one by one never clash."""
    first_author = _SUFFIXED.sub(r"\1 \2", reference.authors[0]) if reference.authors else ""
    family = name_key(first_author).rpartition(" ")[2]
    word = next((word for word in re.findall(r"[a-z0-9]+", fold(reference.title)) if len(word) > 3), "")
    key = re.sub(r"[^a-z0-9]", "", f"{family}{reference.year or ''}{word}")[:60] or "paper"
    if not isinstance(reference, PaperReference):
        return key
    is_on_arxiv = parse_arxiv_id(reference.key)
    own = reference.key.replace("/", "-") if is_on_arxiv else hashlib.sha256(reference.key.encode()).hexdigest()[:8]
    return f"{key}-{own}"
