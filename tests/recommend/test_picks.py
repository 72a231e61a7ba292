"""What a reader should notice, with the real encoder and by words alone."""

from collections import Counter
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError

from accounts.models import Subscriber, Topic
from digest.editions.picking import pick_for, preview
from digest.feedback.followed_authors import follow_author
from digest.feedback.models import Vote
from digest.feedback.votes import record_vote
from digest.papers.embedding import embed_all_papers
from digest.papers.models import Paper
from digest.ranking.encoder import DEFAULT_MODEL
from digest.sources.records import Attention
from tests.support import NOW
from tests.support.factories import make_paper, make_reader


@pytest.fixture(params=["model", "words"], autouse=True)
def catalogue(request, sample_papers, settings):
    if request.param == "model":
        request.getfixturevalue("encoder")
        settings.DIGEST_MODEL = DEFAULT_MODEL
        embed_all_papers()


def picks(reader):
    return pick_for([reader], [NOW.date() - timedelta(days=7)])[reader.pk]


def fields(reader):
    return Counter(pick.paper.categories[0] for pick in picks(reader))


def sample(number):
    return Paper.objects.get(key=f"sample-{number:02}")


def like(reader, *numbers, days_ago=30):
    for number in numbers:
        record_vote(reader.pk, sample(number), liked=True)
        Vote.objects.filter(paper=sample(number)).update(created_at=NOW - timedelta(days=days_ago))


def test_three_interests_all_get_papers_with_their_own_reason():
    reader = make_reader(interests=["galaxy formation", "quantum error correction"], papers_per_digest=6)
    reader.topics.add(Topic.objects.get(name="Number theory"))
    assert {(pick.paper.categories[0], pick.because_of) for pick in picks(reader)} == {
        ("astro-ph.GA", "galaxy formation"),
        ("quant-ph", "quantum error correction"),
        ("math.NT", "Number theory"),
    }


def test_likes_alone_give_each_field_papers_and_a_reason_from_that_field():
    reader = make_reader(interests=[], trending_dial=0, papers_per_digest=6)
    like(reader, 11, 12, 13, 14, 15, 16, 31, 32, 33, 1, 2, 9)
    assert fields(reader).keys() == {"cs.CV", "quant-ph", "astro-ph.GA"}
    for pick in picks(reader):
        assert Paper.objects.get(title=pick.because_of).categories == pick.paper.categories


def test_one_new_like_shows_in_the_next_picks_and_fades_with_time():
    reader = make_reader(interests=[], trending_dial=0, papers_per_digest=3)
    like(reader, 11, 12, 13, 14)
    like(reader, 31, days_ago=0)
    assert fields(reader)["quant-ph"] == 1
    like(reader, 31, days_ago=700)
    assert fields(reader) == {"cs.CV": 3}


def test_one_dislike_pushes_its_like_down_but_keeps_the_interest():
    reader = make_reader(interests=["video generation"], trending_dial=0)
    kin = make_paper("2603.00001", "Video Generation of Dancing Avatars", "Avatars dance in generated video.")
    other = make_paper(
        "2603.00002", "Singing and Dancing Avatars by Video Generation", "We animate avatars that dance."
    )
    before = [pick.paper for pick in picks(reader)]
    record_vote(reader.pk, other, liked=False)
    after = [pick.paper for pick in picks(reader)]
    assert kin in before[:3]
    assert kin not in after[:5]
    assert len(after) >= 6


def test_a_like_known_by_title_alone_teaches_and_is_never_picked():
    reader = make_reader(interests=[])
    title = "cheaper magic states for {Fault-Tolerant} quantum computing."
    Vote.objects.create(subscriber=reader, liked=True, is_imported=True, title=title)
    assert sample(33) not in [pick.paper for pick in picks(reader)]
    assert fields(reader).keys() == {"quant-ph"}


def test_near_duplicates_take_one_place():
    for number in range(12):
        make_paper(
            f"2603.{number:05}",
            f"Galaxy Formation with Magnetised Turbulent Dynamos {number}",
            "We simulate dynamos in galaxy formation and find that magnetised turbulence thickens young disks.",
        )
    chosen = picks(make_reader())
    assert sum("Dynamos" in pick.paper.title for pick in chosen) == 1
    assert sum("Dynamos" not in pick.paper.title for pick in chosen) >= 3


def test_an_interest_with_nothing_new_gets_no_false_matches():
    make_paper("2603.00001", "Can Language Models Write Modern Poetry?", "We ask language models to write poetry.")
    assert picks(make_reader(interests=["medieval Icelandic poetry"])) == []


def test_muted_words_and_categories_never_appear():
    reader = make_reader(
        interests=["galaxy formation", "video generation"], mutes=["Black Holes", "CS.cv"], trending_dial=100
    )
    chosen = [pick.paper for pick in picks(reader)]
    assert {paper.categories[0] for paper in chosen} == {"astro-ph.GA"}
    assert not any("black hole" in paper.document.text.lower() for paper in chosen)


def test_a_reader_without_interests_gets_what_is_trending():
    chosen = picks(make_reader(interests=[]))
    assert [pick.why for pick in chosen] == ["Here because it is trending"] * 10
    assert Paper.objects.order_by("-upvotes")[0] in [pick.paper for pick in chosen[:3]]


def test_a_like_does_not_end_the_trending_papers_of_a_reader_who_follows_nothing():
    reader = make_reader(interests=[])
    like(reader, 1, 2, 9)
    reasons = Counter(pick.reason for pick in picks(reader))
    assert (reasons.keys(), reasons.total()) == ({"like", "trending"}, 10)
    Vote.objects.update(is_imported=True)
    assert {pick.reason for pick in picks(reader)} == {"like"}


@pytest.mark.parametrize(("dial", "trending"), [(0, 0), (25, 1), (100, 4)])
def test_the_dial_sets_the_share_of_trending_papers(dial, trending):
    reader = make_reader(interests=["video generation"], trending_dial=dial, papers_per_digest=4)
    chosen = picks(reader)
    assert len({pick.paper for pick in chosen}) == 4
    assert sum(pick.reason == "trending" for pick in chosen) == trending


def test_a_field_without_votes_gets_no_trending_papers_at_any_dial():
    reader = make_reader(interests=[], trending_dial=100)
    reader.topics.add(Topic.objects.get(name="Number theory"))
    assert fields(reader).keys() == {"math.NT"}


def test_a_paper_that_takes_off_late_is_picked(clock):
    featured_on = NOW.date() - timedelta(days=12)
    for days_ago, late_votes in ((11, 2), (4, 3), (0, 150)):
        clock.move_to(NOW - timedelta(days=days_ago))
        late = make_paper(
            "2603.00001", "A sleeper", listed_on=featured_on, attention=Attention(featured_on, late_votes)
        )
        old = make_paper("2603.00002", "Old news", listed_on=featured_on, attention=Attention(featured_on, 400))
    chosen = [pick.paper for pick in picks(make_reader(interests=[]))]
    assert late in chosen
    assert old not in chosen


def test_a_followed_author_is_picked_but_not_their_namesakes():
    old = NOW.date() - timedelta(days=60)
    source = make_paper("2601.00001", "Glacier flow", authors=("Wei Example", "Åsa Sample"), listed_on=old)
    own = make_paper("2603.00001", "Counting bees", authors=("Asa Sample", "Wei X. Example"))
    for number, subject in enumerate(["Tariffs", "Compilers", "Enamel", "Tides", "Sonnets"], 2):
        make_paper(f"2603.0000{number}", subject, authors=("Wei Example", f"Wei {subject}", f"{subject} Example"))
    reader = make_reader()
    follow_author(reader.pk, source, "wei example")
    assert [(pick.paper, pick.why) for pick in picks(reader) if pick.reason == "author"] == [
        (own, "You follow Wei Example")
    ]
    with pytest.raises(ValidationError, match="not an author"):
        follow_author(reader.pk, source, "Someone Else")


@pytest.mark.parametrize("is_visitor", [False, True])
def test_a_topic_takes_its_categories_papers_over_those_that_share_its_words(is_visitor):
    own = make_paper("2603.00001", "Vortex Shedding behind a Cylinder", "We study wakes in fluid flow.")
    stray = make_paper("2603.00002", "Confinement of Ghost Fields in Neutron Stars", "Magnetic fields bend spacetime.")
    unfiled = make_paper("2603.00003", "Turbulence in Pipes", "Fluid flow and turbulence at high Reynolds number.")
    for paper, categories in ((own, ["math.NA", "physics.flu-dyn"]), (stray, ["gr-qc"]), (unfiled, ["journal"])):
        Paper.objects.filter(pk=paper.pk).update(categories=categories)
    topic, reader = Topic.objects.get(name="Fluids and plasmas"), make_reader(interests=[], trending_dial=0)
    reader.topics.add(topic)
    chosen = preview(Subscriber(trending_dial=0), [topic]) if is_visitor else picks(reader)
    assert {pick.paper_id for pick in chosen} == {own.pk, unfiled.pk}


def test_a_topic_with_keywords_does_not_take_its_whole_category():
    Paper.objects.update(categories=["cs.LG"])
    reader = make_reader(interests=[], trending_dial=0)
    reader.topics.add(
        Topic.objects.create(name="Sagas", description="Norse sagas", categories="cs.LG", keywords="saga")
    )
    assert picks(reader) == []


def test_likes_do_not_crowd_out_a_named_interest():
    reader = make_reader(interests=["galaxy formation"], papers_per_digest=2, trending_dial=0)
    for word in ("Video", "Robot", "Protein", "Qubit", "Language"):
        for paper in Paper.objects.filter(title__contains=word)[:3]:
            record_vote(reader.pk, paper, liked=True)
    assert picks(reader)[0].because_of == "galaxy formation"


def test_a_shared_category_alone_does_not_make_a_trending_paper_the_readers_own(settings):
    if settings.DIGEST_MODEL != DEFAULT_MODEL:
        pytest.skip("by words alone, the category is all that is asked")
    Paper.objects.update(categories=["cs.LG"])
    reader = make_reader(interests=["galaxy formation"], trending_dial=40)
    assert {pick.reason for pick in picks(reader)} == {"interest"}
