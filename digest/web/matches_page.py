"""The papers that a digest had no room for: all that matched one interest, or the best of an absence."""

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from digest.editions.archive import weeks_missed
from digest.editions.links import find_edition
from digest.editions.models import Pick
from digest.editions.picking import catch_up_on, matches_in
from digest.editions.sections import overview_of
from digest.papers.catalogue import papers_in_order
from digest.papers.listings import PAGE_SIZE
from digest.web.limits import charging_for_time, is_over_limit, too_many_requests
from digest.web.mail_links import missing_edition
from digest.web.pages import page
from digest.web.voting import votes_of


@require_safe
@never_cache
def show(request: HttpRequest, token: str, number: int) -> HttpResponse:
    edition = find_edition(token)
    if edition is None:
        return missing_edition(request, token)
    if number >= len(edition.match_counts):
        raise Http404
    if is_over_limit(request, "preview"):
        return too_many_requests(request)
    name, _ = edition.match_counts[number]
    with charging_for_time(request, "preview"):
        ids = matches_in(edition, name)
    shown = set(edition.picks.filter(reason=Pick.Reason.INTEREST, because_of=name).values_list("paper", flat=True))
    found = Paginator([pk for pk in ids or () if pk not in shown], PAGE_SIZE).get_page(request.GET.get("page"))
    papers = papers_in_order(list(found))
    return page(
        request,
        "matches",
        name=name,
        token=token,
        day=edition.created_at.astimezone(edition.subscriber.schedule.zone).date(),
        is_known=ids is not None,
        has_others=bool(shown),
        found=found,
        papers=papers,
        votes=votes_of(request, papers),
    )


@require_safe
@never_cache
def catch_up(request: HttpRequest, token: str) -> HttpResponse:
    edition = find_edition(token)
    if edition is None:
        return missing_edition(request, token)
    if is_over_limit(request, "preview"):
        return too_many_requests(request)
    with charging_for_time(request, "preview"):
        picks = catch_up_on(edition)
    papers = [pick.paper for pick in picks or ()]
    return page(
        request,
        "catch_up",
        token=token,
        overview=overview_of(edition, edition.subscriber, (), token),
        papers=papers,
        is_known=picks is not None,
        weeks=weeks_missed(edition),
        votes=votes_of(request, papers),
    )
