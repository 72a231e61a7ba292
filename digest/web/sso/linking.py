"""The first sign-in of an identity, which finds or makes its account; and taking a link back."""

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from accounts.admission import our_domains
from accounts.models import Subscriber
from accounts.tokens import Purpose, read_token
from digest.membership.mailed_links import find_link
from digest.membership.sso import identities
from digest.outbox.mail_limits import SiteBusyError
from digest.web.forms import AddressForm
from digest.web.inbox_notice import named_address, redirect_naming
from digest.web.limits import ONE_MOMENT, TOO_MUCH_MAIL, has_asked_for_too_much_mail
from digest.web.pages import notice, page
from digest.web.reader_cookie import for_reader, reader_of
from digest.web.redirects import posted_from
from digest.web.refusals import refuse_form
from digest.web.repeats import once_a_browser, once_a_form
from digest.web.signing_in import SITE_BUSY
from digest.web.sso.cookies import Arrival, arrival_of
from digest.web.sso.outcomes import give_up, let_in, sso_page, start_over


@sso_page
def link(request: HttpRequest) -> HttpResponse:
    arrival = arrival_of(request)
    if arrival is None:
        return start_over(request)
    if request.method != "POST":
        return _question(request, arrival)
    if request.POST.get("identity") != arrival.person.fingerprint:
        messages.error(request, "Nothing was done, because another tab has since signed in as someone else.")
        return redirect("sso-link")
    if "email" in request.POST:
        return _ask_by_mail(request, arrival)
    try:
        reader = identities.link_verified(arrival.person)
    except ValidationError as error:
        return _not_linked(request, error)
    return _linked(request, reader, arrival.destination)


@require_safe
@sso_page
def sent(request: HttpRequest) -> HttpResponse:
    return notice(
        request,
        "Check your inbox",
        f"If {named_address(request)} may use this site, a link is on its way. Open it in this browser within an hour.",
        "A mailbox that has had several links from us lately is sent no more for a while.",
    )


@sso_page
def confirm(request: HttpRequest, token: str) -> HttpResponse:
    """Where the mail leads. Its button needs the identity too, so a careless click cannot let a stranger in."""
    if read_token(Purpose.SSO_LINK, token) is None:
        raise Http404
    mailed = find_link(Purpose.SSO_LINK, token)
    arrival = arrival_of(request)
    person = arrival.person if arrival and mailed and arrival.person.fingerprint == mailed.identity else None
    if mailed and person and request.method == "POST":
        owner = mailed.delivery.subscriber
        try:
            if once_a_browser(request, lambda: identities.link_confirmed(mailed, person), owner.sign_in_epoch):
                return _linked(request, owner, mailed.destination)
        except ValidationError as error:
            return _not_linked(request, error)
    if mailed and mailed.used_at and reader_of(request) == mailed.delivery.subscriber:
        return start_over(request)
    if not (mailed and mailed.is_live):
        return give_up(request, "That link has expired, or was used already.")
    context = {"person": person, "is_someone_else": bool(arrival), "address": mailed.delivery.subscriber.email}
    return page(request, "sso/confirm", 200, provider=settings.OIDC_NAME, **context)


@posted_from("my-account")
@for_reader
def remove(request: HttpRequest, reader: Subscriber, identity_id: int) -> HttpResponse:
    identities.unlink(reader, identity_id)
    messages.success(request, "That sign-in is not linked any more. Browsers that are signed in stay so.")
    return redirect("my-account")


def _question(request: HttpRequest, arrival: Arrival, refused: AddressForm | None = None) -> HttpResponse:
    person = arrival.person
    reader = reader_of(request)
    may_continue = person.is_address_verified and identities.may_link_to(person.address)
    suggested = reader.email if reader else "" if person.is_address_verified else person.address
    return page(
        request,
        "sso/link",
        400 if refused else 200,
        provider=settings.OIDC_NAME,
        person=person,
        may_continue=may_continue,
        is_for_another_account=bool(reader and reader.email != person.address),
        is_private=settings.PRIVATE_SITE,
        domains=our_domains(),
        form=refused or AddressForm(initial={"email": suggested}),
    )


def _ask_by_mail(request: HttpRequest, arrival: Arrival) -> HttpResponse:
    form = AddressForm(request.POST)
    if not form.is_valid():
        return _question(request, arrival, form)
    if has_asked_for_too_much_mail(request):
        return refuse_form(request, 429, ONE_MOMENT, TOO_MUCH_MAIL)
    address = form.cleaned_data["email"]
    try:
        once_a_form(request, lambda: identities.ask_to_link(arrival.person, address, arrival.destination))
    except SiteBusyError:
        return refuse_form(request, 429, ONE_MOMENT, SITE_BUSY)
    return redirect_naming(address, "sso-sent")


def _linked(request: HttpRequest, reader: Subscriber, destination: str) -> HttpResponse:
    is_new = reader.state == Subscriber.State.PENDING
    then = " You get no digest until you press Subscribe on My page." if is_new else ""
    messages.success(request, f"You can now sign in to {reader.email} with {settings.OIDC_NAME}.{then}")
    return let_in(request, reader, destination)


def _not_linked(request: HttpRequest, error: ValidationError) -> HttpResponse:
    return notice(request, "That sign-in was not linked", error.messages[0], status=409)
