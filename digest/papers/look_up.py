"""Which stored paper someone means. Search, why, the library, pins and a paper's page all ask here."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.db.models import QuerySet

from digest.papers import word_index
from digest.papers.identity import papers_by_key
from digest.papers.models import Paper
from digest.papers.text import clean_text
from digest.ranking.documents import title_hash, title_key
from digest.sources.identifiers import keys_in

MOST_FOUND = 50
SHORT_NAME_WORDS = 4


def paper_named(text: str, among: QuerySet[Paper] | None = None) -> Paper | None:
    """The newest, if the text fits several."""
    return next(iter(papers_named(text, among)), None)


def papers_named(text: str, among: QuerySet[Paper] | None = None) -> list[Paper]:
    """Newest first, by a title or an id. The title comes first, since one may cite another paper's id."""
    titled = papers_titled([text], among)[text]
    paper = None if titled else paper_with_id(text, among)
    return [paper] if paper else titled


def paper_with_id(text: str, among: QuerySet[Paper] | None = None) -> Paper | None:
    """The text is an id in any spelling, or has one in it, or is a link: ours, or the publisher's."""
    site = urlsplit(settings.SITE_URL).netloc
    ours = re.search(rf"(?:^|{re.escape(site)})/(?:papers|bibtex)/([^\s?#]+)", text.strip(), re.IGNORECASE)
    text = unquote(ours[1]) if ours else text
    keys = [text, *keys_in(text)]
    found = papers_by_key(keys, among)
    return next((found[key] for key in keys if key in found), None)


def papers_titled(titles: Iterable[str], among: QuerySet[Paper] | None = None) -> dict[str, list[Paper]]:
    """For each title, the papers that have it, newest first. It may hold TeX, or be just the name before the colon."""
    papers = (Paper.objects.defer("vector") if among is None else among).order_by("-listed_on", "-pk")
    hashes = {title: {title_hash(title), title_hash(clean_text(title))} for title in titles}
    by_hash = defaultdict(list)
    for paper in papers.filter(title_hash__in=set().union(*hashes.values())):
        by_hash[paper.title_hash].append(paper)
    found = {title: [paper for one in own for paper in by_hash[one]][:MOST_FOUND] for title, own in hashes.items()}
    return {title: own or list(_with_short_name(title, papers)) for title, own in found.items()}


def _with_short_name(name: str, papers: QuerySet[Paper]) -> Sequence[Paper]:
    if not 0 < len(name.split()) <= SHORT_NAME_WORDS:
        return []
    ids = word_index.with_all([name], word_index.MOST_READ, in_heading=True)
    titles = papers.filter(pk__in=ids, title__contains=":").values_list("pk", "title")
    wanted = title_key(name)
    named = [
        pk for pk, title in titles if title.find(":") < 2 * len(name) + 5 and title_key(_short_name(title)) == wanted
    ]
    return list(papers.filter(pk__in=named[:MOST_FOUND])) if named else []


def _short_name(title: str) -> str:
    """Such as “Omni-WorldBench” or “Llama 3”, but not “Deep learning” of “Deep learning: a survey”."""
    name = title.partition(":")[0].strip()
    return name if " " not in name or re.search(r"\d|\w[A-Z]", name) else title
