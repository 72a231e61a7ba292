"""An edition may wait for days, so what it holds is checked again when its mail is made."""

from collections.abc import Mapping, Sequence

from django.db.models import Q

from accounts.models import Subscriber
from digest.editions.models import Edition, Pick
from digest.papers.models import Mark, Paper
from digest.recommend.never_shown import rules_anything_out, unwanted_offers
from digest.watches.models import Catch
from digest.watches.waiting import ruled_out


def drop_barred_picks(picks: Sequence[Pick], readers: Mapping[int, Subscriber]) -> list[Pick]:
    """Delete the picks that may no longer be sent, and return the rest.

    A pick is barred if its paper has since been hidden, withdrawn, unpinned, muted or taken back.
    `picks` have their credits, and `readers` are by the id of their edition.
    """
    papers = Paper.objects.filter(pk__in={pick.paper_id for pick in picks})
    marked = papers.filter(Q(is_withdrawn=True) | Q(mark__isnull=False)).values_list("pk", "is_withdrawn", "mark__kind")
    gone = {pk for pk, is_withdrawn, kind in marked if is_withdrawn or kind == Mark.Kind.HIDDEN}
    pinned = {pk for pk, _, kind in marked if kind == Mark.Kind.PINNED}
    choosy = {edition_id for edition_id, reader in readers.items() if rules_anything_out(reader)}
    offers = {pick.pk: (readers[pick.edition_id].pk, pick.paper_id) for pick in picks}
    unwanted = unwanted_offers([offers[pick.pk] for pick in picks if pick.edition_id in choosy])
    barred = {pk for pk, offer in offers.items() if offer in unwanted}
    barred |= _no_longer_watched([pick for pick in picks if pick.reason == Pick.Reason.WATCH], readers)
    barred |= {pick.pk for pick in picks if pick.reason == Pick.Reason.LAB and not pick.credit}
    for pick in picks:
        if pick.paper_id in gone or (pick.reason == Pick.Reason.EDITOR and pick.paper_id not in pinned):
            barred.add(pick.pk)
    if barred:
        Pick.objects.filter(pk__in=barred).delete()
    return [pick for pick in picks if pick.pk not in barred]


def drop_withdrawn_note(edition: Edition) -> None:
    if edition.note and edition.note.is_withdrawn:
        edition.note = None
        edition.save(update_fields=["note"])


def _no_longer_watched(picks: Sequence[Pick], readers: Mapping[int, Subscriber]) -> set[int]:
    catches = Catch.objects.filter(
        watch__subscriber__in={readers[pick.edition_id].pk for pick in picks},
        paper__in={pick.paper_id for pick in picks},
    )
    listed = list(catches.select_related("watch__topic"))
    unwanted = set(ruled_out([catch for catch in listed if catch.row.without]))
    standing = {(one.row.subscriber_id, one.paper_id, one.row.heading) for one in listed if one not in unwanted}
    return {pick.pk for pick in picks if (readers[pick.edition_id].pk, pick.paper_id, pick.because_of) not in standing}
