"""django-anymail's own backend and webhook for each provider, with made-up events in that provider's shape."""

import json
import pkgutil
from importlib import import_module
from types import SimpleNamespace

import anymail.backends
import pytest
from django.core.mail import get_connection
from django.test import RequestFactory

from accounts.models import Subscriber
from digest.doctor.mail import check_bounces, check_sending
from digest.outbox.bounces.provider_events import act_on
from digest.outbox.letters import Letter, Message, build_message
from digest.outbox.models import Delivery
from digest.outbox.provider_rules import RULES, for_provider
from digest.outbox.sender import drain
from tests.support.outbox import WRITERS

KEYS = {"api_key": "key", "secret_key": "key", "server_token": "key", "api_token": "key", "project_id": "1"}
TO = "b@example.org"
GONE = "550 5.1.1 No such user"
LISTED = "550 5.1.1 Your address is on a blocklist"


@pytest.fixture
def payload(settings):
    settings.ANYMAIL = {"IGNORE_UNSUPPORTED_FEATURES": True}

    def payload(provider, message):
        own = {"client_params": {"region_name": "eu-west-1"}} if provider == "amazon_ses" else {}
        backend = get_connection(
            f"anymail.backends.{provider}.EmailBackend", api_url="http://127.0.0.1/", **KEYS, **own
        )
        built = backend.build_message_payload(for_provider(message, provider), backend.send_defaults)
        return built.mime_message.as_string() if provider == "amazon_ses" else str(built.serialize_data())

    return payload


@pytest.fixture
def digest(queue):
    return build_message(queue[0], Letter("Subject", "Text", "<p>Text</p>"))


def test_every_provider_of_anymail_has_rules():
    backends = {module.name for module in pkgutil.iter_modules(anymail.backends.__path__)}
    assert backends - {"base", "base_requests", "console", "test"} == RULES.keys()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("provider", sorted(RULES))
def test_a_digest_has_its_unsubscribe_header_and_none_that_is_refused(payload, digest, provider):
    sent = payload(provider, digest).lower()
    assert ("list-unsubscribe-post" in sent) == (provider != "mailersend")
    assert not [name for name in RULES[provider].refused_headers if name.lower() in sent]


def test_mailjet_gets_neither_header_that_it_forbids(payload, digest):
    assert not {"Message-ID", "List-Id"} & json.loads(payload("mailjet", digest))["Globals"]["Headers"].keys()


def test_only_bulk_mail_goes_on_postmarks_broadcast_stream(payload, digest, settings):
    sign_in = Message(Letter("Sign in", "Text"), TO, "0" * 32, {})
    assert [json.loads(payload("postmark", one)).get("MessageStream") for one in (digest, sign_in)] == [
        "broadcast",
        None,
    ]
    settings.ANYMAIL["POSTMARK_BROADCAST_STREAM"] = "papers"
    assert json.loads(payload("postmark", digest))["MessageStream"] == "papers"


def resend(**bounce):
    return {"type": "email.bounced", "created_at": "2026-03-01T00:00:00Z", "data": {"to": [TO], "bounce": bounce}}


def mailgun(reason, message=""):
    failure = {"event": "failed", "severity": "permanent", "reason": reason, "delivery-status": {"message": message}}
    return {"event-data": failure}


def mailersend(kind, reason):
    return {"type": f"activity.{kind}", "data": {"type": kind, "meta": {"bounce_code": 550, "bounce_reason": reason}}}


def mandrill(diag):
    return [{"event": "hard_bounce", "msg": {"diag": diag}}]


def sparkpost(number):
    return [{"msys": {"message_event": {"type": "bounce", "bounce_class": number}}}]


def unisender(status):
    data = {"status": "hard_bounced", "email": TO, "delivery_info": {"delivery_status": status}}
    return {"events_by_user": [{"events": [{"event_name": "transactional_email_status", "event_data": data}]}]}


EVENTS = [
    ("Brevo", {"event": "hard_bounce", "reason": "Gone"}, "bounced"),
    ("Brevo", {"event": "hard_bounce", "reason": LISTED}, "active"),
    ("Brevo", {"event": "blocked", "reason": "blocked : due to unsubscribed user"}, "unsubscribed"),
    ("MailerSend", mailersend("hard_bounced", "Gone"), "bounced"),
    ("MailerSend", mailersend("hard_bounced", "Rate limit"), "active"),
    ("Mailgun", mailgun("suppress-bounce"), "bounced"),
    ("Mailgun", mailgun("suppress-complaint"), "unsubscribed"),
    ("Mailgun", mailgun("bounce", LISTED), "active"),
    ("Mailgun", mailgun("old"), "active"),
    ("Mailjet", {"event": "bounce", "hard_bounce": True, "error": "user unknown"}, "bounced"),
    ("Mailjet", {"event": "bounce", "hard_bounce": True, "error": "blacklisted"}, "active"),
    ("Mailtrap", {"events": [{"event": "bounce", "timestamp": 1, "message_id": "1", "response": GONE}]}, "bounced"),
    ("Mandrill", mandrill(f"smtp;{GONE}"), "bounced"),
    ("Mandrill", mandrill(f"smtp;{LISTED}"), "active"),
    ("Postal", {"payload": {"status": "HardFail", "output": GONE}}, "bounced"),
    ("Postal", {"payload": {"status": "HardFail", "details": "Message is likely spam."}}, "active"),
    ("Postmark", {"RecordType": "SubscriptionChange", "SuppressionReason": "HardBounce"}, "bounced"),
    (
        "Postmark",
        {
            "RecordType": "Bounce",
            "Type": "HardBounce",
            "Details": "550 5.4.1 Recipient address rejected: Access denied",
        },
        "bounced",
    ),
    ("Resend", resend(type="Permanent", subType="General", message="Remove it, or your bounce rate rises."), "bounced"),
    ("Resend", resend(type="Transient", subType="MailboxFull", message="Try later."), "active"),
    ("Resend", resend(type="Permanent", subType="MessageRejected", message="It was refused."), "active"),
    ("SendGrid", [{"event": "dropped", "reason": "Bounced Address"}], "bounced"),
    ("SendGrid", [{"event": "dropped", "reason": "Unsubscribed Address"}], "unsubscribed"),
    ("SendGrid", [{"event": "dropped", "reason": "Spam Content"}], "active"),
    ("SendGrid", [{"event": "bounce", "type": "blocked", "reason": "550 No"}], "active"),
    ("SparkPost", sparkpost("30"), "bounced"),
    ("SparkPost", sparkpost("51"), "active"),
    ("UnisenderGo", unisender("err_user_unknown"), "bounced"),
    ("UnisenderGo", unisender("err_blacklisted"), "active"),
]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("provider", "raw", "state"), EVENTS)
def test_what_an_event_means_for_the_reader(queue, settings, provider, raw, state):
    drain(WRITERS)
    keys = "WEBHOOK_SECRET UNISENDER_GO_API_KEY MAILGUN_API_KEY MAILERSEND_SIGNING_SECRET POSTAL_WEBHOOK_KEY"
    settings.ANYMAIL = dict.fromkeys(keys.split(), "a:b")
    module = import_module(f"anymail.webhooks.{provider.lower().replace('go', '_go')}")
    view = getattr(module, f"{provider}{'Combined' if provider == 'Mandrill' else 'Tracking'}WebhookView")()
    posts = RequestFactory()
    is_form = provider == "Mandrill"
    request = (
        posts.post("/", {"mandrill_events": json.dumps(raw)}) if is_form else posts.post("/", raw, "application/json")
    )
    [event] = view.parse_events(request)
    act_on(SimpleNamespace(**vars(event) | {"metadata": {"delivery": queue[1].uid.hex}}))
    assert (Subscriber.objects.get(email=TO).state, Delivery.objects.get(pk=queue[1].pk).state) == (state, "failed")


@pytest.mark.parametrize(
    ("provider", "words"),
    [
        ("mailersend", ["no one-click unsubscribe", "MAILERSEND_SIGNING_SECRET"]),
        ("scaleway", ["cannot reach this site"]),
    ],
)
def test_doctor_names_what_will_not_work(db, settings, provider, words):
    settings.MAIL_PROVIDER = provider
    settings.EMAIL_BACKEND = f"anymail.backends.{provider}.EmailBackend"
    settings.ANYMAIL = {"WEBHOOK_SECRET": "a:b", "MAILERSEND_API_TOKEN": "key"}
    said = str([*check_sending(""), *check_bounces()])
    assert [one for one in words if one in said] == words
