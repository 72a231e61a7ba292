import stat

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Permission, User

from accounts.models import Subscriber, Topic
from digest.feedback.models import Follow
from digest.outbox import local_mailbox
from digest.outbox.models import Delivery
from digest.papers.models import Paper
from digest.told.models import Edition
from tests.support.factories import make_delivery, make_reader, send_digests


@pytest.fixture
def reader(sample_papers, settings):
    settings.EMAIL_BACKEND = "digest.outbox.local_mailbox.MailboxBackend"
    reader = make_reader()
    send_digests()
    return reader


def test_every_list_and_its_first_row_open(reader, admin_client):
    listed = [model for model in apps.get_models() if admin.site.is_registered(model)]
    assert {"Subscriber", "Paper", "Edition", "Delivery"} <= {model.__name__ for model in listed}
    for model in listed:
        path = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        assert (
            admin_client.get(path, {"q": "a"} if admin.site.get_model_admin(model).search_fields else {}).status_code
            == 200
        )
        if row := model.objects.first():
            assert admin_client.get(f"{path}{row.pk}/change/").status_code == 200
    assert "1 active" in admin_client.get("/admin/").text


def test_every_search_tests_a_repeated_word_once(reader, admin_client):
    # Django's own lists, of staff and groups, have only a few rows.
    ours = [model for model in apps.get_models() if admin.site.is_registered(model) and model._meta.app_label != "auth"]
    for model in (model for model in ours if admin.site.get_model_admin(model).search_fields):
        path = f"/admin/{model._meta.app_label}/{model._meta.model_name}/"
        once, often = (admin_client.get(path, {"q": "a " * times}).context["cl"].queryset for times in (1, 500))
        assert str(often.query) == str(once.query)


def test_editing_a_reader_moves_their_due_time_and_can_follow_an_author(reader, admin_client):
    paper = Paper.objects.first()
    form = {"interests": "knots\nlinks", "mutes": "cs.CV", "trending_dial": 0, "papers_per_digest": 5}
    form |= {"frequency": "weekly", "weekday": 1, "hour": 6, "timezone": "asia/tokyo"}
    form |= {"follows-TOTAL_FORMS": 1, "follows-INITIAL_FORMS": 0, "follows-0-paper": paper.pk}
    path = f"/admin/accounts/subscriber/{reader.pk}/change/"
    assert "not an author" in admin_client.post(path, {**form, "follows-0-name": "Nobody"}).text
    assert admin_client.post(path, {**form, "follows-0-name": paper.authors[0].upper()}).status_code == 302
    reader.refresh_from_db()
    assert (reader.interests, reader.mutes) == (["knots", "links"], ["cs.CV"])
    assert reader.next_due_at.isoformat() == "2026-03-30T21:00:00+00:00"
    assert Follow.objects.values_list("name", "title").get() == (paper.authors[0], paper.title)


def test_a_subscriber_can_be_deleted_with_their_editions(reader, admin_client):
    admin_client.post(f"/admin/accounts/subscriber/{reader.pk}/delete/", {"post": "yes"})
    assert (Subscriber.objects.count(), Edition.objects.count()) == (0, 0)


def test_only_the_operator_can_open_the_local_mailbox(reader, admin_client, client):
    [name] = local_mailbox.message_names()
    paths = ["/admin/mailbox/", f"/admin/mailbox/{name}/"]
    assert all("reader@example.org" in admin_client.get(path).text for path in paths)
    assert admin_client.get("/admin/mailbox/..%2Fsecret_key/").status_code == 404
    assert {client.get(path).status_code for path in paths} == {302}
    client.force_login(User.objects.create_user("staff", is_staff=True))
    assert {client.get(path).status_code for path in paths} == {403}
    assert [
        stat.S_IMODE(path.stat().st_mode) for path in (local_mailbox.folder(), *local_mailbox.folder().iterdir())
    ] == [
        0o700,
        0o600,
    ]


def test_the_operator_edits_and_deletes_a_topic(sample_papers, admin_client):
    topic = Topic.objects.get(name="Galaxies")
    form = {"name": "Knots", "field": "Crafts", "description": "ropes", "categories": "math.NT"}
    assert admin_client.post(f"/admin/accounts/topic/{topic.pk}/change/", form).status_code == 302
    assert "Crafts" in admin_client.get("/").text
    admin_client.post(f"/admin/accounts/topic/{topic.pk}/delete/", {"post": "yes"})
    assert "Crafts" not in admin_client.get("/").text


@pytest.mark.parametrize(("action", "state"), [("resend", "queued"), ("count_as_sent", "sent")])
def test_only_those_allowed_to_settle_a_message_in_doubt_can(reader, admin_client, client, action, state):
    Delivery.objects.update(state="unknown")
    form = {"action": action, "_selected_action": Delivery.objects.get().pk}
    viewer = User.objects.create_user("viewer", is_staff=True)
    viewer.user_permissions.add(Permission.objects.get(codename="view_delivery"))
    client.force_login(viewer)
    client.post("/admin/outbox/delivery/", form)
    assert (client.post("/admin/sending/", {"action": "pause"}).status_code, Delivery.objects.get().state) == (
        403,
        "unknown",
    )
    admin_client.post("/admin/outbox/delivery/", form)
    assert Delivery.objects.get().state == state


@pytest.mark.parametrize("path", ["accounts/subscriber", "outbox/delivery"])
@pytest.mark.parametrize(
    ("stored", "typed"),
    [
        ("sean.o'brien@example.org", "Sean <sean.o'brien@example.org>"),
        ("sean.o'brien@example.org", '"O’Brien, Sean" <Sean.O’Brien@example.org>;'),
        ("sean.o'brien@example.org", "sean.o’brien@example.org"),
        ("sean.o'brien@example.org", "mailto:sean.o'brien@example.org"),
        ("sean.o'brien@example.org", "brien@exam"),
        ("x@xn--mnchen-3ya.example.org", "x@münchen.example.org"),
    ],
)
def test_an_address_is_found_however_it_is_pasted(db, admin_client, path, stored, typed):
    for address in (stored, "other@example.org"):
        make_delivery(make_reader(address))
    assert admin_client.get(f"/admin/{path}/", {"q": typed}).context["cl"].result_count == 1
