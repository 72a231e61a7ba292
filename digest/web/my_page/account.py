"""Pausing, the address, the private feed, and the reader's data."""

import json
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.serializers.json import DjangoJSONEncoder
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from accounts import access, states
from accounts.models import Subscriber
from accounts.tokens import Purpose
from digest.membership import personal_data
from digest.membership.address_change import ask_for_new_address
from digest.rendering.links import site_link
from digest.web.forms import AddressForm, PauseForm
from digest.web.limits import is_over_limit, too_many_requests
from digest.web.pages import download, go_back, notice, page
from digest.web.reader_cookie import for_reader, signed_out


@require_safe
@for_reader
def account(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    return _show(request, reader)


@require_POST
@for_reader
def pause(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    form = PauseForm(reader, request.POST)
    if not form.is_valid():
        return _show(request, reader, pause_form=form)
    states.pause(reader, form.cleaned_data["until"])
    return redirect("my-account")


@require_POST
@for_reader
def resume(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    states.resume(reader.pk)
    return go_back(request)


@require_POST
@for_reader
def leave(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    states.unsubscribe(reader.pk)
    return redirect("my-account")


@require_POST
@for_reader
def change_address(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    form = AddressForm(request.POST)
    if form.is_valid():
        try:
            ask_for_new_address(reader, form.cleaned_data["email"])
        except ValidationError as error:
            form.add_error("email", error)
    if form.errors:
        return _show(request, reader, address_form=form)
    messages.success(request, f"A link is on its way to {form.cleaned_data['email']}. Confirm there to move.")
    return redirect("my-account")


@require_POST
@for_reader
def reset_feed(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    access.revoke(reader, Purpose.FEED)
    messages.success(request, "Your feed has a new address, and the old one no longer works.")
    return redirect("my-account")


@require_safe
@for_reader
def export(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    if is_over_limit(request, "export"):
        return too_many_requests(request)
    text = json.dumps(personal_data.export(reader), cls=DjangoJSONEncoder, ensure_ascii=False, indent=2)
    return download("inbox-papers-data.json", "application/json", text)


@for_reader
def delete(request: HttpRequest, reader: Subscriber) -> HttpResponse:
    if request.method != "POST":
        gone = "Your address, choices, votes, uploads and editions are deleted at once and for good."
        kept = "We keep only a keyed hash of the address, so that no imported list brings it back."
        return notice(request, "Delete your account?", gone, kept, button="Delete everything")
    personal_data.erase(reader)
    messages.success(request, "Your account and its data are deleted.")
    return signed_out(redirect("home"))


def _show(request: HttpRequest, reader: Subscriber, **refused: Any) -> HttpResponse:
    forms = {"pause_form": PauseForm(reader), "address_form": AddressForm()} | refused
    feed = site_link("private-feed", access.key_of(reader, Purpose.FEED))
    return page(request, "my_page/account", 400 if refused else 200, feed=feed, **forms)
