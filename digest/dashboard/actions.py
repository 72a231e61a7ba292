"""The dashboard's buttons for fetching and sending."""

from datetime import timedelta

from django.contrib import messages
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from accounts.validation import clean_address
from digest.dashboard.pages import ask_first
from digest.editions.due import make_everyone_due, not_served_lately
from digest.editions.operator_previews import write_test
from digest.editions.pins_and_notes import current_note
from digest.jobs import heartbeats
from digest.outbox import ledger, local_mailbox, pausing
from digest.outbox.models import Delivery
from digest.outbox.operator_mail import send_directly
from digest.papers.catalogue import WEEK, why_not_ready, why_stale
from digest.papers.configured_sources import all_sources
from digest.papers.fetching import fetch_soon
from digest.plumbing.quotas import Quota, may_use
from digest.rendering.wording import counted

TESTS = Quota("test-mail", 20, timedelta(hours=1))

may_send = permission_required("outbox.change_delivery", raise_exception=True)


@require_POST
@may_send
def switch_sending(request: HttpRequest) -> HttpResponse:
    if request.POST.get("action") == "pause":
        pausing.pause_until_resumed()
    else:
        pausing.resume()
        trial = "One message is being tried now. Sending resumes if the server takes it."
        messages.info(request, trial if pausing.current() else "Sending has resumed.")
    return redirect("admin:index")


@require_POST
@permission_required("papers.change_sourcestate", raise_exception=True)
def fetch_now(request: HttpRequest) -> HttpResponse:
    fetch_soon()
    if not all_sources():
        messages.warning(request, "No source is on. Name some in DIGEST_SOURCES.")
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
    failed = Delivery.objects.filter(
        state=Delivery.State.FAILED, kind__in=Delivery.Kind.values, not_before__gt=timezone.now() - WEEK
    )
    if "agreed" in request.POST:
        messages.info(request, f"{ledger.resend(failed):,} queued again.")
        return redirect("admin:index")
    count = ledger.worth_resending(failed).count()
    question = f"Retry {counted(count, 'message')}?" if count else "There is nothing to retry"
    left_out = "Any whose address bounced, whose link expired or that a newer one has followed are left out."
    paragraphs = [f"{failed.count():,} failed in the last seven days. {left_out}", _pause_warning()]
    return ask_first(request, question, paragraphs, "Retry them" if count else "")


@may_send
def send_to_everyone(request: HttpRequest) -> HttpResponse:
    if "agreed" in request.POST:
        messages.success(request, f"Digests for {counted(make_everyone_due(), 'reader')} are being composed.")
        return redirect("admin:index")
    count = not_served_lately().count()
    delay = why_not_ready() or why_stale()
    paragraphs = [
        "Each active reader gets their next digest now, unless they had one within their week or day. Someone for "
        "whom nothing matches gets none. Mail that has gone cannot be called back.",
        "It carries the editor's note." if current_note() else "",
        f"It will wait, because {delay}." if delay else "",
        _pause_warning(),
    ]
    if not count:
        return ask_first(request, "There is nobody to send to just now", paragraphs[:1], "")
    readers = counted(count, "reader")
    return ask_first(request, f"Send a digest to {readers} now?", paragraphs, f"Send to {readers}")


def _pause_warning() -> str:
    return "Sending is paused, so the mail waits until it resumes." if pausing.current() else ""
