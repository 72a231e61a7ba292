from dataclasses import replace
from datetime import timedelta
from itertools import permutations

import pytest

from digest.feedback.models import Vote
from digest.feedback.votes import record_vote
from digest.papers.identity import paper_named
from digest.papers.models import Paper
from digest.papers.store import Stored, store_records
from digest.sources.feeds import parse_feed
from digest.sources.records import Attention, PaperRecord, Publication
from digest.sources.remarks import is_front_matter
from digest.told.models import Pick
from tests.support import NOW
from tests.support.factories import make_paper, make_reader, send_digests
from tests.support.pages import titles

TITLE, AUTHORS = "Knots in the Cell Nucleus", ("Zoë Example", "Bo C. Sample")
PREPRINT = PaperRecord("2603.00001", TITLE, "The whole abstract of it.", AUTHORS, ("q-bio.SC",), version=1)
FEATURED = PaperRecord("2603.00001", TITLE, authors=AUTHORS, attention=Attention(NOW.date(), 7))
ON_BIORXIV = replace(
    PREPRINT, id="10.64898/2026.03.20.700001", authors=("Z. Example", "B. C. Sample"), server="bioRxiv"
)
IN_JOURNAL = PaperRecord(
    "10.1000/knots",
    "Knots in the cell nucleus.",
    "A teaser.",
    ("Zoe Example", "Bo Sample", "Cy Added"),
    only_fills_gaps=True,
    aliases=("journal.example.org/1",),
    publication=Publication("Journal of Examples", "10.1000/knots"),
)


def store(*records):
    for record in records:
        store_records([record], Stored())


@pytest.mark.parametrize("is_one_batch", [False, True])
@pytest.mark.parametrize("records", list(permutations([PREPRINT, FEATURED, ON_BIORXIV, IN_JOURNAL])))
def test_a_paper_is_one_in_whatever_order_its_sources_come(db, clock, records, is_one_batch):
    for _ in range(2):
        store_records(records, Stored()) if is_one_batch else store(*records)
    paper = Paper.objects.get()
    assert (paper.key, paper.title, paper.abstract, paper.authors) == (
        PREPRINT.id,
        TITLE,
        PREPRINT.abstract,
        [*AUTHORS],
    )
    assert (paper.upvotes, paper.venue, paper.doi) == (7, "Journal of Examples", "10.1000/knots")
    for name in (ON_BIORXIV.id, "https://doi.org/10.1000/KNOTS", "https://journal.example.org/1"):
        assert paper_named(name) == paper


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (PREPRINT, replace(IN_JOURNAL, authors=("Dee Other", "Ed Else"))),
        (PREPRINT, replace(IN_JOURNAL, authors=("Yan Example", "Al Sample"))),
        (PREPRINT, replace(IN_JOURNAL, authors=("Zoe Example", "Ed Else"))),
        (PREPRINT, replace(IN_JOURNAL, authors=())),
        (PREPRINT, replace(PREPRINT, id="2603.00002")),
        (IN_JOURNAL, replace(IN_JOURNAL, id="10.1000/other", publication=Publication("", "10.1000/other"))),
        (replace(PREPRINT, publication=Publication("", "10.1000/another")), IN_JOURNAL),
        *[[replace(PREPRINT, id=key, publication=IN_JOURNAL.publication) for key in ("2603.00001", "2603.00002")]],
        *[[PaperRecord(f"example.org/{issue}", "From the Editor's Desk", authors=AUTHORS) for issue in (1, 2)]],
        *[[PaperRecord(key, "Editorial", authors=AUTHORS[:1]) for key in ("example.org/1", "10.1000/1")]],
    ],
)
def test_different_papers_with_one_title_stay_apart(db, clock, first, second):
    store(first, second, first, second)
    assert Paper.objects.count() == 2


def test_a_doi_joins_papers_whose_titles_differ_and_publication_is_not_news_again(db, clock):
    store(replace(PREPRINT, publication=Publication("", "10.1000/knots")))
    clock.shift(timedelta(days=90))
    store(replace(IN_JOURNAL, title="Another Title"))
    assert Paper.objects.values_list("title", "listed_on", "venue").get() == (TITLE, NOW.date(), "Journal of Examples")


def test_two_rows_become_one_with_their_votes_picks_and_addresses(sample_papers, client, smtp):
    reader, other = make_reader(interests=["cell nucleus knots"]), make_reader("other@example.org")
    double = make_paper("10.1000/knots", "Nucleus Knots of the Cell", "cell nucleus knots")
    send_digests()
    store(PREPRINT)
    kept = Paper.objects.get(key=PREPRINT.id)
    for voter, paper in ((reader, double), (reader, kept), (other, double)):
        record_vote(voter.pk, paper, liked=True)
    store(replace(PREPRINT, version=2, publication=Publication("", "10.1000/knots")))
    assert list(Vote.objects.values_list("paper", flat=True)) == [kept.pk, kept.pk]
    assert Pick.objects.filter(paper=kept, edition__subscriber=reader).exists()
    assert TITLE in client.get("/papers/10.1000/knots").text
    assert titles(client.get("/search?q=knots+nucleus&exact=1")) == [TITLE]


def from_journal(title, doi=IN_JOURNAL.id, authors=AUTHORS, journal="Journal of Examples"):
    creators = "".join(f"<creator>{name}</creator>" for name in authors)
    item = f"<item><title>{title}</title><doi>{doi}</doi>{creators}</item>"
    [record] = parse_feed(f"<rss><channel><title>{journal}</title>{item}</channel></rss>".encode()).records
    return record


@pytest.mark.parametrize(
    ("record", "is_retracted"),
    [
        (from_journal(f"RETRACTED ARTICLE: {TITLE}"), True),
        (from_journal(f"Retraction Note: {TITLE}", "10.1000/notice"), True),
        (from_journal(f"Retraction notice to “{TITLE}” [J. Ex. 3 (2026) 1]", "10.1000/notice"), True),
        (from_journal(f"Retraction: {TITLE}", "10.1000/notice", ["The Editors"]), True),
        (from_journal(f"Retraction: {TITLE}", "10.1000/notice", ["Dee Other"], "Another Journal"), False),
        (from_journal(f"Author Correction: {TITLE}", "10.1000/notice"), False),
        (from_journal(f"WITHDRAWN: {TITLE}"), False),
    ],
)
def test_a_retraction_holds_though_the_preprint_stays_up(db, clock, record, is_retracted):
    store(PREPRINT, IN_JOURNAL, record, replace(PREPRINT, version=2, is_withdrawn=False), IN_JOURNAL)
    paper = Paper.objects.get(key=PREPRINT.id)
    assert (paper.is_withdrawn, paper.developments.filter(kind="withdrawn").exists()) == (is_retracted, is_retracted)
    assert all(is_front_matter(other.title) for other in Paper.objects.exclude(pk=paper.pk))
