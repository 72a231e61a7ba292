"""Signing in and out, and the other mailed link that works once."""

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts import access
from accounts.tokens import Purpose, read_token
from digest.membership.address_change import take_new_address
from digest.membership.mailed_links import find_link, spend
from digest.membership.models import OneTimeLink
from digest.membership.signing_in import ask_to_sign_in
from digest.web.forms import AddressForm
from digest.web.limits import TOO_MUCH_MAIL, has_asked_for_too_much_mail
from digest.web.pages import notice, page
from digest.web.reader_cookie import reader_of, signed_in, signed_out


def ask(request: HttpRequest) -> HttpResponse:
    form = AddressForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return page(request, "sign_in", 400 if form.is_bound else 200, form=form, has_expired=False)
    if has_asked_for_too_much_mail(request):
        return notice(request, "One moment, please", TOO_MUCH_MAIL, status=429)
    if not form.cleaned_data["website"]:
        ask_to_sign_in(form.cleaned_data["email"])
    return redirect("sign-in-sent")


@require_safe
def sent(request: HttpRequest) -> HttpResponse:
    return notice(request, "Check your inbox", "If we know that address, a link is on its way. It works for an hour.")


@never_cache
def follow_link(request: HttpRequest, token: str) -> HttpResponse:
    link = _find(Purpose.SIGN_IN, token)
    if link is None:
        return page(request, "sign_in", 410, form=AddressForm(), has_expired=True)
    owner = link.delivery.subscriber
    if request.method == "POST" and spend(link):
        return signed_in(redirect("my-page"), owner)
    if reader_of(request) == owner:
        return redirect("my-page")
    if request.method == "POST" or not link.is_live:
        return page(request, "sign_in", 410, form=AddressForm(), has_expired=True)
    return notice(request, "Sign in", f"This browser will stay signed in as {owner.email}.", button="Open my page")


@never_cache
def confirm_new_address(request: HttpRequest, token: str) -> HttpResponse:
    link = _find(Purpose.NEW_ADDRESS, token)
    if request.method != "POST" and link and link.is_live:
        summary = f"Your digests and sign-in links will go to {link.delivery.address}."
        return notice(request, "Confirm your new address", summary, button="Use this address")
    try:
        if request.method != "POST" or link is None or not take_new_address(link):
            return notice(request, "This link has expired", "Ask for a new one on your page.", status=410)
    except ValidationError as error:
        return notice(request, "That address is in use", *error.messages, status=409)
    messages.success(request, f"Your address is now {link.delivery.address}. Other browsers are signed out.")
    return signed_in(redirect("my-account"), link.delivery.subscriber)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    if "everywhere" in request.POST and (reader := reader_of(request)):
        access.revoke(reader, Purpose.BROWSER)
    return signed_out(redirect("home"))


def _find(purpose: Purpose, token: str) -> OneTimeLink | None:
    """None once it has been deleted."""
    if read_token(purpose, token) is None:
        raise Http404
    return find_link(purpose, token)
