"""The function that docs/python.md offers."""

from dataclasses import replace

import pytest

from digest.editions.pins_and_notes import hide
from digest.feedback.models import Phrase
from digest.feedback.votes import record_vote
from digest.papers.models import Paper
from digest.recommend import Profile, recommend
from tests.support.factories import latest_picks, make_reader, send_digests

pytestmark = pytest.mark.usefixtures("sample_papers")
GALAXIES = ["galaxy formation"]


def papers(profile, **options):
    return [one.paper for one in recommend([profile], **options)[0]]


def test_a_plain_profile_gets_scores_and_reasons_and_leaves_no_trace():
    galaxies, trending = recommend([Profile(interests=GALAXIES, size=4), Profile(size=2)])
    assert [(one.reason, one.because_of) for one in galaxies] == [("interest", "galaxy formation")] * 4
    assert [(one.reason, one.because_of) for one in trending] == [("trending", "")] * 2
    for own in (galaxies, trending):
        scores = [one.score for one in own]
        assert scores == sorted(set(scores), reverse=True)
        assert 0 < scores[-1] < scores[0] <= 1
    assert not Phrase.objects.exists()
    assert recommend([]) == []


def test_a_digest_is_what_was_recommended_and_can_be_looked_back_on(mailoutbox, clock):
    reader = make_reader(papers_per_digest=3)
    profile = Profile(interests=GALAXIES, size=3, reader_id=reader.pk)
    before = papers(profile)
    send_digests()
    assert [pick.paper for pick in latest_picks(reader)] == before
    assert not set(papers(profile)) & set(before)
    assert papers(replace(profile, as_of=reader.editions.get().created_at)) == before


@pytest.mark.parametrize("options", [{}, {"rank_all": True}, {"for_page": True}])
def test_what_may_not_be_picked_never_comes(options):
    reader = make_reader()
    profile = Profile(interests=GALAXIES, reader_id=reader.pk)
    hidden, withdrawn, voted_on, muted, *_ = papers(profile)
    hide(hidden)
    Paper.objects.filter(pk=withdrawn.pk).update(is_withdrawn=True)
    record_vote(reader.pk, voted_on, liked=True)
    found = papers(replace(profile, mutes=[muted.title]), **options)
    assert found
    assert not {hidden, withdrawn, voted_on, muted} & set(found)


def test_ranking_all_has_no_cut_off_and_starts_with_the_digest():
    profile = Profile(interests=GALAXIES, size=3, trending_dial=0)
    [digest], [ranked] = recommend([profile]), recommend([profile], rank_all=True)
    assert len(ranked) == Paper.objects.count()
    assert ranked[:3] == digest
    assert papers(replace(profile, only=[ranked[1].paper.pk, ranked[-1].paper.pk])) == [ranked[1].paper]
