"""The rows that a reader is shown are the rows that are stored."""

import pytest
from django.test import Client

from accounts.models import Subscriber
from digest.feedback.followed_list import list_of
from digest.feedback.models import Followed, Phrase
from digest.feedback.preferences import change_preferences
from digest.following import editing, sheets
from digest.following.editing import add_row
from digest.following.not_subjects import is_link
from digest.following.typed_rows import unsaved_row
from digest.jobs.mailing import WRITERS
from digest.membership.models import Confirmation
from digest.outbox.sender import drain
from digest.recommend.pool_cache import warm_up
from digest.web import limits
from tests.support.factories import make_paper
from tests.support.pages import address_of, press, texts
from tests.support.smtp import link_in

ADDRESS = "new@example.org"
LIST = "/me/following"
HTMX = {"HX-Request": "true"}


def shown(page):
    return texts(page, ".rows textarea")


def stored(reader):
    reader.refresh_from_db()
    return [(row.kind, row.text, row.amount, row.without) for row in list_of(reader)]


def asked_for():
    return Confirmation.objects.get().choices["interests"]


def typing(client, **form):
    return client.post("/preview", {"sheet": 1, **form}, headers=HTMX)


def confirmation(client, smtp):
    drain(WRITERS)
    return client.get(link_in(smtp.messages[-1], "confirm"))


def test_without_javascript_the_rows_are_a_second_step_with_working_buttons(sample_papers, client, smtp):
    page = press(client, client.get("/"), "Subscribe", email=ADDRESS, interests="knots, galaxies, qubits\nnot audio")
    assert (shown(page), texts(page, "#id_interests")) == (["knots", "galaxies", "qubits", "not audio"], [""])
    assert texts(page, ".second-step")
    page = press(client, page, "Join above: “galaxies”")
    assert len(shown(page)) == 3
    page = press(client, page, f"Split “{shown(page)[0]}”")
    page = press(client, page, "Remove “knots”")
    page = press(client, page, "Subscribe", interests="sonnets")
    assert shown(page) == ["galaxies", "qubits", "not audio", "sonnets"]
    assert not Confirmation.objects.exists()
    press(client, page, "Subscribe", row=["galaxies, haloes", "", "not audio", "sonnets", "Sonnets"])
    question = confirmation(client, smtp)
    assert texts(question, "#rows li") == ["galaxies, haloes", "Never show: audio", "sonnets"]
    press(client, question, "Confirm")
    assert Subscriber.objects.get().interests == ["galaxies, haloes", "not audio", "sonnets"]


def test_a_row_has_its_count_its_best_title_and_its_reading_and_nothing_is_stored(sample_papers, client):
    make_paper("2603.00001", "Walrus tusks", authors=("Zoë Odobenus",))
    make_paper("2603.00002", "Walrus tusks of ivory")
    warm_up()
    page = typing(client, interests="walrus tusks, not ivory\nmath.NT\nnot walrus calls\nZoë Odobenus\nBrown Dwarfs")
    assert texts(page, ".count")[:3] == ["1 paper last week", "10 papers last week", "Rules out no papers last week"]
    assert (texts(page, ".best")[0], texts(page, ".without")) == ("Best: Walrus tusks", ["Without: ivory"])
    assert texts(page, ".read-as") == ["Read as: the field Number Theory (math.NT)"]
    assert texts(page, ".never .kind") == ["Never show: walrus calls"]
    assert (len(texts(page, ".remark")), address_of(page, "search for")) == (1, "/search?q=Zo%C3%AB+Odobenus")
    assert not Phrase.objects.exists()


def test_links_and_orcids_are_told_from_subjects():
    links = ["https://scholar.google.com/citations?user=a", "orcid.org/0000-0002-1825-0097", "0000-0002-1694-233X"]
    assert list(filter(is_link, [*links, "cs.AI/cs.LG", "TCP/IP", "papers like https://example.org"])) == links


@pytest.mark.parametrize(("box_rows", "is_sent"), [(["knots", "qubits"], True), (["knots"], False), ([], False)])
def test_subscribe_sends_only_rows_that_were_shown(db, client, box_rows, is_sent):
    form = {"email": ADDRESS, "sheet": 1, "row": "tides, moons", "interests": "knots, qubits", "box_row": box_rows}
    page = client.post("/subscribe", form)
    assert Confirmation.objects.exists() == is_sent
    assert (asked_for() if is_sent else shown(page)) == ["tides, moons", "knots", "qubits"]


def test_steps_that_wait_for_a_reply_count_rows_as_they_were_shown_and_act_once(db, client):
    rows = ["knots", "tides", "qubits", "not ropes"]
    form = {"email": ADDRESS, "sheet": 1, "row": rows, "aside": ["Hello", "Thanks"]}
    page = client.post("/subscribe", form | {"step": ["remove-1", "remove-1", "join-2", "subject-3", "take-1", "x-9"]})
    assert (shown(page)[:2], shown(page)[3:]) == (["knots", "qubits"], ["Thanks"])
    assert (texts(page, ".never"), texts(page, ".aside span")) == ([], ["Hello"])
    assert not Confirmation.objects.exists()


def test_rows_show_without_papers_past_the_rate_and_in_a_refused_form(db, client, monkeypatch):
    pages = [typing(client, interests="<b>knots\nnot ropes")]
    monkeypatch.setitem(limits.A_MINUTE, "preview", 0)
    pages.append(typing(client, interests="<b>knots\nnot ropes"))
    pages.append(client.post("/subscribe", {"email": "ada@", "sheet": 1, "row": "<b>knots", "interests": "not ropes"}))
    for page in pages:
        assert (shown(page), texts(page, ".never .kind")) == (["<b>knots", "not ropes"], ["Never show: ropes"])
        assert "cannot be counted" in page.text


def test_too_many_rows_are_all_kept_until_the_reader_has_chosen(db, client, monkeypatch):
    subjects = [f"knot {number}" for number in range(21)]
    page = press(client, client.get("/"), "Subscribe", email=ADDRESS, interests="\n".join(subjects))
    assert (shown(page), texts(page, "#sheet .error")) == (subjects, ["That is more than fits. Remove or join 1."])
    press(client, press(client, page, "Remove “knot 0”"), "Subscribe")
    assert asked_for() == subjects[1:]
    monkeypatch.setattr(sheets, "MAX_PIECES", 22)
    page = press(client, page, "Subscribe", interests="tides, moons")
    assert (page.status_code, shown(page), texts(page, "#id_interests")) == (400, subjects, ["tides, moons"])
    assert "may have 40,080 characters" in typing(client, row=["x" * 15_000] * 3).text


def test_following_adds_the_rows_shown_with_their_amount_and_exclusions(reader, client):
    typed = {"text": "knots, qubits\nnot audio", "amount": "every", "without": "ropes"}
    live = client.post(f"{LIST}/sheet", {"sheet": 1, **typed}, headers=HTMX)
    page = press(client, client.get(LIST), "Follow", **typed)
    assert shown(page) == shown(live) == ["knots", "qubits", "not audio"]
    page = press(client, page, "Remove “qubits”")
    assert len(stored(reader)) == 1
    for _ in range(2):
        done = press(client, page, "Follow", row=["knots, braids", "not audio"])
    assert stored(reader)[1:] == [
        ("interest", "not audio", "best", []),
        ("interest", "knots, braids", "every", ["ropes"]),
    ]
    assert texts(done, "#never li p:first-child") == ["not audio"]


def test_following_says_how_many_rows_do_not_fit_and_adds_none(reader, client):
    subjects = [f"knot {number}" for number in range(20)]
    page = client.post(LIST, {"sheet": 1, "row": [*subjects, "not ropes"], "amount": "best", "add": 1})
    assert (page.status_code, len(shown(page)), len(stored(reader))) == (400, 21, 1)
    assert "Remove or join 2." in page.text


@pytest.mark.parametrize(
    ("search", "kind", "button"),
    [
        ({"q": "control theory, drones, no robots"}, "interest", "Add to my interests"),
        ({"q": 'video generation -"world model"'}, "search", "Follow"),
        ({"q": "video generation", "exact": 1}, "search", "Follow"),
    ],
)
def test_a_search_becomes_one_row_with_its_own_text(reader, client, smtp, search, kind, button):
    row = (kind, search["q"], "best", [])
    results = client.get("/search", search)
    every = client.get(address_of(results, "Tell me of every"))
    assert (shown(every) or texts(every, "#text")) == [search["q"]]
    press(client, results, button)
    assert stored(reader)[1:] == [row]
    visitor = Client()
    refused = press(visitor, visitor.get("/search", search), "Subscribe", email="new@example")
    press(visitor, refused, "Subscribe", email=ADDRESS)
    question = confirmation(visitor, smtp)
    assert texts(question, "#rows li")[0].endswith(search["q"])
    press(visitor, question, "Confirm")
    assert stored(Subscriber.objects.get(email=ADDRESS)) == [row]


def test_a_search_that_only_excludes_offers_no_row(reader, client):
    for asker in client, Client():
        for search in "not robots", '-"world model"':
            page = asker.get("/search", {"q": search})
            assert (texts(page, "form.notice"), address_of(page, "Tell me")) == ([], None)


def test_exact_words_that_do_not_fit_are_named_at_confirmation(reader, client, smtp, monkeypatch):
    monkeypatch.setattr(editing, "MAX_WATCHES", 0)
    client.post("/subscribe", {"email": reader.email, "exact_words": '"dark matter"'})
    question = confirmation(client, smtp)
    assert texts(question, "#refused li")[0].startswith('The exact words "dark matter"')
    press(client, question, "Confirm")
    assert not Followed.objects.exists()


@pytest.mark.parametrize("amount", ["best", "same_day"])
def test_a_stored_list_is_offered_a_split_that_keeps_its_amount_and_without(reader, client, amount):
    add_row(unsaved_row(reader, "interest", "knots, qubits", amount, ["math.NT"]))
    page = client.get(LIST)
    assert texts(page, ".split-offer p") == ["Split into: knots · qubits"]
    assert texts(page, ".of-without") == ["Without “math.NT” is read as: the field Number Theory (math.NT)"]
    own_page = client.get(address_of(page, "knots"))
    assert stored(reader)[1][1] == "knots, qubits"
    for tab in page, own_page:
        assert texts(press(client, tab, "Split"), ".notice")[0] == "Split into “knots” and “qubits”."
        assert stored(reader)[1:] == [("interest", text, amount, ["math.NT"]) for text in ("knots", "qubits")]


def test_a_split_keeps_its_place_and_its_exclusion_or_changes_nothing(reader, client):
    whole = "knots, qubits, not ropes"
    others = [f"tide {number}" for number in range(19)]
    change_preferences(reader, {"interests": [whole, *others]})
    page = client.get(LIST)
    assert "20 interests at most" in texts(press(client, page, "Split"), ".error")[0]
    assert stored(reader)[0][1] == whole
    change_preferences(reader, {"interests": [whole, "tides"]})
    page = press(client, page, "Split")
    assert texts(page, "#rows .title") == ["knots, not ropes", "qubits, not ropes", "tides"]
