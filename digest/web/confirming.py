"""Where the link in a confirmation leads. As for all links in mail, GET only shows what a button would do."""

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from accounts.admission import is_admitted
from accounts.models import Subscriber
from accounts.states import SUBSCRIBED
from accounts.tokens import Purpose, read_token
from digest.membership import confirming
from digest.membership.choice_changes import rows_after
from digest.membership.models import Confirmation
from digest.outbox.models import Delivery
from digest.rendering.wording import long_date
from digest.web.forms import ChoicesForm
from digest.web.pages import notice, page
from digest.web.reader_cookie import reader_of, signed_in
from digest.web.redirects import go_back
from digest.web.refusals import not_admitted
from digest.web.repeats import once_a_browser


@csrf_exempt
@never_cache
def confirm(request: HttpRequest, token: str) -> HttpResponse:
    if read_token(Purpose.CONFIRM, token) is None:
        raise Http404
    # None once it has been purged.
    confirmation = confirming.find_confirmation(token)
    if confirmation and not is_admitted(confirmation.delivery.subscriber):
        return not_admitted(request)
    if confirmation and request.POST.get("interests") and confirming.asks_for_interests(confirmation):
        form = ChoicesForm({"interests": request.POST["interests"]})
        if not form.is_valid():
            return _question(request, confirmation, form)
        confirming.add_interests(confirmation, form.cleaned_data["interests"])
    is_done_here = confirmation is not None and request.method == "POST" and _confirm(request, confirmation)
    if confirmation is None or confirming.has_lapsed(confirmation):
        advice = (
            "Sign in to subscribe, or ask for a new invitation."
            if settings.PRIVATE_SITE
            else "Sign up again to get a new one."
        )
        return notice(request, "This link has expired", advice, status=410)
    if not confirmation.used_at:
        return _question(request, confirmation)
    reader = Subscriber.objects.get(pk=confirmation.delivery.subscriber_id)
    if is_done_here and _may_sign_in(request, confirmation):
        response = go_back(request) if "next" in request.POST else _outcome(request, reader, confirmation, True)
        return signed_in(response, reader, confirmation.delivery)
    is_owner = reader_of(request) == reader
    if is_done_here or is_owner:
        return _outcome(request, reader, confirmation, is_owner)
    # The mail may be in other hands by now, so it shows nothing of the account.
    return notice(request, "You are subscribed", "Your choices are on your page.")


def _confirm(request: HttpRequest, confirmation: Confirmation) -> bool:
    others = confirming.waiting_for(confirmation.delivery.subscriber)
    ticked = [one.pk for one in others if str(one.pk) in request.POST.getlist("also")]
    also = ticked if "listed" in request.POST else None
    epoch = confirmation.delivery.subscriber.sign_in_epoch
    is_done = once_a_browser(request, lambda: confirming.confirm(confirmation, also, "replace" in request.POST), epoch)
    confirmation.refresh_from_db(fields=["used_at"])
    return is_done


def _question(request: HttpRequest, confirmation: Confirmation, refused: ChoicesForm | None = None) -> HttpResponse:
    reader = confirmation.delivery.subscriber
    waiting = confirming.waiting_for(reader)
    change = confirming.change_by(reader, waiting)
    replaced = confirming.change_by(reader, [confirmation], confirming.may_replace(confirmation)).removed
    others = [(one.pk, confirming.change_by(reader, [one]).added) for one in waiting if one != confirmation]
    is_subscribed = reader.state in SUBSCRIBED
    return page(
        request,
        "confirm",
        400 if refused else 200,
        form=(refused or ChoicesForm()) if confirming.asks_for_interests(confirmation) else None,
        heading="Add to your interests?" if is_subscribed else "Confirm your subscription",
        paragraphs=[_describe(change.reader), *_pause_of(reader)],
        change=change,
        rows=rows_after(change),
        has_choices=bool(reader.confirmed_at),
        would_go=[one for one in replaced if one not in change.removed],
        others=[(pk, added) for pk, added in others if added],
    )


def _outcome(request: HttpRequest, reader: Subscriber, confirmation: Confirmation, is_owner: bool) -> HttpResponse:
    paragraphs = [_describe(reader), *_pause_of(reader)]
    if reader.welcome_due_at:
        paragraphs.append("Your first digest follows as soon as this week's papers are ready.")
    refused = confirming.change_by(reader, [confirmation]).refused
    shown = reader if is_owner else reader_of(request)
    rows = rows_after(confirming.change_by(reader, []))
    return page(
        request, "subscribed", reader=shown, is_owner=is_owner, paragraphs=paragraphs, rows=rows, refused=refused
    )


def _describe(reader: Subscriber) -> str:
    return f"Your digest is sent to {reader.email} {reader.schedule}."


def _pause_of(reader: Subscriber) -> list[str]:
    if reader.state != Subscriber.State.PAUSED:
        return []
    resumes_on = reader.resumes_at and reader.resumes_at.astimezone(reader.schedule.zone).date()
    until = f" until {long_date(resumes_on)}" if resumes_on else ""
    return [f"Your digests stay paused{until}. You can resume them on your page."]


def _may_sign_in(request: HttpRequest, confirmation: Confirmation) -> bool:
    """Whether confirming may also sign this browser in.

    Invitations get passed on, and another site's form must not sign a browser in to its author's account.
    """
    ours = None, settings.SITE_URL, f"{request.scheme}://{request.get_host()}"
    return confirmation.delivery.kind == Delivery.Kind.CONFIRMATION and request.headers.get("Origin") in ours
