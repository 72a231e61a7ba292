import json
import re
import zipfile

import pytest
from django.test import Client
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from digest.backup.writing import write_backup
from digest.editions.picking import picks_now
from digest.feedback.models import Followed, Vote
from digest.following.editing import add_row
from digest.following.typed_rows import unsaved_collection_row
from digest.membership.api_tokens import make_api_token
from digest.membership.personal_data import erase, export
from digest.papers.models import Paper
from digest.reading_list.collecting import collect, collection_named
from digest.reading_list.entries import paper_of_button
from digest.reading_list.models import Collected, Collection, Copy, Saved, VoteWords
from digest.reading_list.saving import annotate
from digest.references import markdown
from digest.references.bibtex_export import PaperReference
from digest.references.reading import read_library
from digest.trends.renown import update_renown
from tests.reading_list.test_one_list import LIST, import_braids
from tests.support.factories import add_to_library, make_reader, send_digests
from tests.support.pages import address_of, press, texts, titles
from tests.support.readers import sign_in

HTMX = {"HX-Request": "true"}


def places():
    return sorted(Collected.objects.values_list("collection__name", "saved__paper__key"))


def test_one_paper_goes_into_several_collections_and_an_old_tab_undoes_nothing(reader, knots, client):
    first, second = (collection_named(reader.pk, name).pk for name in "AB")
    form = client.get(address_of(client.get(f"/papers/{knots.key}"), "Collect"))
    for _ in range(2):
        page = press(client, form, "Keep", collection=[first], new=" C ", note="Ask Jo")
    assert (page.wsgi_request.path, texts(page, ".kept li")) == (f"/papers/{knots.key}", ["A", "C"])
    assert texts(press(client, form, "Keep", collection=[second]), ".kept li, .own-note span") == [*"ABC", "Ask Jo"]
    press(client, client.get(f"/me/collect/{knots.pk}"), "Keep", collection=[second])
    assert places() == [("B", knots.key)]


def test_a_refused_form_changes_nothing_and_keeps_what_was_typed(reader, knots, client, monkeypatch):
    gone = collection_named(make_reader("other@example.org").pk, "Theirs").pk
    form = {"collection": gone, "new": "Mine", "note": "Ask Jo"}
    answer = client.post(f"/me/collect/{knots.pk}", form, headers=HTMX)
    assert (texts(answer, "textarea"), 'value="Mine"' in answer.text) == (["Ask Jo"], True)
    assert "Theirs" not in answer.text
    monkeypatch.setattr("digest.reading_list.saving.MAX_SAVED", 0)
    assert "may hold 0 papers" in client.post(f"/me/collect/{knots.pk}", form | {"collection": ""}).text
    assert (Saved.objects.count(), reader.collections.count()) == (0, 0)


def test_ticked_papers_go_into_collections_and_out_again(reader, knots, ropes, client):
    first = collection_named(reader.pk, "A")
    form = {"ticked": [knots.pk, ropes.pk], "collection": first.pk, "new": "B"}
    answer = client.post("/me/collect", form, headers=HTMX)
    assert (texts(answer, ".done"), len(places())) == (["Collected 2 papers in “A” and “B”."], 4)
    page = press(client, client.get(f"/me/collections/{first.pk}"), "Take out of this collection", ticked=knots.pk)
    assert (titles(page), Saved.objects.count()) == ([ropes.title], 2)
    refusals = {
        "Tick the papers": {"new": "C"},
        "Choose a collection": {"ticked": knots.pk},
        "no longer here": {"ticked": [knots.pk, "like-9"], "new": "C"},
        "100 papers at once": {"ticked": [knots.pk] * 101, "new": "C"},
    }
    for why, form in refusals.items():
        assert why in texts(client.post("/me/collect", form, headers=HTMX), ".error")[0]
    assert len(places()) == 3


def test_without_javascript_a_refusal_keeps_the_ticks_and_a_long_note(reader, knots, ropes, client):
    again = press(client, client.get("/search?q=knots"), "Collect", ticked=[knots.pk, ropes.pk])
    ticked = re.findall(r'name="ticked" value="(\d+)"[^>]* checked', again.text)
    assert "Choose a collection" in again.text
    assert (press(client, again, "Collect", new="A", ticked=ticked).wsgi_request.path, len(places())) == ("/search", 2)
    refused = press(client, client.get(f"/me/collect/{knots.pk}"), "Keep", note="x" * 2_500)
    assert ("has 2,500" in refused.text, texts(refused, "textarea")) == (True, ["x" * 2_500])


def test_unsaving_never_drops_a_collection_unseen_and_can_be_undone(reader, knots, client):
    annotate(reader.pk, knots, is_read=True)
    old_card, old_form = client.get(f"/papers/{knots.key}"), client.get(f"/me/collect/{knots.pk}")
    collect(reader.pk, [knots], [], "A")
    for page, button in ((old_card, "Saved"), (old_form, "Unsave")):
        assert "in a collection" in texts(press(client, page, button), ".error")[0]
    removed = press(client, client.get(f"/me/collect/{knots.pk}"), "Unsave", note="Just typed")
    assert not Saved.objects.exists()
    press(client, removed, "Put it back")
    assert (places(), *Saved.objects.values_list("is_read", "note")) == ([("A", knots.key)], (True, "Just typed"))


def test_names_are_unique_whatever_their_case_and_limited(reader, client, monkeypatch):
    for name in ("Étude", "éTUDE", "Part 10", "part 2"):
        page = press(client, client.get("/me/collections"), "Create", name=name)
    assert texts(client.get("/me/collections"), ".collections .title") == ["part 2", "Part 10", "Étude"]
    form = client.get(address_of(page, "Rename or delete"))
    for name, why in (("ÉTUDE", "“Étude” already"), (" \u200b", "a name"), ("x" * 81, "80 characters")):
        assert why in texts(press(client, form, "Rename", name=name), ".error")[0]
    assert texts(press(client, form, "Rename", name="<b>other"), "h1") == ["<b>other"]
    monkeypatch.setattr("digest.reading_list.collecting.MAX_COLLECTIONS", 2)
    assert "may have 2 collections" in client.post("/me/collections", {"name": "Third"}).text


def test_deleting_asks_first_names_the_followed_row_and_keeps_the_papers(reader, knots, client):
    [collection] = collect(reader.pk, [knots], [], "A")
    add_row(unsaved_collection_row(collection, "best"))
    question = client.get(f"/me/collections/{collection.pk}/delete")
    assert ("row of Following" in question.text, Collection.objects.count()) == (True, 1)
    for _ in range(2):
        assert press(client, question, "Delete the collection").status_code == 200
    assert [model.objects.count() for model in (Collection, Followed, Saved)] == [0, 0, 1]


def test_nobody_else_sees_or_changes_a_collection(reader, knots, client, mailoutbox):
    send_digests()
    _, braids = import_braids(reader)
    [collection] = collect(reader.pk, [knots, braids], [], "Secret")
    annotate(reader.pk, knots, note="Secret")
    holder = Client()
    saved = holder.post(next(word for word in mailoutbox[0].body.split() if word.endswith("/1/save")))
    assert "Secret" not in saved.text
    assert holder.get(address_of(saved, "Collect")).url.startswith("/sign-in?next=%2Fme%2Fcollect")
    other = sign_in(Client(), make_reader("other@example.org"))
    own = f"/me/collections/{collection.pk}"
    for path in (own, f"{own}.md", f"{own}/rename", f"{LIST}?collection={collection.pk}", f"/me/collect/{braids.pk}"):
        assert other.get(path).status_code == 404
    other.post(f"{own}/delete")
    other.post("/me/collect", {"ticked": knots.pk, "within": collection.pk, "take_out": "1"})
    assert Collected.objects.count() == 2


def test_saving_and_collecting_teach_the_ranker_nothing(sample_papers):
    reader = make_reader()
    before = [(pick.paper.pk, pick.why) for pick in picks_now(reader)]
    papers = list(Paper.objects.order_by("pk")[::4])
    collect(reader.pk, papers, [], "Others")
    annotate(reader.pk, papers[0], is_read=True, note="robots")
    assert before
    assert ([(pick.paper.pk, pick.why) for pick in picks_now(reader)], Vote.objects.count()) == (before, 0)


def test_collecting_from_a_library_makes_no_paper_trend(reader, knots):
    for number in range(3):
        add_to_library(one := make_reader(f"{number}@example.org"), knots.key)
        collect(one.pk, [knots, import_braids(one)[1]], [], "Mine")
    update_renown()
    assert Paper.objects.get().admirers is None


@pytest.mark.parametrize("label", ["BibTeX", "RIS", "Markdown"])
def test_an_export_has_the_filtered_papers_with_their_notes_and_imports_again(reader, knots, ropes, client, label):
    _, braids = import_braids(reader)
    annotate(reader.pk, braids, note="For Jo\n## Not a paper\n@misc{x, title={Nor this}}\nTY  - JOUR")
    annotate(reader.pk, ropes)
    [collection] = collect(reader.pk, [knots, braids], [], "At sea")
    for path in (f"/me/collections/{collection.pk}", f"{LIST}?q=plaits OR sailors"):
        file = client.get(address_of(client.get(path), label))
        found = {(entry.title, entry.key) for entry in read_library("download.txt", file.content)}
        assert (found, "For Jo" in file.text) == ({(knots.title, knots.key), ("Braids at sea", "")}, True)


def test_a_paper_without_an_id_has_one_key_in_every_export_and_its_released_key_among_the_likes(reader, client):
    add_to_library(reader, "Braids at sea\nBraids on land")

    def keys(path):
        return set(re.findall(r"@misc\{(.*),", client.get(path).text))

    at_sea, on_land = (keys(f"{LIST}.bib?kind=imported&q={word}") for word in ("sea", "land"))
    assert (len(at_sea | on_land), keys(f"{LIST}.bib?kind=imported")) == (2, at_sea | on_land)
    assert keys("/me/likes.bib") == {"braids", "braids-2"}


SIGNS = st.text("ab1 \\`*_[]()<>#|~&$!-+=.:\n", max_size=20)


@given(SIGNS, SIGNS)
def test_markdown_keeps_any_title_and_note_as_text(title, note):
    title = " ".join(f"On {title}".split())
    text = markdown.to_markdown("A list", [PaperReference(title=title, key="2603.00001", annotation=note)])
    tags = set(re.findall(r"<(\w+)", MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)))
    assert tags <= {"h1", "h2", "a", "blockquote", "p", "br"}
    [entry] = markdown.read(text)
    assert entry.key == "2603.00001"
    # The importer takes tags and entities out of any title.
    assert entry.title == title or {"<", "&"} & set(title)


def test_the_api_lists_collects_and_exports(reader, knots, client):
    _, braids = import_braids(reader)
    headers = {"Authorization": f"Bearer {make_api_token(reader, 'Script', may_write=True)}"}

    def call(method, path, **body):
        body = {"data": body, "content_type": "application/json"} if body else {}
        return getattr(Client(), method)(f"/api/v1/me/{path}", headers=headers, **body)

    own = f"collections/{(number := call('post', 'collections', name='A').json()['id'])}"
    refused = call("post", f"{own}/papers", paper_ids=[knots.key, "like-999"])
    assert (refused.status_code, "“like-999”" in refused.json()["detail"]) == (404, True)
    assert call("post", f"{own}/papers", paper_ids=[knots.key, braids.pk]).json()["count"] == 2
    assert call("put", f"papers/{braids.pk}", note="For Jo").json()["collections"] == [number]
    [found] = call("get", f"papers?q=jo&kind=imported&has_note=true&collection={number}").json()["items"]
    assert (found["id"], found["paper"], found["is_read"], found["venue"]) == (braids.pk, None, None, "Naval Review")
    assert [one["paper"]["id"] for one in call("get", "reading-list").json()["items"]] == [knots.key]
    assert call("patch", own, name="B").json()["name"] == "B"
    assert "# B" in call("get", f"export?format=md&collection={number}").text
    assert "in a collection" in call("delete", f"reading-list/{knots.key}").json()["detail"]
    assert call("delete", f"reading-list/{knots.key}?from_collections=true").status_code == 204
    call("delete", f"{own}/papers/{braids.pk}")
    assert [one["count"] for one in call("get", "collections").json()["items"]] == [0]
    assert (call("delete", own).status_code, Collection.objects.count(), Saved.objects.count()) == (204, 0, 1)


def test_all_of_it_is_in_the_readers_export_and_erasure_and_the_backup(transactional_db, reader, knots, tmp_path):
    _, braids = import_braids(reader)
    [collection] = collect(reader.pk, [knots, braids], [], "At sea")
    add_row(unsaved_collection_row(collection, "every"))
    annotate(reader.pk, paper_of_button(reader.pk, braids.pk), note="For Jo")
    data = export(reader)
    assert [one["title"] for one in data["collections"][0]["papers"]] == [knots.title, "Braids at sea"]
    assert (data["reading_list"][1]["note"], data["reading_list"][1]["copy"]["abstract"]) == ("For Jo", "On plaits.")
    assert data["following"][-1]["text"] == data["watches"][0]["text"] == "At sea"
    write_backup(tmp_path / "site.zip")
    with zipfile.ZipFile(tmp_path / "site.zip") as backup:
        tables = json.loads(backup.read("manifest.json"))["tables"]
    assert [tables[model._meta.db_table]["rows"] for model in (Collection, Collected, Saved, Copy)] == [1, 2, 2, 1]
    erase(reader)
    assert not any(model.objects.exists() for model in (Collection, Collected, Saved, Copy, VoteWords))
