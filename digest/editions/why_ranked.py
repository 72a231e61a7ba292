"""Where one paper stands for one reader, by the function that makes their digests."""

from dataclasses import dataclass, replace
from datetime import date

from accounts.models import Subscriber
from digest.feedback.models import Followed, Vote
from digest.own_papers.models import OwnPaper
from digest.papers.models import Paper
from digest.recommend import Profile, Recommendation, Recommendations, reader_profiles, recommend
from digest.recommend.pool_cache import can_recommend
from digest.rendering.wording import counted
from digest.told.models import Edition


@dataclass(frozen=True)
class PaperRank:
    # None for a reader without interests or likes.
    rank: int | None
    among: int
    is_picked: bool
    verdict: str
    # A reader who has these gets nothing for want of interests.
    has_watches: bool = False


def rank_of(reader: Subscriber, paper: Paper, edition: Edition | None, first_day: date) -> PaperRank | None:
    """The paper's rank for the reader among the papers of that edition or, without one, of the next.

    None if it is not among them, or if nothing can be ranked now.
    """
    [profile] = reader_profiles([reader], [first_day])
    return rank_under(replace(profile, as_of=edition.created_at if edition else None), paper)


def rank_under(profile: Profile, paper: Paper) -> PaperRank | None:
    if not can_recommend():
        return None
    [ranked] = recommend([profile], rank_all=True)
    place = next((place for place, one in enumerate(ranked) if one.paper == paper), None)
    if place is None:
        return None
    picked, alone = recommend([profile, replace(profile, only=[paper.pk], trending_dial=0)])
    is_picked = any(one.paper == paper for one in picked)
    if not is_picked:
        verdict = _why_left_out(ranked[place], profile, picked, is_match=bool(alone))
    else:
        verdict = "Today it would be picked, but then it was not." if profile.as_of else ""
    likes = Vote.objects.filter(subscriber=profile.reader_id, liked=True)
    has_taste = ranked.interests or ranked.authors or likes.exists() or _has_own_papers(profile)
    has_watches = Followed.objects.filter(subscriber=profile.reader_id).exists()
    return PaperRank(place + 1 if has_taste else None, len(ranked), is_picked, verdict, has_watches)


def _has_own_papers(profile: Profile) -> bool:
    return OwnPaper.objects.filter(subscriber=profile.reader_id).exists()


def _why_left_out(asked: Recommendation, profile: Profile, picked: Recommendations, is_match: bool) -> str:
    if twin := next((one for one in picked if one.duplicate_group == asked.duplicate_group), None):
        return f"It says nearly the same as “{twin.paper.title}”, which takes its place."
    if is_match:
        has_trending_places = round(profile.trending_dial / 100 * profile.size)
        shared = ", some of which can go to what is trending" if has_trending_places else ""
        outcome = "could have been picked, but others came" if profile.as_of else "could be picked, but others come"
        return f"It {outcome} first for your {counted(profile.size, 'place')}{shared}."
    votes = Vote.objects.filter(subscriber=profile.reader_id)
    if any(asked.paper.pk in report.paper_ids for report in picked.interests) and votes.filter(liked=False).exists():
        return "It is like papers that you asked for less of, and we do not pad."
    if picked.interests or picked.authors or votes.exists() or _has_own_papers(profile):
        return "It is not a close match for any of them, and we do not pad."
    return "It has no upvotes, and too few citations or likes to be trending in its field."
