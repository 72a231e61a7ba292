"""The dashboard's buttons for fetching and sending."""

from datetime import timedelta

from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.dateparse import parse_datetime
from django.views.decorators.http import require_POST

from accounts.validation import clean_address
from digest.dashboard.action_log import announce
from digest.dashboard.open_forms import began_with, seal
from digest.dashboard.pages import ask_first, wants_asking
from digest.dashboard.shown_rows import ids_of, only_shown, seal_ids
from digest.dashboard.subscriber_actions import UNDO_BOUNCE
from digest.editions.due import make_everyone_due, not_served_lately
from digest.editions.operator_previews import write_test
from digest.editions.pins_and_notes import current_note
from digest.jobs import heartbeats
from digest.outbox import ledger, local_mailbox, pausing
from digest.outbox.bounces import imap_mailbox
from digest.outbox.models import WAITING, Delivery
from digest.outbox.operator_mail import send_directly
from digest.papers.arxiv_org_access import HOST, PAUSE, REFUSAL, end_refusal
from digest.papers.catalogue import why_not_ready, why_stale
from digest.papers.configured_sources import all_sources
from digest.papers.fetching import fetch_soon
from digest.plumbing import setbacks
from digest.plumbing.quotas import Quota, may_use
from digest.rendering.wording import counted, short_date

TESTS = Quota("test-mail", 20, timedelta(hours=1))
ADDRESSES_SHOWN = 50

may_send = permission_required("outbox.change_delivery", raise_exception=True)
may_fetch = permission_required("papers.change_sourcestate", raise_exception=True)


@require_POST
@may_send
def switch_sending(request: HttpRequest) -> HttpResponse:
    if request.POST.get("action") != "pause":
        announce(request, "Sending", f"Sending has resumed, with {counted(pausing.resume(), 'message')} waiting.")
    elif wants_asking(request):
        waiting = counted(Delivery.objects.filter(state__in=WAITING).count(), "message")
        effect = (
            f"No mail goes out until you resume, not even sign-in links and confirmations. That holds {waiting} now."
        )
        stale = "A digest that waits for four days, or a daily one for 20 hours, is given up."
        return ask_first(request, "Pause sending?", [effect, stale], "Pause sending")
    else:
        pausing.pause_until_resumed()
        announce(request, "Sending", "Sending is paused.")
    return redirect("admin:index")


@require_POST
@may_send
def try_again_now(request: HttpRequest) -> HttpResponse:
    ledger.retry_deferred_now()
    imap_mailbox.retry_now()
    setbacks.retry_now(with_services=True, but_for=[REFUSAL, PAUSE])
    messages.info(request, "What was deferred or put off is due again. Reload this page to see how it went.")
    return redirect("admin:index")


@may_send
def settle_bounces(request: HttpRequest) -> HttpResponse:
    bounces = pausing.unsettled_bounces()
    if answer := request.POST.get("agreed"):
        are_dead = answer == "otherwise"
        shown = only_shown(request, bounces, "bounce", "bounces")
        addresses = counted(pausing.settle_bounces(are_dead, shown), "address", "addresses")
        announce(request, "Bounces", f"{addresses} {'left as bounced' if are_dead else 'restored'}.")
        return redirect("admin:index")
    replies = {delivery.recipient: delivery.reply for delivery in bounces}
    if not replies:
        return ask_first(request, "No bounce is left to settle", [], "")
    paragraphs = [
        "These were called unknown in the last seven days. If you know them to be good, the mail server is at fault. "
        "Repair it first. If only some are dead, accept those as true in the list “Bounces and complaints”, and then "
        "restore the rest here.",
        UNDO_BOUNCE.explanation,
        *(f"{address}: {reply}" for address, reply in list(replies.items())[:ADDRESSES_SHOWN]),
        f"There are {len(replies) - ADDRESSES_SHOWN:,} more." if len(replies) > ADDRESSES_SHOWN else "",
    ]
    question = f"Is the server right about {counted(len(replies), 'address', 'addresses')}?"
    was = seal_ids(bounces=(delivery.pk for delivery in bounces))
    return ask_first(request, question, paragraphs, "No, restore them and try again", "Yes, they are dead", was=was)


@may_fetch
def ask_arxiv_again(request: HttpRequest) -> HttpResponse:
    shown = parse_datetime(began_with(request.POST).get("until", ""))
    if "agreed" in request.POST and shown and end_refusal(shown):
        announce(request, HOST, f"The wait is over. {HOST} is asked again as soon as there is a paper to read.")
        return redirect("admin:index")
    if not (until := setbacks.put_off_until(REFUSAL)):
        return ask_first(request, f"The site is not waiting after a refusal by {HOST}", [], "")
    paragraphs = [
        "It has refused the site again since you opened this page." if "agreed" in request.POST else "",
        f"{HOST} answered with HTTP 403, so the site asks it for nothing until {short_date(until.date())}.",
        "arXiv says that it takes continued rapid requests after a 403 for an attack, and responds without warning. "
        "A block may hit everyone at your network address. See https://info.arxiv.org/help/robots.html.",
        "Go on only if the refusal came from your own proxy and that is mended, or if arXiv has lifted its block. "
        "If the next request is refused too, the site stops again, for twice as long, up to eight weeks.",
    ]
    question = f"Ask {HOST} again, though it refused?"
    return ask_first(request, question, paragraphs, "The cause is mended: ask again", was=seal({"until": until}))


@require_POST
@may_fetch
def fetch_now(request: HttpRequest) -> HttpResponse:
    fetch_soon()
    if not all_sources():
        messages.warning(request, "No source is on. Press “Choose sources” to turn one on.")
    elif "fetch" in heartbeats.silent():
        messages.warning(request, "The fetch will begin once the schedule is running.")
    else:
        messages.info(request, "A fetch begins in a few seconds. Reload this page to see how it went.")
    return redirect("admin:index")


@require_POST
@may_send
def send_test(request: HttpRequest) -> HttpResponse:
    try:
        address = clean_address(request.POST.get("address", ""))
        if not may_use(TESTS, str(request.user.pk)):
            raise ValidationError(f"{TESTS.limit} tests an hour is the limit.")
    except ValidationError as error:
        messages.error(request, f"No test was sent. {error.messages[0]}")
        return redirect("admin:index")
    outcome = send_directly(address, write_test(address))
    if outcome.state != Delivery.State.SENT:
        messages.error(request, f"The test was not taken: {outcome.reply}. Run: inbox-papers doctor")
    elif local_mailbox.is_in_use():
        messages.success(request, "The test is in the local mailbox, since EMAIL_URL is not set.")
    else:
        messages.success(request, f"The test is on its way to {address}. The server said: {outcome.reply}")
    return redirect("admin:index")


@may_send
def retry_failed(request: HttpRequest) -> HttpResponse:
    failed = ledger.recent_failures()
    worth_resending, unheeded = ledger.worth_resending(failed), ledger.unheeded_failures()
    if answer := request.POST.get("agreed"):
        done = (
            f"{ledger.dismiss_failures(only_shown(request, unheeded, 'failure', 'failures')):,} dismissed."
            if answer == "otherwise"
            else f"{ledger.resend(only_shown(request, worth_resending, 'message', 'messages')):,} queued again."
        )
        announce(request, "Failed mail", done)
        return redirect("admin:index")
    to_retry, to_dismiss = ids_of(worth_resending), ids_of(unheeded)
    question = f"Retry {counted(len(to_retry), 'message')}?" if to_retry else "There is nothing to retry"
    left_out = "Any whose address bounced, whose link expired or that a newer one has followed are left out."
    paragraphs = [f"{failed.count():,} failed in the last seven days. {left_out}", _pause_warning()]
    buttons = "Retry them" if to_retry else "", "Dismiss them" if to_dismiss else ""
    return ask_first(request, question, paragraphs, *buttons, was=seal_ids(messages=to_retry, failures=to_dismiss))


@may_send
def send_to_everyone(request: HttpRequest) -> HttpResponse:
    if "agreed" in request.POST:
        count = make_everyone_due(only_shown(request, not_served_lately(), "reader", "readers"))
        announce(request, "Send to everyone", f"Digests for {counted(count, 'reader')} are being composed.")
        return redirect("admin:index")
    ids = ids_of(not_served_lately())
    delay = why_not_ready() or why_stale()
    paragraphs = [
        "Each active reader gets their next digest now, unless they had one within their week or day. Someone for "
        "whom nothing matches gets none. Mail that has gone cannot be called back.",
        "It carries the editor's note." if current_note() else "",
        f"It will wait, because {delay}." if delay else "",
        _pause_warning(),
    ]
    if not ids:
        return ask_first(request, "There is nobody to send to just now", paragraphs[:1], "")
    readers = counted(len(ids), "reader")
    question = f"Send a digest to {readers} now?"
    return ask_first(request, question, paragraphs, f"Send to {readers}", was=seal_ids(readers=ids))


def _pause_warning() -> str:
    return "Sending is paused, so the mail waits until it resumes." if pausing.current() else ""
