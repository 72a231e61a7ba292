import html
import re
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from accounts.models import Subscriber
from accounts.states import unsubscribe
from digest.dashboard.urls import urlpatterns
from digest.jobs.upkeep import keep_up
from digest.membership.models import ListUpload
from digest.outbox.models import Delivery
from digest.papers.models import SourceState
from digest.told.models import Edition
from tests.support.factories import latest_picks, make_reader, send_digests
from tests.support.outbox import queue_for, states
from tests.support.smtp import body, link_in


def test_staff_without_permissions_can_only_look(db, client):
    client.force_login(User.objects.create_user("staff", is_staff=True))
    for pattern in urlpatterns[1:]:
        path = "/admin/" + re.sub("<.*>", "1", str(pattern.pattern))
        assert {client.get(path).status_code, client.post(path, {"agreed": 1}).status_code} - {405} == {403}, path


def test_sending_to_everyone_asks_first_and_a_second_press_sends_nothing(sample_papers, admin_client, smtp):
    readers = [make_reader(f"{name}@example.org") for name in "abc"]
    unsubscribe(readers[0].pk)
    for ask in (admin_client.get, admin_client.post):
        assert "Send a digest to 2 readers now?" in ask("/admin/sending/everyone/").text
    assert send_digests(everyone=False).total == 0
    for _ in range(2):
        admin_client.post("/admin/sending/everyone/", {"agreed": "yes"})
        send_digests(everyone=False)
    assert sorted(mail["To"] for mail in smtp.messages) == ["b@example.org", "c@example.org"]


def test_retrying_leaves_out_bad_addresses_and_messages_in_doubt(db, admin_client):
    _, bounced, unknown = queue_for("abc")
    Delivery.objects.update(state="failed")
    Delivery.objects.filter(pk=unknown.pk).update(state="unknown")
    Subscriber.objects.filter(pk=bounced.subscriber_id).update(state="bounced")
    assert "Retry 1 message?" in admin_client.get("/admin/sending/retry/").text
    admin_client.post("/admin/sending/retry/", {"agreed": "yes"})
    assert states() == ["queued", "failed", "unknown"]


def test_fetch_now_makes_the_sources_due(db, clock, admin_client):
    SourceState.objects.create(name="hf", next_fetch_at=timezone.now() + timedelta(hours=1))
    admin_client.post("/admin/fetch/")
    assert SourceState.objects.get().next_fetch_at == timezone.now()


def test_a_test_is_a_digest_whose_links_act_for_nobody(sample_papers, admin_client, client, smtp):
    make_reader("me@example.org")
    assert "250 OK" in admin_client.post("/admin/sending/test/", {"address": "Me@example.org"}, follow=True).text
    [mail] = smtp.messages
    assert (mail["Subject"].startswith("Test: "), "Galax" in body(mail)) == (True, True)
    client.post(link_in(mail, "unsubscribe"))
    assert client.post(link_in(mail, "vote")).status_code == 404
    assert (Subscriber.objects.get().state, Edition.objects.count()) == ("active", 0)
    smtp.at_sender = "550 Not you"
    assert "550 Not you" in admin_client.post("/admin/sending/test/", {"address": "b@example.org"}, follow=True).text


def test_a_readers_page_shows_replies_and_the_preview_is_what_they_get(sample_papers, admin_client, smtp):
    reader = make_reader()
    preview = html.unescape(admin_client.get(f"/admin/next-digest/{reader.pk}/").text)
    smtp.at_recipient[reader.email] = "450 <b>Later</b>"
    send_digests()
    assert re.findall(r"^\* (.{20})", preview, re.MULTILINE) == [pick.paper.title[:20] for pick in latest_picks(reader)]
    page = admin_client.get(f"/admin/accounts/subscriber/{reader.pk}/change/").text
    for words in ("Imported as confirmed", "galaxy formation", "Edition 1", "450 &lt;b&gt;Later"):
        assert words in page
    for link in re.findall(r'href="([^"]+\?subscriber=\d+)"', page):
        assert admin_client.get(link).status_code == 200


def upload(client, text, **form):
    return client.post("/admin/list/import/", {"file": SimpleUploadedFile("list.csv", text.encode()), **form})


@pytest.mark.parametrize(("form", "state", "mails"), [({}, "pending", 1), ({"confirmed": "on"}, "active", 0)])
def test_an_upload_is_previewed_and_then_imported_once(admin_client, form, state, mails):
    page = upload(admin_client, "E-Mail;Name\na@example.org;<i>Ada\nnobody;\n", **form).text
    for words in (f"Would add 1 (1 {state})", "&lt;i&gt;Ada", "line 3"):
        assert words in page
    assert not Subscriber.objects.exists()
    for _ in range(2):
        admin_client.post(re.search(r'action="(/admin/list/import/\d+/)"', page)[1])
    assert (Subscriber.objects.get().state, Delivery.objects.count(), ListUpload.objects.count()) == (state, mails, 0)
    assert b"a@example.org,<i>Ada" in b"".join(admin_client.get("/admin/list/export/").streaming_content)


def test_columns_are_settled_in_the_preview_and_only_what_it_showed_is_imported(admin_client):
    page = upload(admin_client, "email,Post?\na@example.org,yes\nb@example.org,no\n", confirmed="on").text
    assert "choose a use for “Post?”" in page
    action = re.search(r'action="(/admin/list/import/\d+/)"', page)[1]
    assert "Nothing was imported" in admin_client.post(action).text
    form = {"shown-1": "email", "chosen-1": "email", "shown-2": "", "chosen-2": "agreed"}
    assert "b@example.org is unsubscribed, because “Post?” says “no”" in admin_client.post(action, form).text
    assert "Only one column" in admin_client.post(action, form | {"chosen-2": "email"}).text
    assert not Subscriber.objects.exists()
    admin_client.post(action, form | {"shown-2": "agreed"})
    assert list(Subscriber.objects.order_by("email").values_list("state", flat=True)) == ["active", "unsubscribed"]


def test_an_upload_has_limits(admin_client, clock):
    assert "No column named" in upload(admin_client, "name,town\nAda,Leeds").text
    assert "Would add 1" in upload(admin_client, "a@example.org" + (" " * 99 + "\n") * 30_000).text
    assert "may be 40 MB" in upload(admin_client, " " * 43_000_000).text
    clock.shift(timedelta(hours=2))
    keep_up()
    assert not ListUpload.objects.exists()


def test_deleting_someone_who_left_does_not_let_an_import_revive_them(admin_client):
    left, other = make_reader("left@example.org"), make_reader("other@example.org")
    unsubscribe(left.pk)
    form = {"action": "delete_selected", "_selected_action": [left.pk, other.pk], "post": "yes"}
    admin_client.post("/admin/accounts/subscriber/", form)
    assert "Would add 1 " in upload(admin_client, "left@example.org\nother@example.org").text
