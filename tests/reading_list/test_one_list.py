"""Saved, liked and imported papers as one list, which is searched and filtered."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from digest.feedback.models import Vote
from digest.feedback.votes import record_vote
from digest.library.models import Upload
from digest.library.reading_uploads import read_next_batch
from digest.library.uploads import remove_upload
from digest.library.zotero_items import apply_changes
from digest.papers.models import Paper
from digest.papers.record_matching import fold_into
from digest.reading_list.collecting import collect
from digest.reading_list.entries import paper_of_button
from digest.reading_list.models import Collected, Copy, Saved, SavedWords, VoteWords
from digest.reading_list.saving import annotate, save_paper
from digest.reading_list.upkeep import KEEPING_UP_LISTS
from digest.references.entries import Reference
from digest.references.zotero_api import Change
from tests.support.factories import add_to_library, make_paper, make_reader
from tests.support.pages import address_of, press, texts, titles

LIST = "/me/saved"
BRAIDS = "@article{a, title={Braids at sea}, author={Doe, Jo}, journal={Naval Review}, abstract={On plaits.}}"


def first_words(client, path=LIST, **query):
    return [title.split()[0] for title in titles(client.get(path, query))]


def import_braids(reader):
    upload = add_to_library(reader, BRAIDS, "a.bib")
    return upload, paper_of_button(reader.pk, f"like-{upload.items.get().label_id}")


@pytest.fixture
def three(reader, knots, ropes, clock):
    """Knots is liked and noted, Ropes is read, and Braids is imported."""
    record_vote(reader.pk, knots, True)
    clock.shift(timedelta(hours=1))
    annotate(reader.pk, ropes, is_read=True)
    clock.shift(timedelta(hours=1))
    import_braids(reader)
    clock.shift(timedelta(hours=1))
    annotate(reader.pk, knots, note="Ask Zoë about theses")


def test_each_paper_is_listed_once_and_filters_combine(three, reader, client):
    record_vote(reader.pk, make_paper("2603.00003", "Nets that tear"), False)
    save_paper(make_reader("other@example.org").pk, make_paper("2603.00004", "Sails of another"))
    expected = {
        "saved": "Braids Ropes Knots",
        "saved?kind=saved": "Knots Ropes",
        "saved?kind=liked": "Knots",
        "saved?kind=imported": "Braids",
        "saved?read": "Ropes",
        "saved?read=0": "Knots",
        "saved?noted=1&kind=liked": "Knots",
        "saved?noted=1&kind=imported": "",
        "saved?kind=nonsense&page=99": "Braids Ropes Knots",
        "votes": "Braids Knots",
        "votes?show=less": "Nets",
    }
    assert {path: " ".join(first_words(client, f"/me/{path}")) for path in expected} == expected
    assert address_of(client.get(LIST, {"q": "knot", "read": "0"}), "Liked") == f"{LIST}?kind=liked&read=0&q=knot"


SEARCHES = {
    "KNOT": "Ropes Knots",
    "ti:knots": "Knots",
    "muller color": "Knots",
    'au:"J. Muller"': "Knots",
    'knots -au:"Ada Wang"': "Knots",
    '"hold knots"': "Ropes",
    "zoe sailor": "Knots",
    "abs:zoe": "",
    "knots -zoe": "Ropes",
    "naval OR climb*": "Braids Ropes",
    "plait doe": "Braids",
    "cat:math": "Knots",
    "2603.00002": "Ropes",
    "climbers 2026": "Ropes",
    "hold or not": "",
}


@pytest.mark.parametrize("is_stored", [False, True])
def test_search_reads_the_sites_language_whether_or_not_words_are_stored(three, client, monkeypatch, is_stored):
    VoteWords.objects.all().delete()
    monkeypatch.setattr("digest.reading_list.stored_words.SHORT_LIST", 0 if is_stored else 100)
    KEEPING_UP_LISTS.take_turn()
    assert VoteWords.objects.count() == SavedWords.objects.count() == 2 * is_stored
    assert {text: " ".join(first_words(client, q=text)) for text in SEARCHES} == SEARCHES


def test_stored_words_follow_a_note_at_once_and_a_paper_in_the_next_turn(reader, knots, client, clock, monkeypatch):
    monkeypatch.setattr("digest.reading_list.stored_words.SHORT_LIST", 0)
    annotate(reader.pk, knots, note="walrus")
    KEEPING_UP_LISTS.take_turn()
    annotate(reader.pk, knots, note="narwhal")
    assert [first_words(client, q=word) for word in ("walrus", "narwhal")] == [[], ["Knots"]]
    KEEPING_UP_LISTS.take_turn()
    clock.shift(timedelta(days=1))
    make_paper(knots.key, "Hitches that hold", version=2)
    KEEPING_UP_LISTS.take_turn()
    assert first_words(client, q="hitch narwhal") == ["Hitches"]


@pytest.mark.parametrize(("text", "why"), [('"a" OR', "Words must follow"), ("x" * 301, "300 characters")])
def test_a_search_that_cannot_be_read_says_why(reader, client, text, why):
    for path in (LIST, f"{LIST}.md"):
        answer = client.get(path, {"q": text})
        assert (answer.status_code, why in answer.text) == (400, True)


def test_a_page_takes_as_many_queries_for_many_papers_as_for_few(three, reader, client):
    def queries():
        with CaptureQueriesContext(connection) as taken:
            client.get(LIST)
        return len(taken)

    queries()
    few = queries()
    add_to_library(reader, "On the first splice\nOn the second splice")
    for vote in Vote.objects.all():
        collect(reader.pk, [paper_of_button(reader.pk, f"like-{vote.pk}")], [], f"Number {vote.pk}")
    assert (queries(), len(texts(client.get(LIST), ".kept li"))) == (few, 4)


def test_an_imported_paper_takes_a_note_and_votes_and_outlasts_its_upload(reader, client):
    upload, _ = import_braids(reader)
    press(client, client.get(address_of(client.get(LIST), "Add a note")), "Keep", note="For Jo", new="Sea")
    assert (first_words(client, read="0"), first_words(client, noted="1")) == ([], ["Braids"])
    for liked in (False, True):
        press(client, client.get(LIST), "Less like this")
        assert Vote.objects.get().liked == liked
    remove_upload(reader, upload.pk)
    page = press(client, client.get(LIST), "Read later")
    assert texts(page, ".title + .quiet, .own-note span, .kept li") == ["Doe, Jo · Naval Review", "Sea", "For Jo"]
    assert first_words(client, read="0", q="plaits") == ["Braids"]
    import_braids(reader)
    assert (first_words(client), Copy.objects.get().vote) == (["Braids"], Vote.objects.get())


def test_removing_from_the_library_replaces_only_that_card(reader, client):
    _, braids = import_braids(reader)
    answer = client.post(f"/me/mark/{braids.pk}", {"uploaded": "1"}, headers={"HX-Request": "true"})
    assert ("no longer on your list" in answer.text, Vote.objects.count()) == (True, 0)
    typed = client.post(f"/me/collect/{braids.pk}", {"note": "Typed in an old tab"})
    assert (typed.status_code, "Typed in an old tab" in typed.text) == (400, True)


@pytest.mark.parametrize("keeps_upload", [True, False])
@pytest.mark.parametrize("way", ["liked", "saved", "by itself"])
def test_a_copy_becomes_its_paper_when_the_catalogue_gets_that(reader, client, way, keeps_upload):
    upload, braids = import_braids(reader)
    annotate(reader.pk, braids, note="For Jo")
    collect(reader.pk, [braids], [], "Sea")
    if not keeps_upload:
        remove_upload(reader, upload.pk)
    paper = make_paper("2603.00009", "Braids at Sea", authors=("Jo Doe",))
    if way == "liked":
        record_vote(reader.pk, paper, True)
    elif way == "saved":
        save_paper(reader.pk, paper)
    else:
        KEEPING_UP_LISTS.take_turn()
    assert (titles(client.get(LIST)), Copy.objects.count()) == (["Braids at Sea"], 0)
    assert texts(client.get(f"/papers/{paper.key}"), ".own-note span, .kept li") == ["Sea", "For Jo"]


def test_a_note_follows_an_item_that_is_edited_in_zotero(reader, client):
    upload = Upload.objects.create(subscriber=reader, name="A library", is_finished=True)
    for title in ("Braids at sea", "Plaits on land"):
        change = Change(key="ABCD2345", entry=Reference("ABCD2345", title, "On hair."), collections=())
        apply_changes(upload, [change], set(), is_whole=False, keeps_held=False)
        read_next_batch()
        if not Saved.objects.exists():
            annotate(reader.pk, paper_of_button(reader.pk, f"like-{Vote.objects.get().pk}"), note="For Jo")
    assert texts(client.get(LIST), ".paper .title, .own-note span") == ["Plaits on land", "For Jo"]


def test_two_papers_that_prove_to_be_one_keep_both_notes_and_collections(reader, knots, ropes):
    for paper, word in ((knots, "First"), (ropes, "Second")):
        annotate(reader.pk, paper, note=word)
        collect(reader.pk, [knots, paper], [], word)
    collect(reader.pk, [ropes], [], "Third")
    fold_into(knots, ropes)
    assert list(Saved.objects.values_list("paper", "note")) == [(Paper.objects.get().pk, "First\nSecond")]
    assert Collected.objects.count() == 3
