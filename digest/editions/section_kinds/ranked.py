"""The sections of the papers that are ranked for a reader: by interest, by like, by author, and by trend."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from django.db.models import Q

from digest.editions.section_kind import RowNames, SectionKind, as_heading
from digest.feedback.models import Followed, Vote, collection_heading
from digest.own_papers.models import OwnPaper
from digest.papers.text import shorten
from digest.rendering.wording import by_initials
from digest.told.models import AS_WORDED, OWN, Pick, Wording

REASON_LENGTH = 100
LENGTH_ON_A_CARD = 44
Reason = Pick.Reason
# The heading, and the line that says why, with and without the name.
_WORDS: dict[str, tuple[str, str, str]] = {
    Reason.INTEREST: ("Your interests", "Matches your interest in “{}”", "Matched an interest that you had"),
    Reason.LIKE: ("Based on your likes", "Because you liked “{}”", "Close to a paper that you had liked"),
    Reason.AUTHOR: ("Authors you follow", "You follow {}", "By an author whom you followed"),
}
_OWN_WORDS = "Close to your papers", "Close to your paper “{}”", "Close to a paper that you had as your own"
_COLLECTION_WORDS = "Your collections", "Like the papers in “{}”", "Like a collection that you followed"
_COLLECTION_ROW = f"{Followed.Kind.COLLECTION}-"
_TRENDING = Wording("Trending", "Here because it is trending")


def wording_for(reason: str, reference: str, name: str, matched_words: str) -> Wording:
    """`name` is the row's, or the title of a paper that the reader liked or wrote; empty if that is gone."""
    if reference.startswith(_COLLECTION_ROW):
        heading, with_name, without_name = _COLLECTION_WORDS
        if not name:
            return Wording(heading, without_name, stands=False)
        return Wording(collection_heading(name), with_name.format(name), because_of=name)
    return ranked_wording(reason, name, matched_words, reference.startswith(OWN))


@lru_cache(maxsize=8_000)  # Many readers share a topic.
def ranked_wording(reason: str, name: str, matched_words: str, is_own: bool = False) -> Wording:
    if reason == Reason.TRENDING:
        return _TRENDING
    heading, with_name, without_name = _OWN_WORDS if is_own else _WORDS[reason]
    if not name:
        return Wording(heading, without_name, stands=False)
    why = with_name.format(shorten(name, REASON_LENGTH))
    if reason == Reason.INTEREST:
        # The words that matched are the reader's own or their acronyms, so the card does not repeat them.
        return Wording(as_heading(name), why, because_of=name)
    doubt = f". {by_initials(matched_words)}" if matched_words else ""
    return Wording(heading, why + doubt, with_name.format(shorten(name, LENGTH_ON_A_CARD)) + doubt, because_of=name)


def _by_row(picks: Sequence[Pick], rows: RowNames) -> Iterator[Wording]:
    for pick in picks:
        yield wording_for(pick.reason, pick.reference, rows.name_of(pick.reader_id, pick.reference), pick.matched_words)


def _by_like(picks: Sequence[Pick], _: RowNames) -> Iterator[Wording]:
    ids = {int(pick.reference.partition("-")[2]) for pick in picks if pick.reference.startswith(("paper-", "vote-"))}
    likes = Vote.objects.filter(Q(paper__in=ids) | Q(pk__in=ids), subscriber__in={pick.reader_id for pick in picks})
    titles = {}
    for reader_id, pk, paper_id, title in likes.filter(liked=True).values_list("subscriber", "pk", "paper", "title"):
        # An uploaded like may have found its paper since.
        titles[reader_id, f"paper-{paper_id}"] = titles[reader_id, f"vote-{pk}"] = title
    own_ids = {pick.reference.removeprefix(OWN) for pick in picks if pick.reference.startswith(OWN)}
    for reader_id, pk, title in OwnPaper.objects.filter(pk__in=own_ids).values_list("subscriber", "pk", "title"):
        titles[reader_id, f"{OWN}{pk}"] = title
    for pick in picks:
        title = titles.get((pick.reader_id, pick.reference)) or pick.reference.partition(AS_WORDED)[2]
        yield wording_for(pick.reason, pick.reference, title, "")


INTERESTS = SectionKind(reason=Reason.INTEREST.value, word=_by_row)
LIKES = SectionKind(reason=Reason.LIKE.value, word=_by_like, more=("More for you", "my-page"))
AUTHORS = SectionKind(reason=Reason.AUTHOR.value, word=_by_row, more=("More for you", "my-page"))
TRENDING = SectionKind(
    reason=Reason.TRENDING.value,
    word=lambda picks, _: [_TRENDING] * len(picks),
    place=2,
    more=("More on the front page", "home"),
)
