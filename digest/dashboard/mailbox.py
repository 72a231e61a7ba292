"""The local mailbox, for superusers only: its links act for the readers they were written to."""

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from digest.outbox import mailbox

PAGE_SIZE = 50


def list_messages(request: HttpRequest) -> HttpResponse:
    _require_operator(request)
    page = Paginator(mailbox.message_names(), PAGE_SIZE).get_page(request.GET.get("page"))
    letters = [(name, mailbox.read_message(name)) for name in page]
    return _render(request, "admin/mailbox.html", title="Local mailbox", page=page, letters=letters)


def show_message(request: HttpRequest, name: str) -> HttpResponse:
    _require_operator(request)
    try:
        letter = mailbox.read_message(name)
    except FileNotFoundError:
        raise Http404 from None
    html = mailbox.body_of(letter, "html").replace("<head>", '<head><base target="_blank">', 1)
    text = mailbox.body_of(letter, "plain")
    page = _render(request, "admin/mailbox_message.html", title=letter["Subject"], letter=letter, html=html, text=text)
    # The frame inherits this, and a mail's styles are inline.
    page["Content-Security-Policy"] = f"{settings.CONTENT_POLICY}; style-src 'self' 'unsafe-inline'"
    return page


def _require_operator(request: HttpRequest) -> None:
    if not request.user.is_superuser:
        raise PermissionDenied


def _render(request: HttpRequest, template: str, **context: object) -> HttpResponse:
    return render(request, template, {**admin.site.each_context(request), **context}, using="django")
