"""The short mail that carries one link. It holds nothing a visitor typed, so no form can write to a stranger."""

from digest.outbox.letters import Letter
from digest.rendering.environment import render


def write_link_letter(*, subject: str, heading: str, text: str, button: str, link: str, small_print: str) -> Letter:
    context = {"heading": heading, "text": text, "button": button, "link": link, "small_print": small_print}
    return Letter(subject, render("email/link.txt", **context), render("email/link.html", subject=subject, **context))
