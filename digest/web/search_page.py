"""The search page."""

from dataclasses import dataclass, replace
from functools import partial

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.debug import sensitive_post_parameters, sensitive_variables
from django.views.decorators.http import require_http_methods, require_safe

from accounts.validation import clean_line
from digest.editions.known_papers import known_to
from digest.feedback.followed_authors import followed_on
from digest.feedback.followed_list import list_of
from digest.feedback.models import Followed
from digest.following.searches import row_for_search
from digest.papers import word_index
from digest.papers.authors import author_on
from digest.papers.catalogue import papers_in_order
from digest.papers.identity import paper_with_id
from digest.papers.looking_up import NoPaperError
from digest.papers.models import Paper
from digest.papers.pasted_abstracts import is_long, looks_like_an_abstract, why_too_long
from digest.papers.pinned_and_hidden import shown_papers
from digest.papers.search import MAX_RESULTS, Found, Query, search, why_by_words
from digest.papers.search_filters import FilterError, Filters
from digest.recommend.readings import read_search
from digest.sources.identifiers import MAX_ID
from digest.web.any_paper import NotSignedInError, paper_asked_for
from digest.web.forms import SignUpForm
from digest.web.held_texts import HeldText, held_text, hold, with_cookie
from digest.web.limits import charging_for_time, require_allowance
from digest.web.pages import wanted_page
from digest.web.reader_cookie import reader_of
from digest.web.readings import reading_unless_as_typed
from digest.web.related_page import related_papers
from digest.web.search_form import AS_ABSTRACT, AS_SEARCH, CORRECTIONS, Asked, refuse_filter, refuse_search, search_page
from digest.web.voting import votes_of


@dataclass(frozen=True)
class Author:
    name: str
    # It tells them from their namesakes.
    paper: Paper
    is_followed: bool
    is_guess: bool


# A search changes nothing, so its box needs no token.
@csrf_exempt
@sensitive_variables()
@sensitive_post_parameters("q")
@require_http_methods(["GET", "HEAD", "POST"])
def results(request: HttpRequest) -> HttpResponse:
    """A short search has an address with its words. A long one may be a draft, and gets an address without them."""
    is_posted = request.method == "POST"
    given = request.POST if is_posted else request.GET
    asked = Asked.read(given, given.get("q", "").replace("\r\n", "\n").strip())
    if is_posted and given.get("corrected") != asked.fingerprint:
        asked = asked.without(*CORRECTIONS)
    if why := why_too_long(asked.text):
        return refuse_search(request, asked, why)
    if is_long(asked.text):
        return _to_held_results(request, asked)
    asked = replace(asked, text=clean_line(asked.text))
    return HttpResponseRedirect(asked.link(), status=303) if is_posted else _answer(request, asked)


@never_cache
@sensitive_variables()
@require_safe
def held_results(request: HttpRequest, key: str) -> HttpResponse:
    if held := held_text(request, key):
        return _answer(request, Asked.read(request.GET, held.text, key), held)
    return search_page(request, Asked.read(request.GET, ""), "gone", 410)


def _to_held_results(request: HttpRequest, asked: Asked) -> HttpResponse:
    held = hold(request, asked.text)
    # An address that says how to search for its words was made for a search. A box may only have been left ticked.
    is_a_search = request.method != "POST" and asked.options.keys() & {"exact", "subject"}
    link = replace(asked, key=held.key).link(1, **({"as": AS_SEARCH} if is_a_search else {}))
    return with_cookie(HttpResponseRedirect(link, status=303), held)


def _answer(request: HttpRequest, asked: Asked, held: HeldText | None = None) -> HttpResponse:
    try:
        filters = asked.filters()
    except FilterError as error:
        return refuse_filter(request, asked, error)
    if held and _is_an_abstract(asked):
        return related_papers(request, asked, filters, held)
    return _found_papers(request, asked, filters)


def _is_an_abstract(asked: Asked) -> bool:
    if not asked.may_be_a_search or asked.options.get("as") == AS_ABSTRACT:
        return True
    return asked.options.get("as") != AS_SEARCH and looks_like_an_abstract(asked.text)


def _found_papers(request: HttpRequest, asked: Asked, filters: Filters) -> HttpResponse:
    query = Query(clean_line(asked.text))
    exact = "exact" in asked.options
    require_allowance(request, "search")
    note = _why_incomplete() or ("" if exact or query.has_operators or not query.words else why_by_words())
    find = partial(search, query, exact, read_search, "subject" in asked.options, known_to(reader_of(request)))
    with charging_for_time(request, "search"):
        result = find(filters)
        is_filtered_out = not result.ids and asked.has_filters and bool(find().ids)
    if paper := not (query.is_an_id and result.ids) and paper_with_id(query.text, shown_papers()):
        return redirect("paper", paper.key)
    missing = None
    if query.is_an_id and not result.ids:
        try:
            return redirect("paper", paper_asked_for(request, query.text).key)
        except NoPaperError as error:
            missing = error
    found = wanted_page(request, result.ids)
    papers = papers_in_order(list(found))
    row = row_for_search(query, exact, result)
    return search_page(
        request,
        asked,
        "results",
        query=query,
        exact=exact,
        note=note,
        found=found,
        shown=reading_unless_as_typed(result.reading, query.text),
        read_as=result.read_as,
        refusal=result.refusal,
        missing=missing,
        lacks_title=result.lacks_title and not found.has_previous(),
        needs_sign_in=isinstance(missing, NotSignedInError),
        row=row,
        is_followed=row is not None and _is_followed(request, row),
        is_author=result.is_author,
        author=_author_meant(request, query, result),
        is_cut_short=found.paginator.count == MAX_RESULTS,
        is_filtered_out=is_filtered_out,
        papers=papers,
        votes=votes_of(request, papers),
        form=SignUpForm(),
    )


def _is_followed(request: HttpRequest, row: Followed) -> bool:
    held = list_of(reader) if (reader := reader_of(request)) else []
    return any((one.kind, one.text.casefold()) == (row.kind, row.text.casefold()) for one in held)


def _why_incomplete() -> str:
    waiting = word_index.count_waiting() - word_index.BATCH
    return f"{waiting:,} older papers are being indexed, and cannot be found by their words yet." if waiting > 0 else ""


def _author_meant(request: HttpRequest, query: Query, result: Found) -> Author | None:
    """The author whom a search for a name means, if any.

    Of all who bear the name, it is the one whose name was clicked, or else the author of the newest paper.
    """
    clicked = paper_with_id(clean_line(request.GET.get("of", "")[:MAX_ID]), shown_papers())
    newest = papers_in_order(result.ids[:1]) if result.is_author else []
    for paper in [clicked, *newest]:
        if paper and (name := author_on(paper, query.text)):
            reader = reader_of(request)
            is_followed = reader is not None and name in followed_on(reader.pk, paper)
            return Author(name, paper, is_followed, is_guess=paper is not clicked and len(result.ids) > 1)
    return None
