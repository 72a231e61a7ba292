"""What each mail provider takes, needs and cannot do, by its own documents. docs/mail.md has the same as a table."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from django.conf import settings

from digest.outbox.letters import Message

DEFAULT_BROADCAST_STREAM = "broadcast"


@dataclass(frozen=True)
class Rules:
    refused_headers: tuple[str, ...] = ()
    # Whether its rewriting of links, and its tracking pixel, can be turned off for one message.
    can_stop_tracking: bool = False
    has_webhook: bool = True
    # Without it, every request to the webhook is refused.
    webhook_setting: str = ""
    webhook_package: str = ""
    # What will not work, however it is set up.
    limit: str = ""


_OWN_LINK = "Mail programs' Unsubscribe button goes to it and not to this site, which hears of it only by the webhook."
RULES = {
    "amazon_ses": Rules(),
    "brevo": Rules(("Message-ID",), limit=f"Brevo may replace List-Unsubscribe. {_OWN_LINK}"),
    "mailersend": Rules(("Message-ID",), can_stop_tracking=True, webhook_setting="MAILERSEND_SIGNING_SECRET"),
    "mailgun": Rules(can_stop_tracking=True),
    "mailjet": Rules(("Message-ID", "List-Id"), can_stop_tracking=True),
    "mailtrap": Rules(),
    "mandrill": Rules(can_stop_tracking=True, webhook_setting="MANDRILL_WEBHOOK_KEY"),
    "postal": Rules(webhook_setting="POSTAL_WEBHOOK_KEY", webhook_package="cryptography"),
    "postmark": Rules(
        can_stop_tracking=True,
        limit=f"On its broadcast stream Postmark adds an unsubscribe link, unless it has let you off. {_OWN_LINK}",
    ),
    "resend": Rules(),
    "scaleway": Rules(
        has_webhook=False,
        limit="Scaleway's terms allow only transactional mail, and its bounces and complaints cannot reach this site.",
    ),
    "sendgrid": Rules(can_stop_tracking=True),
    "sparkpost": Rules(can_stop_tracking=True, limit=f"SparkPost replaces List-Unsubscribe. {_OWN_LINK}"),
    "unisender_go": Rules(
        limit="Unisender Go drops the List- headers, adds its own unsubscribe link, and tracks opens and clicks."
    ),
}
# Brevo's former name.
RULES["sendinblue"] = RULES["brevo"]


def rules_of(provider: str) -> Rules:
    return RULES.get(provider, Rules())


def for_provider(message: Message, provider: str) -> Any:
    rules = rules_of(provider)
    is_bulk = "List-Unsubscribe" in message.headers
    handed = message.for_django()
    handed.extra_headers = {name: text for name, text in message.headers.items() if name not in rules.refused_headers}
    if rules.can_stop_tracking:
        handed.track_clicks = False
        handed.track_opens = False
    if provider == "postmark" and is_bulk:
        stream = _setting("POSTMARK_BROADCAST_STREAM") or _setting("POSTMARK_MESSAGE_STREAM")
        handed.esp_extra = {"MessageStream": stream or DEFAULT_BROADCAST_STREAM}
    elif provider == "sparkpost":
        # Or someone who once unsubscribed there could never get a link to sign up again.
        handed.esp_extra = {"options": {"transactional": not is_bulk}}
    elif provider == "mailersend" and not _has_mailersend_headers():
        handed.extra_headers = {"Precedence": "bulk"} if is_bulk else {}
    return handed


def what_will_not_work(provider: str) -> list[str]:
    rules = rules_of(provider)
    found = [rules.limit]
    if provider == "mailersend" and not _has_mailersend_headers():
        found.append(
            "Digests have no one-click unsubscribe, since MailerSend's lower plans refuse headers. "
            "On Professional or Enterprise, set ANYMAIL_MAILERSEND_CUSTOM_HEADERS=true."
        )
    if provider == "mailtrap" and "//bulk." not in _setting("MAILTRAP_API_URL"):
        found.append(
            "Mailtrap wants digests on its bulk stream. Set ANYMAIL_MAILTRAP_API_URL to that stream's address."
        )
    return list(filter(None, found))


def why_webhook_fails(provider: str) -> str:
    """What the operator must set up for the webhook. Empty if reports can arrive, or the provider has no webhook."""
    rules = rules_of(provider)
    if not rules.has_webhook:
        return ""
    if not _setting("WEBHOOK_SECRET"):
        return "Set ANYMAIL_WEBHOOK_SECRET, and give it the webhook."
    if rules.webhook_setting and not _setting(rules.webhook_setting):
        return f"Set ANYMAIL_{rules.webhook_setting}."
    if rules.webhook_package and not find_spec(rules.webhook_package):
        return f"Install the package {rules.webhook_package}."
    return ""


def _has_mailersend_headers() -> bool:
    return _setting("MAILERSEND_CUSTOM_HEADERS").lower() in ("true", "yes", "on", "1")


def _setting(name: str) -> str:
    return str(getattr(settings, "ANYMAIL", {}).get(name, ""))
