"""A collection as a row of Following."""

import json
import zipfile
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import Subscriber
from digest.backup.writing import write_backup
from digest.editions.alerts import queue_alerts
from digest.editions.composing import compose_all
from digest.editions.operator_previews import write_test
from digest.editions.picking import picks_now
from digest.editions.why_not import explain
from digest.feedback.models import Followed
from digest.following.editing import add_row
from digest.following.matches import rows_with_matches
from digest.following.typed_rows import unsaved_collection_row
from digest.jobs.mailing import WRITERS
from digest.membership import personal_data
from digest.outbox.sender import drain
from digest.papers.catalogue import WEEK
from digest.reading_list.collecting import collect, rename, take_out
from digest.reading_list.models import Collection
from digest.recommend import Profile, recommend
from digest.watches.catching import CHECKING, check_next_watches
from tests.api.test_api import caller
from tests.support.collected import ABSTRACTS, collect_a_copy, make_collection, papers_on
from tests.support.factories import latest_picks, make_reader, send_digests
from tests.support.pages import press, texts, titles
from tests.support.readers import sign_in

TUSKS, KNOTS = ABSTRACTS


@pytest.fixture
def reader(sample_papers):
    return make_reader(interests=[], papers_per_digest=3, trending_dial=0)


def follow(collection, amount="best", without=()):
    return add_row(unsaved_collection_row(collection, amount, without))


def mail_text(smtp):
    return " ".join(" ".join(one.get_body(("plain",)).get_content() for one in smtp.messages).split())


def caught(row):
    while check_next_watches():
        continue
    return {catch.paper for catch in row.catches.all()}


def test_the_best_few_serve_both_subjects_and_leave_out_what_is_collected(reader, smtp):
    tusks, knots = papers_on(TUSKS, 8), papers_on(KNOTS, 2)
    follow(make_collection(reader, [*tusks[:2], knots[0]]))
    shown = picks_now(reader)
    assert {pick.why for pick in shown} == {"Like the papers in “Thesis”"}
    send_digests()
    sent = {pick.paper for pick in latest_picks(reader)}
    assert sent == {pick.paper for pick in shown}
    assert knots[1] in sent
    assert sent & set(tusks[2:])
    assert sent <= {*tusks[2:], knots[1]}
    assert "more like “thesis”" in mail_text(smtp).lower()
    assert explain(reader, tusks[0].key).heading == "You have collected it"
    assert "it matches your collection “Thesis”" in explain(reader, min(set(tusks[2:]) - sent, key=str).key).text


def test_a_collection_that_is_not_followed_changes_no_pick(reader):
    def ranking():
        [found] = recommend([Profile(reader_id=reader.pk, interests=["walrus tusks"])], rank_all=True)
        return [(one.paper.pk, one.score) for one in found], [pick.paper for pick in picks_now(reader)]

    papers = papers_on(TUSKS, 3) + papers_on(KNOTS, 3)
    before = ranking()
    make_collection(reader, papers[2:5])
    assert ranking() == before


@pytest.mark.parametrize("amount", ["best", "every", "same_day"])
def test_mail_names_the_collection_and_none_of_its_imported_papers_or_notes(reader, smtp, amount):
    collection = make_collection(reader)
    collect_a_copy(collection, "Secretword on walrus tusks", ABSTRACTS[TUSKS], note="Secretword")
    follow(collection, amount, ["Baffin"])
    wanted, unwanted = papers_on(TUSKS, 2)
    check_next_watches()
    preview = write_test(reader.email)
    queue_alerts()
    send_digests()
    assert wanted.title in mail_text(smtp)
    assert wanted.title in preview.text
    assert unwanted.title not in mail_text(smtp)
    assert "more like “thesis”" in mail_text(smtp).lower()
    assert "secretword" not in (mail_text(smtp) + repr(preview)).lower()


def test_a_watch_follows_its_collection_as_that_changes(reader):
    [tusk], [knot] = papers_on(TUSKS, 1), papers_on(KNOTS, 1)
    row = follow(collection := make_collection(reader, [tusk]), "every")
    tusks, knots = papers_on(TUSKS, 2), papers_on(KNOTS, 2)
    assert (caught(row), CHECKING.due()) == (set(tusks), False)
    collect(reader.pk, [knot, tusks[0]], [collection.pk])
    assert CHECKING.due()
    assert caught(row) == {tusks[1], *knots}
    take_out(collection, [tusk, tusks[0]])
    assert caught(row) == set(knots)
    take_out(collection, [knot])
    [matched] = rows_with_matches(reader, [row], WEEK)
    assert (caught(row), matched.paper_ids, CHECKING.due()) == (set(), [], False)
    assert "is empty" in matched.remarks[0]


@pytest.mark.parametrize("amount", ["best", "every"])
def test_mail_that_waits_goes_by_the_collection_as_it_is_then(reader, smtp, clock, amount):
    readers = [reader, make_reader("b@example.org", []), make_reader("c@example.org", [])]
    [old] = papers_on(TUSKS, 1)
    renamed, emptied, deleted = (make_collection(one, [old]) for one in readers)
    for collection in (renamed, emptied, deleted):
        follow(collection, amount)
    [new] = papers_on(TUSKS, 1)
    compose_all(True)
    assert all(new in {pick.paper for pick in latest_picks(one)} for one in readers)
    rename(renamed, "Ivory")
    take_out(emptied, [old])
    deleted.delete()
    check_next_watches()
    clock.shift(timedelta(minutes=1))
    compose_all()
    drain(WRITERS)
    assert [message["To"] for message in smtp.messages] == [reader.email]
    assert ("“ivory”" in mail_text(smtp).lower(), "thesis" in mail_text(smtp).lower()) == (True, False)
    assert Followed.objects.count() == 2


def test_a_batch_takes_three_more_queries_however_many_collections_it_follows(reader):
    def queries():
        recommend(profiles)
        with CaptureQueriesContext(connection) as asked:
            recommend(profiles)
        return len(asked)

    papers = papers_on(TUSKS, 8)
    readers = [reader, make_reader("b@example.org"), make_reader("c@example.org")]
    profiles = [Profile(reader_id=one.pk, interests=["galaxy formation"]) for one in readers]
    with_none = queries()
    for number, one in enumerate(readers):
        follow(collection := make_collection(one, papers[number : number + 3]))
        collect_a_copy(collection, "On ivory", "")
    assert queries() == with_none + 3


def test_it_is_followed_from_its_own_page_or_from_the_form(reader, client):
    papers = papers_on(TUSKS, 3)
    collection = make_collection(reader, papers[:1], "<b>Thesis</b>")
    address = f"/me/collections/{collection.pk}/follow"
    assert sign_in(client, make_reader("b@example.org")).post(address).status_code == 404
    assert "A collection" not in texts(client.get("/me/following"), ".chip")
    form = sign_in(client, reader).get(address)
    assert (set(titles(form)), Followed.objects.count()) == ({papers[1].title, papers[2].title}, 0)
    refused = press(client, form, "Follow", without='"ice" OR')
    assert (refused.status_code, texts(refused, "#without")) == (400, ['"ice" OR'])
    press(client, form, "Follow", amount="every")
    page = press(client, form, "Follow")
    assert "More like “<b>Thesis</b>” A collection · every match · 2 papers last week" in texts(page, "#rows li")[0]
    assert client.get(address).url == f"/me/following/{Followed.objects.get().key}"

    other = make_collection(reader, papers[1:], "Ivory")
    trial = press(client, client.get("/me/following"), "See what it matches", kind="collection", collection="Ivory")
    assert titles(trial) == [papers[0].title]
    assert len(texts(press(client, trial, "Follow"), "#rows li")) == 2
    other.delete()
    assert "no collection of that name" in texts(press(client, trial, "Follow"), ".error")[0]
    client.post(f"/me/following/{Followed.objects.get().key}/remove")
    assert (Followed.objects.count(), collection.collected.count()) == (0, 1)


def test_the_api_the_export_and_erasure_have_it(sample_papers):
    call = caller()
    reader = Subscriber.objects.get()
    make_collection(reader, papers_on(TUSKS, 3)[:1])
    row = call("POST", "/me/following", kind="collection", text="thesis", amount="every").json()
    assert (row["kind"], row["text"], row["last_week"]) == ("collection", "Thesis", 2)
    assert caller("b@example.org")("POST", "/me/following", kind="collection", text="Thesis").status_code in (400, 422)
    assert call("GET", "/me/watches").json()["items"] == []
    exported = {"kind": "collection", "text": "Thesis", "amount": "every", "without": []}
    assert exported in personal_data.export(reader)["following"]
    personal_data.erase(reader)
    assert (Followed.objects.count(), Collection.objects.count()) == (0, 0)


def test_a_backup_holds_the_row(transactional_db, tmp_path):
    collection = make_collection(make_reader())
    follow(collection, "every")
    write_backup(tmp_path / "site.zip")
    with zipfile.ZipFile(tmp_path / "site.zip") as backup:
        columns = json.loads(backup.read("manifest.json"))["tables"]["watches_watch"]["columns"]
        row = dict(zip(columns, json.loads(backup.read("tables/watches_watch.jsonl")), strict=True))
    assert (row["kind"], row["collection_id"]) == ("collection", collection.pk)
