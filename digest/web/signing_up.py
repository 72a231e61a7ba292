"""Signing up, and the preview that shows what it would bring."""

from functools import partial
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from accounts.models import Subscriber, Topic
from accounts.validation import MAX_INTERESTS
from digest.editions.picking import preview
from digest.membership.signup import Choices, sign_up
from digest.outbox.mail_limits import SiteBusyError
from digest.own_papers.searches import tie_to_account
from digest.own_papers.works import unsaved_papers
from digest.recommend import Profile
from digest.rendering.wording import counted
from digest.told.models import Pick
from digest.web.forms import PreviewForm, SignUpForm
from digest.web.front_page import front_page
from digest.web.gap_notices import notice_for_reports, tie_requests_to_account
from digest.web.inbox_notice import named_address, redirect_naming
from digest.web.limits import (
    SLOW_DOWN,
    TOO_MUCH_MAIL,
    TooManyAtOnceError,
    charging_for_time,
    has_asked_for_too_much_mail,
    is_over_limit,
)
from digest.web.own_choice import OwnChoice
from digest.web.own_steps import after_own_steps
from digest.web.pages import notice, page
from digest.web.reader_cookie import HtmxRequest, may_browse
from digest.web.readings import progress_note, shown_readings
from digest.web.redirects import posted_from
from digest.web.repeats import once_a_form
from digest.web.sheets import ShownSheet, notes_on

ENOUGH_MAIL = (
    "That mailbox has had several links from us lately, so we sent no more. Use one of those, or try again later."
)


@posted_from("home")
def subscribe(request: HttpRequest) -> HttpResponse:
    given, own = after_own_steps(request)
    form = SignUpForm(given, own=own)
    if not form.is_valid():
        return _form_again(request, form, 400)
    if form.sheet and not form.sheet.is_seen:
        return _form_again(request, form, 200)
    if may_browse(request) and (name := form.name_to_ask_about()):
        return _form_again(request, form, 200, name_asked_about=name)
    if has_asked_for_too_much_mail(request):
        form.add_error(None, TOO_MUCH_MAIL)
        return _form_again(request, form, 429)
    address = form.cleaned_data["email"]
    ask = partial(sign_up, address, form.choices(), form.cleaned_data["only_adds"])
    try:
        if form.cleaned_data["website"] or once_a_form(request, ask):
            tie_to_account(own.key, address)
            tie_requests_to_account(request, form.choices().interests, address)
            return redirect_naming(address, "check-your-inbox")
        form.add_error("email", ENOUGH_MAIL)
    except SiteBusyError:
        form.add_error(None, "Too many people are signing up just now. Please try again in an hour.")
    return _form_again(request, form, 429)


def _form_again(request: HttpRequest, form: SignUpForm, status: int, **more: str) -> HttpResponse:
    """The front page with a sign-up that was not sent: it was refused, or its rows have not been seen yet."""
    if not form.sheet:
        return front_page(request, form, status)
    preview_form = PreviewForm(form.data, own=form.own)
    # Or the box would be read a second time.
    preview_form.sheet = form.sheet
    context, _ = _preview_and_sheet(request, preview_form, is_whole_page=True)
    return front_page(request, form, status, is_second_step=not form.sheet.is_seen, **context, **more)


@require_safe
def check_your_inbox(request: HttpRequest) -> HttpResponse:
    address = named_address(request)
    sending = f"We are sending a link to {address}."
    if settings.PRIVATE_SITE:
        sending = f"If {address} may join, and has not had several links from us lately, one is on its way."
    return notice(
        request,
        "Check your inbox",
        f"{sending} Nothing starts or changes until you confirm there.",
        "If that is the wrong address, go back and correct it.",
    )


@posted_from("home")
def show_preview(request: HtmxRequest) -> HttpResponse:
    """Show the rows of the sign-up form, and the digest that it would bring.

    The answer is a fragment for htmx or, without JavaScript, the front page with the form as it was filled in.
    """
    given, own = after_own_steps(request)
    context, status = _preview_and_sheet(request, PreviewForm(given, own=own), is_whole_page=not request.htmx)
    if request.htmx:
        return page(request, "preview_update", status, **context)
    filled_in = {name: request.POST[name] for name in SignUpForm.base_fields if name in request.POST}
    form = SignUpForm(initial=filled_in | {"topics": request.POST.getlist("topics")})
    return front_page(request, form, status, **context)


def _preview_and_sheet(request: HttpRequest, form: PreviewForm, is_whole_page: bool) -> tuple[dict[str, Any], int]:
    hides_papers = not may_browse(request)
    may_count = not (hides_papers or is_over_limit(request, "preview"))
    if may_count:
        picks, status = _preview(request, form)
    else:
        picks, status = ({"says": ""}, 200) if hides_papers else ({"says": SLOW_DOWN}, 429)
    if not form.sheet:
        return {"preview": picks, "shown": None}, status
    sheet = form.sheet.settled() if is_whole_page else form.sheet
    profile = Profile(
        mutes=form.cleaned_data.get("mutes", []) if may_count else [], own_papers=unsaved_papers(form.own.works)
    )
    too_many = max(0, len(sheet.texts) - MAX_INTERESTS)
    shown = ShownSheet(
        sheet, notes_on(request, sheet, profile, may_count), too_many, hides_papers=hides_papers, own=form.own
    )
    is_only_trending = "picks" in picks and all(pick.reason == Pick.Reason.TRENDING for pick in picks["picks"])
    if is_only_trending and (next_step := _next_step(shown, form.own)):
        picks |= {"says": f"{next_step}, and see what you would have got this week.", "picks": []}
    return {"preview": picks, "shown": shown}, status


def _next_step(shown: ShownSheet, own: OwnChoice) -> str:
    """What someone who has only said who they are must do before there are picks."""
    if shown.notes and all(note.is_person or note.is_orcid for note in shown.notes.values()):
        return "Press “I am this author”"
    if shown.notes and all(note.may_be_an_author for note in shown.notes.values()):
        return "Nothing matches that as a subject. If it is your name, press “I am this author”"
    if shown.notes and all(note.profile_site for note in shown.notes.values()):
        return "Give the file of your papers"
    if shown.notes or not own.found:
        return ""
    if own.works:
        return f"Nothing new is close to your {counted(len(own.works), 'paper')}. Add a subject or a topic"
    return "Tick your papers" if own.awaits_ticks else "Name an interest or tick a topic"


def _preview(request: HttpRequest, form: PreviewForm) -> tuple[dict[str, Any], int]:
    if not form.is_valid():
        return {"says": " ".join(str(errors[0]) for errors in form.errors.values())}, 400
    choices = form.choices()
    visitor = Subscriber(**{name: getattr(choices, name) for name in Choices.preferences()})
    try:
        with charging_for_time(request, "preview"):
            picks = preview(
                visitor, list(Topic.objects.filter(pk__in=choices.topic_ids)), unsaved_papers(form.own.works)
            )
    except TooManyAtOnceError as error:
        return {"says": str(error)}, 429
    if picks is None:
        return {"says": "This week's papers are still being read. Subscribe now, and your digest follows them."}, 200
    gap_notice = notice_for_reports(request, picks.interests)
    these = "these" if picks[1:] else "this"
    if not picks:
        is_unread = any(report.reading and report.reading.unread for report in picks.interests)
        advice = "" if is_unread or gap_notice else " Try broader words, or a topic."
        still_reading = f" {progress_note()}" if picks.is_by_words else ""
        says = f"Nothing this week matches that, and we do not pad.{advice}{still_reading}"
    elif picks.is_by_words:
        says = f"{progress_note()} So far you would get {these}:"
    else:
        says = f"This week you would have got {these}:"
    return {"says": says, "picks": picks, "readings": shown_readings(picks.interests), "gap_notice": gap_notice}, 200
