"""References as BibTeX that compiles."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from pylatexenc.latexencode import unicode_to_latex

from digest.ranking.documents import fold, name_key
from digest.references.entries import Reference
from digest.sources.identifiers import address_of, is_doi, parse_arxiv_id

_ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_"}
    # BibTeX counts even escaped braces, so a lone one would swallow the rest of the file.
    | {"{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}"}
    | {"~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
)


@dataclass(frozen=True)
class PaperReference(Reference):
    """What the catalogue knows besides."""

    link: str = ""
    is_withdrawn: bool = False


def to_bibtex(references: Iterable[Reference]) -> str:
    seen: Counter[str] = Counter()
    entries = []
    for reference in references:
        key = _citation_key(reference)
        seen[key] += 1
        entries.append(_entry(key if seen[key] == 1 else f"{key}-{seen[key]}", reference))
    return "\n".join(entries)


def _entry(key: str, reference: Reference) -> str:
    is_on_arxiv = bool(parse_arxiv_id(reference.key))
    fields = {
        # The inner braces keep a style from lowering capitals.
        "title": f"{{{_escape(reference.title)}}}",
        "author": " and ".join(map(_author, reference.authors)),
        "year": str(reference.year or ""),
        "howpublished": _escape(reference.venue),
        "eprint": reference.key if is_on_arxiv else "",
        "archivePrefix": "arXiv" if is_on_arxiv else "",
        "doi": re.sub(r"[{}\\]", "", reference.key) * is_doi(reference.key),
        "url": address_of(reference.key),
    }
    if isinstance(reference, PaperReference):
        fields["url"] = fields["url"] or re.sub(r"[{}\\]", "", reference.link)
        fields["note"] = "Withdrawn" if reference.is_withdrawn else ""
    body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@misc{{{key},\n{body}}}\n"


def _escape(text: str) -> str:
    """pdfLaTeX stops at a Greek letter or a symbol. Other scripts need an engine that reads them as they are."""
    return re.sub("[\u0080-\u03ff\u1e00-\u22ff]", lambda char: _as_tex(char[0]), text.translate(_ESCAPES))


@cache
def _as_tex(char: str) -> str:
    return str(unicode_to_latex(char, replacement_latex_protection="braces-all", unknown_char_warning=False))


def _author(name: str) -> str:
    escaped = _escape(name)
    is_one_word_to_bibtex = " and " in name.lower() or name.count(",") > 2 or name.endswith(("Collaboration", "Team"))
    return f"{{{escaped}}}" if is_one_word_to_bibtex else escaped


def _citation_key(reference: Reference) -> str:
    family = name_key(reference.authors[0]).rpartition(" ")[2] if reference.authors else ""
    word = next((word for word in re.findall(r"[a-z0-9]+", fold(reference.title)) if len(word) > 3), "")
    return re.sub(r"[^a-z0-9]", "", f"{family}{reference.year or ''}{word}")[:60] or "paper"
