"""Which papers a reader's likes bring, and under which heading."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from benchmarks.tasks import documents, load_papers
from benchmarks.voters import Voter, Week
from benchmarks.votes import fit_rule, samples_of
from digest.demo.sample_papers import SAMPLES
from digest.file_ranking.file_ranker import FileRanker
from digest.file_ranking.reader_file import FileReader
from digest.matching.wishes import wish_for_topic, wish_for_words
from digest.picking.near_matches import match_with_near
from digest.picking.picker import Picker, Taste
from digest.ranking.batch_ranker import Reason
from digest.ranking.encoder import WORDS_ALONE
from digest.ranking.fitted_rule import Rule
from digest.ranking.parameters import Method
from digest.ranking.vector_cache import VectorCache
from digest.ranking.vote_rules import default_vote_rules, vote_rules_for

PAPERS = documents(load_papers(SAMPLES))
GALAXIES, VISION, QUANTUM = (
    [key for key, paper in PAPERS.items() if paper.categories[0] == name]
    for name in ("astro-ph.GA", "cs.CV", "quant-ph")
)
TAKES_ALL = Rule({}, 9, 0.5)
TAKES_NONE = Rule({}, -9, 0.5)


@pytest.fixture(scope="module", params=["with a model", "by words alone"])
def week(request):
    model = request.getfixturevalue("encoder").name if request.param == "with a model" else WORDS_ALONE
    return FileRanker({}, PAPERS, VectorCache(None, model, "cpu"), Method())


def digests(week, *readers):
    """Each reader's papers, each with its subject, or with None if it is there for a like."""
    return [
        {week.ids[one.paper]: one.because_of if one.reason == Reason.INTEREST else None for one in own}
        for own in week.picker(readers, 20, as_digest=True).choose()
    ]


def with_subject_rule(week, monkeypatch, rule, likes=TAKES_NONE):
    monkeypatch.setattr(week.pool, "vote_rules", replace(week.pool.vote_rules, subject=rule, likes=likes))


def test_likes_bring_their_own_field_and_no_padding(week):
    [own] = digests(week, FileReader(0, liked=GALAXIES[:3]))
    assert len(own) >= 2
    assert own.keys() <= set(GALAXIES)


def test_likes_on_a_subject_open_no_second_section_and_other_likes_do(week):
    [own] = digests(week, FileReader(0, ["video generation"], [*VISION[:3], *GALAXIES[:3]]))
    assert {reason for key, reason in own.items() if key in VISION} == {"video generation"}
    assert {reason for key, reason in own.items() if key in GALAXIES} == {None}


@pytest.mark.parametrize("rules", [(TAKES_ALL, TAKES_NONE), (TAKES_NONE, TAKES_ALL)], ids=["together", "alone"])
def test_likes_add_to_a_subject_but_nothing_that_it_is_without(week, monkeypatch, rules):
    with_subject_rule(week, monkeypatch, *rules)
    plain, liking, without = digests(
        week,
        FileReader(0, ["galaxy mergers"]),
        FileReader(1, ["galaxy mergers"], [GALAXIES[3]]),
        FileReader(2, ["galaxy mergers, not dwarf"], [GALAXIES[3]]),
    )
    dwarfs = GALAXIES[2]
    assert (plain.get(dwarfs), liking.get(dwarfs), without.get(dwarfs)) == (None, "galaxy mergers", None)


def test_likes_take_no_paper_from_a_topics_listing_or_from_exact_words(week, monkeypatch):
    with_subject_rule(week, monkeypatch, TAKES_NONE)
    wishes = [wish_for_topic("Galaxies", "", ["astro-ph.GA"], []), wish_for_words("video")]
    for wish in wishes:
        [wish.vector] = week.cache.encoder().encode([wish.example.text])
    voted = week.pool.corpus.take([week.rows_by_id[GALAXIES[1]], week.rows_by_id[VISION[0]]])
    tastes = [Taste([wish], votes=[(row, 1)], size=20) for row, wish in enumerate(wishes)]
    topic, words = Picker(week.pool, tastes, voted).choose()
    assert {week.ids[one.paper] for one in topic if one.because_of == "Galaxies"} >= set(GALAXIES)
    assert {week.ids[one.paper] for one in words} >= set(VISION[:8])


def test_only_dislikes_take_a_subjects_own_matches_away(week, monkeypatch):
    with_subject_rule(week, monkeypatch, TAKES_NONE)
    [plain] = digests(week, FileReader(0, ["video generation"]))
    liked, *others = plain
    assert digests(week, FileReader(0, ["video generation"], [liked]))[0].keys() == set(others)

    last = others[-1]
    monkeypatch.setitem(week.papers, "twin", replace(PAPERS[last], title=f"{PAPERS[last].title}, once more"))
    [disliking] = digests(week, FileReader(0, ["video generation"], [liked], ["twin"]))
    assert others[0] in disliking
    assert last not in disliking


def test_one_readers_likes_change_nothing_for_another_who_typed_the_same(week):
    readers = [
        FileReader(0, ["video generation", "qubits"], liked) for liked in ([], VISION[:2], VISION[4:6], QUANTUM[:2])
    ]
    together = [list(own.items()) for own in digests(week, *readers)]
    assert together == [list(digests(week, reader)[0].items()) for reader in readers]


def test_looking_for_near_matches_changes_no_match(week):
    wishes = list(week.wishes_for(week.readings_of(FileReader(0, ["galaxy mergers, not dwarf", "cs.RO"]))).values())
    matches, near = match_with_near(week.pool.matcher, wishes, wishes)
    for wish, expected in zip(wishes, week.pool.matcher.matches(wishes), strict=True):
        assert np.array_equal(matches[wish].papers, expected.papers)
    assert set(near[wishes[0]].papers) > set(matches[wishes[0]].papers)


def test_a_rule_can_be_fitted_on_the_signs_that_the_stored_one_weighs(week):
    readers = [(FileReader(0, typed, own[:2]), own) for own, typed in ((GALAXIES, []), (VISION, ["video generation"]))]
    voters = [Voter("list", 0, reader, dict.fromkeys(own[:5], 1.0), "") for reader, own in readers]
    stored = week.pool.vote_rules
    for samples, rule in zip(samples_of(Week(week, voters, False)), (stored.likes, stored.subject), strict=True):
        assert fit_rule(samples, 0.2).weights.keys() == rule.weights.keys()


@pytest.mark.parametrize("has_meaning", [True, False])
def test_likes_that_are_much_alike_ask_more_of_a_paper(has_meaning):
    rule = default_vote_rules(has_meaning).likes
    loose, tight = rule.probabilities({"closeness": torch.tensor([0.22, 0.22]), "cohesion": torch.tensor([0, 0.2])})
    assert tight < rule.threshold < loose


def test_a_model_without_rules_gets_those_of_the_default_model():
    assert vote_rules_for("another/model") == default_vote_rules(True) != default_vote_rules(False)
