import html
import re
from dataclasses import replace
from datetime import timedelta

import pytest

from accounts.models import Subscriber
from digest.editions.composing import compose_all
from digest.editions.picking import picks_now
from digest.editions.pins_and_notes import hide
from digest.editions.why_not import ordinal
from digest.feedback.models import Vote
from digest.feedback.votes import record_vote
from digest.papers.models import Paper
from digest.ranking.fitted_rule import Rule
from digest.ranking.vote_rules import default_vote_rules
from digest.recommend.pool_cache import current_pool
from digest.sources.records import Attention
from tests.support import NOW
from tests.support.factories import latest_picks, make_paper, make_reader, send_digests


@pytest.fixture
def ask(reader, client, smtp):
    def ask(text):
        page = client.get("/me/why", {"q": getattr(text, "key", text)}).text
        return html.unescape(": ".join(re.search(r'<h2 class="section">(.*)</h2>\s*<p>(.*)</p>', page).groups()))

    return ask


def test_it_needs_a_signed_in_reader(db, client):
    assert client.get("/me/why?q=2603.00001").status_code == 302


def test_a_paper_that_we_lack_and_cannot_look_up(ask):
    assert ask("https://arxiv.org/pdf/1706.03762v5").startswith("Not in our sources")
    assert "arXiv could not be asked for 1706.03762" in ask("1706.03762")
    assert ask("<b>Knots").startswith("Not found by that title")


def test_queued_and_then_sent(ask, reader, clock):
    compose_all(everyone=True)
    paper = latest_picks(reader)[0].paper
    assert ask(paper).startswith("It is on its way")
    send_digests()
    clock.shift(timedelta(days=100))
    for text in (paper.title.upper(), f"https://papers.example.org/papers/{paper.key}"):
        assert ask(text).startswith("Sent on Wednesday, 25 March 2026")
    reader.deliveries.update(state="failed")
    assert "could not be delivered" in ask(paper)


def test_what_bars_a_paper(ask, reader):
    Subscriber.objects.update(mutes=["knot", "cs.CV", "ropes"])
    rated, hidden = make_paper("rated", "Rated"), make_paper("hidden", "Hidden")
    record_vote(reader.pk, rated, liked=False)
    hide(hidden)
    for paper, answer in {
        make_paper("muted", "On Knots", categories=("cs.CV",)): "Muted by “knot” and “cs.CV”",
        make_paper("old", "Old", listed_on=(NOW - timedelta(days=20)).date()): "Older than your window",
        make_paper("gone", "Gone", is_withdrawn=True): "Withdrawn",
        make_paper("erratum", "Erratum: Galaxy formation"): "Not a paper",
        rated: "You asked for less like it",
        hidden: "Taken off the site",
    }.items():
        assert ask(paper).startswith(answer)


def test_the_rank_is_the_one_behind_the_digest(ask, reader, clock):
    twin = make_reader("twin@example.org", reader.interests, papers_per_digest=3, trending_dial=0)
    Subscriber.objects.filter(pk=reader.pk).update(papers_per_digest=1, trending_dial=0)
    send_digests()
    clock.shift(timedelta(days=2))
    late = make_paper("2603.00001", "Galaxy Formation Again", "galaxy formation")
    pattern = r"Ranked (\d)\w\w of 80: .*25 March.*others came first for your 1 place"
    second, third = (int(re.match(pattern, ask(pick.paper))[1]) for pick in latest_picks(twin)[1:])
    assert {second, third} == {2, 3}
    assert "not a close match" in ask(Paper.objects.filter(title__contains="Video").first())
    assert re.match(
        "Ranked 1st of 80: .*“galaxy formation”. No digest could have had it yet.*it will be in your next",
        ask(late),
    )
    clock.shift(timedelta(days=40))
    assert "was weighed for your digest of Wednesday, 25 March" in ask(latest_picks(twin)[1].paper)


def test_a_reader_without_interests_gets_only_what_is_trending(ask):
    Subscriber.objects.update(interests=[])
    assert "trending in its field. As things stand, it will not be" in ask(Paper.objects.filter(upvotes=0).first())


def test_asking_changes_nothing_and_one_press_makes_it_a_like(ask, client):
    paper = Paper.objects.first()
    action = re.search(
        r'class="rating" id="[^"]+" method="post" action="([^"]+)"', client.get("/me/why", {"q": paper.key}).text
    )[1]
    assert not Vote.objects.exists()
    client.post(action, {"choice": "more"})
    assert ask(paper).startswith("You liked it")


def test_ordinals():
    assert list(map(ordinal, (1, 2, 3, 11, 112, 1_021))) == ["1st", "2nd", "3rd", "11th", "112th", "1,021st"]


def test_an_old_paper_that_has_taken_off_gets_the_pickers_answer(ask, reader):
    long_ago = (NOW - timedelta(days=20)).date()
    make_paper("2603.00001", "Galaxy Formation Revisited", "galaxy formation", listed_on=long_ago)
    paper = make_paper("2603.00001", "Galaxy Formation Revisited", attention=Attention(NOW.date(), upvotes=500))
    assert ask(paper).endswith("it will be in your next digest, on Monday, 30 March 2026.")
    send_digests()
    assert paper in [pick.paper for pick in latest_picks(reader)]


def test_an_unknown_paper_is_told_the_oldest_day_held(ask):
    make_paper("old", "Old", listed_on=(NOW - timedelta(days=83)).date())
    assert "stored since 1 Jan 2026" in ask("1706.03762")


def test_an_exclusion_is_named(ask):
    Subscriber.objects.update(interests=["galaxy formation", "not dynamos"])
    assert ask(make_paper("2603.00001", "Dynamos in Galaxy Formation")).startswith("Left out by “not dynamos”")


def test_counts_and_answers_stay_true_when_votes_add_or_take_away_papers(ask, reader, monkeypatch):
    def use(intercept, threshold=0.2):
        rules = replace(default_vote_rules(False), subject=Rule({}, intercept, threshold))
        monkeypatch.setattr(current_pool(NOW.date()), "vote_rules", rules)

    Subscriber.objects.update(trending_dial=0)
    reader.refresh_from_db()
    liked, match, *others = (pick.paper for pick in picks_now(reader))
    record_vote(reader.pk, liked, liked=True)
    use(9)
    picks = picks_now(reader)
    assert len(picks) > 1 + len(others)
    assert [(one.name, one.count) for one in picks.interests] == [("galaxy formation", len(picks))]
    use(-9)
    assert "it will be in your next digest" in ask(match)
    record_vote(reader.pk, others[0], liked=False)
    use(-9, threshold=0.999)
    assert "it matches “galaxy formation”" in ask(match)
    assert "like papers that you asked for less of" in ask(match)
    send_digests()
    assert reader.editions.get().why_empty == "No new paper matched closely enough"
