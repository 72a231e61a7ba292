"""A page that was left open, a slip and a second tap lose nothing, and are told what really happened."""

from datetime import timedelta

import pytest
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st

from accounts import states
from digest.feedback.followed_list import list_of
from digest.feedback.models import Followed, Vote
from digest.feedback.votes import cast_vote
from digest.following.editing import add_row, change_row
from digest.following.typed_rows import unsaved_watch
from digest.labs.members import start_lab
from digest.membership.api_tokens import find_api_token
from digest.membership.models import ApiToken
from digest.plumbing.merging import merged
from digest.reading_list.models import Saved
from digest.reading_list.saving import annotate
from tests.api.test_api import caller
from tests.support.factories import latest_picks, make_paper, make_reader, send_digests
from tests.support.pages import address_of, press, texts
from tests.support.readers import sign_in
from tests.support.smtp import link_in

LIST = "/me/saved"


@pytest.fixture
def reader(db, clock, client):
    sign_in(client, reader := make_reader(interests=["knots"]))
    return reader


@pytest.fixture
def paper(reader):
    return make_paper("2603.00001", "Knots")


def notes():
    return list(Saved.objects.order_by("-pk").values_list("note", flat=True))


def likes():
    return list(Vote.objects.values_list("liked", flat=True))


@given(*[st.lists(st.integers(0, 5), unique=True)] * 3)
def test_a_merge_keeps_what_either_side_added_and_can_be_repeated(held, began, wanted):
    result = merged(held, began, wanted)
    assert set(result) == ({*held, *wanted} - set(began)) | (set(held) & set(wanted))
    assert merged(result, began, wanted) == result
    assert merged(began, began, wanted) == wanted


def test_marking_as_read_in_an_old_tab_keeps_the_note(reader, paper, client):
    annotate(reader.pk, paper)
    old = client.get(LIST)
    annotate(reader.pk, paper, note="Ask Jo")
    press(client, old, "Mark as read")
    assert list(Saved.objects.values_list("is_read", "note")) == [(True, "Ask Jo")]


@pytest.mark.parametrize(("path", "button"), [("/me/collect/{}", "Unsave"), ("/papers/2603.00001", "Saved")])
def test_an_old_tab_cannot_remove_a_note_that_it_did_not_show(reader, paper, client, path, button):
    annotate(reader.pk, paper)
    old = client.get(path.format(paper.pk))
    annotate(reader.pk, paper, note="Ask Jo")
    assert "stays saved" in texts(press(client, old, button), ".error")[0]
    assert notes() == ["Ask Jo"]


def test_the_earlier_name_of_the_field_still_removes(reader, paper, client):
    annotate(reader.pk, paper, note="Ask\nJo")
    client.post(f"/me/save/{paper.pk}", {"remove": "1", "note": "Ask\r\nJo"})
    assert notes() == []


def test_a_note_that_an_earlier_releases_list_removed_can_be_put_back(reader, paper, client):
    annotate(reader.pk, paper, is_read=True, note="Ask Jo")
    removed = client.post(
        f"{LIST}?read", {"paper": paper.key, "note": "Ask Jo", "was_note": "Ask Jo", "unsave": paper.key}
    )
    assert notes() == []
    press(client, removed, "Keep the paper with this note")
    assert list(Saved.objects.values_list("is_read", "note")) == [(True, "Ask Jo")]


@pytest.mark.parametrize("button", [{"keep": "paper-1"}, {"read": "2603.00001"}])
def test_any_button_of_an_earlier_releases_list_keeps_every_note(reader, paper, client, button):
    for one in (paper, make_paper("2603.00002", "Ropes")):
        annotate(reader.pk, one)
    form = {"paper": ["2603.00002", paper.key], "note": ["On ropes", "On knots"], "was_note": ["", ""]}
    client.post(LIST, form | button)
    assert notes() == ["On ropes", "On knots"]


def test_two_tabs_that_edit_one_note_both_keep_their_words(reader, paper, client):
    annotate(reader.pk, paper, note="Read it\nAsk Jo")
    tab = client.get(address_of(client.get(LIST), "Change the note"))
    press(client, tab, "Keep", note="Read it\r\nAsk Jo on Monday")
    for _ in range(2):
        page = press(client, tab, "Keep", note="Read it\r\nAsk Al")
        assert notes() == ["Read it\nAsk Al\nAsk Jo on Monday"]
    assert "also has what you changed elsewhere" in texts(page, ".notice")[0]


def test_notes_that_are_too_long_together_are_handed_back(reader, paper, client):
    annotate(reader.pk, paper)
    tab = client.get(address_of(client.get(LIST), "Add a note"))
    annotate(reader.pk, paper, note="a" * 1_500)
    page = press(client, tab, "Keep", note="b" * 900)
    assert (texts(page, ".panel textarea"), notes()) == (["b" * 900], ["a" * 1_500])
    press(client, page, "Keep", note="b")
    assert notes() == ["b\n" + "a" * 1_500]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ({}, ("tusks", "same_day", ["ivory"])),
        ({"without": "seals, horns"}, ("tusks", "same_day", ["horns", "ivory"])),
        ({"amount": "best"}, ("tusks", "best", ["ivory"])),
        ({"text": "walrus"}, ("walrus", "same_day", ["ivory"])),
    ],
)
def test_a_rows_form_saves_only_what_it_changed(reader, client, typed, expected):
    row = change_row(add_row(unsaved_watch(reader, "search", "tusks")), "every", ["seals"])
    old = client.get(f"/me/following/{row.key}")
    change_row(row, "same_day", ["ivory"])
    press(client, old, "Save", **typed)
    assert [(one.text, one.amount, one.without) for one in list_of(reader)[1:]] == [expected]


def test_adding_a_watch_again_keeps_its_same_day_mail(db, clock, client):
    call = caller()
    watch = {"kind": "search", "text": "tusks"}
    call("POST", "/me/watches", **watch, is_same_day=True)
    assert call("POST", "/me/watches", **watch).json()["is_same_day"]
    assert call("POST", "/me/following", **watch, amount="every").json()["amount"] == "same_day"
    sign_in(client, Followed.objects.get().subscriber).post("/me/watches", watch | {"add": "1"})
    assert Followed.objects.get().is_same_day


@pytest.mark.parametrize(
    ("presses", "left"),
    [
        ("More More", []),
        ("More Less Less", [True]),
        ("Less More More", [False]),
        ("More Less Less More", []),
        ("More Less More More", []),
        ("Less More Less Less", [True]),
    ],
)
def test_pressing_a_vote_again_brings_back_the_one_that_it_reversed(paper, client, presses, left):
    for word in presses.split():
        page = client.get(f"/papers/{paper.key}")
        for _ in range(2):
            press(client, page, f"{word} like this")
    assert likes() == left


def test_undo_in_the_list_of_votes_brings_the_like_back_for_a_day(reader, paper, client, clock):
    for wait, left in ((timedelta(hours=1), [True]), (timedelta(days=2), [])):
        for choice in ("more", "less"):
            client.post(f"/me/rate/{paper.pk}", {"choice": choice})
        clock.shift(wait)
        press(client, client.get("/me/votes?show=less"), "Less like this")
        assert likes() == left


def test_the_choice_undo_still_leaves_no_vote(paper, client):
    for choice in ("more", "less", "undo"):
        client.post(f"/me/rate/{paper.pk}", {"choice": choice})
    assert likes() == []


def test_undo_on_a_mails_vote_page_brings_the_like_back(reader, paper, smtp):
    send_digests()
    cast_vote(reader.pk, latest_picks(reader)[0].paper, "more")
    browser = Client()
    noted = press(browser, browser.get(link_in(smtp.messages[0], "vote").replace("/more", "/less")), "Less like this")
    assert likes() == [False]
    for _ in range(2):
        undone = press(browser, noted, "Undo")
        assert (texts(undone, "h1"), "You still like" in undone.text, likes()) == (["Undone"], True, [True])


def test_a_visitors_buttons_lead_through_signing_in_and_back(reader, paper, smtp):
    browser = Client()
    page = browser.get(f"/papers/{paper.key}")
    assert texts(page, ".whole .rating a") == ["More like this", "Less like this", "Save", "Collect"]
    press(browser, browser.get(address_of(page, "Save")), "Send me a link", email=reader.email)
    send_digests()
    link = link_in(next(mail for mail in smtp.messages if "List-Unsubscribe" not in mail), "sign-in")
    press(browser, press(browser, browser.get(link), "Open my page"), "Save")
    assert Saved.objects.get().paper == paper


@pytest.mark.parametrize("path", [LIST, "/me/votes"])
def test_a_member_of_a_lab_can_share_from_saved_and_likes(reader, paper, client, path):
    annotate(reader.pk, paper)
    cast_vote(reader.pk, paper, "more")
    assert address_of(client.get(path), "Share") is None
    start_lab(reader, "Knot lab")
    assert address_of(client.get(path), "Share") == f"/me/share/{paper.pk}"


def test_a_second_tap_shows_the_same_token_but_never_a_revoked_one(reader, client, clock):
    form = client.get("/me/tokens")

    def make():
        return texts(press(client, form, "Make a token", name="Script"), "#token")

    [secret] = make()
    assert (make(), find_api_token(secret)) == ([secret], ApiToken.objects.get())
    clock.shift(timedelta(minutes=6))
    assert make() == []
    press(client, client.get("/me/tokens"), "Revoke")
    assert (len(make()), find_api_token(secret)) == (1, None)


def test_the_example_on_the_token_page_works(reader, client):
    page = press(client, client.get("/me/tokens"), "Make a token", name="Script")
    _, header, address = texts(page, "pre")[1].split('"')
    assert Client().get(address.strip(), headers=dict([header.split(": ")])).status_code == 200


def test_nothing_is_called_removed_that_was_not_there(reader, client):
    watch = add_row(unsaved_watch(make_reader("other@example.org"), "search", "tusks"))
    said = {
        f"/me/watches/{watch.pk}/remove": "That watch is not on your list.",
        "/me/library/1/remove": "That upload is not in your library.",
        "/me/zotero/disconnect": "Zotero is not connected.",
        "/me/zotero/collections": "Zotero is not connected.",
    }
    assert {path: texts(client.post(path, follow=True), ".notice")[0] for path in said} == said
    assert Followed.objects.get() == watch


def test_a_reader_who_gets_no_digests_is_promised_none(reader, paper, client):
    def promises():
        [offer] = texts(client.get("/search?q=ropes"), ".offer p")
        return [offer.removesuffix(" Tell me of every new one"), *texts(client.get("/me/following"), ".standing p")]

    assert promises() == ["Get new papers on “ropes” in your digest."]
    states.pause(reader, reader.confirmed_at.date() + timedelta(days=20))
    offer, standing = promises()
    assert (offer.endswith("once your pause ends."), standing.startswith("Your digests are paused")) == (True, True)
    states.unsubscribe(reader.pk)
    assert promises() == [
        "Get new papers on “ropes” in your digest, if you subscribe again.",
        "You are not subscribed.",
    ]
