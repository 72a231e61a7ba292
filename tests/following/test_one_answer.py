"""However a reader asks about a paper, the answer is the same."""

from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as some

from accounts.models import Topic
from digest.editions.alerts import queue_alerts
from digest.editions.links import web_copy_token
from digest.editions.section_kinds.shares import SHARES
from digest.editions.sections import counts_of
from digest.editions.why_not import explain
from digest.feedback.followed_authors import follow_author
from digest.feedback.followed_list import list_of
from digest.feedback.preferences import change_preferences, delete_topic
from digest.following.editing import add_row, change_row, remove_row, retype_row
from digest.following.matches import list_with_matches, rows_with_matches, try_rows
from digest.following.never_show import entries_in
from digest.following.typed_rows import unsaved_row
from digest.jobs.mailing import WRITERS
from digest.labs.models import Lab, Member, Share
from digest.outbox.sender import drain
from digest.papers.catalogue import LONGEST_LOOK_BACK, WEEK
from digest.papers.embedding import embed_all_papers
from digest.papers.models import Mark, Paper
from digest.papers.search import Query, search
from digest.papers.store import Stored, store_records
from digest.recommend import Profile, pool_cache, recommend
from digest.sources.records import PaperRecord
from digest.watches.catching import check_next_watches
from digest.watches.models import Catch
from tests.support import NOW
from tests.support.factories import latest_picks, make_paper, make_reader, send_digests
from tests.support.pages import titles

SUBJECTS = ["galaxy formation", "video generation", "protein folding", "language models, not agents", "cs.CV", "robots"]


def follow(reader, kind, text, amount="best", without=()):
    return add_row(unsaved_row(reader, kind, text, amount, without))


def walruses(count, first=0, **fields):
    records = [
        PaperRecord(f"2603.9{number:04}", f"Walrus tusks of herd {number}", "Rings in tusks record diet.", **fields)
        for number in range(first, first + count)
    ]
    store_records(records, Stored())
    embed_all_papers()
    return set(Paper.objects.filter(key__in=[record.id for record in records]))


def sent_to(reader):
    send_digests()
    return {pick.paper for pick in latest_picks(reader)}


def outcome(found):
    return [(one.paper.pk, one.because_of) for one in found], [set(one.paper_ids.tolist()) for one in found.interests]


@pytest.fixture
def four_weeks(with_model, sample_papers):
    for age, paper in enumerate(Paper.objects.order_by("pk")):
        Paper.objects.filter(pk=paper.pk).update(listed_on=NOW.date() - timedelta(days=age % 3 * 10 + age % 5))


profiles = some.builds(
    lambda interests, days: Profile(interests=interests, first_day=NOW.date() - timedelta(days=days)),
    some.lists(some.sampled_from(SUBJECTS), min_size=1, max_size=3, unique=True),
    some.integers(1, 28),
)


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(own=profiles, before=some.lists(profiles, max_size=2), beside=some.lists(profiles, max_size=3))
def test_a_readers_picks_depend_on_no_other_reader_and_no_cached_pool(four_weeks, own, before, beside):
    pool_cache.pool = pool_cache.wide = None
    [alone] = recommend([own])
    pool_cache.pool = pool_cache.wide = None
    recommend(before)
    assert outcome(recommend([*beside, own])[-1]) == outcome(alone)


def test_a_paper_matches_in_a_long_window_just_as_in_a_short_one(four_weeks):
    week = set(Paper.objects.filter(listed_on__gte=NOW.date() - WEEK).values_list("pk", flat=True))
    short, long = (
        outcome(*recommend([Profile(interests=SUBJECTS, first_day=NOW.date() - period)]))[1]
        for period in (WEEK, LONGEST_LOOK_BACK)
    )
    assert [own & week for own in long] == short != long


@pytest.mark.parametrize(("kind", "text"), [("search", "model* -video"), ("interest", "cs.CV"), ("author", "Notional")])
def test_a_trial_finds_in_the_database_what_the_matcher_finds_in_a_pool(four_weeks, kind, text):
    reader = make_reader(mutes=["robot"])
    row = unsaved_row(reader, kind, text, "every", ["language"])
    [trial], period = try_rows(reader, [row])
    assert sorted(trial.paper_ids) == sorted(rows_with_matches(reader, [row], period)[0].paper_ids) != []


@pytest.mark.parametrize("words", ["optimisation", "optimization", "Optimisations"])
def test_a_mute_an_exclusion_and_a_without_rule_out_the_same_papers(sample_papers, words):
    kept = walruses(1)
    make_paper("2603.80001", "Walrus tusks under optimization", "Rings in tusks record diet.")
    muting = make_reader("a@example.org", ["walrus tusks"], mutes=[words])
    excluding = make_reader("b@example.org", ["walrus tusks", f"not {words}"])
    narrowing = make_reader("c@example.org", [])
    follow(narrowing, "interest", "walrus tusks", without=[words])
    for reader in (muting, excluding, narrowing):
        [matched], _ = list_with_matches(reader, WEEK)
        assert matched.paper_ids == [paper.pk for paper in kept]


@pytest.mark.parametrize("never", [{"mutes": ["walrus"]}, {"interests": ["galaxy formation", "not walruses"]}])
def test_never_show_me_holds_for_pins_watches_and_same_day_mail(sample_papers, smtp, never):
    reader = make_reader(**never)
    follow(reader, "search", "tusks", "same_day")
    pinned, caught = walruses(2)
    Mark.objects.create(paper=pinned, kind=Mark.Kind.PINNED)
    check_next_watches()
    assert queue_alerts() == 0
    assert not sent_to(reader) & {pinned, caught}
    assert "walrus" in explain(reader, caught.key).heading


def test_never_show_me_holds_for_what_a_lab_shares(sample_papers):
    lab = Lab.objects.create(name="Tusk Lab")
    sharer, choosy, other = (
        Member.objects.create(lab=lab, subscriber=make_reader(f"{number}@example.org", mutes=mutes))
        for number, mutes in enumerate([[], ["walrus"], []])
    )
    Share.objects.create(member=sharer, paper=walruses(1).pop())
    assert [pick.reader_id for pick in SHARES.offer([choosy.subscriber, other.subscriber], NOW)] == [
        other.subscriber_id
    ]


def test_what_is_ruled_out_after_it_was_caught_is_not_mailed(sample_papers, smtp, clock):
    reader = make_reader()
    watch = follow(reader, "search", "tusks", "same_day")
    walruses(2)
    check_next_watches()
    change_row(watch, "same_day", ["herd 0"])
    queue_alerts()
    change_preferences(reader, {"mutes": ["herd 1"]})
    drain(WRITERS)
    assert smtp.messages == []
    clock.shift(timedelta(days=2))
    assert (queue_alerts(), queue_alerts(), Catch.objects.count()) == (1, 0, 0)


def test_following_watching_and_searching_an_author_give_the_same_papers(sample_papers):
    follower, watcher = make_reader("a@example.org", []), make_reader("b@example.org", [])
    follow(watcher, "author", "Zoë Odobenus", "every")
    own = [
        make_paper("2603.80001", "Walrus tusks", authors=("Zoë Odobenus", "Ib Rosmar"), categories=("q-bio.PE",)),
        make_paper("2603.80002", "Prime knots", authors=("Zoe Odobenus",), categories=("math.GT",)),
        make_paper("2603.80003", "Sea ice", authors=("Z. Odobenus", "Per Isbjørn")),
    ]
    make_paper("2603.80004", "Narwhal horns", authors=("Zack Odobenus",))
    follow_author(follower.pk, own[0], "Zoë Odobenus")
    assert "the author Zoë Odobenus" in explain(follower, "2603.80002").text
    assert set(search(Query("Zoë Odobenus")).ids) == {paper.pk for paper in own}
    # Following only an author brings nothing else, however much is trending.
    assert sent_to(follower) == {pick.paper for pick in latest_picks(watcher)} == set(own)


@pytest.mark.parametrize("amount", ["best", "every", "same_day"])
def test_a_card_says_when_only_the_initials_match(sample_papers, smtp, amount):
    follow(make_reader(interests=[]), "author", "Zoë Odobenus", amount)
    make_paper("2603.80001", "Walrus tusks", authors=("Zoë Odobenus",))
    make_paper("2603.80002", "Sea ice", authors=("Z. Odobenus",))
    check_next_watches()
    queue_alerts()
    send_digests()
    for part in ("plain", "html"):
        text = " ".join(smtp.messages[0].get_body((part,)).get_content().split())
        assert text.count("by initials only") == text.count("the paper has “Z. Odobenus”") == 1


def test_a_subject_that_is_an_interest_and_a_watch_is_one_row_and_is_not_called_empty(sample_papers):
    reader = make_reader(interests=["walrus tusks"])
    follow(reader, "interest", "Walrus tusks", "every")
    papers = walruses(3)
    assert [row.amount for row in list_of(reader)] == ["every"]
    assert sent_to(reader) >= papers
    assert [(one.name, one.new) for one in counts_of(reader.editions.get())] == [("walrus tusks", 3)]


def test_a_row_that_is_changed_to_every_match_gets_those_that_were_waiting(sample_papers):
    reader = make_reader(interests=["walrus tusks"], papers_per_digest=2)
    papers = walruses(5)
    change_row(list_of(reader)[0], "every", [])
    assert sent_to(reader) >= papers


def test_every_match_has_no_cap(sample_papers, smtp, client):
    reader = make_reader(interests=[])
    watch = follow(reader, "search", "tusks", "same_day")
    papers = walruses(1_000)
    [trial], _ = try_rows(reader, [watch])
    assert len(trial.paper_ids) == 1_000
    check_next_watches()
    queue_alerts()
    drain(WRITERS)
    assert "Still to come in later mail: 940 more papers" in smtp.messages[0].get_body(("plain",)).get_content()
    assert len(sent_to(reader) & papers) == 940
    address = f"/edition/{web_copy_token(reader.editions.get())}"
    assert [len(titles(client.get(address, {"page": page}))) for page in (1, 4)] == [300, 40]


@pytest.mark.parametrize("kind", ["search", "draft"])
def test_the_best_few_of_words_or_of_a_draft_share_the_digests_places(sample_papers, smtp, kind):
    reader = make_reader(interests=[], papers_per_digest=1, trending_dial=0)
    draft = "Walrus tusks of a herd. Rings in tusks record diet. " * 3 + "Secretword."
    follow(reader, kind, '"walrus tusks"' if kind == "search" else draft)
    papers = walruses(3)
    assert len(sent_to(reader) & papers) == 1
    assert (
        "secretword"
        not in (smtp.messages[0].get_body(("plain",)).get_content() + repr(reader.editions.values())).lower()
    )


def test_a_topic_can_be_watched_and_outlives_its_deletion(sample_papers):
    topic = Topic.objects.create(name="Tusks", field="Biology", keywords="walrus")
    reader = make_reader(interests=[])
    follow(reader, "topic", "tusks", "every", ["herd 1"])
    walruses(2)
    assert [paper.title for paper in sent_to(reader)] == ["Walrus tusks of herd 0"]
    delete_topic(topic)
    assert [(row.kind, row.text, row.amount, row.without) for row in list_of(reader)] == [
        ("interest", "Tusks", "every", ["herd 1"])
    ]


def test_the_best_few_citations_are_the_three_most_noticed(sample_papers, settings):
    settings.OPENALEX_API_KEY = "key"
    reader = make_reader(interests=[])
    row = follow(reader, "citing", "10.1000/knots")
    papers = sorted(walruses(5), key=lambda paper: paper.pk)
    for upvotes, paper in enumerate(reversed(papers)):
        Paper.objects.filter(pk=paper.pk).update(upvotes=upvotes)
        Catch.objects.create(watch=row, paper=paper, caught_at=timezone.now())
    assert sent_to(reader) == set(papers[:3])


@pytest.mark.parametrize(
    "change",
    [
        lambda row: change_row(row, "best", []),
        lambda row: retype_row(row, "tusks -narwhal", "same_day", []),
        remove_row,
    ],
)
def test_no_mail_repeats_a_same_day_mail_whatever_becomes_of_its_row(sample_papers, smtp, clock, change):
    reader = make_reader(interests=["walrus tusks"])
    row = follow(reader, "search", "tusks", "same_day")
    papers = walruses(3)
    check_next_watches()
    queue_alerts()
    drain(WRITERS)
    change(row)
    clock.shift(timedelta(days=2))
    check_next_watches()
    assert (queue_alerts(), sent_to(reader) & papers) == (0, set())
    assert explain(reader, papers.pop().key).heading.startswith("Sent on")


@pytest.mark.parametrize(
    "widen",
    [
        lambda row: retype_row(row, "tusks OR horns", "every", []),
        lambda row: change_row(row, "every", []),
    ],
)
def test_a_watch_that_is_widened_keeps_and_gains_the_papers_since_it_was_made(sample_papers, clock, widen):
    reader = make_reader(interests=[], mutes=["herd 2"])
    walruses(1, first=9)
    clock.shift(60)
    row = follow(reader, "search", "tusks", "every", ["herd 1"])
    papers = walruses(3)
    check_next_watches()
    widen(row)
    check_next_watches()
    assert Catch.objects.count() == 2
    change_preferences(reader, {"mutes": []})
    assert sent_to(reader) == papers


def test_adding_a_row_again_takes_nothing_away(sample_papers):
    reader = make_reader(interests=[])
    follow(reader, "author", "Zoë Odobenus", "same_day", ["survey"])
    follow(reader, "author", "Odobenus, Zoe", "best", ["review"])
    assert [(row.amount, row.without) for row in list_of(reader)] == [("same_day", ["survey", "review"])]


def test_why_knows_of_watches_and_of_their_without(sample_papers):
    reader = make_reader(interests=[])
    walruses(1)
    follow(reader, "search", "tusks", "every", ["herd 1"])
    walruses(2, first=1)
    headings = [explain(reader, key).heading for key in ("2603.90000", "2603.90001", "2603.90002", "sample-14")]
    assert headings == ["Older than that row", "Left out by a “without”", "It is on its way", "No match"]
    assert "your “without” there (“herd 1”)" in explain(reader, "2603.90001").text


@pytest.mark.parametrize(
    ("typed", "entries"),
    [
        ('"axion", "galaxy, dwarf"; cs.CV', ['"axion"', '"galaxy, dwarf"', "cs.CV"]),
        ("axion or galaxy\nnot LLMs, no surveys", ["axion", "galaxy", "LLMs", "surveys"]),
        ('-axion -"dwarf galaxy"', ["axion", '"dwarf galaxy"']),
        (
            '"dark matter" -axion, (a OR b) c, no-go theorem, motor control',
            ['"dark matter" -axion', "(a OR b) c", "no-go theorem", "motor control"],
        ),
    ],
)
def test_a_list_of_unwanted_things_is_read_as_people_type_it(typed, entries):
    assert entries_in(typed) == entries
