"""Following: the reader's list, one of its rows, and "Never show me"."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters

from accounts.models import Subscriber
from accounts.validation import clean_line
from digest.editions.cited_lines import cited_lines
from digest.feedback.followed_list import list_of, row_with_key
from digest.feedback.models import Followed
from digest.following import never_show
from digest.following.editing import GONE, add_rows, remove_row, retype_row
from digest.following.matches import list_with_matches, rows_with_matches
from digest.following.pubmed_rows import MAX_QUERIES
from digest.following.splitting_rows import offered_parts, split_row
from digest.following.typed_rows import offered_kinds
from digest.papers.catalogue import WEEK, papers_in_order
from digest.papers.configured_sources import offered_topics
from digest.papers.pubmed_access import MOST_A_READERS_QUERY
from digest.recommend.readings import site_parser
from digest.rendering.wording import listed
from digest.watches.citation_sources import citation_sources
from digest.watches.matching import unsaved_catch
from digest.web.forms import by_field
from digest.web.gap_notices import notice_for_rows
from digest.web.input_limits import SHEET_FIELDS
from digest.web.limits import TooMuchWorkError, charging_for_time, costly, is_over_limit
from digest.web.my_page.new_rows import NewRows
from digest.web.pages import ask_first, page, wanted_page
from digest.web.reader_cookie import for_reader
from digest.web.readings import shown_reading
from digest.web.redirects import posted_from
from digest.web.voting import votes_of


@sensitive_post_parameters("text", *SHEET_FIELDS)
@for_reader
def show(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    """The Following page: the reader's list, and the form that adds to it.

    The first press shows what a new row would have matched, and the second adds it.
    """
    return list_page(request, reader, Followed.Amount.BEST)


def list_page(request: HttpRequest, reader: Subscriber, usual_amount: Followed.Amount) -> HttpResponse:
    new = NewRows(reader, request.POST if request.method == "POST" else request.GET, usual_amount)
    context: dict[str, Any] = {}
    if request.method == "POST" and "step" not in request.POST:
        try:
            if "add" not in request.POST:
                context = new.trial(request)
            elif new.is_seen:
                exclusions = new.exclusions()
                messages.success(request, what_was_added(add_rows(reader, new.rows(), exclusions), exclusions))
                return redirect("my-following")
            else:
                context = {"is_second_step": True}
        except ValidationError as error:
            reader.refresh_from_db()
            context = {"error": error.messages[0]}
    return _render_list(request, reader, new, **context)


@sensitive_post_parameters("text", *SHEET_FIELDS)
@posted_from("my-following")
@for_reader
def show_sheet(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    """A fragment for htmx: the rows that the form would add. Nothing is saved."""
    shown = NewRows(reader, request.POST, Followed.Amount.BEST).shown_sheet(request, is_whole_page=False)
    return page(request, "sheet_update", shown=shown)


@sensitive_post_parameters("text", "was_text")
@for_reader
def one(request: HttpRequest, reader: Subscriber, key: str) -> HttpResponse:
    """The page of one row: the form that changes it, and what it matched last week."""
    if not (row := row_with_key(reader, key)):
        # A second tap finds the row gone and its new text there.
        if (text := clean_line(request.POST.get("text", ""))) and text in [one.text for one in list_of(reader)]:
            messages.success(request, "Saved.")
        else:
            messages.error(request, GONE)
        return redirect("my-following")
    typed = {"text": row.text, "amount": row.amount, "without": "\n".join(row.without)}
    began = {name: request.POST.get(f"was_{name}", held) for name, held in typed.items()}
    typed = {name: request.POST.get(name, held) for name, held in began.items()}
    error = ""
    if request.method == "POST":
        try:
            retype_row(row, *_parts_of(typed), since=_parts_of(began))
            messages.success(request, "Saved.")
            return redirect("my-following")
        except ValidationError as refusal:
            reader.refresh_from_db()
            error = refusal.messages[0]
    with charging_for_time(request, "preview"):
        [matched] = rows_with_matches(reader, [row], None if is_over_limit(request, "preview") else WEEK)
        found = wanted_page(request, matched.paper_ids or [])
        papers = papers_in_order(list(found))
        catches = [unsaved_catch(row, paper) for paper in papers]
        cites = cited_lines(reader.pk, [paper.pk for paper in papers])
    context = {"row": row, "matched": matched, "typed": typed, "error": error, "found": found, "catches": catches}
    parser = site_parser()
    context |= {"cites": cites, "began": began, "parser": parser}
    context |= {"split_into": offered_parts(row, parser, is_asked_for=True)}
    return page(request, "my_page/followed", 400 if error else 200, votes=votes_of(request, papers), **context)


@posted_from("my-following")
@for_reader
def split(request: HttpRequest, reader: Subscriber, key: str) -> HttpResponse:
    parts = request.POST.getlist("row")
    try:
        if row := row_with_key(reader, key):
            split_row(row, parts)
    except ValidationError as error:
        messages.error(request, f"It was not split. {error.messages[0]}")
        return redirect("my-following")
    # A second tap finds the row gone and its parts there.
    if row or (parts and {part.casefold() for part in parts} <= {one.text.casefold() for one in list_of(reader)}):
        messages.success(request, f"Split into {listed([f'“{part}”' for part in parts])}.")
    else:
        messages.error(request, GONE)
    return redirect("my-following")


@for_reader
def remove(request: HttpRequest, reader: Subscriber, key: str) -> HttpResponse:
    row = row_with_key(reader, key)
    if row and request.method != "POST":
        erased = "Its text and its list of papers are erased. Papers that you have saved stay."
        if row.collection:
            erased = "The list of what it has caught is erased. The collection and its papers stay."
        return ask_first(request, f"Stop following {_quoted(row)}?", erased, button="Remove it", cancel="my-following")
    if row:
        remove_row(row)
    messages.info(request, f"You no longer follow {_quoted(row)}." if row else GONE)
    return redirect("my-following")


@posted_from("my-following")
@for_reader
def change_never(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    text = request.POST.get("never", "")
    try:
        # Earlier pages call the field "remove".
        if (entry := request.POST.get("take_off", request.POST.get("remove"))) is not None:
            never_show.remove_entry(reader, entry)
        else:
            never_show.add_entries(reader, text)
    except ValidationError as error:
        reader.refresh_from_db()
        new = NewRows(reader, request.GET, Followed.Amount.BEST)
        return _render_list(request, reader, new, never_error=error.messages[0], never_text=text)
    return redirect(reverse("my-following") + "#never")


def _render_list(request: HttpRequest, reader: Subscriber, new: NewRows, **context: Any) -> HttpResponse:
    parser = site_parser()
    try:
        with costly(request, "preview"):
            rows, left_out = list_with_matches(reader, WEEK, parser)
    except TooMuchWorkError:
        rows, left_out = list_with_matches(reader, None, parser)
    return page(
        request,
        "my_page/following",
        400 if context.keys() & {"error", "never_error"} else 200,
        new=new,
        kinds=offered_kinds(),
        citation_sources=citation_sources(),
        query_limits={"queries": MAX_QUERIES, "papers": MOST_A_READERS_QUERY},
        topics=by_field(offered_topics()),
        collection_names=sorted(reader.collections.values_list("name", flat=True), key=str.casefold),
        shown=new.shown_sheet(request, is_whole_page=True),
        rows=rows,
        gap_notice=notice_for_rows(request, rows),
        parser=parser,
        split_into={one.row.key: offered_parts(one.row, parser) for one in rows},
        left_out=left_out,
        shown_reading=shown_reading,
        **{"error": "", "never_error": "", "never_text": "", "trial": None, "is_second_step": False} | context,
    )


def _parts_of(form: dict[str, str]) -> tuple[str, str, list[str]]:
    return clean_line(form["text"]), form["amount"], never_show.entries_in(form["without"])


def what_was_added(rows: list[Followed], exclusions: Sequence[str] = ()) -> str:
    followed = listed([f"{_quoted(row)} ({row.amount.label.lower()})" for row in rows])
    never = listed([f"“{text}”" for text in exclusions])
    sentences = [followed and f"You follow {followed}.", never and f"“Never show me” now has {never}."]
    return " ".join(filter(None, sentences))


def _quoted(row: Followed) -> str:
    if row.kind == Followed.Kind.CITING:
        return f"citations of {row.text}"
    if row.kind == Followed.Kind.COLLECTION:
        return f"your collection “{row.label}”"
    if row.kind == Followed.Kind.PUBMED:
        return f"the PubMed query “{row.label}”"
    return row.label if row.kind in (Followed.Kind.AUTHOR, Followed.Kind.DRAFT) else f"“{row.label}”"
