"""One of PubMed's articles or books as a record, by NLM's DTD."""

import re
from calendar import monthrange
from dataclasses import dataclass, replace
from datetime import date

from lxml import etree

from digest.sources.html_to_text import line_of
from digest.sources.identifiers import find_arxiv_ids, find_doi, is_preprint_doi, pmid_key
from digest.sources.notices import is_notice
from digest.sources.records import JOURNAL, MAX_AUTHORS, MAX_NAME, PUBMED, Imprint, PaperRecord, Publication
from digest.sources.remarks import is_marked_retracted, is_preprint_server, split_withdrawn, title_retracted_by
from digest.sources.safe_xml import Element

NAME = "pubmed"
# NLM has used both names for a retraction.
_NOTICE_TYPES = {"Published Erratum", "Retraction of Publication", "Retraction Notice", "Expression of Concern"}
_NOTICE_LINKS = {"ErratumFor", "RetractionOf", "PartialRetractionOf", "ExpressionOfConcernFor"}
_REPLACEMENT_LINKS = {"RetractedandRepublishedIn", "RetractedandRepublishedFrom"}
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_SEASONS = {"spr": 3, "sum": 6, "fal": 9, "aut": 9}
_NO_TITLE = ("", "not available", "in process citation")
_NO_LABEL = ("", "UNLABELLED", "UNASSIGNED")
_ENDS_IN_ABBREVIATION = re.compile(r"(?:\b(?:spp?|nov|al|etc|Inc|Jr)|\.[A-Za-z]|\.)\.$")


@dataclass(frozen=True)
class _Link:
    """What NLM says that another article is to this one, such as its "UpdateOf"."""

    kind: str
    pmid: str
    citation: str

    @property
    def journal(self) -> str:
        return self.citation.partition(". ")[0]

    @property
    def doi(self) -> str:
        return find_doi(self.citation.rpartition("doi:")[2])

    @property
    def keys(self) -> list[str]:
        return list(filter(None, [self.doi, self.pmid and pmid_key(self.pmid), *find_arxiv_ids(self.citation)]))

    @property
    def is_to_a_preprint(self) -> bool:
        return is_preprint_server(self.journal) or is_preprint_doi(self.doi)


def pmid_in(entry: Element) -> str:
    return _number(entry.findtext("*/PMID"))


def read_entry(entry: Element) -> list[PaperRecord]:
    """The record of a PubmedArticle or a PubmedBookArticle, and a notice for each further key that it retracts.

    Raises ValueError.
    """
    work = entry.find("MedlineCitation/Article") if entry.tag == "PubmedArticle" else entry.find("BookDocument")
    if work is None or not (pmid := pmid_in(entry)):
        raise ValueError("it has no PMID, or describes no article")
    types = {_plain(one) for one in work.iter("PublicationType")}
    doi = _doi(entry, work)
    # Some journals put the replacement under the old DOI, which then leads to a sound paper.
    links = [link for link in _links(entry) if not (link.kind in _REPLACEMENT_LINKS and doi and link.doi == doi)]
    marked_title = _title(work)
    title, is_withdrawn = split_withdrawn(marked_title)
    abstract = _abstract(entry, work)
    authors = _authors(work)
    entered = _entry_day(entry)
    printed = _day(_first_of(work, "Journal/JournalIssue/PubDate", "ContributionDate", "Book/PubDate"))
    imprint = _imprint(work, printed)
    is_preprint = "Preprint" in types or is_preprint_doi(doi)
    is_retracted = (
        "Retracted Publication" in types
        or is_marked_retracted(marked_title)
        or any(link.kind in ("RetractionIn", "RetractedandRepublishedIn") for link in links)
    )
    forms = _other_forms(links, is_preprint)
    own_keys = [pmid_key(pmid), *find_arxiv_ids(" ".join(map(_plain, work.iterfind("ELocationID"))))]
    record = PaperRecord(
        id=doi or pmid_key(pmid),
        title=title,
        abstract=abstract,
        authors=tuple(name for name, _ in authors),
        family_names=tuple(family for _, family in authors),
        categories=(PUBMED,) if is_preprint else (PUBMED, JOURNAL),
        # An issue may be dated months after its articles came out.
        published=min(filter(None, [_day(work.find("ArticleDate")) or printed, entered]), default=None),
        listed_on=entered or printed,
        source=NAME,
        only_fills_gaps=True,
        # Its own PMID comes first.
        aliases=(*own_keys, *(key for form in forms for key in form.keys)),
        server=imprint.name if is_preprint else "",
        publication=_published_as(forms)
        if is_preprint
        else Publication(imprint.name, doi, is_retracted=is_retracted, imprint=imprint),
        is_withdrawn=is_withdrawn or is_retracted or None,
        is_front_matter=_is_notice(types, links, title, abstract),
        is_prose=True,
    )
    first, *others = _retracted_keys(links, title) or [""]
    return [replace(record, retracts=first), *(replace(record, retracts=key, is_front_matter=True) for key in others)]


def _links(entry: Element) -> list[_Link]:
    return [
        _Link(one.get("RefType", ""), _number(one.findtext("PMID")), _plain(one.find("RefSource")))
        for one in entry.iterfind("*/CommentsCorrectionsList/CommentsCorrections")
    ]


def _other_forms(links: list[_Link], is_preprint: bool) -> list[_Link]:
    """The links between a preprint and its published form. A review's update is linked alike, and is a new paper."""
    return [link for link in links if link.kind in ("UpdateOf", "UpdateIn") and (is_preprint or link.is_to_a_preprint)]


def _published_as(forms: list[_Link]) -> Publication | None:
    return next((Publication(form.journal[:MAX_NAME], form.doi) for form in forms if not form.is_to_a_preprint), None)


def _is_notice(types: set[str], links: list[_Link], title: str, abstract: str) -> bool:
    """A new record is a plain "Journal Article" until it is indexed, so two of three other signs count as well."""
    signs = any(link.kind in _NOTICE_LINKS for link in links), is_notice(title), not abstract
    return bool(types & _NOTICE_TYPES) or sum(signs) >= 2


def _retracted_keys(links: list[_Link], title: str) -> list[str]:
    # Publishers send some retractions in as errata.
    kinds = ["RetractionOf", "RetractedandRepublishedFrom", *(["ErratumFor"] if title_retracted_by(title) else [])]
    return [key for link in links if link.kind in kinds for key in link.keys]


def _title(work: Element) -> str:
    names = "ArticleTitle", "VernacularTitle", "Book/BookTitle"
    titles = [_without_catalogue_marks(_text(work.find(name))) for name in names]
    return next((title for title in titles if title.lower() not in _NO_TITLE), titles[0])


def _without_catalogue_marks(title: str) -> str:
    """NLM ends each title with a full stop, and puts one that is translated in square brackets."""
    if not _ENDS_IN_ABBREVIATION.search(title[-10:]):
        title = title.removesuffix(".")
    translated = re.fullmatch(r"\[((?>(?:[^\[\]]|\[[^\[\]]*+\])*))\]", title)
    return translated[1].removesuffix(" (author's transl)") if translated else title


def _abstract(entry: Element, work: Element) -> str:
    others = sorted(entry.iterfind("*/OtherAbstract"), key=lambda one: one.get("Language", "eng") != "eng")
    texts = (
        " ".join(filter(None, map(_labelled, abstract.iterfind("AbstractText"))))
        for abstract in (*work.iterfind("Abstract"), *others)
    )
    return next((text for text in texts if text and text != "Abstract available from the publisher."), "")


def _labelled(part: Element) -> str:
    label = part.get("Label", "").strip(" :")
    text = _text(part)
    if not text or label.upper() in _NO_LABEL:
        return text
    return f"{label.capitalize() if label.isupper() else label}: {text}"


def _authors(work: Element) -> list[tuple[str, str]]:
    """Each author's name and family name. A book that names no authors has its editors."""
    lists = [*work.iterfind("AuthorList"), *work.iterfind("Book/AuthorList")]
    if work.find("ArticleTitle") is not None:
        lists = [one for one in lists if one.getparent() is work or one.get("Type") != "editors"]
    for chosen in sorted(lists, key=lambda one: one.get("Type") == "editors")[:1]:
        names = [_name(author) for author in chosen.iterfind("Author") if author.get("ValidYN") != "N"]
        return [(name[:MAX_NAME], family[:MAX_NAME]) for name, family in names if family][:MAX_AUTHORS]
    return []


def _name(author: Element) -> tuple[str, str]:
    if group := _text(author.find("CollectiveName")):
        return group, group
    family = _plain(author.find("LastName"))
    given = _plain(author.find("ForeName")) or " ".join(_plain(author.find("Initials")))
    return " ".join(filter(None, [given, family, _plain(author.find("Suffix"))])), family


def _doi(entry: Element, work: Element) -> str:
    """Only from these places, since each of its references has ids too, and so has the book of a chapter."""
    places = [
        *entry.iterfind("*/ArticleIdList/ArticleId[@IdType='doi']"),
        *work.iterfind("ELocationID[@EIdType='doi']"),
    ]
    if work.find("ArticleTitle") is None:
        places += work.iterfind("Book/ELocationID[@EIdType='doi']")
    return next((doi for one in places if one.get("ValidYN") != "N" and (doi := find_doi(_plain(one)))), "")


def _imprint(work: Element, printed: date | None) -> Imprint:
    if work.tag == "BookDocument":
        name = _text(
            work.find("Book/Publisher/PublisherName" if work.find("ArticleTitle") is None else "Book/BookTitle")
        )
    else:
        # NLM tells journals apart by a place, a subtitle or a second language: "Science (New York, N.Y.)".
        name = re.split(r" [:=] | \(", _plain(_first_of(work, "Journal/Title", "Journal/ISOAbbreviation")))[0]
    return Imprint(
        name=name[:MAX_NAME],
        volume=_plain(work.find("Journal/JournalIssue/Volume")),
        issue=_plain(work.find("Journal/JournalIssue/Issue")),
        pages=_pages(work),
        year=printed.year if printed else None,
        is_proceedings=None if work.tag == "BookDocument" else False,
    )


def _pages(work: Element) -> str:
    parts = (_plain(work.find(f"Pagination/{name}")) for name in ("StartPage", "EndPage"))
    pages = "-".join(filter(None, parts)) or _plain(work.find("Pagination/MedlinePgn"))
    # MEDLINE leaves out the digits that repeat: 1327-33.
    if (short := re.fullmatch(r"([0-9]+)-([0-9]+)", pages)) and len(short[2]) < len(short[1]):
        return f"{short[1]}-{short[1][: -len(short[2])]}{short[2]}"
    return pages


def _entry_day(entry: Element) -> date | None:
    return _day(_first_of(entry, *(f"*/History/PubMedPubDate[@PubStatus='{name}']" for name in ("entrez", "pubmed"))))


def _day(parts: Element | None) -> date | None:
    """The first day of a date, which may be in parts or free text: "2001 Spring", "1998 Dec-1999 Jan"."""
    if parts is None:
        return None
    text = " ".join(_plain(parts.find(name)) for name in ("MedlineDate", "Year", "Month", "Season", "Day")).lower()
    if not (year := re.search(r"\b[12][0-9]{3}\b", text)):
        return None
    months = {name: number for number, name in enumerate(_MONTHS, 1)} | _SEASONS
    numbered = {str(number): number for number in range(1, 13)}
    month = numbered.get(_plain(parts.find("Month")).lstrip("0")) or next(
        (months[word] for word in re.findall(r"\b[a-z]{3}", text) if word in months), 1
    )
    day = _number(parts.findtext("Day")) or "".join(re.findall(r"^[0-9]{4} [a-z]{3} ([0-9]{1,2})\b", text))
    return date(int(year[0]), month, max(1, min(int(day or 1), monthrange(int(year[0]), month)[1])))


def _first_of(parent: Element, *paths: str) -> Element | None:
    return next((found for path in paths if (found := parent.find(path)) is not None), None)


def _number(text: str | None) -> str:
    found = re.fullmatch(r"0*([1-9][0-9]{0,8})", (text or "").strip())
    return found[1] if found else ""


def _plain(element: Element | None) -> str:
    return "" if element is None else " ".join("".join(map(str, element.itertext())).split())


def _text(element: Element | None) -> str:
    """The text of an element that may hold italics, raised and lowered signs, and MathML."""
    return "" if element is None else line_of(etree.tostring(element, encoding="unicode", with_tail=False))
