"""What a provider's webhook says, as django-anymail words it for all of them."""

import re
from typing import Any

from digest.outbox import ledger, smtp_replies
from digest.outbox.bounces import reports
from digest.outbox.models import Delivery, Report

# Providers call a full mailbox and a block "bounced" too, and say which only in their own field.
_PERMANENT = {"HardBounce", "hard_bounce", "hard_bounced", "Permanent"}


def act_on(event: Any) -> None:
    uid = str((event.metadata or {}).get("delivery", ""))
    delivery = reports.find_sent(re.findall(r"^[0-9a-f]{32}$", uid), smtp_replies.tidy(str(event.message_id or "")))
    if delivery is None or str(event.recipient or delivery.recipient).lower() != delivery.recipient:
        return
    said = " ".join(str(words) for words in (event.mta_response, event.description) if words)
    if event.event_type in ("complained", "unsubscribed"):
        reports.record(delivery, Report.Kind.COMPLAINT, f"The provider says that the reader {event.event_type}.")
    elif event.event_type in ("bounced", "rejected", "failed"):
        cause = str(event.mta_response or said or f"The provider says: {event.event_type}.")
        is_bad = event.reject_reason == "invalid" or (
            _is_permanent(event) and not smtp_replies.names_another_cause(cause)
        )
        reports.record_bounce(delivery, cause, is_bad)
    elif event.event_type == "delivered":
        ledger.count_as_sent(Delivery.objects.filter(pk=delivery.pk), "The provider says that it was delivered.")


def _is_permanent(event: Any) -> bool:
    raw = event.esp_event
    details = [raw, raw.get("bounce") or {}, raw.get("data") or {}]
    fields = [part.get(name) for part in details for name in ("Type", "type", "event", "bounceType")]
    return raw.get("hard_bounce") is True or any(str(value) in _PERMANENT for value in fields)
