"""A like may come from a vote and from any number of uploads."""

import pytest
from django.test import Client

from accounts.access import key_of
from accounts.tokens import Purpose
from digest.editions.pins_and_notes import hide
from digest.feedback.models import Vote
from digest.feedback.votes import cast_vote
from digest.library.uploads import remove_upload
from tests.support.factories import add_to_library, make_paper, make_reader, send_digests
from tests.support.pages import address_of, press, texts
from tests.support.smtp import link_in


def votes(reader):
    return dict(Vote.objects.filter(subscriber=reader).values_list("title", "liked"))


@pytest.mark.parametrize(("removed", "left"), [(0, "Only in B"), (1, "Only in A")])
def test_removing_an_upload_asks_first_and_leaves_what_another_lists(reader, client, removed, left):
    make_paper("2603.00001", "Stored")
    uploads = [add_to_library(reader, f"2603.00001\nNot stored\nOnly in {name}") for name in "AB"]
    question = client.get(f"/me/library/{uploads[removed].pk}/remove")
    assert ("1 like will go with it" in question.text, len(votes(reader))) == (True, 4)
    assert "and 1 like with it" in press(client, question, "Remove it").text
    assert votes(reader).keys() == {"Stored", "Not stored", left}


def test_undoing_a_dislike_brings_back_the_like_from_the_library(reader):
    paper = make_paper("2603.00001", "Stored")
    upload = add_to_library(reader, "Stored")
    cast_vote(reader.pk, paper, "less")
    assert votes(reader) == {"Stored": False}
    for _ in range(2):
        cast_vote(reader.pk, paper, "undo")
        assert votes(reader) == {"Stored": True}
    remove_upload(reader, upload.pk)
    assert votes(reader) == {}


def test_a_paper_that_was_uploaded_before_it_was_stored_has_one_vote(reader):
    add_to_library(reader, "On Knots and Ropes")
    cast_vote(reader.pk, make_paper("2603.00001", "On Knots and Ropes"), "less")
    assert list(Vote.objects.values_list("liked", flat=True)) == [False]


def test_clearing_votes_asks_first_and_keeps_the_library(reader, client):
    add_to_library(reader, "Uploaded")
    for key, title in enumerate(["Uploaded", "Voted"]):
        cast_vote(reader.pk, make_paper(f"paper-{key}", title), "less")
    question = client.get(address_of(client.get("/me/votes"), "Clear all votes"))
    assert "takes back 2 votes" in question.text
    press(client, question, "Clear my votes")
    assert votes(reader) == {"Uploaded": True}


def test_a_hidden_paper_takes_no_vote_and_is_not_listed(reader, client):
    paper = make_paper("2603.00001", "Hidden later")
    cast_vote(reader.pk, paper, "more")
    hide(paper)
    assert client.post(f"/me/rate/{paper.pk}", {"choice": "less"}).status_code == 404
    assert "Hidden later" not in client.get("/me/votes").text + client.get("/me/likes.bib").text


def test_the_page_of_a_vote_sends_it_by_itself_only_once(reader, client, smtp):
    send_digests()
    link = link_in(smtp.messages[0], "vote")
    assert "data-send-when-shown" in client.get(link).text
    assert texts(press(client, client.post(link), "Undo"), "h1") == ["Undone"]
    assert "data-send-when-shown" not in client.get(link).text


def test_a_vote_from_a_forwarded_digest_is_the_signed_in_readers_own(reader, smtp):
    send_digests()
    friend, browser = make_reader("friend@example.org"), Client()
    browser.cookies["reader"] = key_of(friend, Purpose.BROWSER)
    press(browser, browser.get(link_in(smtp.messages[0], "vote")), "More like this")
    assert (len(votes(friend)), votes(reader)) == (1, {})
