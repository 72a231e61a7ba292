"""The local mailbox, for superusers only: its links act for the readers they were written to."""

from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse

from digest.dashboard.pages import admin_page, mail_page
from digest.outbox import local_mailbox

PAGE_SIZE = 50


def list_messages(request: HttpRequest) -> HttpResponse:
    _require_operator(request)
    page = Paginator(local_mailbox.message_names(), PAGE_SIZE).get_page(request.GET.get("page"))
    letters = [(name, local_mailbox.read_message(name)) for name in page]
    return admin_page(request, "mailbox", "Local mailbox", page=page, letters=letters)


def show_message(request: HttpRequest, name: str) -> HttpResponse:
    _require_operator(request)
    try:
        letter = local_mailbox.read_message(name)
    except FileNotFoundError:
        raise Http404 from None
    html = local_mailbox.body_of(letter, "html")
    text = local_mailbox.body_of(letter, "plain")
    return mail_page(request, letter["Subject"], f"To {letter['To']}, {letter['Date']}", html, text)


def _require_operator(request: HttpRequest) -> None:
    if not request.user.is_superuser:
        raise PermissionDenied
