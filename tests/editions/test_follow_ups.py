import json
from dataclasses import replace
from datetime import timedelta

import pytest

from accounts.models import Subscriber
from digest.editions.asking_again import look_after_liked_papers
from digest.feedback.votes import record_vote
from digest.outbox.models import Delivery
from digest.papers.embedding import embed_all_papers
from digest.papers.models import Paper
from digest.papers.store import Stored, store_records
from digest.sources.records import Attention, PaperRecord, Publication
from tests.support import NOW
from tests.support.factories import latest_picks, make_paper, make_reader, send_digests
from tests.support.pages import titles
from tests.support.smtp import body, link_in
from tests.support.web_server import biorxiv_reply, biorxiv_row

LIKED = PaperRecord("2603.99999", "On <b>Knots</b>", "Ropes.", version=1)


def revise(**changes):
    store_records([replace(LIKED, **changes)], Stored())
    embed_all_papers()


@pytest.fixture
def mail_next_day(sample_papers, smtp, clock):
    paper = make_paper(LIKED.id, LIKED.title, LIKED.abstract)
    record_vote(make_reader(frequency="daily", papers_per_digest=1).pk, paper, liked=True)
    record_vote(make_reader("disliked@example.org", frequency="daily", papers_per_digest=1).pk, paper, liked=False)

    def mail_next_day():
        smtp.raw.clear()
        clock.shift(timedelta(days=1))
        send_digests()
        assert not any("News of" in body(mail) for mail in smtp.to("disliked@example.org"))
        return next(iter(smtp.to("reader@example.org")), None)

    return mail_next_day


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"is_withdrawn": True}, "It has been withdrawn."),
        ({"publication": Publication("Knot J. 7", "10.1000/k")}, "published in Knot J. 7."),
        ({"publication": Publication("Knot J. 7", "10.1000/k", is_retracted=True)}, "Its journal has retracted it."),
        ({"publication": Publication("KNOT 2026", is_only_accepted=True)}, "accepted by KNOT 2026."),
        ({"abstract": "Ropes. See github.com/example/knots."}, "https://github.com/example/knots"),
    ],
)
def test_news_of_a_liked_paper_is_told_once(mail_next_day, client, changes, words):
    revise(**changes)
    mail = mail_next_day()
    for page in (body(mail, "html"), client.get(link_in(mail, "edition")).text):
        assert (words in page, "On &lt;b&gt;Knots" in page) == (True, True)
    assert words in body(mail)
    revise(**changes, version=2)
    assert "News of" not in body(mail_next_day())


def test_what_was_known_before_the_like_or_is_no_longer_so_is_not_told(mail_next_day, clock):
    revise(code_url="https://example.org/code", is_withdrawn=True)
    revise(is_withdrawn=False, version=2)
    clock.shift(timedelta(hours=1))
    record_vote(Subscriber.objects.get(email="reader@example.org").pk, Paper.objects.get(key=LIKED.id), liked=True)
    assert "News of" not in body(mail_next_day())


def test_news_goes_alone_if_need_be_and_again_if_it_did_not_arrive(mail_next_day, clock):
    clock.shift(timedelta(days=40))
    make_paper("unrelated", "Sourdough")
    revise(is_withdrawn=True)
    assert mail_next_day()["Subject"] == "News of a paper you liked: On <b>Knots</b>"
    Delivery.objects.update(state="failed")
    assert "None of this week" not in body(mail_next_day())
    assert mail_next_day() is None


def test_a_withdrawn_paper_is_marked_everywhere_and_never_picked(sample_papers, smtp, client):
    reader = make_reader()
    send_digests()
    paper = latest_picks(reader)[0].paper
    store_records([PaperRecord(paper.key, paper.title, version=2, is_withdrawn=True)], Stored())
    mail, marked = smtp.messages[0], f"[Withdrawn] {paper.title}"
    for page in (f"/search?q={paper.title}", link_in(mail, "edition")):
        assert marked in titles(client.get(page))
    for page in (f"/papers/{paper.key}", link_in(mail, "vote"), "/feeds/papers.atom"):
        assert marked in client.get(page).text
    assert "note = {Withdrawn}" in client.get(f"/bibtex/{paper.key}").text
    late = make_reader("late@example.org")
    send_digests()
    assert paper not in [pick.paper for pick in latest_picks(late)]


def test_liked_papers_are_looked_up_now_and_then(db, clock, settings, source_server):
    settings.DIGEST_SOURCES = ["hf", "biorxiv"]
    settings.BIORXIV_URL = settings.HF_PAPERS_URL = source_server.url
    row, reader = biorxiv_row(1, published="10.1000/cells"), make_reader()
    preprint = make_paper(row["doi"], row["title"], version=1, source="biorxiv")
    featured = make_paper("2603.00001", "Featured", attention=Attention(NOW.date(), 5, 2))
    make_paper("2603.00002", "Liked by nobody", attention=Attention(NOW.date()))
    on_hf = json.dumps({"id": featured.key, "title": "Featured", "githubRepo": "https://github.com/a/b"})
    source_server.answer = lambda request: on_hf if "/api/papers/" in request.path else biorxiv_reply(row)
    for paper in (preprint, featured):
        record_vote(reader.pk, paper, liked=True)
    clock.shift(timedelta(days=15))
    for _ in range(2):
        look_after_liked_papers()
    assert [[one.kind for one in paper.developments.all()] for paper in (preprint, featured)] == [
        ["published"],
        ["code"],
    ]
    assert (len(source_server.requests), Paper.objects.get(pk=featured.pk).comments) == (2, 2)
