"""Pausing, the address, the private feed, and the reader's data."""

import json
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.serializers.json import DjangoJSONEncoder
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from accounts import access, states
from accounts.admission import is_at_our_domains
from accounts.models import Subscriber
from accounts.tokens import Purpose
from digest.membership import personal_data
from digest.membership.address_change import ask_for_new_address, awaited_address, cancel_new_address
from digest.membership.confirming import confirm_signed_in
from digest.membership.sso.configuration import provider_name
from digest.rendering.links import site_link
from digest.web.forms import AddressForm, PauseForm
from digest.web.limits import require_allowance
from digest.web.pages import ask_first, download, page
from digest.web.reader_cookie import after_deletion, for_reader
from digest.web.redirects import go_back, posted_from
from digest.web.repeats import once_a_form


@require_safe
@for_reader
def account(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    return _show(request, reader)


@posted_from("my-account")
@for_reader
def pause(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    form = PauseForm(reader, request.POST)
    if not form.is_valid():
        return _show(request, reader, pause_form=form)
    if reader.state not in states.SUBSCRIBED:
        messages.error(request, "You get no digests, so there is nothing to pause.")
    states.pause(reader, form.cleaned_data["until"])
    return redirect("my-account")


@posted_from("my-account")
@for_reader
def resume(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    if reader.state in states.SUBSCRIBED:
        states.resume(reader.pk)
    else:
        change = confirm_signed_in(reader)
        messages.success(request, "You are subscribed.")
        if change.added:
            messages.success(request, f"Added from your sign-up: {'; '.join(change.added)}.")
        for refusal in change.refused:
            messages.error(request, f"Not added: {refusal}")
    return go_back(request)


@posted_from("my-account")
@for_reader
def leave(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    states.unsubscribe(reader.pk)
    return redirect("my-account")


@posted_from("my-account")
@for_reader
def change_address(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    form = AddressForm(request.POST)
    if form.is_valid():
        try:
            once_a_form(request, lambda: ask_for_new_address(reader, form.cleaned_data["email"]))
        except ValidationError as error:
            form.add_error("email", error)
    if form.errors:
        return _show(request, reader, address_form=form)
    messages.success(request, f"A link is on its way to {form.cleaned_data['email']}. Confirm there to move.")
    return redirect("my-account")


@posted_from("my-account")
@for_reader
def keep_address(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    cancel_new_address(reader)
    messages.success(request, f"Your address stays {reader.email}.")
    return redirect("my-account")


@posted_from("my-account")
@for_reader
def reset_feed(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    once_a_form(request, lambda: access.revoke(reader, Purpose.FEED))
    messages.success(request, "Your feed has a new address, and the old one no longer works.")
    return redirect("my-account")


@require_safe
@for_reader
def export(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    require_allowance(request, "export")
    text = json.dumps(personal_data.export(reader), cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)
    return download("inbox-papers-data.json", "application/json", text)


@for_reader
def delete(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    if request.method != "POST":
        gone = "Your address, choices, votes, lists, watches, shares and editions are deleted at once and for good."
        kept = "We keep only a keyed hash of the address, so that no imported list brings it back."
        if settings.PRIVATE_SITE and not is_at_our_domains(reader.email):
            kept += " This site is by invitation, so you could not return under that address. Unsubscribe instead?"
        return ask_first(request, "Delete your account?", gone, kept, button="Delete everything", cancel="my-account")
    personal_data.erase(reader)
    return after_deletion(request)


def _show(request: HttpRequest, reader: Subscriber, **refused: Any) -> HttpResponse:
    forms = {"pause_form": PauseForm(reader), "address_form": AddressForm()} | refused
    feed = site_link("private-feed", access.key_of(reader, Purpose.FEED))
    status = 400 if refused else 200
    sign_on = {
        "provider": provider_name(),
        "identities": reader.identities.order_by("pk"),
        "issuer": settings.OIDC_ISSUER.rstrip("/"),
    }
    return page(request, "my_page/account", status, feed=feed, awaited=awaited_address(reader), **forms, **sign_on)
