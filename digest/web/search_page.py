"""The search page."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from accounts.validation import clean_line
from digest.interests.reading import Reading, Term
from digest.papers.catalogue import papers_in_order
from digest.papers.identity import paper_named
from digest.papers.listings import PAGE_SIZE
from digest.papers.search import MAX_QUERY, MAX_RESULTS, Query, search
from digest.recommend.readings import read_search
from digest.web.forms import SignUpForm
from digest.web.limits import charging_for_time, is_over_limit, too_many_requests
from digest.web.pages import notice, page
from digest.web.readings import shown_reading
from digest.web.voting import votes_of


@require_safe
def results(request: HttpRequest) -> HttpResponse:
    query = Query(clean_line(request.GET.get("q", "")))
    exact = bool(request.GET.get("exact"))
    if len(query.text) > MAX_QUERY:
        return notice(request, "That search is too long", f"It may have {MAX_QUERY:,} characters.", status=400)
    if is_over_limit(request, "search"):
        return too_many_requests(request)
    if paper := query.is_an_id and paper_named(query.text):
        return redirect("paper", paper.key)
    with charging_for_time(request, "search"):
        result = search(query, exact, read_search)
    found = Paginator(result.ids, PAGE_SIZE).get_page(request.GET.get("page"))
    papers = papers_in_order(list(found))
    return page(
        request,
        "search",
        query=query,
        exact=exact,
        found=found,
        shown=[shown_reading(result.reading)] if result.reading and result.reading != Reading(Term(query.text)) else [],
        is_author=result.is_author,
        is_cut_short=found.paginator.count == MAX_RESULTS,
        papers=papers,
        votes=votes_of(request, papers),
        form=SignUpForm(),
    )
