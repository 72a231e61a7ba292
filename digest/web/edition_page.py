"""An edition on the web. It holds what the mail holds, and nothing more of the account."""

from collections.abc import Collection
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from accounts.tokens import Purpose, make_token
from digest.coverage.gaps import describe_gaps, is_left_to_ask
from digest.coverage.reach import branches_read
from digest.coverage.welcomes import standing_gaps
from digest.editions.archive import all_picks_of
from digest.editions.links import ask_link, find_edition, is_deleted, votes_path, web_copy_token
from digest.editions.section_kind import RowNames
from digest.editions.sections import best_first, by_cards, counts_of, overview_of, sections_of
from digest.labs.meetings import meetings_still_as_mailed
from digest.told.models import Edition
from digest.web.pages import notice, page, wanted_page
from digest.web.pressed_buttons import pressed_in, votes_shown

# Only a digest with watches has more.
PICKS_A_PAGE = 300


@require_safe
@never_cache
def web_copy(request: HttpRequest, token: str) -> HttpResponse:
    edition = find_edition(token)
    if edition is None:
        return missing_edition(request, token)
    rows = RowNames([edition.subscriber_id])
    gaps = standing_gaps([edition], rows.name_of, branches_read)[edition.pk]
    return page(
        request,
        "edition",
        not_covered=describe_gaps(gaps) if gaps else "",
        ask_link=ask_link(edition) if is_left_to_ask(gaps) else "",
        note=edition.note,
        meetings=meetings_still_as_mailed(edition),
        **edition_shown(request, edition, pressed_in(request, edition), rows),
    )


def edition_shown(
    request: HttpRequest, edition: Edition, pressed: Collection[str], rows: RowNames | None = None
) -> dict[str, Any]:
    """What a template needs to show the edition's papers, with their buttons."""
    rows = rows or RowNames([edition.subscriber_id])
    cards, others = by_cards(all_picks_of(edition, rows))
    found = wanted_page(request, cards, PICKS_A_PAGE)
    picks = list(found)
    counts = counts_of(edition, rows)
    token = web_copy_token(edition)
    sections = sections_of([*picks, *others], counts, token)
    return {
        "token": token,
        "day": edition.created_at.astimezone(edition.subscriber.schedule.zone).date(),
        "found": found,
        "sections": sections if found.has_previous() else best_first(sections),
        "overview": overview_of(edition, edition.subscriber, counts, picks, token),
        "votes_path": votes_path(make_token(Purpose.VOTE, edition.pk)),
        "votes": votes_shown(request, edition, picks, pressed),
    }


def missing_edition(request: HttpRequest, token: str) -> HttpResponse:
    if not is_deleted(token):
        raise Http404
    why = "Old digests are deleted, and so are those of a deleted account."
    advice = "You can still search for its papers, and vote on them there. Its unsubscribe link still works."
    return notice(request, "This digest is no longer kept", why, advice, status=404)
