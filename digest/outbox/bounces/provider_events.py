"""What a provider's webhook says, as django-anymail words it for all of them."""

import re
from collections.abc import Mapping
from typing import Any

from digest.outbox import ledger, smtp_replies
from digest.outbox.bounces import reports
from digest.outbox.models import Delivery, Report

# Providers call a full mailbox and a block "bounced" too, and say which only in a field of their own.
# Each entry is the path to such a field, and its values that mean a dead address.
_DEAD = {
    "bounce.bounceType": {"Permanent"},  # Amazon SES
    "event": {"hard_bounce"},  # Brevo, Mandrill
    "data.type": {"hard_bounced"},  # MailerSend
    "data.meta.suppression_reason": {"hard_bounced"},
    "event-data.reason": {"bounce", "suppress-bounce"},  # Mailgun
    "hard_bounce": {"True"},  # Mailjet
    "bounce_category": {"hard"},  # Mailtrap
    "Type": {"HardBounce"},  # Postmark
    "SuppressionReason": {"HardBounce"},
    "data.bounce.type": {"Permanent"},  # Resend
    "type": {"bounce"},  # SendGrid
    "reason": {"Bounced Address"},
    "msys.message_event.bounce_class": {"10", "30"},  # SparkPost
    "delivery_info.delivery_status": {"err_user_unknown", "err_user_inactive", "err_mailbox_discarded"},  # Unisender Go
}
# The provider held the message back, since the reader had unsubscribed or complained there before.
_HAS_LEFT = {
    "reason": {"Unsubscribed Address", "Spam Reporting Address", "blocked : due to unsubscribed user"},
    "data.meta.suppression_reason": {"unsubscribed", "spam_complaint"},
    "event-data.reason": {"suppress-unsubscribe", "suppress-complaint"},
    "error": {"spam reporter"},
    "delivery_info.delivery_status": {"err_unsubscribed"},
}
# Resend calls these permanent too.
_NOT_DEAD = ("MessageRejected", "ContentRejected", "MailboxFull")
# Mailjet and Mandrill say these in place of the server's reply.
_OWN_WORDS = ("error", "msg.diag", "msg.bounce_description")


def act_on(event: Any) -> None:
    uid = str((event.metadata or {}).get("delivery", ""))
    delivery = reports.find_sent(re.findall(r"^[0-9a-f]{32}$", uid), smtp_replies.tidy(str(event.message_id or "")))
    if delivery is None or str(event.recipient or delivery.recipient).lower() != delivery.recipient:
        return
    if event.event_type in ("complained", "unsubscribed"):
        reports.record(delivery, Report.Kind.COMPLAINT, f"The provider says that the reader {event.event_type}.")
    elif event.event_type in ("bounced", "rejected", "failed") or _field(event, "type") == "email.suppressed":
        _act_on_failure(delivery, event)
    elif event.event_type == "delivered":
        ledger.count_as_sent(Delivery.objects.filter(pk=delivery.pk), "The provider says that it was delivered.")


def _act_on_failure(delivery: Delivery, event: Any) -> None:
    if _says(event, _HAS_LEFT):
        cause = "The provider held it back, since the reader had unsubscribed or complained."
        reports.record(delivery, Report.Kind.COMPLAINT, cause)
        reports.record(delivery, Report.Kind.NOT_DELIVERED, cause)
        return
    reply = str(event.mta_response or "")
    # MailerSend gives the reply's code alone, and its words as the description.
    words = [reply] if " " in reply else [reply, event.description, *(_field(event, path) for path in _OWN_WORDS)]
    cause = " ".join(map(str, filter(None, words))) or f"The provider says: {event.event_type}."
    # Resend's description is advice in general, which names every cause that there is.
    has_other_cause = smtp_replies.names_another_cause(cause.replace("_", " ")) and not _field(event, "data.bounce")
    is_called_dead = (
        _says(event, _DEAD) and not has_other_cause and _field(event, "data.bounce.subType") not in _NOT_DEAD
    )
    reports.record_bounce(delivery, cause, event.reject_reason == "invalid" or is_called_dead)


def _says(event: Any, signs: dict[str, set[str]]) -> bool:
    return any(_field(event, path) in values for path, values in signs.items())


def _field(event: Any, path: str) -> str:
    value = event.esp_event
    for name in path.split("."):
        value = value.get(name) if isinstance(value, Mapping) else None
    return "" if value is None else str(value)
