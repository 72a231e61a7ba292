"""The reading list, and the Save button on every paper."""

from dataclasses import dataclass
from urllib.parse import quote

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from accounts.models import Subscriber
from digest.papers.identity import paper_with_id
from digest.papers.listings import PAGE_SIZE
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import shown_papers
from digest.papers.text import plain_lines
from digest.reading_list.saving import MAX_NOTE, annotate, cite_saved, reading_list, unsave_paper
from digest.references.bibtex_export import to_bibtex
from digest.references.ris_export import to_ris
from digest.web.limits import require_allowance
from digest.web.pages import download, page, wanted_page
from digest.web.reader_cookie import HtmxRequest, for_reader
from digest.web.redirects import posted_from
from digest.web.voting import paper_or_404, show_buttons, votes_of


@dataclass(frozen=True)
class UnkeptNote:
    """A note that is not stored, which the page offers to keep."""

    paper: Paper
    text: str
    since: str
    why: str


@for_reader
def show(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    """The reading list. It is one form, so that any button keeps every note that was typed."""
    unkept = _apply(request, reader)
    if request.method == "POST" and not unkept:
        # Back to the note that was kept, unless there is a message to read at the top.
        anchor = "" if messages.get_messages(request) else request.POST.get("keep", "")
        return redirect(request.get_full_path() + (f"#{quote(anchor)}" if anchor else ""))
    is_read = "read" in request.GET
    own = reading_list(reader.pk)
    return page(
        request,
        "my_page/reading_list",
        found=wanted_page(request, own.filter(is_read=is_read)),
        is_read=is_read,
        counts={flag: own.filter(is_read=flag).count() for flag in (False, True)},
        unkept=unkept,
        max_note=MAX_NOTE,
        votes=votes_of(request, []),
    )


def _apply(request: HttpRequest, reader: Subscriber) -> list[UnkeptNote]:
    form = request.POST
    unkept = []
    rows = zip(form.getlist("paper")[:PAGE_SIZE], form.getlist("note"), form.getlist("was_note"), strict=False)
    for key, note, since in rows:
        is_read = True if key in form.getlist("read") else False if key == form.get("unread") else None
        is_touched = note != since or is_read is not None or key == form.get("unsave")
        if not (is_touched and (paper := paper_with_id(key, shown_papers()))):
            continue
        try:
            if key == form.get("unsave"):
                unsave_paper(reader.pk, paper.pk, since)
                if text := note.strip() or since:
                    unkept.append(UnkeptNote(paper, text, "", "It is removed, and so is its note."))
            else:
                saved = annotate(reader.pk, paper, is_read, note, since)
                if note != since and saved.note != plain_lines(note):
                    messages.info(request, f"Your note on “{paper.title}” also has what you changed elsewhere.")
        except ValidationError as error:
            if note == since:
                messages.error(request, error.messages[0])
            else:
                unkept.append(UnkeptNote(paper, note, since, f"What you typed is not kept yet. {error.messages[0]}"))
    return unkept


@posted_from("my-reading-list")
@for_reader
def save(request: HtmxRequest, reader: Subscriber, paper_id: int) -> HttpResponse:
    paper = paper_or_404(paper_id)
    form = request.POST
    problem = ""
    try:
        # Earlier pages call the field "remove".
        if "unsave" in form or "remove" in form:
            unsave_paper(reader.pk, paper.pk, form.get("note", ""))
        else:
            is_read = form["is_read"] == "1" if "is_read" in form else None
            annotate(reader.pk, paper, is_read, form.get("note"))
    except ValidationError as error:
        problem = error.messages[0]
    return show_buttons(request, paper, problem)


@require_safe
@for_reader
def export(request: HttpRequest, reader: Subscriber, suffix: str) -> HttpResponse:
    require_allowance(request, "export")
    if suffix == "ris":
        return download("reading-list.ris", "application/x-research-info-systems", to_ris(cite_saved(reader.pk)))
    return download("reading-list.bib", "application/x-bibtex", to_bibtex(cite_saved(reader.pk)))
