import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command

from digest.demo.sample_papers import SAMPLES
from digest.ranking.encoder import DEFAULT_MODEL
from tests.support.processes import ROOT
from tests.support.web_server import Reply


def test_status_counts_every_state_on_a_new_site(site):
    status = site.status()
    assert (status["papers"], status["likes"]) == (0, 0)
    assert status["subscribers"] == dict.fromkeys(["pending", "active", "paused", "unsubscribed", "bounced"], 0)
    assert status["deliveries"].keys() == {"queued", "sending", "sent", "deferred", "failed", "unknown", "cancelled"}


def test_settings_come_from_a_dotenv_file_too(migrated_site):
    del migrated_site.env["DIGEST_SOURCES"]
    migrated_site.write(".env", "DIGEST_SOURCES=arxiv\n")
    assert list(migrated_site.status()["sources"]) == ["arxiv"]


@pytest.mark.parametrize(
    ("arguments", "env", "cause"),
    [
        (["import_subscribers", "absent.csv"], {}, "absent.csv"),
        (["import_papers", "absent.jsonl"], {}, "absent.jsonl"),
        (["fetch_papers", "--since", "1/2/2026"], {}, "YYYY-MM-DD"),
        (["status"], {"DATABASE_URL": "postgres://papers:hunter2@127.0.0.1:9/x"}, "Check DATABASE_URL"),
        (["status"], {"DATABASE_URL": "postgres://127.0.0.1:9/x", "REDIS_URL": "redis://127.0.0.1:9"}, "SECRET_KEY"),
        (["status"], {"DATABASE_URL": "hunter2"}, "DATABASE_URL must"),
        (["status"], {"EMAIL_URL": "user:hunter2@host"}, "EMAIL_URL must"),
        (["status"], {"SITE_URL": "papers.example.org"}, "SITE_URL must"),
        (["status"], {"FROM_EMAIL": "Papers"}, "FROM_EMAIL"),
        (["status"], {"SEND_RATE": "10/s"}, "SEND_RATE must"),
        (["status"], {"EMAIL_URL": "anymail://key:hunter2@postmark"}, "anymail://postmark"),
        (["status"], {"BOUNCE_MAILBOX_URL": "pop3://a:hunter2@host"}, "BOUNCE_MAILBOX_URL must"),
        (["serve", "--port", "99999"], {}, "--port"),
    ],
)
def test_a_failure_names_its_cause_and_no_password(migrated_site, arguments, env, cause):
    message = migrated_site.run(*arguments, fails=True, **env)
    assert cause in message
    assert "hunter2" not in message


def test_with_an_https_address_the_deployment_check_is_clean(site):
    output = site.run("check", "--deploy", "--fail-level", "DEBUG", SITE_URL="https://papers.example.org")
    assert "no issues (0 silenced)" in output


def test_a_source_that_fails_makes_the_fetch_fail(migrated_site, source_server):
    source_server.script(Reply("no", 403))
    message = migrated_site.run("fetch_papers", "--source", "hf", fails=True, HF_PAPERS_URL=source_server.url)
    assert "Hugging Face could not be fetched" in message


def test_the_demo_ranks_by_words_without_the_model_and_touches_nothing_real(site, smtp):
    settings = {"DIGEST_MODEL": DEFAULT_MODEL, "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(site.folder / "hub")}
    output = site.run("demo", "--no-serve", EMAIL_URL=f"smtp://127.0.0.1:{smtp.port}", **settings)
    assert "ranking by words alone" in output
    assert output.count("Matches your interest in") == 9
    saved = [Path(path).read_text() for path in re.findall(r"The whole digest: (.*)", output)]
    assert [("fictional" in html) for html in saved] == [True] * 3
    assert (smtp.raw, (site.folder / "data").exists()) == ([], False)


def test_the_demo_takes_old_papers_from_a_file(site):
    site.write("own.jsonl", json.dumps({"id": "1", "title": "Own galaxy formation", "published": "2001-01-01"}))
    assert "1. Own galaxy formation" in site.run("demo", "--no-serve", "--papers", "own.jsonl")


def test_rank_needs_no_database_and_keeps_its_vectors(site):
    readers = [{"id": "a", "interests": ["galaxy formation"]}, {"id": 2, "liked": ["sample-31", "gone"]}, {"id": "c"}]
    site.write("readers.jsonl", "\n".join([*map(json.dumps, readers), "broken"]))
    arguments = [
        "rank",
        "--library",
        SAMPLES,
        "--candidates",
        SAMPLES,
        "--readers",
        "readers.jsonl",
        "--vectors",
        "v.npz",
    ]
    first, second, third = map(json.loads, site.run(*arguments, "--top", 30).splitlines())
    assert [len(set(line["papers"])) for line in (first, second, third)] == [30] * 3
    assert all(paper <= "sample-10" for paper in first["papers"][:5])
    assert (second["id"], "sample-31" in second["papers"]) == (2, False)
    assert not (site.folder / "data").exists()
    assert "was made with none" in site.run(*arguments, fails=True, DIGEST_MODEL="another/model")


def test_pages_and_mail_do_not_import_torch(site):
    code = "import sys, digest.wsgi, digest.urls, digest.jobs.workers; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], env=site.env, cwd=site.folder).returncode == 0


def test_ranking_and_sources_import_without_django_or_celery():
    modules = [
        f"digest.{path.parent.name}.{path.stem}"
        for room in ("ranking", "sources")
        for path in (ROOT / "digest" / room).glob("[a-z]*.py")
    ]
    code = f"import sys; sys.modules.update(django=None, celery=None); import {', '.join(modules)}"
    assert subprocess.run([sys.executable, "-c", code], cwd=ROOT).returncode == 0


def test_the_migrations_match_the_models(db, capsys):
    call_command("makemigrations", check=True, dry_run=True)
    assert "No changes" in capsys.readouterr().out


def test_import_library_says_what_it_read_and_what_it_did_not(migrated_site):
    site = migrated_site
    library = site.write("mine.bib", "@book{a, title={On Knots}}\n@book{b, year=1999}\n")
    assert "is not a subscriber" in site.run("import_library", "ada@example.org", library, fails=True)
    site.run("import_subscribers", site.write("list.csv", "ada@example.org\n"), "--confirmed")
    assert site.run("import_library", "Ada@example.org", library) == "Read 1 of 2 entries: 1 new like.\n"
    assert "line 1: it has no title" in site.run(
        "import_library", "ada@example.org", site.write("x.bib", "@book{b,}"), fails=True
    )
    assert (site.status()["likes"], site.status()["papers"]) == (1, 0)
