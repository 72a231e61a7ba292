"""Two plain ways to send, to compare with. Each returns messages a second. Django must be set up first."""

import smtplib
import time

import jinja2
from django.conf import settings
from django.core.mail import EmailMultiAlternatives, get_connection
from django.template import engines

from digest.editions.cards import card_of
from digest.editions.mail import digest_writer
from digest.outbox.models import Delivery
from digest.rendering.css_inlining import STYLESHEET, inline_css


def django_loop(count: int) -> float:
    """Render and inline our template for each reader. The picks are given, and nothing is recorded."""
    templates = engines["jinja2"].env  # type: ignore[attr-defined]
    templates.loader = jinja2.FileSystemLoader(settings.TEMPLATE_DIR)
    templates.cache.clear()
    css = (settings.TEMPLATE_DIR / STYLESHEET).read_text(encoding="utf-8")
    deliveries = list(Delivery.objects.select_related("subscriber").order_by("pk")[:count])
    write = digest_writer(deliveries)
    start = time.perf_counter()
    with get_connection() as connection:
        for delivery in deliveries:
            card_of.cache_clear()
            letter = write(delivery)
            message = EmailMultiAlternatives(letter.subject, letter.text, settings.FROM_EMAIL, [delivery.recipient])
            message.attach_alternative(inline_css(letter.html, css), "text/html")
            connection.send_messages([message])
    return len(deliveries) / (time.perf_counter() - start)


def bare_smtplib(count: int, message: bytes) -> float:
    start = time.perf_counter()
    with smtplib.SMTP(settings.EMAIL_HOST, settings.EMAIL_PORT) as session:
        for _ in range(count):
            session.sendmail("papers@example.org", ["reader@example.org"], message)
    return count / (time.perf_counter() - start)
