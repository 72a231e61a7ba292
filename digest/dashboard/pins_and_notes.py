"""The dashboard's forms for the editor's note, and for pinning and hiding papers."""

from collections.abc import Callable, Iterable
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from accounts.validation import clean_line
from digest.dashboard.action_log import announce
from digest.dashboard.open_forms import began_with, seal
from digest.dashboard.pages import ask_first, wants_asking
from digest.dashboard.shown_rows import only_shown, seal_ids
from digest.editions import pins_and_notes
from digest.editions.models import NOTE_LENGTH
from digest.outbox.models import WAITING, Delivery
from digest.papers.identity import papers_named
from digest.papers.models import Mark, Paper
from digest.papers.pinned_and_hidden import hidden_ids, unmark
from digest.rendering.wording import counted, listed
from digest.sources.identifiers import MAX_LINK

_MARKS: dict[str, tuple[Callable[[Paper], None], str]] = {
    "pin": (pins_and_notes.pin, "leads the front page for eight days, and goes once into each reader's digest"),
    "hide": (pins_and_notes.hide, "is off the site, and out of all digests that have not gone"),
    "unmark": (unmark, "is neither pinned nor hidden"),
}
# Each takes off only its own kind, since a pin in an old tab may have become a hiding.
_UNDOINGS = {"unpin": (Mark.Kind.PINNED, "unpinned"), "unhide": (Mark.Kind.HIDDEN, "shown again")}
MAX_AT_ONCE = 100


@require_POST
@permission_required("papers.change_paper", raise_exception=True)
def mark_named_paper(request: HttpRequest) -> HttpResponse:
    text = clean_line(request.POST.get("paper", "")[:MAX_LINK])
    action = request.POST.get("action", "")
    papers = papers_named(text)
    if len(papers) > 1:
        ids = listed([paper.key for paper in papers[:5]])
        messages.error(request, f"{len(papers)} papers have that title, such as {ids}. Give the id of one.")
    elif papers and action in _UNDOINGS:
        undo_marks(request, Paper.objects.filter(pk=papers[0].pk), action)
    elif papers and action in _MARKS:
        return ask_or_mark(request, Paper.objects.filter(pk=papers[0].pk), action) or redirect("admin:index")
    else:
        messages.error(request, "No stored paper has that id, link or title. Look for it under Papers.")
    return redirect("admin:index")


def ask_or_mark(request: HttpRequest, selected: QuerySet[Paper], action: str) -> HttpResponse | None:
    """Return the page that asks first, or mark the papers if there is nothing to ask or the operator has agreed."""
    selected = only_shown(request, selected, "paper", "papers")
    if selected.count() > MAX_AT_ONCE:
        messages.error(request, f"Choose {MAX_AT_ONCE} papers at most.")
        return None
    papers = list(selected)
    was = seal_ids(papers=(paper.pk for paper in papers))
    which = f"“{papers[0].title}”" if len(papers) == 1 else counted(len(papers), "paper")
    if action == "pin" and "agreed" not in request.POST and hidden_ids().filter(paper__in=papers).exists():
        effect = "Pinning a hidden paper shows it on the site again, and puts it into every reader's next digest."
        return ask_first(request, f"Pin {which}, though hidden?", [effect], "Show and pin", was=was)
    if action == "hide" and wants_asking(request):
        waiting = Delivery.objects.filter(state__in=WAITING, edition__picks__paper__in=papers).distinct().count()
        effect = f"This takes {which} off the site and out of all digests, including {waiting:,} that are waiting."
        return ask_first(request, f"Hide {which}?", [effect], "Hide", was=was)
    mark_papers(request, papers, action)
    return None


def undo_marks(request: HttpRequest, papers: QuerySet[Paper], action: str) -> None:
    kind, outcome = _UNDOINGS[action]
    selected = list(papers.values_list("key", flat=True))
    if count := Mark.objects.filter(paper__in=papers, kind=kind).delete()[0]:
        announce(request, selected[0] if len(selected) == 1 else "Papers", f"{counted(count, 'paper')} {outcome}.")
    if others := len(selected) - count:
        messages.warning(request, f"Left unchanged, because not {kind}: {counted(others, 'paper')}.")


def mark_papers(request: HttpRequest, papers: Iterable[Paper], action: str) -> None:
    act, outcome = _MARKS[action]
    try:
        for paper in papers:
            act(paper)
            announce(request, paper.key, f"“{paper.title}” {outcome}.")
    except ValidationError as error:
        messages.error(request, error.messages[0])


@require_POST
@permission_required("editions.add_note", raise_exception=True)
def write_note(request: HttpRequest) -> HttpResponse:
    text = "\n".join(map(clean_line, request.POST.get("text", "").splitlines())).strip()
    action = request.POST.get("action")
    if objection := _objection_to_old_form(request, text, action):
        return objection
    if action == "withdraw" and wants_asking(request):
        waiting = Delivery.objects.filter(state__in=WAITING, edition__note__ends_at__gt=timezone.now()).count()
        effect = f"It goes into no more digests, and is taken out of {waiting:,} that are waiting."
        return ask_first(request, "Withdraw the note?", [effect], "Withdraw it")
    if action == "withdraw":
        pins_and_notes.withdraw_note()
        announce(request, "Editor's note", "The note is withdrawn, also from digests that are still waiting.")
    elif not 0 < len(text) <= NOTE_LENGTH:
        messages.error(request, f"Nothing was saved. A note has 1 to {NOTE_LENGTH:,} characters.")
    elif action == "correct" and pins_and_notes.current_note():
        pins_and_notes.correct_note(text)
        announce(request, "Editor's note", "The note is corrected. Those who have had it do not get it again.")
    else:
        pins_and_notes.add_note(text)
        announce(request, "Editor's note", "Each reader gets the note once, in their next digest within eight days.")
    return redirect("admin:index")


def note_values() -> dict[str, Any]:
    note = pins_and_notes.current_note()
    return {"id": note.pk, "text": note.text} if note else {"id": None, "text": ""}


def _objection_to_old_form(request: HttpRequest, text: str, action: str | None) -> HttpResponse | None:
    """The answer to a form that was opened before the note last changed; None for any other form."""
    began, held = began_with(request.POST), note_values()
    if began in ({}, held):
        return None
    is_untouched = action == "correct" and text == began.get("text")
    if is_untouched or held["text"] == ("" if action == "withdraw" else text):
        messages.info(request, "The note has changed since that page was opened, and stays as it is now.")
        return redirect("admin:index")
    now = f"It now reads: {held['text']}" if held["id"] else "It was withdrawn, or has run out."
    yours, button = ("", "Withdraw it") if action == "withdraw" else (f"Yours reads: {text}", "Use mine")
    question = "The note has changed since you opened that page"
    return ask_first(request, question, [now, yours], button, was=seal(held))
