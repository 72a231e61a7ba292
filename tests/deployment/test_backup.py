"""Backups, restored on both databases by the commands of the manual."""

import json
import re
import sqlite3
import stat
import zipfile
from contextlib import closing

import httpx
import pytest

from benchmarks.servers import eventually, is_listening
from tests.support.pages import titles
from tests.support.smtp import link_in

FILL = """
from digest.feedback.votes import record_vote
record_vote(1, Paper.objects.first(), True)
Subscriber.objects.get(email='deleted@example.org').delete()
"""


def contents(path):
    with zipfile.ZipFile(path) as archive:
        tables = [name for name in archive.namelist() if name.startswith("tables/") and "pause" not in name]
        return {name: list(map(json.loads, archive.open(name))) for name in tables}, archive.read("secret_key")


@pytest.mark.long
def test_a_move_to_postgresql_and_back_loses_nothing_and_keeps_old_links(live_site, smtp, empty_postgres_url):
    site, folder = live_site, live_site.folder
    rows = 'email,name,interests\nada@example.org,"Zoë\\N ""x""",galaxy formation\ndeleted@example.org,,\n'
    site.run("import_subscribers", site.write("list.csv", rows), "--confirmed")
    site.run("fetch_papers")
    site.run("send_digests", "--all")
    site.run("shell", "-c", FILL)
    site.run("backup", "first.zip")
    assert stat.S_IMODE((folder / "first.zip").stat().st_mode) == 0o600

    site.env |= {"DATABASE_URL": empty_postgres_url, "DIGEST_DATA_DIR": str(folder / "new"), "DIGEST_SOURCES": "none"}
    assert "unzip -p" in site.run("restore", "first.zip", SECRET_KEY="another", fails=True)
    assert "Restored 1 subscriber, 80 papers, 1 edition" in site.run("restore", "first.zip")
    assert "in use" in site.run("restore", "first.zip", fails=True)
    site.run("backup", "second.zip")
    back = {"DATABASE_URL": "", "DIGEST_DATA_DIR": str(folder / "back")}
    site.run("restore", "second.zip", **back)
    site.run("backup", "third.zip", **back)
    assert contents(folder / "first.zip") == contents(folder / "third.zip")

    for place in ({}, back):
        site.run("import_subscribers", site.write("list.csv", "new@example.org"), **place)
        assert "restored from a backup" in site.run("send_digests", fails=True, **place)
        assert int(site.run("shell", "-v0", "-c", "print(Subscriber.objects.latest('pk').pk)", **place)) > 1_000_000
    assert smtp.to("new@example.org") == []
    with site, httpx.Client(base_url=site.url, trust_env=False, timeout=120) as browser:
        site.manage("serve")
        eventually(lambda: is_listening(site.port))
        [mail] = smtp.to("ada@example.org")
        assert browser.get("/healthz").status_code == 503
        assert titles(browser.get(link_in(mail, "edition")))
        assert titles(browser.get("/search?q=galaxy&exact=1"))
        assert "You are unsubscribed" in browser.post(link_in(mail, "unsubscribe")).text
        site.run("sending", "resume")
        eventually(lambda: smtp.to("new@example.org"))


@pytest.mark.long
def test_a_database_of_an_older_version_is_backed_up_as_it_is_and_restored_up_to_date(site):
    for target in (["accounts"], ["outbox"], ["editions", "0003"]):
        site.run("migrate", *target)
    add = "from accounts.models import Subscriber; Subscriber.objects.create(email='ada@example.org', state='active')"
    site.run("shell", "--command", add)
    assert re.search(r"FAULT +Database: Unapplied migrations", site.run("doctor", fails=True, out=True))
    site.run("backup", "old.zip")
    site.env["DIGEST_DATA_DIR"] = str(site.folder / "new")
    site.run("restore", "old.zip")
    assert site.status()["subscribers"]["active"] == 1


@pytest.mark.long
def test_a_damaged_backup_restores_nothing(migrated_site):
    site = migrated_site
    site.run("import_subscribers", site.write("list.csv", "ada@example.org"), "--confirmed")
    site.run("backup", "good.zip")
    whole = (site.folder / "good.zip").read_bytes()
    with zipfile.ZipFile(site.folder / "good.zip") as archive:
        place = archive.getinfo("tables/accounts_topic.jsonl").header_offset + 500
    site.env["DIGEST_DATA_DIR"] = str(site.folder / "new")
    for damaged in (b"", whole[: len(whole) // 2], whole[:place] + b"????" + whole[place + 4 :]):
        (site.folder / "bad.zip").write_bytes(damaged)
        assert "damaged" in site.run("restore", "bad.zip", fails=True)
    assert "Restored 1 subscriber" in site.run("restore", "good.zip")


def test_a_backup_waits_for_no_writer_and_overwrites_only_a_backup(migrated_site):
    site = migrated_site
    database = site.folder / "data/inbox-papers.sqlite3"
    with closing(sqlite3.connect(database)) as writer:
        writer.execute("DELETE FROM accounts_topic")
        site.run("backup", "backup.zip")
    assert "Robotics" in str(contents(site.folder / "backup.zip"))
    assert "is not a backup" in site.run("backup", database, fails=True)


def test_a_lost_key_is_refused_and_can_be_taken_from_a_backup(any_site):
    any_site.run("import_subscribers", any_site.write("list.csv", "ada@example.org"), "--confirmed")
    any_site.run("backup", "backup.zip")
    key = any_site.folder / "data/secret_key"
    for lose in (key.unlink, lambda: key.write_text("")):
        lose()
        for command in (["status"], ["backup", "backup.zip"]):
            assert "unzip -p backup.zip secret_key" in any_site.run(*command, fails=True)
    with zipfile.ZipFile(any_site.folder / "backup.zip") as backup:
        key.write_bytes(backup.read("secret_key"))
    assert any_site.status()["subscribers"]["active"] == 1


def test_only_a_backup_is_replaced_and_an_abandoned_draft_is_removed(migrated_site):
    site = migrated_site
    with zipfile.ZipFile(site.folder / "my.xlsx", "w") as workbook:
        workbook.writestr("xl/workbook.xml", "<workbook/>")
    assert "is not a backup" in site.run("backup", "my.xlsx", fails=True)
    killed = "with private_draft(Path('backup.zip')): os._exit(0)"
    site.run("shell", "-c", f"import os\nfrom digest.plumbing.private_files import *\n{killed}")
    assert len(list(site.folder.glob(".inbox-papers-*"))) == 1
    site.run("backup", "backup.zip")
    assert list(site.folder.glob(".inbox-papers-*")) == []
