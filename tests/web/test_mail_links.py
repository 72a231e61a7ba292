import re

import pytest
from django.test import Client

from accounts.models import Subscriber
from digest.editions.models import Label
from tests.support.factories import latest_picks, make_reader, send_digests
from tests.support.smtp import body, link_in


@pytest.fixture
def mail(sample_papers, smtp):
    make_reader()
    send_digests()
    return smtp.messages[0]


@pytest.fixture
def client():
    return Client(enforce_csrf_checks=True)


@pytest.mark.parametrize(
    "request_body",
    [
        {"data": {"List-Unsubscribe": "One-Click"}},
        {"data": "List-Unsubscribe=One-Click", "content_type": "application/x-www-form-urlencoded"},
    ],
)
def test_one_click_unsubscribes_without_cookies_or_redirects_and_can_be_repeated(mail, client, request_body):
    link = mail["List-Unsubscribe"].strip("<>")
    assert [client.post(link, **request_body).status_code for _ in range(2)] == [200, 200]
    assert Subscriber.objects.get().state == "unsubscribed"


def test_a_scanner_opening_every_link_changes_nothing(mail, client):
    links = re.findall(r"https://papers\.example\.org/\S*", body(mail))
    assert {method(link, follow=True).status_code for link in links for method in (client.get, client.head)} == {200}
    assert (Subscriber.objects.get().state, Label.objects.count()) == ("active", 0)


def test_a_vote_is_recorded_and_can_be_changed(mail, client):
    link = link_in(mail, "vote")
    client.post(link)
    assert (Label.objects.get().paper, Label.objects.get().liked) == (
        latest_picks(Subscriber.objects.get())[0].paper,
        True,
    )
    client.post(link.replace("/more", "/less"))
    assert Label.objects.get().liked is False


def test_a_link_does_only_its_own_thing(mail, client):
    vote = link_in(mail, "vote")
    token = vote.split("/")[-3]
    for path in (f"/unsubscribe/{token}", f"/confirm/{token}", f"/vote/{token}/99/more", f"/vote/{token}x/1/more"):
        assert client.post(path).status_code == 404
    assert "reader@example.org" not in client.get(vote).text
