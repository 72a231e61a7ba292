"""“Collect”: one paper's collections and note, and the bar that collects the ticked papers of any list."""

from dataclasses import dataclass, replace

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import reverse

from accounts.models import Subscriber
from digest.papers.text import plain_lines
from digest.reading_list.collecting import choose_collections, collect, collections_of, require_few, take_out
from digest.reading_list.entries import AnyPaper, paper_of_button, saved_rows
from digest.reading_list.models import Collection
from digest.reading_list.saving import GONE, MAX_NOTE, Kept, annotate, kept_among, unsave_paper
from digest.rendering.wording import counted, listed
from digest.web.pages import page
from digest.web.reader_cookie import HtmxRequest, for_reader
from digest.web.reading_list.addresses import numbers_among
from digest.web.redirects import go_back, own_path, posted_from
from digest.web.refusals import refuse_form
from digest.web.voting import votes_of


@dataclass(frozen=True)
class Choices:
    """What one paper's form holds, and what it began with."""

    ticked: list[int]
    was_ticked: list[int]
    new: str
    note: str
    was_note: str
    # Only for putting back a paper that has just been removed.
    is_read: bool | None = None

    @classmethod
    def of(cls, kept: Kept | None) -> "Choices":
        kept = kept or Kept("")
        return cls(list(kept.collections), list(kept.collections), "", kept.note, kept.note)

    @classmethod
    def posted(cls, form: QueryDict) -> "Choices":
        return cls(
            numbers_among(form.getlist("collection")),
            numbers_among(form.getlist("was_collection")),
            form.get("new", ""),
            form.get("note", ""),
            form.get("was_note", ""),
            form["is_read"] == "1" if "is_read" in form else None,
        )


@for_reader
def one(request: HtmxRequest, reader: Subscriber, paper_id: int | str) -> HttpResponse:
    paper = paper_of_button(reader.pk, paper_id)
    if request.htmx and "closed" in request.GET:
        return HttpResponse()
    if request.method != "POST":
        if paper is None:
            raise Http404
        return _form(request, reader, paper, Choices.of(kept_among(reader.pk, [paper]).get(paper.pk)))
    if paper is None:
        return refuse_form(request, 400, "That was not kept", f"{GONE} Copy what you typed, and look for it again.")
    choices = Choices.posted(request.POST)
    try:
        if "unsave" in request.POST:
            return _remove(request, reader, paper, choices)
        remark = _keep(reader, paper, choices)
    except ValidationError as error:
        return _form(request, reader, paper, choices, problem=f"Nothing is changed yet. {error.messages[0]}")
    if request.htmx:
        return page(request, "papers/kept", paper=paper, remark=remark, votes=votes_of(request, [paper]))
    if remark:
        messages.info(request, remark)
    return redirect(_way_back(request))


@transaction.atomic
def _keep(reader: Subscriber, paper: AnyPaper, choices: Choices) -> str:
    """Returns what the reader must be told, if anything. Raises ValidationError."""
    choose_collections(reader.pk, paper, choices.ticked, choices.was_ticked, choices.new)
    is_noted = plain_lines(choices.note) != plain_lines(choices.was_note)
    if is_noted or choices.is_read is not None:
        saved = annotate(reader.pk, paper, choices.is_read, choices.note, choices.was_note)
        if is_noted and saved.note != plain_lines(choices.note):
            return f"Your note on “{paper.title}” also has what you changed elsewhere."
    return ""


def _remove(request: HtmxRequest, reader: Subscriber, paper: AnyPaper, choices: Choices) -> HttpResponse:
    """Unsave the paper, and show the form once more, so that it can be put back."""
    saved = saved_rows(reader.pk, paper).first()
    unsave_paper(reader.pk, paper, choices.was_note, choices.was_ticked)
    is_read = saved.is_read if saved and not saved.is_unmarked else None
    undone = replace(choices, was_ticked=[], was_note="", is_read=is_read)
    return _form(request, reader, paper, undone, is_removed=True)


def _form(
    request: HtmxRequest,
    reader: Subscriber,
    paper: AnyPaper,
    choices: Choices,
    problem: str = "",
    is_removed: bool = False,
) -> HttpResponse:
    return page(
        request,
        "papers/collect_form" if request.htmx else "papers/collect",
        400 if problem else 200,
        paper=paper,
        choices=choices,
        collections=collections_of(reader.pk),
        problem=problem,
        is_removed=is_removed,
        is_gone=is_removed and paper_of_button(reader.pk, paper.pk) is None,
        way_back=_way_back(request),
        max_note=MAX_NOTE,
        votes=votes_of(request, [paper]),
    )


def _way_back(request: HtmxRequest) -> str:
    return own_path(request.POST.get("next") or request.GET.get("next", "")) or reverse("my-reading-list")


@posted_from("my-collections")
@for_reader
def many(request: HtmxRequest, reader: Subscriber) -> HttpResponse:
    form = request.POST
    usual, within = (
        reader.collections.filter(pk__in=numbers_among(form.getlist(name))).first() for name in ("usual", "within")
    )
    papers: list[AnyPaper] = []
    done = problem = ""
    try:
        papers = _ticked(reader, form.getlist("ticked"))
        done = _take_out(within, papers) if "take_out" in form else _collect(reader, papers, form)
    except ValidationError as error:
        problem = error.messages[0]
    # Without JavaScript, going back would clear the ticks.
    if not (request.htmx or (problem and papers)):
        messages.add_message(request, messages.ERROR if problem else messages.SUCCESS, problem or done)
        return go_back(request)
    return page(
        request,
        "papers/collected" if request.htmx else "papers/collect_again",
        400 if problem else 200,
        usual=usual,
        within=within,
        papers=papers,
        way_back=_way_back(request),
        are_out="take_out" in form,
        done=done,
        problem=problem,
        ticked=numbers_among(form.getlist("collection")) if problem else [],
        new=form.get("new", "") if problem else "",
        votes=votes_of(request, papers),
    )


def _ticked(reader: Subscriber, ids: list[str]) -> list[AnyPaper]:
    """Raises ValidationError."""
    require_few(ids)
    if not ids:
        raise ValidationError("Tick the papers first.")
    papers = [paper for paper_id in dict.fromkeys(ids) if (paper := paper_of_button(reader.pk, paper_id))]
    if len(papers) < len(set(ids)):
        raise ValidationError("One of those papers is no longer here. Reload the page, and tick them again.")
    return papers


def _collect(reader: Subscriber, papers: list[AnyPaper], form: QueryDict) -> str:
    collections = collect(reader.pk, papers, numbers_among(form.getlist("collection")), form.get("new", ""))
    if not collections:
        raise ValidationError("Choose a collection, or name a new one.")
    return f"Collected {counted(len(papers), 'paper')} in {listed([f'“{one.name}”' for one in collections])}."


def _take_out(collection: Collection | None, papers: list[AnyPaper]) -> str:
    if collection is None:
        raise ValidationError("That collection has been deleted.")
    take_out(collection, papers)
    stay = "They stay" if papers[1:] else "It stays"
    return f"Took {counted(len(papers), 'paper')} out of “{collection.name}”. {stay} saved."
