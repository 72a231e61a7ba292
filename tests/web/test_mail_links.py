import re
from types import SimpleNamespace

import lxml.html
import pytest
from django.test import Client

from accounts.access import key_of
from accounts.models import Subscriber
from accounts.tokens import Purpose
from digest.feedback.models import Vote
from digest.outbox.letters import unsubscribe_link
from digest.reading_list.models import Saved
from digest.told.models import Pick
from digest.web.reader_cookie import COOKIE
from tests.support.factories import latest_picks, make_reader, send_digests
from tests.support.pages import press, texts, titles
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
    assert (Subscriber.objects.get().state, Vote.objects.count()) == ("active", 0)


def test_a_vote_is_recorded_and_can_be_changed(mail, client):
    link = link_in(mail, "vote")
    client.post(link)
    assert (Vote.objects.get().paper, Vote.objects.get().liked) == (
        latest_picks(Subscriber.objects.get())[0].paper,
        True,
    )
    client.post(link.replace("/more", "/less"))
    assert Vote.objects.get().liked is False


def test_a_link_does_only_its_own_thing(mail, client):
    vote = link_in(mail, "vote")
    token = vote.split("/")[-3]
    for path in (f"/unsubscribe/{token}", f"/confirm/{token}", f"/vote/{token}/99/more", f"/vote/{token}x/1/more"):
        assert client.post(path).status_code == 404
    assert "reader@example.org" not in client.get(vote).text


def test_a_vote_page_posts_by_itself_only_for_its_own_reader(mail, client):
    link = link_in(mail, "vote")
    client.cookies[COOKIE] = key_of(make_reader("other@example.org"), Purpose.BROWSER)
    assert "data-send-when-shown" not in client.get(link).text
    client.cookies[COOKIE] = key_of(Subscriber.objects.get(email=mail["To"]), Purpose.BROWSER)
    assert "data-send-when-shown" in client.get(link).text
    assert Vote.objects.count() == 0
    client.post(link)
    assert "data-send-when-shown" not in client.get(link).text
    assert "Undone" in client.post(link, {"undo": 1}).text
    assert Vote.objects.count() == 0


def test_a_forwarded_digest_opens_nothing_of_the_account(mail, client):
    for link in re.findall(r"https://papers\.example\.org/\S*", body(mail)):
        for response in (client.get(link, follow=True), client.post(link, follow=True)):
            assert "reader@example.org" not in response.text
    assert COOKIE not in client.cookies
    for token in re.findall(r"/(\d+\.[\w-]{22})", body(mail)):
        client.cookies[COOKIE] = token
        assert [
            client.get(path).status_code for path in (f"/sign-in/{token}", f"/feeds/private/{token}.atom", "/me")
        ] == [404, 404, 302]


def test_the_web_copy_has_the_mails_papers_and_votes(mail, client, django_assert_num_queries):
    with django_assert_num_queries(7):
        page = client.get(link_in(mail, "edition"))
    assert titles(page) == texts(SimpleNamespace(text=body(mail, "html")), "h3")
    assert link_in(mail, "vote").endswith(lxml.html.fromstring(page.text).cssselect(".rating")[0].action)


def pressed(page):
    """For each card with a pressed button, its place and those buttons' words."""
    cards = lxml.html.fromstring(page.text).cssselect("article.paper")
    found = {place: [one.text for one in card.cssselect("[aria-pressed=true]")] for place, card in enumerate(cards, 1)}
    return {place: words for place, words in found.items() if words}


@pytest.mark.parametrize(
    ("choice", "words", "answer"), [("more", "More like this", "Noted"), ("save", "Save", "Saved")]
)
def test_a_link_lands_in_the_edition(mail, client, choice, words, answer):
    asking = client.get(link_in(mail, "vote").replace("/1/more", f"/2/{choice}"))
    assert titles(asking) == titles(client.get(link_in(mail, "edition")))
    assert pressed(asking) == {}
    done = press(client, asking, words)
    assert (texts(done, "h1"), titles(done)) == ([answer], titles(asking))
    assert pressed(done) == {2: ["Saved" if choice == "save" else words]}


@pytest.mark.parametrize("headers", [{}, {"HX-Request": "true"}])
def test_a_visitor_goes_on_rating_and_sees_only_their_own_presses(mail, client, headers):
    votes = link_in(mail, "vote").removesuffix("/1/more")
    Client().post(f"{votes}/1/more")
    Client().post(f"{votes}/2/save")
    for path, fields in (("2/less", {}), ("3/more", {}), ("3/save", {}), ("4/more", {}), ("4/more", {"undo": "more"})):
        answer = client.post(f"{votes}/{path}", {"on_card": 1, **fields}, headers=headers, follow=True)
        assert bool(titles(answer)) != bool(headers)
    assert sorted(Vote.objects.values_list("liked", flat=True)) == [False, True, True]
    for link in (link_in(mail, "edition"), f"{votes}/1/more", f"{votes}/5/less?done"):
        assert pressed(client.get(link)) == {2: ["Less like this"], 3: ["More like this", "Saved"]}
        assert pressed(Client().get(link)) == {}


def test_the_answer_follows_the_papers_own_card(mail, client):
    votes = link_in(mail, "vote").removesuffix("/1/more")
    client.post(f"{votes}/1/more")
    client.post(f"{votes}/1/less", {"on_card": 1})
    answer = client.get(f"{votes}/1/more?done")
    assert texts(answer, "#vote p")[0].startswith("Your picks will have fewer papers like")
    assert texts(press(client, answer, "Undo"), "#vote p")[0].startswith("You still like")
    client.post(f"{votes}/1/more", {"on_card": 1, "undo": "more"})
    assert (texts(client.get(f"{votes}/1/more?done"), "h1"), Vote.objects.count()) == (["More like this?"], 0)


def test_a_visitor_can_undo_a_save_but_loses_the_reader_no_note(mail, client):
    save = link_in(mail, "vote").replace("/more", "/save")
    for note, left in (("", 0), ("Read §3", 1)):
        page = client.post(save)
        Saved.objects.update(note=note)
        press(client, page, "Saved")
        assert Saved.objects.count() == left


def test_what_was_pressed_in_one_edition_opens_nothing_of_another(mail, client, smtp):
    make_reader("other@example.org")
    send_digests()
    other = smtp.to("other@example.org")[0]
    Client().post(link_in(other, "vote"))
    client.post(link_in(mail, "vote"))
    assert pressed(client.get(link_in(other, "edition"))) == {}


def test_the_thousandth_paper_of_a_web_copy_can_be_rated(mail, client):
    Pick.objects.filter(position=1).update(position=1_000)
    assert client.post(link_in(mail, "vote").replace("/1/more", "/1000/more")).status_code == 200
    assert Vote.objects.count() == 1


def test_a_full_reading_list_is_said_on_the_card(mail, client, monkeypatch):
    monkeypatch.setattr("digest.reading_list.saving.MAX_SAVED", 0)
    answer = client.post(
        link_in(mail, "vote").replace("/more", "/save"), {"on_card": 1}, headers={"HX-Request": "true"}
    )
    assert (len(texts(answer, ".rating .error")), texts(answer, "[aria-pressed=true]")) == (1, [])


def test_a_forwarded_link_says_whose_mail_it_stops(reader, client):
    sender = make_reader("sender@example.org")
    page = client.get(unsubscribe_link(sender.pk)).text
    assert ("a mail to s…@example.org" in page, "sender@" in page, "pause them" in page) == (True, False, False)
    assert "This is for the address r…@example.org" in client.get(unsubscribe_link(reader.pk)).text
