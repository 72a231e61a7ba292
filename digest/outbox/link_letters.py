"""The short mail that carries one link."""

from urllib.parse import urlsplit

from django.conf import settings

from digest.outbox.letters import Letter
from digest.rendering.jinja import render

IGNORE_IT = "If you do not want this, ignore this mail and nothing will change."


def write_link_letter(
    *,
    subject: str,
    heading: str,
    text: str,
    button: str,
    link: str,
    small_print: str,
    otherwise: str = IGNORE_IT,
    operators_line: str = "",
) -> Letter:
    """A letter with one link. It holds nothing that a visitor typed, so no form can be used to write to a stranger."""
    context = {"heading": heading, "text": text, "button": button, "link": link, "operators_line": operators_line}
    context |= {"small_print": f"{small_print} {otherwise}", "host": urlsplit(settings.SITE_URL).netloc}
    return Letter(subject, render("email/link.txt", **context), render("email/link.html", subject=subject, **context))
