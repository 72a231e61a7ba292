"""Signing in and out, and the other mailed link that works once."""

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from accounts import access
from accounts.admission import NOT_ADMITTED, is_admitted, our_domains
from accounts.tokens import Purpose, read_token
from digest.membership.address_change import take_new_address
from digest.membership.mailed_links import find_link, spend
from digest.membership.models import OneTimeLink
from digest.membership.signing_in import ask_to_sign_in, is_site_busy, sign_out_everywhere
from digest.membership.sso.configuration import provider_name
from digest.web.forms import AddressForm
from digest.web.inbox_notice import named_address, redirect_naming
from digest.web.limits import ONE_MOMENT, TOO_MUCH_MAIL, has_asked_for_too_much_mail
from digest.web.pages import notice, page
from digest.web.reader_cookie import COOKIE, reader_of, signed_in, signed_out
from digest.web.redirects import own_path, posted_from
from digest.web.refusals import not_admitted, refuse_form
from digest.web.repeats import once_a_browser, once_a_form

SITE_BUSY = "Too many people are signing in just now, so no link was sent. Please try again in an hour."
_EXPIRED = "This link has expired", "Ask for a new one on your page."
_OTHERS_END = "Other browsers are signed out, and your tokens for programs are revoked."
_ALL_END = "Every browser is signed out, your tokens for programs are revoked, and unused sign-in links no longer work."
_UNLINKED = "Single sign-on has to be confirmed by mail again."


def ask(request: HttpRequest) -> HttpResponse:
    form = AddressForm(request.POST if request.method == "POST" else None)
    destination = own_path(request.POST.get("next") or request.GET.get("next", ""))
    if destination and not form.is_bound and reader_of(request):
        return redirect(destination)
    if not form.is_valid():
        return _form_page(request, form, destination, 400 if form.is_bound else 200)
    if has_asked_for_too_much_mail(request):
        return refuse_form(request, 429, ONE_MOMENT, TOO_MUCH_MAIL)
    if is_site_busy():
        return refuse_form(request, 429, ONE_MOMENT, SITE_BUSY)
    address = form.cleaned_data["email"]
    if not form.cleaned_data["website"]:
        once_a_form(request, lambda: ask_to_sign_in(address, destination))
    return redirect_naming(address, "sign-in-sent")


@require_safe
def sent(request: HttpRequest) -> HttpResponse:
    address = named_address(request)
    condition = f"{address} may use this site" if settings.PRIVATE_SITE else f"we know {address}"
    return notice(
        request,
        "Check your inbox",
        f"If {condition}, a link is on its way. It works for an hour.",
        "After many requests in a day, we send no new link while an earlier one still works. Use that one.",
    )


@never_cache
def follow_link(request: HttpRequest, token: str) -> HttpResponse:
    link = _find(Purpose.SIGN_IN, token)
    if link is None:
        return _form_page(request, AddressForm(), "", 410)
    owner = link.delivery.subscriber
    if not is_admitted(owner):
        return not_admitted(request)
    onward = redirect(link.destination or "my-page")
    if request.method == "POST" and once_a_browser(request, lambda: spend(link), owner.sign_in_epoch):
        return signed_in(onward, owner, link.delivery)
    if reader_of(request) == owner:
        return onward
    if request.method == "POST" or not link.is_live:
        return _form_page(request, AddressForm(), link.destination, 410)
    return notice(request, "Sign in", f"This browser will stay signed in as {owner.email}.", button="Open my page")


@never_cache
def confirm_new_address(request: HttpRequest, token: str) -> HttpResponse:
    link = _find(Purpose.NEW_ADDRESS, token)
    if link is None:
        return notice(request, *_EXPIRED, status=410)
    owner = link.delivery.subscriber
    address = link.delivery.address
    try:
        is_taken = request.method == "POST" and once_a_browser(request, lambda: take_new_address(link))
    except ValidationError as error:
        if NOT_ADMITTED in error.messages:
            return not_admitted(request)
        return notice(request, "That address is in use", *error.messages, status=409)
    owner.refresh_from_db()
    if is_taken:
        messages.success(request, f"Your address is now {address}. {_OTHERS_END}")
        return signed_in(redirect("my-account"), owner, link.delivery)
    if request.method == "POST" or not link.is_live:
        is_back = request.method != "POST" and owner.email == address and reader_of(request) == owner
        return redirect("my-account") if is_back else notice(request, *_EXPIRED, status=410)
    summary = f"Your digests and sign-in links will go to {address}. {_OTHERS_END}"
    return notice(request, "Confirm your new address", summary, button="Use this address")


@posted_from("my-account")
def sign_out(request: HttpRequest) -> HttpResponse:
    if "everywhere" in request.POST and (reader := reader_of(request)):
        had_identities = reader.identities.filter(is_confirmed_by_mail=True).exists()
        sign_out_everywhere(reader)
        messages.success(request, f"{_ALL_END} {_UNLINKED}" if had_identities else _ALL_END)
    else:
        access.sign_out(request.COOKIES.get(COOKIE, ""))
        messages.success(request, "This browser is signed out.")
    return signed_out(redirect("home"))


def _form_page(request: HttpRequest, form: AddressForm, destination: str, status: int) -> HttpResponse:
    site = {"provider": provider_name(), "is_private": settings.PRIVATE_SITE, "domains": our_domains()}
    return page(request, "sign_in", status, form=form, destination=destination, has_expired=status == 410, **site)


def _find(purpose: Purpose, token: str) -> OneTimeLink | None:
    """The one-time link that the token names; None once it has been deleted. Raises Http404 for a false token."""
    if read_token(purpose, token) is None:
        raise Http404
    return find_link(purpose, token)
