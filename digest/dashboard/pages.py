"""What the admin's pages share."""

from typing import Any

from django.conf import settings
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseForbidden
from django.shortcuts import render
from django.utils.text import smart_split

from accounts.validation import clean_address
from digest.dashboard.staff_groups import GROUPS

_NOT_KEPT = ("csrfmiddlewaretoken", "agreed")


def admin_page(request: HttpRequest, template: str, title: str, **context: object) -> HttpResponse:
    context = {**admin.site.each_context(request), "title": title, **context}
    return render(request, f"admin/{template}.html", context, using="django")


def mail_page(request: HttpRequest, title: str, about: str, html: str, text: str) -> HttpResponse:
    html = html.replace("<head>", '<head><base target="_blank">', 1)
    page = admin_page(request, "mail", title, about=about, html=html, text=text)
    # The frame inherits this, and a mail's styles are inline.
    page["Content-Security-Policy"] = f"{settings.CONTENT_POLICY}; style-src 'self' 'unsafe-inline'"
    return page


def ask_first(
    request: HttpRequest, question: str, paragraphs: list[str], button: str, other: str = "", **instead: str
) -> HttpResponse:
    """A page that asks the operator to agree to an action. Without a `button` there is nothing to do.

    The button posts `agreed` to the same address, with what was posted before, or with the fields in `instead`.
    `other` posts `agreed=otherwise`.
    """
    posted = dict(request.POST.lists()) | {name: [value] for name, value in instead.items()}
    kept = [(name, value) for name, values in posted.items() for value in values if name not in _NOT_KEPT]
    paragraphs = list(filter(None, paragraphs))
    return admin_page(request, "question", question, paragraphs=paragraphs, button=button, other=other, kept=kept)


def wants_asking(request: HttpRequest) -> bool:
    """Whether to ask the operator before acting.

    The admin's forms send `ask` or `index`. A script that posts the bare action has made up its mind.
    """
    return bool({"ask", "index"} & request.POST.keys()) and "agreed" not in request.POST


class SearchedAdmin(admin.ModelAdmin):
    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> Any:
        """Search for an address as it is stored, however it was pasted."""
        # Django would test every row once for each time that a word is repeated.
        words = dict.fromkeys(map(_as_stored, smart_split(_as_stored(search_term))))
        return super().get_search_results(request, queryset, " ".join(words))


def _as_stored(text: str) -> str:
    try:
        return clean_address(text) if "@" in text else text
    except ValidationError:
        return text


class ReadOnly:
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = "Your account lacks the permission for this. Whoever runs the site can add it to one of these groups."
    groups = [f"{group.name}: {group.purpose}" for group in GROUPS]
    return HttpResponseForbidden(ask_first(request, "You may not do that", [advice, *groups], "").content)
