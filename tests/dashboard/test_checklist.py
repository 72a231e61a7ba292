from datetime import timedelta
from ipaddress import ip_network

import pytest
from django.contrib.auth.models import Group, User
from django.core.management import call_command
from django.utils import timezone

from benchmarks.servers import free_port
from digest.backup.daily import back_up_today
from digest.jobs.mailing import WRITERS
from digest.outbox.bounces import imap_mailbox
from digest.outbox.sender import drain
from digest.papers.models import SourceState
from tests.support.pages import press, texts

SITE = {"host": "papers.example.org"}


def step(client, name, **headers):
    steps = texts(client.get("/admin/", headers=headers), ".checklist li")
    return next(text for text in steps if text.startswith(name)).removeprefix(f"{name} , ")


@pytest.fixture
def local_mailbox(settings):
    settings.EMAIL_BACKEND = "digest.outbox.local_mailbox.MailboxBackend"


def invite(client):
    preview = client.post("/admin/list/import/", {"addresses": "Ada Lovelace <ada@example.org>; bob@example.org"})
    [button] = texts(preview, "button.chief")
    press(client, preview, button)
    drain(WRITERS)


def test_a_new_site_has_five_steps_left(admin_client, local_mailbox):
    assert texts(admin_client.get("/admin/"), ".checklist h2") == ["Setting up: 5 of 5 steps left"]
    assert "Set EMAIL_URL" in step(admin_client, "Mail")


def test_mail_is_ticked_by_a_test_that_this_server_took(admin_client, smtp, settings):
    assert step(admin_client, "Mail").startswith("to do")
    press(admin_client, admin_client.get("/admin/"), "Check the mail", address="me@example.org")
    assert step(admin_client, "Mail").startswith("done")
    invite(admin_client)
    settings.EMAIL_PORT = 1
    press(admin_client, admin_client.get("/admin/"), "Check the mail", address="me@example.org")
    assert step(admin_client, "Mail").startswith("to do")


def test_the_address_is_ticked_where_it_has_been_seen_to_work(admin_client, settings):
    through_a_proxy = SITE | {"x-forwarded-for": "192.0.2.7"}
    assert "a proxy at 127.0.0.1. Put that address into" in step(admin_client, "Address", **through_a_proxy)
    settings.TRUSTED_PROXIES = [ip_network("127.0.0.1")]
    assert "Open the dashboard there" in step(admin_client, "Address", host="localhost")
    assert "does not set X-Forwarded-For" in step(admin_client, "Address", **SITE)
    assert step(admin_client, "Address", **through_a_proxy).startswith("done")
    settings.SITE_URL = "http://localhost:8000"
    assert "set SITE_URL" in step(admin_client, "Address", host="localhost:8000")


def test_sources_are_ticked_once_each_has_answered(admin_client):
    SourceState.objects.create(name="hf", succeeded_at=timezone.now())
    assert "No fetch from arXiv has finished yet" in step(admin_client, "Sources")
    SourceState.objects.create(name="arxiv", succeeded_at=timezone.now())
    assert step(admin_client, "Sources").startswith("done Papers come from Hugging Face and arXiv (all fields).")


def test_pasted_addresses_are_invited_and_that_ticks_the_step(admin_client, smtp):
    assert step(admin_client, "Invitations").startswith("to do")
    invite(admin_client)
    assert sorted(message["To"] for message in smtp.messages) == ["ada@example.org", "bob@example.org"]
    assert step(admin_client, "Invitations").startswith("done")


def test_each_pasted_entry_is_read_or_named(admin_client):
    pasted = "a@example.org, b@example.org\nc@example.org, d@example.org\nJo Roe jo@example.org"
    preview = admin_client.post("/admin/list/import/", {"addresses": pasted}).text
    assert "Would add 4" in preview
    assert "Jo Roe jo@example.org" in preview
    refusal = admin_client.post("/admin/list/import/", {"addresses": "please add jo@example.org"}).text
    assert "Nothing here is an address on its own" in refusal


def test_invitations_in_the_local_mailbox_tick_nothing(admin_client, local_mailbox):
    assert "would stay in the local mailbox" in admin_client.get("/admin/list/import/").text
    invite(admin_client)
    assert step(admin_client, "Invitations").startswith("to do")


def test_backups_are_ticked_by_a_daily_one_or_a_recent_one_by_hand(
    transactional_db, admin_client, settings, tmp_path, time_machine
):
    assert "Set BACKUP_DIR" in step(admin_client, "Backups")
    call_command("backup", tmp_path / "by-hand.zip")
    assert step(admin_client, "Backups").startswith("done")
    time_machine.move_to(timezone.now() + timedelta(days=9))
    admin_client.force_login(User.objects.get())
    assert step(admin_client, "Backups").startswith("to do")
    settings.BACKUP_DIR = tmp_path / "backups"
    back_up_today()
    assert step(admin_client, "Backups").startswith(f"done The newest is {tmp_path}/backups/backup-")


def test_a_bounce_mailbox_that_failed_is_tried_again_at_once_when_asked(admin_client, settings):
    settings.BOUNCE_MAILBOX_URL = f"imap://user:password@127.0.0.1:{free_port()}"
    imap_mailbox.read_if_due()
    assert not imap_mailbox.READING_BOUNCES.is_due()
    press(admin_client, admin_client.get("/admin/"), "Try again now")
    assert imap_mailbox.READING_BOUNCES.is_due()


def test_the_list_can_be_hidden_and_brought_back(admin_client):
    hidden = press(admin_client, admin_client.get("/admin/"), "Hide this list")
    assert not texts(hidden, ".checklist")
    assert texts(press(admin_client, hidden, "Show what is left to set up (5)"), ".checklist")


def test_an_editor_sees_no_list_and_chooses_no_sources(client, db):
    editor = User.objects.create_user("editor", is_staff=True)
    editor.groups.add(Group.objects.get(name="Editor"))
    client.force_login(editor)
    assert not texts(client.get("/admin/"), ".checklist")
    assert [client.post(f"/admin/{path}/").status_code for path in ("checklist", "sources")] == [403, 403]
