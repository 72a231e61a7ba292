"""A signed-in reader's votes, on any paper and on any page."""

from collections.abc import Iterable
from dataclasses import replace

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.models import Subscriber
from digest.feedback.votes import (
    UNDO,
    PaperVotes,
    cast_by,
    press_again,
    press_vote,
    remove_vote,
    take_back,
    undo_press,
    votes_on,
)
from digest.papers.identity import paper_numbered
from digest.papers.models import Paper
from digest.reading_list.entries import AnyPaper, OutsidePaper, paper_of_button, votes_of_paper
from digest.reading_list.saving import kept_among
from digest.rendering.wording import counted
from digest.web.pages import ask_first, page
from digest.web.reader_cookie import HtmxRequest, for_reader, has_lab, reader_of
from digest.web.redirects import go_back, posted_from


def votes_of(request: HttpRequest, papers: Iterable[AnyPaper]) -> PaperVotes:
    """The state of these papers' buttons, in a fixed number of queries."""
    reader = reader_of(request)
    if reader is None:
        return PaperVotes()
    papers = list(papers)
    votes = votes_on(reader.pk, [paper for paper in papers if isinstance(paper, Paper)])
    for paper in papers:
        if isinstance(paper, OutsidePaper) and paper.vote:
            votes[paper.pk] = paper.vote.liked
            votes.only_uploaded |= {paper.pk} if paper.vote.is_imported else set()
    votes.kept = kept_among(reader.pk, papers) if papers else {}
    votes.saved = {paper_id: bool(kept.note) for paper_id, kept in votes.kept.items()}
    votes.has_lab = has_lab(request)
    return votes


def any_paper_or_404(reader: Subscriber, paper_id: int | str) -> AnyPaper:
    if paper := paper_of_button(reader.pk, paper_id):
        return paper
    raise Http404


def paper_or_404(paper_id: int) -> Paper:
    if paper := paper_numbered(paper_id):
        return paper
    raise Http404


def show_buttons(request: HtmxRequest, paper: AnyPaper, problem: str = "") -> HttpResponse:
    """Answer a button of a paper's card: with its buttons for htmx, and otherwise with the page that it was on."""
    if request.htmx:
        return page(request, "vote_buttons", paper=paper, problem=problem, votes=votes_of(request, [paper]))
    if problem:
        messages.error(request, problem)
    return go_back(request)


@posted_from("my-votes")
@for_reader
def vote(request: HtmxRequest, reader: Subscriber, paper_id: int | str) -> HttpResponse:
    paper = any_paper_or_404(reader, paper_id)
    own = votes_of_paper(reader.pk, paper)
    choice = request.POST.get("choice", "")
    try:
        if "undo" in request.POST:
            undo_press(own, request.POST["undo"])
        elif choice == UNDO:
            take_back(own)
        elif isinstance(paper, Paper):
            press_vote(reader.pk, paper, choice)
        else:
            press_again(own, choice)
    except ValidationError as error:
        raise Http404 from error
    if isinstance(paper, OutsidePaper):
        # Taking back its only vote leaves nothing to press.
        paper = replace(paper, vote=own.first())
    return show_buttons(request, paper)


@posted_from("my-votes")
@for_reader
def undo(request: HttpRequest, reader: Subscriber, vote_id: int) -> HttpResponse:
    if (choice := request.POST.get("cast", "")) in ("more", "less"):
        undo_press(cast_by(reader.pk).filter(pk=vote_id), choice)
    else:
        remove_vote(reader.pk, vote_id, only_if_cast="cast" in request.POST)
    return go_back(request)


@for_reader
def clear(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    votes = cast_by(reader.pk)
    if request.method == "POST":
        take_back(votes)
    if count := votes.count():
        gone = f"This takes back {counted(count, 'vote')}, and cannot be undone."
        kept = "Your interests stay, and so do the likes from your library."
        return ask_first(request, "Clear all your votes?", gone, kept, button="Clear my votes", cancel="my-votes")
    messages.success(request, "You have no votes now.")
    return redirect("my-votes")
