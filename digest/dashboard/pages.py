"""Rendering a page of our own inside the admin."""

from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def admin_page(request: HttpRequest, template: str, title: str, **context: object) -> HttpResponse:
    context = {**admin.site.each_context(request), "title": title, **context}
    return render(request, f"admin/{template}.html", context, using="django")


def mail_page(request: HttpRequest, title: str, about: str, html: str, text: str) -> HttpResponse:
    html = html.replace("<head>", '<head><base target="_blank">', 1)
    page = admin_page(request, "mail", title, about=about, html=html, text=text)
    # The frame inherits this, and a mail's styles are inline.
    page["Content-Security-Policy"] = f"{settings.CONTENT_POLICY}; style-src 'self' 'unsafe-inline'"
    return page


def ask_first(request: HttpRequest, question: str, paragraphs: list[str], button: str) -> HttpResponse:
    """Its button posts `agreed` to the same address. Without a button there is nothing to do."""
    return admin_page(request, "question", question, paragraphs=list(filter(None, paragraphs)), button=button)
