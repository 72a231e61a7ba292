"""Fill a small site, and save what it stored and sent. README.md says how to run this in a release's checkout."""

import email
import json
import os
import shutil
import sys
import tempfile
import zipfile
from contextlib import chdir, suppress
from pathlib import Path

import django
import time_machine
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client

from tests.support import NOW
from tests.support.bounces import bounce_of
from tests.support.pages import address_of

SETTINGS = {"DJANGO_SETTINGS_MODULE": "digest.settings", "DIGEST_MODEL": "none", "DIGEST_SOURCES": "none"}
SETTINGS |= {"SITE_URL": "https://papers.example.org"}
PAPERS = [1, 2, 3, 4, 5, 11, 12, 13, 14, 21, 22, 23, 31, 32, 33, 41, 42, 43, 51, 52, 53, 61, 71, 72]
LIBRARY = "@article{a, title={Notes on Imaginary Qubits}, author={Fictive, Zoë}, year=2019}\n@book{b, year=1}"


def browser():
    return Client(headers={"Host": "papers.example.org"})


def add_readers(names, *options):
    rows = "".join(f"{name}@example.org,Zoë {name},galaxy formation,2\n" for name in names)
    Path("list.csv").write_text(f"email,name,interests,papers_per_digest\n{rows}", encoding="utf-8")
    call_command("import_subscribers", "list.csv", *options)


def send(kind):
    """Names each new mail after its recipient and its kind."""
    call_command("send_digests", "--all")
    for path in sorted(Path("data/mailbox").glob("*.eml")):
        recipient = email.message_from_bytes(path.read_bytes())["To"].partition("@")[0]
        path.rename(f"sample/mail/{recipient}-{kind}.eml")


def fill():
    from django.contrib.auth.models import User

    from accounts.access import key_of
    from accounts.models import Subscriber, Topic
    from accounts.tokens import Purpose, make_token
    from digest.demo import papers
    from digest.papers.models import Alias, Development, JournalFeed, Paper

    def signed_in(name):
        client = browser()
        client.cookies["reader"] = key_of(Subscriber.objects.get(email=f"{name}@example.org"), Purpose.BROWSER)
        return client

    def paper(number):
        return Paper.objects.get(key=f"sample-{number:02}")

    lines = papers.SAMPLES.read_text(encoding="utf-8").splitlines()
    papers.SAMPLES = Path("papers.jsonl")
    papers.SAMPLES.write_text("\n".join(lines[number - 1] for number in PAPERS), encoding="utf-8")
    papers.load_samples()
    Alias.objects.create(key="sample-01-draft", paper=paper(1))
    JournalFeed.objects.create(name="Journal of Examples", url="http://127.0.0.1:9/feed", is_on=False)
    operator = browser()
    operator.force_login(User.objects.create_superuser("admin", password="only-for-tests"))
    operator.post("/admin/mark/", {"paper": "sample-61", "action": "pin"})
    operator.post("/admin/mark/", {"paper": "sample-72", "action": "hide"})
    operator.post("/admin/note/", {"text": "Welcome to the spring term."})

    ada = browser()
    choices = {"interests": "galaxy formation\nnot LLMs", "mutes": "survey, cs.CL", "trending_dial": 40}
    choices |= {"topics": [Topic.objects.get(name="Robotics").pk], "weekday": 4, "hour": 17, "timezone": "Asia/Tokyo"}
    ada.post("/subscribe", choices | {"email": "ada@example.org"})
    browser().post("/subscribe", {"email": "pending@example.org", "interests": "protein design", "hour": 6})
    send("confirmation")
    ada.post(f"/confirm/{make_token(Purpose.CONFIRM, 1)}")
    ada.post("/me/interests", {"interest": "I study how proteins fold, misfold, and bind to one another"})
    for number, choice in ((11, "more"), (31, "more"), (71, "less")):
        ada.post(f"/me/rate/{paper(number).pk}", {"choice": choice})
    ada.post(f"/me/follow/{paper(1).pk}", {"name": "N. Notional"})
    Path("library.bib").write_text(LIBRARY, encoding="utf-8")
    call_command("import_library", "ada@example.org", "library.bib")
    Paper.objects.filter(key="sample-11").update(code_url="https://code.example.org/rolling-memory")
    Development.objects.create(paper=paper(11), kind="code")
    add_readers(["active", "bounced", "unsubscribed"], "--confirmed")
    send("digest")

    add_readers(["paused", "erased", "moving"], "--confirmed")
    signed_in("paused").post("/me/pause", {"until": "2026-06-01"})
    signed_in("erased").post("/me/delete")
    signed_in("unsubscribed").post("/me/leave")
    signed_in("moving").post("/me/pause", {"until": "2026-06-01"})
    signed_in("moving").post("/me/address", {"email": "moved@example.org"})
    send("new-address")
    Path("bounce.eml").write_bytes(bounce_of(Path("sample/mail/bounced-digest.eml").read_bytes()))
    call_command("read_bounces", "bounce.eml")
    add_readers(["invited"])
    send("invitation")
    browser().post("/sign-in", {"email": "ada@example.org"})
    send("sign-in")

    call_command("sending", "pause")
    add_readers(["queued"], "--confirmed")
    with suppress(CommandError):  # It composes the digest, and then says that sending is paused.
        call_command("send_digests", "--all")

    retired_feed = address_of(ada.get("/me/account"), "/feeds/private/")
    ada.post("/me/feed/reset")
    feed = address_of(ada.get("/me/account"), "/feeds/private/")
    return {"cookies": {"reader": ada.cookies["reader"].value}, "feed": feed, "retired_feed": retired_feed}


def main(target):
    from digest.environment import isolate

    with tempfile.TemporaryDirectory() as folder, chdir(folder), time_machine.travel(NOW):
        isolate(Path(folder) / "data")
        os.environ.update(SETTINGS)
        Path("sample/mail").mkdir(parents=True)
        Path("data").mkdir()
        Path("data/secret_key").write_text("only-for-tests-this-key-is-public-and-protects-nothing")
        django.setup()
        call_command("migrate", verbosity=0)
        Path("sample/browser.json").write_text(json.dumps(fill(), indent=2) + "\n")
        call_command("backup", "sample/backup.zip")
        connection.close()  # Which moves the write-ahead log into the database's file.
        with zipfile.ZipFile("sample/data.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name in ("inbox-papers.sqlite3", "secret_key"):
                archive.write(f"data/{name}", name)
        shutil.copytree("sample", target, copy_function=shutil.copyfile)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
