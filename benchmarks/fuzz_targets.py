"""Our own parsers, grouped for the fuzzer. Each takes bytes, and returns what the product would store or show."""

import json
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path
from types import SimpleNamespace

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from accounts import csv_layout
from accounts.csv_columns import Column, assign_uses
from accounts.csv_rows import read_subscriber
from accounts.csv_table import Table
from accounts.models import Subscriber
from digest.demo.sample_papers import SAMPLES
from digest.errors import OperatorError
from digest.file_ranking.reader_file import read_readers
from digest.interests.reading import read_interests
from digest.interests.splitting import read_box
from digest.interests.vocabulary import Vocabulary, learn_vocabulary
from digest.library.citations import citation_tags, cite_paper
from digest.library.models import Item
from digest.matching.paper_index import PaperIndex
from digest.outbox import smtp_replies
from digest.outbox.bounces.parsing import read_notice
from digest.outbox.bounces.provider_events import act_on
from digest.outbox.models import Delivery
from digest.papers.models import Alias, Paper
from digest.papers.pasted_abstracts import clean_abstract, looks_like_an_abstract, why_too_long
from digest.papers.record_merging import authors_of, merge, title_of
from digest.papers.search import MAX_QUERY, Query
from digest.papers.search_filters import MAX_FILTER, FilterError, read_filters
from digest.papers.summaries import SENTENCE_LENGTH, SUMMARY_LENGTH, marked_parts, one_sentence, summarise
from digest.papers.text import clean_text, tex_in
from digest.plumbing.schema import migrate
from digest.ranking.documents import Document
from digest.references import reading, zotero_api
from digest.references.bibtex_export import to_bibtex
from digest.references.entries import Entry, Reference, Unread
from digest.references.ris_export import to_ris
from digest.references.tex_writing import checked
from digest.sources import (
    arxiv,
    arxiv_api,
    biorxiv,
    crossref,
    europe_pmc,
    feeds,
    files,
    huggingface,
    openalex,
    orcid,
    pubmed,
    pubmed_xml,
    remarks,
)
from digest.sources.biorxiv_text import plain_abstract
from digest.sources.html_to_text import line_of
from digest.sources.http import read_json
from digest.sources.identifiers import keys_in
from digest.sources.records import MAX_TITLE, Page
from digest.sources.subtitles import whole_title
from digest.text.query_language import query_or_words

# With these a parser says that it will not take an input.
REFUSALS = (OperatorError, csv_layout.UnreadableListError)


@dataclass(frozen=True)
class Target:
    parse: Callable[[bytes], object]
    # A pattern for the paths of its seeds, within the folder of seeds.
    seeds: str
    # The tests whose strings are seeds too.
    tests: tuple[str, ...]
    # It takes the texts that its seed files hold, and not the files.
    takes_text: bool = False


def tex(content: bytes) -> object:
    source = _text(content)
    text = clean_text(source)
    summary, sentence = summarise.__wrapped__(text), one_sentence.__wrapped__(text, title=text[:80])
    assert len(summary) <= SUMMARY_LENGTH, "The summary is too long."
    assert len(sentence) <= SENTENCE_LENGTH, "The sentence is too long."
    assert "".join(piece for piece, _ in marked_parts(text)) == text, "Marking changed the abstract."
    return text, summary, sentence, checked(tex_in(source[:MAX_TITLE]))


def markup(content: bytes) -> object:
    line = line_of(_text(content))
    title = whole_title(line, line[-40:])[:MAX_TITLE]
    return (
        line,
        plain_abstract(_text(content)),
        remarks.is_front_matter(title),
        remarks.split_withdrawn(title),
        remarks.title_retracted_by(title),
        remarks.says_withdrawn(line),
        remarks.publication_in("", "", line),
        remarks.code_link_in(line),
    )


def feed(content: bytes) -> object:
    return _as_stored(feeds.parse_feed(content, "https://journal.example.org/feed"))


def arxiv_reply(content: bytes) -> object:
    return _as_stored(arxiv.parse_oai(content).page if b"OAI-PMH" in content else arxiv_api.parse_atom(content))


def json_reply(content: bytes) -> object:
    if b'"collection"' in content:
        return _as_stored(biorxiv.parse_details(content)[0])
    if b'"message"' in content:
        return _as_stored(crossref.parse_works(content)[0])
    if b'"results"' in content:
        return _as_stored(openalex._read_works(openalex._parse_results(content)[0]))
    if b'"itemType"' in content:
        changes = [zotero_api._change(row["data"]) for row in read_json(content, list) if zotero_api._is_row(row)]
        return _as_items(change.entry for change in changes if change.entry)
    return _as_stored(huggingface.parse_daily_papers(content))


def pubmed_reply(content: bytes) -> object:
    return pubmed.parse_search(content) if b"eSearch" in content else _as_stored(pubmed_xml.parse_articles(content))


def look_up_reply(content: bytes) -> object:
    if b'"resultList"' in content:
        return _as_stored(europe_pmc.parse_results(content))
    return _as_stored(orcid._parse_works(content)) if b'"group"' in content else orcid._parse_name(content)


def json_lines(content: bytes) -> object:
    """The files of `import_papers` and of `rank`."""
    with tempfile.NamedTemporaryFile(buffering=0) as file:
        file.write(content)
        papers = [_as_stored(page) for page in files.read_papers(Path(file.name))]
        # A reader's id is only given back, as JSON.
        return papers, [(one.interests, one.draft) for one in read_readers(Path(file.name), str, on_problem=str)]


def library(content: bytes, suffix: str = ".txt") -> object:
    found = reading._parse(content, suffix)
    return _as_items(Unread(**one) if "why" in one else Reference(**one) for one in found)  # type: ignore[arg-type]


def subscriber_list(content: bytes) -> object:
    heads, *lines = json.loads(json.dumps(list(csv_layout.parse(content))))
    columns = [Column(number, name, Counter(cells), holds) for number, (name, cells, holds) in enumerate(heads, 1)]
    assign_uses(columns, {})
    subscribers = []
    for _, row in Table(columns, iter(lines)).rows([column.key for column in columns]):
        with suppress(ValidationError):
            subscribers.append(read_subscriber(row, {}, _rows_in).subscriber)
    return subscribers


def bounce(content: bytes) -> object:
    """A mail that came back, a server's reply, or what a provider's webhook says."""
    if content.startswith(b"{"):
        _provider_event(content)
    notice = read_notice(content)
    replies = [smtp_replies.of_smtp(550, content), *(cause for _, cause in notice.failures)]
    verdicts = [smtp_replies.is_about_recipient(reply, answers_their_name=True) for reply in replies]
    return notice.cause_for("kijitora@example.jp"), replies, verdicts


def typed_text(content: bytes) -> object:
    # The forms refuse a NUL.
    text = _text(content).replace("\0", "")
    interests = _rows_in(text)
    query = Query(text[:MAX_QUERY])
    readings = read_interests([interest[:MAX_QUERY] for interest in interests[:3]], _vocabulary())
    found = PaperIndex([Document(query.text, authors=[query.text[:200]])]).select(query_or_words(query.text))
    return interests, readings, found.tolist(), query.has_operators, keys_in(query.text)


def pasted_text(content: bytes) -> object:
    text = _text(content).replace("\0", "")
    with suppress(FilterError):
        read_filters(since=text[:MAX_FILTER])
    with suppress(FilterError):
        read_filters(field=text[:MAX_FILTER])
    return why_too_long(text) or (looks_like_an_abstract(text), clean_abstract(text))


def _text(content: bytes) -> str:
    return content.decode(errors="replace")


def _as_stored(page: Page) -> list[object]:
    stored: list[object] = []
    for record in page.records:
        paper = Paper(key=record.id, published=record.published or date.min, listed_on=record.listed_on or date.min)
        merge(paper, record, title_of(record), authors_of(record))
        cited = [cite_paper(paper)]
        stored += [paper, to_bibtex(cited), to_ris(cited), citation_tags(paper)]
        stored += [Alias(key=key) for key in record.aliases]
    return stored


def _as_items(entries: Iterable[Entry]) -> list[object]:
    return [(Item(**vars(one)), to_bibtex([one])) if isinstance(one, Reference) else one for one in entries]


def _provider_event(content: bytes) -> None:
    """django-anymail would hand over the provider's fields as they came, and here they stand for its own too."""
    try:
        fields = json.loads(content)
    except (ValueError, RecursionError):
        return
    own = {name: fields.get(name) for name in ("message_id", "mta_response", "description", "reject_reason")}
    metadata = {"delivery": _sent().uid.hex}
    with transaction.atomic():
        act_on(SimpleNamespace(event_type="bounced", recipient=None, metadata=metadata, esp_event=fields, **own))
        transaction.set_rollback(True)


@cache
def _sent() -> Delivery:
    migrate()
    now = timezone.now()
    reader = Subscriber.objects.create(email="reader@example.org")
    return Delivery.objects.create(subscriber=reader, state=Delivery.State.SENT, sent_at=now, expires_at=now)


def _rows_in(text: str) -> list[str]:
    return read_box(text, _vocabulary()).rows


@cache
def _vocabulary() -> Vocabulary:
    records = [record for page in files.read_papers(SAMPLES) for record in page.records]
    return learn_vocabulary([Document(one.title, one.abstract, one.categories) for one in records])


def prepare() -> None:
    """What is done once is not the cost of an input."""
    _sent()
    typed_text("galaxy formaton, ondas gravitacionales, 星系".encode())
    tex(rb"$x$")
    pasted_text(b"A pasted ab- stract.")
    library("Café society".encode("cp1252"))


TARGETS = {
    "tex": Target(tex, r"\.jsonl", ("papers/test_*text.py", "papers/test_summaries.py"), takes_text=True),
    "markup": Target(markup, r"crossref|biorxiv|feeds", ("sources/test_[bmpr]*.py",), takes_text=True),
    "feeds": Target(feed, r"feeds|\.rdf", ("sources/test_feeds.py", "sources/test_[op]*.py")),
    "arxiv": Target(arxiv_reply, r"arxiv.*\.xml", ("sources/test_arxiv.py",)),
    "json": Target(json_reply, r"(hf|biorxiv|crossref|openalex|zotero).*\.json", ()),
    "pubmed": Target(pubmed_reply, r"pubmed/.*\.xml", ("sources/test_pubmed*.py",)),
    "look-ups": Target(look_up_reply, r"(europepmc|orcid)/.*\.json", ()),
    "json-lines": Target(json_lines, r"\.jsonl", ("sources/test_files.py",)),
    "bibtex": Target(lambda content: library(content, ".bib"), r"\.bib", ("references/*.py",)),
    "libraries": Target(library, r"libraries/.*\.(?!bib)", ("references/*.py",)),
    "subscribers": Target(
        subscriber_list,
        r"subscribers",
        (
            "accounts/test_csv*.py",
            "accounts/test_odd_cells.py",
        ),
    ),
    "bounces": Target(bounce, r"\.eml", ("outbox/test_*reports.py", "outbox/test_each_provider.py")),
    "typed": Target(typed_text, r"subscribers", ("interests/*.py",), takes_text=True),
    "pasted": Target(pasted_text, r"\.jsonl", ("papers/test_pasted_abstracts.py",), takes_text=True),
}
