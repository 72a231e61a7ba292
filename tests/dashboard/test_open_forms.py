"""A page of the admin that was left open takes back no newer work."""

from collections import defaultdict

import lxml.html
import pytest
from django.contrib import admin
from django.contrib.auth.models import Group, User

from accounts.models import Subscriber, Topic
from digest.dashboard.open_forms import ChangesOnlyAdmin
from digest.editions import pins_and_notes
from digest.editions.models import Note
from digest.feedback.followed_authors import follow_author
from digest.feedback.models import Follow
from digest.papers.models import JournalFeed, Mark
from tests.support.factories import make_paper, make_reader
from tests.support.pages import press


def page_of(client, row):
    return client.get(f"/admin/{row._meta.app_label}/{row._meta.model_name}/{row.pk}/change/")


def save(client, page, status=302, **typed):
    [form] = lxml.html.fromstring(page.text).cssselect("form[id$=_form]")
    values = defaultdict(list)
    for name, value in form.form_values():
        values[name].append(value)
    answer = client.post(page.wsgi_request.path, {**values, **typed})
    assert answer.status_code == status
    return answer


def test_every_editable_page_has_the_mechanism(admin_client):
    request = admin_client.get("/admin/").wsgi_request
    editable = [one for one in admin.site._registry.values() if one.has_change_permission(request)]
    assert {isinstance(one, ChangesOnlyAdmin) for one in editable} == {True}


def test_a_subscribers_page_saves_only_its_own_changes_even_after_an_error(db, clock, admin_client):
    kept, dropped_here, dropped_there, added_here, added_there = Topic.objects.values_list("pk", flat=True)[:5]
    reader = make_reader(interests=["knots", "ropes", "nets"])
    reader.topics.set([kept, dropped_here, dropped_there])
    page = page_of(admin_client, reader)
    Subscriber.objects.update(interests=["knots", "ropes", "sails"], mutes=["cs.CV"], hour=20, is_compact=True)
    reader.topics.set([kept, dropped_here, added_there])
    typed = {"interests": "knots\r\nnets\r\noars", "topics": [kept, dropped_there, added_here], "name": "Ada"}
    refused = save(admin_client, page, 200, timezone="Nowhere", **typed)
    assert not lxml.html.fromstring(refused.text).cssselect("[disabled]")
    save(admin_client, refused, timezone="Asia/Tokyo")
    reader.refresh_from_db()
    assert (reader.name, reader.timezone, reader.hour, reader.is_compact) == ("Ada", "Asia/Tokyo", 20, True)
    assert (reader.interests, reader.mutes) == (["knots", "oars", "sails"], ["cs.CV"])
    assert {topic.pk for topic in reader.topics.all()} == {kept, added_here, added_there}


def test_followed_authors_keep_what_became_of_them_meanwhile(db, clock, admin_client):
    names = ["Ada Abel", "Bo Brandt", "Cy Chen", "Di Dorn", "Ed Egan"]
    reader, paper = make_reader(), make_paper("2603.00001", "Knots", authors=names)
    gone, edited, _ = (follow_author(reader.pk, paper, name) for name in names[:3])
    page = page_of(admin_client, reader)
    gone.delete()
    Follow.objects.filter(pk=edited.pk).update(text="Di Dorn")
    follow_author(reader.pk, paper, "Ed Egan")
    save(admin_client, page, **{"follows-2-DELETE": "on"})
    assert sorted(follow.name for follow in Follow.objects.all()) == ["Di Dorn", "Ed Egan"]


@pytest.mark.parametrize(
    ("make", "meanwhile", "typed"),
    [
        (Topic.objects.first, {"keywords": "knots", "categories": ""}, {"field": "Crafts"}),
        (
            lambda: JournalFeed.objects.create(name="Old", url="http://127.0.0.1:1/old"),
            {"is_on": False, "url": "http://127.0.0.1:1/new"},
            {"name": "New"},
        ),
        (
            lambda: User.objects.create_user("editor", is_staff=True),
            {"is_staff": False, "date_joined": "2020-01-02T03:04:05Z"},
            {"first_name": "Ada"},
        ),
        (Group.objects.first, {"name": "Curator"}, {}),
    ],
)
def test_the_other_pages_do_the_same(db, admin_client, make, meanwhile, typed):
    row = make()
    page = page_of(admin_client, row)
    same = type(row).objects.filter(pk=row.pk)
    same.update(**meanwhile)
    save(admin_client, page, **typed)
    assert same.filter(**meanwhile, **typed).exists()


def test_a_right_that_was_taken_away_meanwhile_does_not_return(db, admin_client):
    user = User.objects.create_user("editor")
    user.groups.set(Group.objects.all())
    page = page_of(admin_client, user)
    user.groups.clear()
    save(admin_client, page)
    assert not user.groups.exists()


@pytest.fixture
def old_dashboard(db, clock, admin_client):
    pins_and_notes.add_note("First")
    page = admin_client.get("/admin/")
    pins_and_notes.add_note("Second")
    return page


def test_an_untouched_note_overwrites_nothing(old_dashboard, admin_client):
    press(admin_client, old_dashboard, "Save a correction")
    assert pins_and_notes.current_note().text == "Second"


@pytest.mark.parametrize(
    ("button", "agreement", "result"), [("Save a correction", "Use mine", "Mine"), ("Withdraw", "Withdraw it", None)]
)
def test_a_newer_note_is_shown_before_it_is_changed(old_dashboard, admin_client, button, agreement, result):
    question = press(admin_client, old_dashboard, button, text="Mine")
    assert ("It now reads: Second" in question.text, pins_and_notes.current_note().text) == (True, "Second")
    press(admin_client, question, agreement)
    assert getattr(pins_and_notes.current_note(), "text", None) == result


def test_a_note_that_is_sent_twice_is_added_once(db, clock, admin_client):
    page = admin_client.get("/admin/")
    for _ in range(2):
        press(admin_client, page, "Add to the next edition", text="Seminar")
    assert Note.objects.count() == 1


def test_unpinning_in_an_old_tab_leaves_a_paper_hidden(db, clock, admin_client):
    pins_and_notes.pin(paper := make_paper("2603.00001", "Knots"))
    page = admin_client.get("/admin/")
    pins_and_notes.hide(paper)
    assert "Left unchanged, because not pinned: 1 paper." in press(admin_client, page, "Unpin").text
    assert Mark.objects.get().kind == "hidden"
    pins_and_notes.pin(paper)
    assert ("1 paper unpinned." in press(admin_client, page, "Unpin").text, Mark.objects.count()) == (True, 0)


@pytest.mark.parametrize(("action", "left"), [("unpin", ["hidden"]), ("unhide", ["pinned"]), ("unmark", [])])
def test_the_list_of_papers_takes_off_one_kind_of_mark(db, clock, admin_client, action, left):
    pins_and_notes.pin(pinned := make_paper("2603.00001", "Knots"))
    pins_and_notes.hide(hidden := make_paper("2603.00002", "Ropes"))
    assert (f'value="{action}"' in admin_client.get("/admin/papers/paper/").text) == (action != "unmark")
    admin_client.post("/admin/papers/paper/", {"action": action, "_selected_action": [pinned.pk, hidden.pk]})
    assert [mark.kind for mark in Mark.objects.all()] == left


def test_no_form_that_carries_its_first_values_lets_the_browser_restore_typing(db, clock, admin_client):
    reader = make_reader()
    follow_author(reader.pk, make_paper("2603.00001", "Knots", authors=["Ada Abel"]), "Ada Abel")
    feed = JournalFeed.objects.create(name="Old", url="http://127.0.0.1:1/old")
    rows = [reader, feed, Topic.objects.first(), User.objects.first(), Group.objects.first()]
    for page in [admin_client.get("/admin/"), *(page_of(admin_client, row) for row in rows)]:
        [form] = lxml.html.fromstring(page.text).xpath("//form[.//*[@name='was']]")
        typed = form.cssselect("textarea, select, input:not([type=hidden]):not([type=submit])")
        assert [one.name for one in typed if one.get("autocomplete", form.get("autocomplete")) != "off"] == []
