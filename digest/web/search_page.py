"""The search page."""

from dataclasses import dataclass

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_safe

from accounts.validation import clean_line
from digest.editions.known_papers import known_to
from digest.feedback.followed_authors import followed_on
from digest.feedback.followed_list import list_of
from digest.feedback.models import Followed
from digest.following.searches import row_for_search
from digest.interests.reading import Reading, Term
from digest.papers import word_index
from digest.papers.authors import author_on
from digest.papers.catalogue import papers_in_order, week_progress
from digest.papers.identity import paper_with_id
from digest.papers.looking_up import NoPaperError
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import shown_papers
from digest.papers.search import MAX_RESULTS, Found, Query, is_meaning_starting, search
from digest.recommend.readings import read_search
from digest.sources.identifiers import MAX_ID
from digest.web.any_paper import NotSignedInError, paper_asked_for
from digest.web.forms import SignUpForm
from digest.web.held_texts import held_text, hold, with_cookie
from digest.web.limits import charging_for_time, require_allowance
from digest.web.pages import notice, page, wanted_page
from digest.web.reader_cookie import reader_of
from digest.web.readings import shown_reading
from digest.web.voting import votes_of


@dataclass(frozen=True)
class Author:
    name: str
    # It tells them from their namesakes.
    paper: Paper
    is_followed: bool
    is_guess: bool


# A search changes nothing, so the box needs no token, and a page that has it sets no cookie.
@csrf_exempt
@sensitive_post_parameters("q")
@require_http_methods(["GET", "HEAD", "POST"])
def results(request: HttpRequest) -> HttpResponse:
    given = request.POST if request.method == "POST" else request.GET
    text = clean_line(given.get("q", ""))
    options = {"exact": "1"} if given.get("exact") else {}
    if len(text.split()) >= 25:
        held = hold(request, text)
        return with_cookie(HttpResponseRedirect(reverse("held-search", args=[held.key]), status=303), held)
    if request.method == "POST":
        return HttpResponseRedirect(reverse("search", query={"q": text, **options}), status=303)
    return _results(request, Query(text))


@require_safe
def held_results(request: HttpRequest, key: str) -> HttpResponse:
    if held := held_text(request, key):
        return _results(request, Query(held.text))
    return notice(request, "That search has gone", "A pasted text is kept for an hour. Paste it again.", status=410)


def _results(request: HttpRequest, query: Query) -> HttpResponse:
    exact = bool(request.GET.get("exact"))
    require_allowance(request, "search")
    note = _why_incomplete() or ("" if exact or query.has_operators or not query.words else _why_by_words())
    with charging_for_time(request, "search"):
        result = search(query, exact, read_search, bool(request.GET.get("subject")), known_to(reader_of(request)))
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
    return page(
        request,
        "search",
        query=query,
        exact=exact,
        note=note,
        found=found,
        shown=[shown_reading(result.reading)] if result.reading and result.reading != Reading(Term(query.text)) else [],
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


def _why_by_words() -> str:
    if is_meaning_starting():
        return "The site has just started, so these are found by words alone. In a minute, meaning counts too."
    progress = week_progress()
    if not progress.is_far_behind:
        return ""
    return f"{progress}. The rest are found by their words."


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
