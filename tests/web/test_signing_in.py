import re
from datetime import timedelta

import pytest
from django.test import Client

from accounts.models import Subscriber
from digest.jobs.mailing import WRITERS
from digest.membership.list_import import import_list
from digest.membership.signup import Choices, sign_up
from digest.outbox.sender import drain
from digest.web.urls import urlpatterns
from tests.support.factories import make_reader
from tests.support.smtp import body, link_in


def mailed_link(client, smtp, path, route, address):
    client.post(path, {"email": address})
    drain(WRITERS)
    return link_in(smtp.to(address.lower())[-1], route)


def is_signed_in(client):
    return client.get("/me/account").status_code == 200


@pytest.fixture
def link(db, clock, client, smtp):
    make_reader()
    return mailed_link(client, smtp, "/sign-in", "sign-in", "Reader@example.org")


def test_a_link_works_once_and_opening_it_does_not_spend_it(link, client):
    scanner, late = Client(), Client()
    assert (scanner.get(link).status_code, is_signed_in(scanner)) == (200, False)
    cookie = client.post(link).cookies["reader"]
    assert (is_signed_in(client), cookie["httponly"], cookie["secure"], cookie["samesite"]) == (True, True, True, "Lax")
    assert (late.post(link).status_code, is_signed_in(late)) == (410, False)


def test_a_link_expires_and_another_site_cannot_post_it(link, client, clock):
    assert Client(enforce_csrf_checks=True).post(link).status_code == 403
    clock.shift(timedelta(hours=1))
    assert (client.post(link).status_code, is_signed_in(client)) == (410, False)


def test_the_answer_is_the_same_for_everyone_and_the_mail_is_capped(link, client, smtp):
    addresses = ["nobody@example.org", *["reader@example.org"] * 15]
    assert {client.post("/sign-in", {"email": address}).url for address in addresses} == {"/sign-in/sent"}
    drain(WRITERS)
    assert len(smtp.raw) == 10


def test_signing_out_ends_every_copy_of_that_cookie_and_no_other(link, client, smtp):
    client.post(link)
    phone, copy = Client(), Client()
    phone.post(mailed_link(phone, smtp, "/sign-in", "sign-in", "reader@example.org"))
    copy.cookies["reader"] = client.cookies["reader"].value
    client.post("/sign-out")
    assert [is_signed_in(one) for one in (client, copy, phone)] == [False, False, True]


def test_signing_out_everywhere_ends_the_unused_links_too(link, client, smtp):
    client.post(link)
    phone = Client()
    phone.post(mailed_link(phone, smtp, "/sign-in", "sign-in", "reader@example.org"))
    unused = mailed_link(Client(), smtp, "/sign-in", "sign-in", "reader@example.org")
    client.post("/sign-out", {"everywhere": 1})
    assert (is_signed_in(phone), Client().post(unused).status_code) == (False, 410)


def test_nobody_can_lock_a_reader_out_by_asking_for_their_links(link, client, smtp, clock):
    for _ in range(12):
        Client().post("/sign-in", {"email": "reader@example.org"})
    drain(WRITERS)
    clock.shift(timedelta(hours=2))
    client.post(mailed_link(client, smtp, "/sign-in", "sign-in", "reader@example.org"))
    assert (is_signed_in(client), len(smtp.raw)) == (True, 11)


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/me/why?q=2603.00001", "/me/why?q=2603.00001"), ("//example.com/", "/me"), ("https://example.com", "/me")],
)
def test_signing_in_ends_where_the_reader_was_going_even_in_another_browser(link, client, smtp, wanted, reached):
    assert client.get("/me/why?q=2603.00001").url == "/sign-in?next=%2Fme%2Fwhy%3Fq%3D2603.00001"
    client.post("/sign-in", {"email": "reader@example.org", "next": wanted})
    drain(WRITERS)
    assert Client().post(link_in(smtp.messages[-1], "sign-in")).url == reached


def test_the_page_after_asking_names_the_address(db, client):
    for path in ("/sign-in", "/subscribe"):
        assert "ada@exmaple.org" in client.post(path, {"email": "ada@exmaple.org"}, follow=True).text


def test_a_change_of_address_is_shown_while_it_waits_and_told_to_the_old_one(reader, client, smtp):
    cancelled = mailed_link(client, smtp, "/me/address", "new-address", "new@example.org")
    assert "Waiting for you to confirm at new@example.org" in client.get("/me/account").text
    assert "Waiting" not in client.post("/me/address/cancel", follow=True).text
    assert client.post(cancelled).status_code == 410
    client.post(mailed_link(client, smtp, "/me/address", "new-address", "new@example.org"))
    drain(WRITERS)
    [notice] = smtp.to("reader@example.org")
    assert "now go to new@example.org" in " ".join(body(notice).split())


def test_every_part_of_my_page_needs_the_cookie_and_a_csrf_token(reader, client):
    paths = [f"/{route.pattern}" for route in urlpatterns if str(route.pattern).startswith("me")]
    forger, stranger = Client(enforce_csrf_checks=True), Client()
    forger.cookies = client.cookies
    for path in (re.sub("<.*>", "1", path) for path in paths):
        answers = [method(path, follow=True) for method in (stranger.get, stranger.post)]
        assert {answer.request["PATH_INFO"] for answer in answers if answer.status_code != 405} == {"/sign-in"}, path
        assert forger.post(path).status_code == 403, path


def test_confirming_signs_in_only_the_first_browser_and_only_from_our_own_page(db, clock, smtp, tmp_path):
    (tmp_path / "list.csv").write_text("invited@example.org")
    import_list(tmp_path / "list.csv", confirmed=False)
    for address in ("own@example.org", "forged@example.org"):
        sign_up(address, Choices())
    drain(WRITERS)

    def signs_in(name, origin="https://papers.example.org"):
        browser = Client(headers={"Origin": origin})
        assert "You are subscribed" in browser.post(link_in(smtp.to(f"{name}@example.org")[0], "confirm")).text
        return is_signed_in(browser)

    assert [signs_in("own"), signs_in("own"), signs_in("invited"), signs_in("forged", "null")] == [True] + [False] * 3


def test_an_address_changes_only_when_confirmed_and_the_old_one_loses_its_keys(reader, client, smtp):
    old_link = mailed_link(Client(), smtp, "/sign-in", "sign-in", reader.email)
    mistyped = mailed_link(client, smtp, "/me/address", "new-address", "nwe@example.org")
    link, phone = mailed_link(client, smtp, "/me/address", "new-address", "new@example.org"), Client()
    phone.get(link)
    assert Client().post(mistyped).status_code == 410
    assert Subscriber.objects.get().email == "reader@example.org"
    phone.post(link)
    assert Subscriber.objects.get().email == "new@example.org"
    assert (is_signed_in(phone), is_signed_in(client)) == (True, False)
    assert [Client().post(spent).status_code for spent in (old_link, link)] == [410, 410]


def test_a_taken_address_is_refused_but_one_a_stranger_typed_in_is_not(reader, client, smtp):
    make_reader("taken@example.org")
    sign_up("typed@example.org", Choices())
    assert client.post(mailed_link(client, smtp, "/me/address", "new-address", "taken@example.org")).status_code == 409
    client.post(mailed_link(client, smtp, "/me/address", "new-address", "typed@example.org"))
    assert Subscriber.objects.get(email="typed@example.org") == reader


def test_a_bad_new_address_does_not_mark_the_reader_bounced(reader, client, smtp):
    smtp.at_recipient["none@example.org"] = "550 5.1.1 No such user"
    client.post("/me/address", {"email": "none@example.org"})
    assert (drain(WRITERS), Subscriber.objects.get().state) == ({"failed": 1}, "active")
