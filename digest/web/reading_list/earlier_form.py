"""The one form with many notes that earlier releases' list was. A tab may still hold it, with words typed in."""

from dataclasses import dataclass

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from accounts.models import Subscriber
from digest.papers.identity import paper_with_id
from digest.papers.listings import PAGE_SIZE
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import shown_papers
from digest.papers.text import plain_lines
from digest.reading_list.saving import annotate, unsave_paper


@dataclass(frozen=True)
class UnkeptNote:
    """A note that is not stored, which the page offers to keep."""

    paper: Paper
    text: str
    since: str
    why: str


def apply_earlier_form(request: HttpRequest, reader: Subscriber) -> list[UnkeptNote]:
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
                unsave_paper(reader.pk, paper, since)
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
