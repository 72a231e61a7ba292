import lxml.html
import pytest

from accounts.models import Topic
from digest.feedback.followed_authors import follow_author
from digest.feedback.followed_list import list_of
from digest.feedback.models import Followed
from digest.feedback.preferences import change_preferences
from digest.following.matches import list_with_matches
from digest.membership import personal_data
from digest.papers.catalogue import WEEK
from digest.recommend.pool_cache import warm_up
from tests.api.test_api import caller
from tests.support.factories import make_paper, make_reader
from tests.support.pages import address_of, press, texts, titles
from tests.support.readers import sign_in

LIST = "/me/following"


@pytest.fixture
def reader(sample_papers, client):
    make_paper("2603.80001", "Dark matter haloes", "We weigh dark matter.", authors=("Zoë Odobenus",))
    make_paper("2603.80002", "Axions as dark matter", "We look for the axion.")
    reader = make_reader()
    sign_in(client, reader)
    return reader


def add(client, **typed):
    return client.post(LIST, {"kind": "interest", "amount": "best", "add": "1", **typed}, follow=True)


def rows(reader):
    reader.refresh_from_db()
    return [(row.kind, row.label, row.amount, row.without) for row in list_of(reader)]


def test_all_that_a_reader_has_is_one_list_with_last_weeks_counts(reader, client):
    topic = Topic.objects.create(name="Haloes", field="Physics", keywords="haloes")
    change_preferences(reader, {"topics": [topic.pk], "interests": ["dark matter", "not axions"], "mutes": ["survey"]})
    follow_author(reader.pk, make_paper("2603.80003", "Tusks", authors=("Z. Odobenus",)), "Zoë Odobenus")
    client.post("/me/watches", {"kind": "search", "text": "tusks", "same_day": "1", "add": "1"})
    page = client.get(LIST)
    assert texts(page, "#rows .title") == ["dark matter", "Haloes", "Zoë Odobenus", "tusks"]
    assert "An author · the best few · 2 papers last week" in texts(page, "#rows li")[2]
    assert "Exact words · every match, the same day · 1 paper last week" in texts(page, "#rows li")[3]
    assert "not axions Left out of everything: axions · 1 paper last week" in texts(page, "#never li")[1]
    assert len(personal_data.export(reader)["following"]) == 5


def test_a_row_is_tried_added_changed_and_removed(reader, client):
    trial = press(client, client.get(LIST), "See what it matches", kind="search", text='"dark matter" -axion')
    assert {"Dark matter haloes", "Axions as dark matter"} & set(titles(trial)) == {"Dark matter haloes"}
    assert "Read as: “dark matter” and not “axion”" in texts(trial, ".reading")
    assert not Followed.objects.exists()
    press(client, trial, "Follow")
    press(client, trial, "Follow")
    form = client.get(address_of(client.get(LIST), "dark matter"))
    press(client, form, "Save", amount="every", without="haloes, cs.CV")
    assert rows(reader)[1:] == [("search", '"dark matter" -axion', "every", ["haloes", "cs.CV"])]
    press(client, client.get(address_of(form, "Remove")), "Remove it")
    assert texts(press(client, form, "Save"), ".notice")[0] == "That is no longer on your list."
    assert rows(reader) == [("interest", "galaxy formation", "best", [])]


def test_subjects_and_topics_stay_in_the_columns_that_programs_read(reader, client):
    add(client, text="knots, prime numbers", without="ropes")
    add(client, kind="topic", topic=(topic := Topic.objects.first()).name)
    reader.refresh_from_db()
    assert (reader.interests, list(reader.topics.all())) == (["galaxy formation", "knots", "prime numbers"], [topic])
    form = client.get(address_of(client.get(LIST), "knots"))
    assert [texts(press(client, form, "Save", text="braids"), ".notice")[0] for _ in range(2)] == ["Saved."] * 2
    change_preferences(reader, {"interests": ["braids"], "topics": []})
    assert rows(reader) == [("interest", "braids", "best", ["ropes"])]
    assert Followed.objects.count() == 1


def test_saving_the_settings_leaves_the_list_alone(reader, client):
    change_preferences(reader, {"mutes": ["survey"], "topics": [Topic.objects.first().pk]})
    before = rows(reader)
    press(client, client.get("/me/settings"), "Save", hour="9")
    assert (rows(reader), reader.mutes, reader.hour) == (before, ["survey"], 9)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"kind": "search", "text": "journal:nature graphene"}, "journal:"),
        ({"kind": "search", "text": "dark NEAR matter"}, "NEAR"),
        ({"kind": "search", "text": "knots cat:cs.XY"}, "cs.XY"),
        ({"kind": "author", "text": "Ada Lovelace, Charles Babbage"}, "one author's name"),
        ({"text": "not LLMs"}, "Never show me"),
        ({"text": "knots", "without": '"ropes" OR'}, "OR"),
        ({"text": "knots", "amount": "lots"}, "amount"),
        ({"text": ", ".join(f"knot {number}" for number in range(20))}, "20 interests at most"),
        ({"kind": "topic", "topic": "Alchemy"}, "no topic"),
    ],
)
def test_what_cannot_be_followed_is_refused_by_name_and_nothing_is_lost(reader, client, typed, cause):
    page = add(client, **typed)
    assert (page.status_code, cause in texts(page, ".error")[0]) == (400, True)
    assert texts(page, "#text") == [typed.get("text", "")]
    assert texts(page, "#rows .title") == ["galaxy formation"]


def test_never_show_me_takes_a_list_and_gives_each_entry_back(reader, client):
    change_preferences(reader, {"interests": ["dark matter", "not haloes"]})
    page = press(client, client.get(LIST), "Add", never="axion; cs.CV")
    assert texts(page, "#never li p:first-child") == ["axion", "cs.CV", "not haloes"]
    for entry in ("axion", "not haloes", "not haloes"):
        client.post(f"{LIST}/never", {"remove": entry})
    reader.refresh_from_db()
    assert (reader.mutes, reader.interests) == (["cs.CV"], ["dark matter"])


def test_the_reader_chooses_among_namesakes(reader, client):
    others = [f"Wei {family}" for family in ("Li", "Xu", "Wu", "Hu")] + [
        f"{given} Wang" for given in ("Lei", "Bo", "Qi", "Yu")
    ]
    make_paper("2603.70000", "Knots", authors=tuple(others))
    with_coauthor = {"Tusks": "Ib Rosmar", "Ivory": "Ib Rosmar", "Primes": "Una Tally"}
    papers = [
        make_paper(f"2603.7100{number}", title, authors=("Wei Wang", coauthor))
        for number, (title, coauthor) in enumerate(with_coauthor.items())
    ]
    warm_up()
    trial = client.post(LIST, {"kind": "author", "text": "Wei Wang", "amount": "every"})
    first, second, anyone = texts(trial, ".namesakes label")
    assert ("2 papers" in first, "Primes" in second, anyone) == (True, True, "Anyone of that name")
    for paper in papers:
        press(client, trial, "Follow", namesake=paper.key)
    press(client, trial, "Follow", namesake="anyone")
    found, _ = list_with_matches(reader, WEEK)
    ids = [paper.pk for paper in papers]
    assert [sorted(one.paper_ids) for one in found[1:]] == [ids[:2], ids[2:], ids]


def test_a_search_for_exact_words_is_followed_as_it_was_typed(reader, client):
    press(client, client.get("/search", {"q": '"dark matter" -"the axion"'}), "Follow")
    assert rows(reader)[1] == ("search", '"dark matter" -"the axion"', "best", [])


def test_the_api_has_the_list_and_the_older_routes_see_its_watches(reader):
    call = caller("other@example.org")
    row = call("POST", "/me/following", kind="search", text="dark matter", without=["axion"]).json()
    assert (row["amount"], row["watch_id"], call("GET", "/me/watches").json()["count"]) == ("best", None, 0)
    row = call("PATCH", f"/me/following/{row['key']}", amount="same_day").json()
    [watch] = call("GET", "/me/watches").json()["items"]
    assert (watch["id"], watch["is_same_day"], row["without"]) == (row["watch_id"], True, ["axion"])
    assert caller("third@example.org")("DELETE", f"/me/following/{row['key']}").status_code == 404
    for one in call("GET", "/me/following").json()["items"]:
        assert call("DELETE", f"/me/following/{one['key']}").status_code == 204
    assert call("GET", "/me/interests").json()["interests"] == call("GET", "/me/following").json()["items"] == []


def test_the_admin_saves_a_reader_who_follows_anyone_of_a_name(reader, client, admin_client):
    add(client, kind="author", text="Zoë Odobenus", amount="every")
    page = admin_client.get(f"/admin/accounts/subscriber/{reader.pk}/change/")
    form = lxml.html.fromstring(page.text).get_element_by_id("subscriber_form")
    assert (
        admin_client.post(page.wsgi_request.path, dict(form.form_values()) | {"interests": "knots"}).status_code == 302
    )
    assert rows(reader) == [("interest", "knots", "best", []), ("author", "Zoë Odobenus", "every", [])]
