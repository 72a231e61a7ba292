"""The papers that the operator has pinned for everyone."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from accounts.models import Subscriber
from digest.editions.section_kind import RowNames, SectionKind, offered
from digest.feedback.models import Vote
from digest.papers.models import Mark
from digest.papers.pinned_and_hidden import ROUND_OF_DIGESTS
from digest.recommend.never_shown import unwanted_offers
from digest.told.models import Pick, Wording
from digest.told.record import told_to


def _offer(readers: Sequence[Subscriber], made_at: datetime) -> list[Pick]:
    """The pinned papers that each reader was not told of, has not voted on and has not muted."""
    marks = Mark.objects.filter(kind=Mark.Kind.PINNED, since__gt=made_at - ROUND_OF_DIGESTS, paper__is_withdrawn=False)
    if not (pinned := list(marks.order_by("since").values_list("paper", flat=True))):
        return []
    told = told_to([reader.pk for reader in readers], pinned)
    offers = [(reader.pk, pk) for reader in readers for pk in pinned if pk not in told[reader.pk]]
    votes = Vote.objects.filter(paper__in=pinned, subscriber__in=readers).values_list("subscriber", "paper")
    unwanted = {*votes, *unwanted_offers(offers)}
    return [offered(*offer) for offer in offers if offer not in unwanted]


def _word(picks: Sequence[Pick], _: RowNames) -> Iterator[Wording]:
    pinned = set(Mark.objects.filter(kind=Mark.Kind.PINNED).values_list("paper", flat=True))
    for pick in picks:
        yield Wording("Pinned for everyone", "Chosen by the editor", stands=pick.paper_id in pinned)


PINS = SectionKind(reason=Pick.Reason.EDITOR.value, offer=_offer, word=_word, place=-2)
