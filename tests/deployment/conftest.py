import json
import shutil
from contextlib import contextmanager
from datetime import UTC, datetime

import psycopg
import pytest
from django.test.testcases import LiveServerThread
from playwright.sync_api import sync_playwright

from benchmarks.servers import Postgres
from digest.demo.sample_papers import SAMPLES
from tests.support import missing
from tests.support.processes import installed
from tests.support.web_server import hf_days, hf_item, oai_record, oai_reply


@pytest.fixture
def live_site(migrated_site, smtp, source_server):
    """A site whose sources list the sample papers as today's, and whose mail goes to a real socket."""
    site = migrated_site
    today = datetime.now(UTC).date()
    papers = [json.loads(line) for line in SAMPLES.read_text(encoding="utf-8").splitlines()]
    records = [
        oai_record(
            f"2603.{number:05}", today, [f"{today:%d %b %Y}"], paper["title"], paper["abstract"], *paper["categories"]
        )
        for number, paper in enumerate(papers)
    ]
    featured = hf_days({str(today): [hf_item("2603.00010", today, upvotes=50)]})
    source_server.answer = lambda request: (
        oai_reply(*records, day=today) if request.path == "/oai" else featured(request)
    )
    site.env |= {"HF_PAPERS_URL": source_server.url, "ARXIV_OAI_URL": f"{source_server.url}/oai"}
    site.env["EMAIL_URL"] = f"smtp://127.0.0.1:{smtp.port}"
    return site


@pytest.fixture
def site_url(transactional_db, settings):
    """A site in this process, which starts seconds sooner than `serve`."""
    settings.SECURE_SSL_REDIRECT = settings.SESSION_COOKIE_SECURE = settings.CSRF_COOKIE_SECURE = False
    server = LiveServerThread("127.0.0.1", static_handler=lambda application: application)
    server.start()
    server.is_ready.wait()
    settings.SITE_URL = f"http://127.0.0.1:{server.port}"
    yield settings.SITE_URL
    server.terminate()


@pytest.fixture(scope="session")
def postgres():
    """One server for many tests. Those that stop or crash PostgreSQL start their own, which flushes to disk."""
    with installed(Postgres) as server:
        execute(server, "ALTER SYSTEM SET fsync = off")
        execute(server, "SELECT pg_reload_conf()")
        yield server


def execute(server, statement):
    with psycopg.connect(server.url, autocommit=True) as connection:
        connection.execute(statement)


@contextmanager
def new_database(server, name, template="template0"):
    execute(server, f"CREATE DATABASE {name} TEMPLATE {template}")
    yield f"{server.url.rpartition('/')[0]}/{name}"
    execute(server, f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def empty_postgres_url(postgres):
    with new_database(postgres, "empty") as url:
        yield url


@pytest.fixture(scope="session")
def template_database(postgres, template_site):
    with new_database(postgres, "migrated") as url:
        template_site.run("status", DATABASE_URL=url)
        yield "migrated"


@pytest.fixture
def postgres_url(postgres, template_database):
    with new_database(postgres, "copied", template_database) as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def any_site(request, live_site):
    if request.param == "postgresql":
        live_site.env["DATABASE_URL"] = request.getfixturevalue("postgres_url")
    yield live_site
    live_site.close()


@pytest.fixture
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program:
        missing("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    page = browser.new_context(timezone_id="Europe/Berlin").new_page()
    page.set_default_timeout(120_000)
    logged = []
    page.context.on("console", lambda message: logged.append(message.text))
    yield page
    assert [text for text in logged if "Content Security Policy" in text] == []
