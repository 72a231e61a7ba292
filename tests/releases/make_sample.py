"""Fill a small site, and save what it stored and sent. README.md says how to run this in a release's checkout."""

import json
import os
import shutil
import sys
import tempfile
import zipfile
from contextlib import chdir
from pathlib import Path

import django
import time_machine
from django.core.management import call_command
from django.db import connection

from digest.environment import isolate
from tests.support import NOW
from tests.support.web_server import ScriptedServer

SETTINGS = {"DJANGO_SETTINGS_MODULE": "digest.settings", "DIGEST_MODEL": "none", "DIGEST_SOURCES": "none"}
SETTINGS |= {"SITE_URL": "https://papers.example.org"}
SERVICES = ("ARXIV_OAI_URL", "OPENALEX_URL", "ZOTERO_URL")


def main(target):
    with tempfile.TemporaryDirectory() as folder, chdir(folder), time_machine.travel(NOW), ScriptedServer() as services:
        isolate(Path(folder) / "data")
        os.environ.update(SETTINGS | dict.fromkeys(SERVICES, services.url))
        os.environ.update(CHAT_HOSTS=services.url.removeprefix("http://"), OPENALEX_API_KEY="only-for-tests")
        Path("sample/mail").mkdir(parents=True)
        Path("data").mkdir()
        Path("data/secret_key").write_text("only-for-tests-this-key-is-public-and-protects-nothing")
        django.setup()
        from sample_site import fill  # It imports models.

        call_command("migrate", verbosity=0)
        Path("sample/browser.json").write_text(json.dumps(fill(services), indent=2) + "\n")
        call_command("backup", "sample/backup.zip")
        connection.close()  # Which moves the write-ahead log into the database's file.
        with zipfile.ZipFile("sample/data.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name in ("inbox-papers.sqlite3", "secret_key"):
                archive.write(f"data/{name}", name)
        shutil.copytree("sample", target, copy_function=shutil.copyfile)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
