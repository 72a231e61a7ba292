"""Single sign-on against a scripted provider: tokens, accounts and mishaps."""

import json
import logging
import subprocess
import sys
from base64 import b64encode, urlsafe_b64encode
from copy import deepcopy
from datetime import timedelta
from hashlib import shake_128

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from joserfc import jwt
from joserfc.jwk import ECKey, OctKey

from accounts.models import Subscriber
from digest.doctor.access import check_access
from digest.errors import OperatorError
from digest.jobs.mailing import WRITERS
from digest.membership.by_the_operator import unsubscribe_all
from digest.membership.models import Identity
from digest.membership.sso.claims import GOOGLE, read_person
from digest.membership.sso.configuration import check_sso_settings
from digest.membership.sso.identities import MAX_IDENTITIES
from digest.membership.unconfirmed_accounts import purge_unconfirmed
from digest.outbox.sender import drain
from digest.web.input_limits import MAX_HEADER
from digest.web.sso.cookies import MAX_ATTEMPTS, MAX_DESTINATION
from tests.support.factories import make_reader
from tests.support.identity_provider import ADA, Provider
from tests.support.pages import address_of, press, texts
from tests.support.readers import sign_in, states
from tests.support.tables import tables_with
from tests.support.web_server import Reply

ENTRA = "https://login.microsoftonline.com/1234/v2.0"
CONTINUE = "Continue as ada@example.org"
UNVERIFIED = ADA | {"email_verified": False}
MALLORY = {"sub": "mallory-1", "name": "<b>Mallory</b>"}


@pytest.fixture
def provider(db, clock, source_server, settings):
    return Provider(source_server, settings)


def signed_in_as(client):
    answer = client.get("/me/data.json")
    return answer.json()["account"]["email"] if answer.status_code == 200 else None


def said(answer):
    return " ".join(texts(answer, "p.notice"))


def mailed_link(mailoutbox):
    drain(WRITERS)
    return next(word for word in mailoutbox[-1].body.split() if word.startswith("https:"))


def ask_by_mail(provider, client, mailoutbox, person=UNVERIFIED):
    press(client, provider.visit(client, person), "Send me a link", email="ada@example.org")
    return mailed_link(mailoutbox)


def assert_offers_mail(answer, words):
    assert words in said(answer)
    assert "Send me a link" in texts(answer, "button")
    assert signed_in_as(answer.client) is None


def test_a_newcomer_gets_an_account_that_is_not_subscribed_and_is_kept(provider, client, clock):
    with CaptureQueriesContext(connection) as queries:
        question = provider.visit(client, wanted="/me/saved?page=1")
    assert [query for query in queries if not query["sql"].startswith("SELECT")] == []
    assert press(client, question, CONTINUE).wsgi_request.get_full_path() == "/me/saved?page=1"
    assert provider.asked_for("/token")[0].headers["Authorization"] == f"Basic {b64encode(b'papers:s3cret').decode()}"
    press(client, client.get("/me/account"), "Remove ada@example.org")
    assert not Identity.objects.exists()
    clock.shift(timedelta(days=60))
    assert purge_unconfirmed() == 0
    assert states() == {"ada@example.org": "pending"}
    assert not drain(WRITERS)
    press(client, client.get("/me/account"), "Subscribe")
    assert states() == {"ada@example.org": "active"}


@pytest.mark.parametrize("state", ["active", "paused", "unsubscribed", "bounced"])
def test_a_verified_address_finds_its_account_and_leaves_its_state(provider, client, state):
    make_reader("ada@example.org")
    Subscriber.objects.update(state=state)
    press(client, provider.visit(client, email="Ada@Example.org"), CONTINUE)
    assert signed_in_as(client) == "ada@example.org"
    assert states() == {"ada@example.org": state}


def test_the_account_is_keyed_on_issuer_and_subject(provider, client):
    press(client, provider.visit(client), CONTINUE)
    make_reader("bob@example.org")
    assert signed_in_as(provider.visit(Client(), email="bob@example.org").client) == "ada@example.org"
    assert signed_in_as(provider.visit(Client(), UNVERIFIED, sub="ADA-1").client) is None
    Identity.objects.update(issuer="https://earlier.example.org")
    assert signed_in_as(provider.visit(Client(), UNVERIFIED).client) is None


def test_an_unverified_address_is_linked_only_from_its_mail(provider, client, mailoutbox):
    make_reader("ada@example.org")
    question = provider.visit(client, UNVERIFIED)
    fingerprint = read_person(provider.server.url, ADA).fingerprint
    assert CONTINUE not in question.text
    assert client.post("/sso/link", {"identity": fingerprint}).status_code == 409
    press(client, question, "Send me a link")
    link = mailed_link(mailoutbox)
    confirming = client.get(link)
    assert not Identity.objects.exists()
    press(client, confirming, "Link and sign in")
    assert signed_in_as(client) == "ada@example.org"
    assert "signed in already" in said(client.get(link, follow=True))
    assert_offers_mail(Client().post(link, follow=True), "used already")


def test_a_careless_click_links_no_stranger(provider, client, mailoutbox):
    victim = sign_in(Client(), make_reader("ada@example.org"))
    assert "<b>Mallory" not in provider.visit(client, MALLORY).text
    link = ask_by_mail(provider, client, mailoutbox, MALLORY)
    assert "Mallory" not in mailoutbox[-1].body
    assert texts(victim.post(link), "h1") == ["Was this you?"]
    provider.visit(victim, UNVERIFIED, wanted=link.removeprefix("https://papers.example.org"))
    assert "as someone else" in victim.post(link).text
    assert not Identity.objects.exists()
    assert signed_in_as(client) is None


def test_the_mail_can_be_opened_on_another_device(provider, client, mailoutbox):
    phone = Client()
    elsewhere = phone.get(ask_by_mail(provider, client, mailoutbox))
    back = provider.approve(phone.get(address_of(elsewhere, "Sign in with")), UNVERIFIED)
    press(phone, phone.get(back, follow=True), "Link and sign in")
    assert signed_in_as(phone) == "ada@example.org"
    assert states() == {"ada@example.org": "pending"}


def test_an_address_may_come_from_user_info_about_the_same_subject(provider, client):
    provider.user_info = ADA
    assert CONTINUE in provider.visit(client, {"sub": ADA["sub"]}).text
    assert "no mail address" in provider.visit(client, {"sub": "other"}).text
    provider.user_info = {"sub": ADA["sub"], "email": ADA["email"]}
    assert CONTINUE not in provider.visit(client, email=None).text


@pytest.mark.parametrize("is_private", [False, True])
def test_only_those_who_may_join_get_an_account(provider, client, settings, is_private):
    settings.PRIVATE_SITE, settings.SIGNUP_DOMAINS = is_private, ["example.edu"]
    question = provider.visit(client)
    assert texts(question, "h1") == ["That address cannot join"]
    assert client.post("/sso/link", {"identity": read_person(provider.server.url, ADA).fingerprint}).status_code == 409
    unknown = press(client, question, "Send me a link", email="ada@example.org")
    assert states() == {}
    make_reader("ada@example.org")
    known = press(client, client.get("/sso/link"), "Send me a link", email="ada@example.org")
    assert texts(known, "main") == texts(unknown, "main")
    press(client, client.get("/sso/link"), CONTINUE)
    unsubscribe_all(Subscriber.objects.all())
    assert signed_in_as(provider.visit(Client()).client) == (None if is_private else "ada@example.org")


def test_a_link_is_exported_outlasts_a_move_and_goes_with_the_account(provider, client, mailoutbox):
    client.post(ask_by_mail(provider, client, mailoutbox))
    [exported] = client.get("/me/data.json").json()["single_sign_on"]
    assert (exported["issuer"], exported["subject"]) == (provider.server.url, "ada-1")

    other = sign_in(Client(), make_reader("bob@example.org"))
    other.post(f"/me/sso/{Identity.objects.get().pk}/remove")
    other.post("/me/address", {"email": "ada@example.org"})
    assert other.post(mailed_link(mailoutbox)).status_code == 409

    client.post("/me/address", {"email": "new@example.org"})
    client.post(mailed_link(mailoutbox))
    assert signed_in_as(provider.visit(Client()).client) == "new@example.org"
    client.post("/me/delete")
    assert tables_with("ada-1") == []


def test_signing_out_everywhere_ends_what_a_mailbox_could_have_linked(provider, client, mailoutbox):
    press(client, provider.visit(client), CONTINUE)
    thief, waiting = Client(), Client()
    thief.post(ask_by_mail(provider, thief, mailoutbox, MALLORY))
    unused = ask_by_mail(provider, waiting, mailoutbox, {"sub": "third"})
    assert signed_in_as(thief) == "ada@example.org"
    assert "confirmed by mail again" in said(press(client, client.get("/me/account"), "Sign out everywhere"))
    assert_offers_mail(waiting.post(unused, follow=True), "expired")
    assert signed_in_as(provider.visit(thief, MALLORY).client) is None
    assert signed_in_as(provider.visit(client).client) == "ada@example.org"


def test_an_account_has_only_so_many_links(provider, client):
    reader = make_reader("ada@example.org")
    for number in range(MAX_IDENTITIES):
        reader.identities.create(issuer=provider.server.url, subject=number, is_confirmed_by_mail=False)
    assert press(client, provider.visit(client), CONTINUE).status_code == 409
    assert Identity.objects.count() == MAX_IDENTITIES


def test_wrong_claims_are_refused(provider, client):
    press(client, provider.visit(client), CONTINUE)
    long_ago = int(timezone.now().timestamp()) - 600
    for name, values in {
        "iss": ["https://other.example.org", None],
        "aud": ["other", ["other", "papers"], None],
        "exp": [long_ago, "never", None],
        "nonce": ["other", None],
        "sub": ["", 7, "x" * 256, "a\0", None],
    }.items():
        for value in values:
            assert_offers_mail(provider.visit(Client(), **{name: value}), "did not go through")
    assert_offers_mail(provider.visit(Client(), aud="other", azp="papers"), "did not go through")


def test_wrong_signatures_are_refused(provider, client):
    def unsigned(claims):
        parts = ({"alg": "none", "kid": "first"}, claims)
        return "".join(urlsafe_b64encode(json.dumps(part).encode()).decode().strip("=") + "." for part in parts)

    provider.description["id_token_signing_alg_values_supported"] = ["ES256", "HS256", "none"]
    for provider.sign in (
        lambda claims: jwt.encode({"alg": "ES256", "kid": "first"}, claims, ECKey.generate_key("P-256")),
        lambda claims: jwt.encode({"alg": "HS256", "kid": "first"}, claims, OctKey.import_key("s3cret" * 6)),
        unsigned,
        lambda claims: "not a token",
        lambda claims: None,
    ):
        assert_offers_mail(provider.visit(client), "did not go through")


def test_the_description_and_keys_are_kept_until_the_key_changes(provider, client):
    for new_key, fetches in ((None, 1), (None, 1), ("second", 2), ("second", 3)):
        if new_key:
            provider.rotate_key(new_key)
        assert CONTINUE in provider.visit(client).text
        assert len(provider.asked_for("/keys")) == fetches
    assert len(provider.asked_for("/.well-known/openid-configuration")) == 1


def test_a_provider_may_want_the_secret_in_the_form(provider, client):
    provider.description["token_endpoint_auth_methods_supported"] = ["client_secret_post"]
    assert CONTINUE in provider.visit(client).text
    [request] = provider.asked_for("/token")
    assert b"client_secret=s3cret" in request.body
    assert "Authorization" not in request.headers


@pytest.mark.parametrize("reply", [Reply("<h1>Down</h1>", 503), Reply("[]"), Reply("x" * 500_001)], ids=range(3))
def test_a_provider_that_is_down_leaves_the_mailed_link(provider, client, caplog, reply):
    provider.server.script(reply)
    answer = client.get("/sso/start?next=/me/saved", follow=True)
    assert_offers_mail(answer, "not available just now")
    assert answer.wsgi_request.GET["next"] == "/me/saved"
    provider.server.answer = provider.answer
    back = provider.approve(client.get("/sso/start"))
    provider.server.script(reply)
    with caplog.at_level(logging.WARNING):
        assert_offers_mail(client.get(back, follow=True), "not available just now")
    assert "the token" in caplog.text


def test_refusal_back_a_double_tap_and_an_old_tab(provider, client, clock):
    refused = client.get("/sso/return?error=access_denied&error_description=Call+0123", follow=True)
    assert_offers_mail(refused, "cancelled or refused")
    assert "0123" not in refused.text

    back = provider.approve(client.get("/sso/start"))
    assert_offers_mail(Client().get(back, follow=True), "begun in another browser")
    clock.shift(timedelta(minutes=31))
    assert_offers_mail(client.get(back, follow=True), "expired")
    assert provider.asked_for("/token") == []

    back = provider.approve(client.get("/sso/start"))
    first_tap = Client()
    first_tap.cookies = deepcopy(client.cookies)
    question = first_tap.get(back, follow=True)
    assert_offers_mail(client.get(back, follow=True), "did not go through")

    client.cookies["sso-arrival"] = first_tap.cookies["sso-arrival"].value
    for tap in (first_tap, client):
        assert signed_in_as(press(tap, question, CONTINUE).client) == "ada@example.org"
    for step in (back, "/sso/link"):
        assert "signed in already" in said(client.get(step, follow=True))


def test_two_tabs_keep_their_own_attempts(provider, client):
    first, second = (client.get("/sso/start", {"next": wanted}) for wanted in ("/me/saved", "//evil.example.org"))
    question = client.get(provider.approve(first), follow=True)
    later = client.get(provider.approve(second, sub="bob-1", email="bob@example.org"), follow=True)
    assert "Nothing was done" in said(press(client, question, CONTINUE))
    assert states() == {}
    assert press(client, later, "Continue as bob@example.org").redirect_chain == [("/me", 302)]


def test_abandoned_attempts_do_not_pile_up(provider, client, clock):
    for _ in range(MAX_ATTEMPTS + 2):
        clock.shift(1)
        client.get("/sso/start", {"next": "/" + shake_128(b"hard to pack").hexdigest(MAX_DESTINATION // 2 - 1)})
    held = [cookie.value for name, cookie in client.cookies.items() if cookie.value and name.startswith("sso")]
    assert len(held) == MAX_ATTEMPTS
    assert sum(map(len, held)) < MAX_HEADER / 2


def test_whose_word_on_an_address_counts():
    def is_verified(issuer, **claims):
        return read_person(issuer, ADA | claims).is_address_verified

    other = "https://id.example.org"
    assert is_verified(other)
    assert is_verified(other, email_verified="true")
    assert is_verified(ENTRA, email_verified=None, xms_edov=True)
    assert is_verified(GOOGLE, hd="example.org")
    assert is_verified(GOOGLE, email="ada@gmail.com")
    assert not is_verified(ENTRA)
    assert not is_verified(ENTRA, xms_edov=False)
    assert not is_verified(GOOGLE)
    assert not is_verified(GOOGLE, hd="example.org", email_verified=False)
    for unsure in ("false", None, []):
        assert not is_verified(other, email_verified=unsure)
    for address in ("Eve <ada@example.org>", "\N{KELVIN SIGN}im@example.org", ["ada@example.org"], "ada"):
        assert not is_verified(other, email=address)


def test_a_wrong_set_up_is_refused():
    check_sso_settings("", "", "")
    for issuer in (ENTRA, GOOGLE, "http://localhost:9400", "http://[::1]:9400/realm"):
        check_sso_settings(issuer, "id", "secret")
    with pytest.raises(OperatorError, match="also needs OIDC_CLIENT_SECRET"):
        check_sso_settings(GOOGLE, "id", "")
    for issuer in ("http://id.example.org", "id.example.org", "https://[", f"{GOOGLE}?a", f"{GOOGLE}/.well-known/x"):
        with pytest.raises(OperatorError, match="OIDC_ISSUER must"):
            check_sso_settings(issuer, "id", "secret")
    with pytest.raises(OperatorError, match="one tenant"):
        check_sso_settings(ENTRA.replace("1234", "common"), "id", "secret")


def test_the_doctor_names_the_redirect_uri_and_checks_the_provider(provider):
    register, answers = check_access()
    assert register.text.endswith(" https://papers.example.org/sso/return")
    assert answers.grade == "ok"
    provider.description["token_endpoint"] = "http://id.example.org/token"
    assert "no https address for token_endpoint" in list(check_access())[-1].text
    provider.description["issuer"] = "https://id.example.org"
    assert "calls itself 'https://id.example.org'" in list(check_access())[-1].text


def test_a_site_without_it_has_no_such_pages_and_loads_no_authlib(db, client):
    assert client.get("/sso/start").status_code == 404
    assert "/sso/" not in client.get("/sign-in").text
    code = "import django, sys; django.setup(); import digest.urls, digest.doctor.all_checks; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "digest.web.sso.round_trip" in loaded
    assert not {"authlib", "joserfc"} & set(loaded)
