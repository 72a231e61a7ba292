"""What a release stored opens, whole, in today's code, and the links in its mail still work."""

import email
import email.policy
import json
import re
import sqlite3
import zipfile
from contextlib import ExitStack, closing
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace
from uuid import UUID

import feedparser
import httpx
import lxml.html
import psycopg
import pytest

from benchmarks.servers import Postgres, eventually, is_listening
from tests.support.pages import texts, titles
from tests.support.processes import Site, installed
from tests.support.smtp import MailServer, body, link_in

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/backup.zip"))
OLD_SITE = "https://papers.example.org"
DATABASE = "inbox-papers.sqlite3"
# SQLite's own tables, and the index of words, which differs by database and is tried by a search.
NOT_DATA = ("sqlite_", "papers_words")
# A restore runs the migrations itself, and pauses sending with a cause of its own.
NOT_RESTORED = ("django_migrations", "outbox_pause")


def comparable(value):
    """One form for a value, whichever database it came from."""
    if isinstance(value, datetime):
        return str(value.astimezone(UTC).replace(tzinfo=None))
    if isinstance(value, date):
        return str(value)
    if isinstance(value, UUID):
        return value.hex
    if isinstance(value, str) and value.startswith(("[", "{")):
        return json.loads(value)
    return value


def rows_in(database, table):
    cursor = database.execute(f'SELECT * FROM "{table}"')
    columns = [column[0] for column in cursor.description]
    rows = [dict(zip(columns, map(comparable, row), strict=True)) for row in cursor]
    # Django's own record of a model's name changes with the model's class.
    return [row | {"model": ""} for row in rows] if table == "django_content_type" else rows


def path_of(link):
    """The old site's name is dropped, so that the request goes to ours."""
    assert link.startswith(f"{OLD_SITE}/")
    return link.removeprefix(OLD_SITE)


def html_of(mail):
    return SimpleNamespace(text=body(mail, "html"))


def press(browser, path, **fields):
    """Opens the page and sends its first form, as its button would."""
    page = browser.get(path)
    assert page.status_code == 200
    form = lxml.html.fromstring(page.text).cssselect("form[method=post]:not([action$=sign-out])")[0]
    return browser.post(form.action or path, data=dict(form.form_values()) | fields)


class UpgradedSite(Site):
    """Today's code on a release's data."""

    def __init__(self, folder, release):
        super().__init__(folder, DIGEST_MODEL="none", DIGEST_SOURCES="none")
        self.release = release
        self.kept_by_ada = json.loads((release / "browser.json").read_text())
        self.smtp = self.enter_context(MailServer())
        self.env["EMAIL_URL"] = f"smtp://127.0.0.1:{self.smtp.port}"
        self._turn_clock_back()

    def _turn_clock_back(self):
        """Links expire, so each of the site's processes starts a minute after the backup was made."""
        with zipfile.ZipFile(self.release / "backup.zip") as backup:
            made_at = datetime.fromisoformat(json.loads(backup.read("manifest.json"))["made_at"])
        moment = made_at + timedelta(minutes=1)
        self.write("sitecustomize.py", f"import time_machine\ntime_machine.travel({moment.timestamp()}).start()\n")
        self.env["PYTHONPATH"] += f":{self.folder}"

    def unpack(self, name):
        with zipfile.ZipFile(self.release / "data.zip") as archive:
            archive.extractall(self.folder / name)
        return self.folder / name / DATABASE

    def rows(self, table):
        url = self.env["DATABASE_URL"]
        with closing(psycopg.connect(url) if url else sqlite3.connect(self.folder / "data" / DATABASE)) as database:
            return rows_in(database, table)

    def reader(self, name):
        return next((row for row in self.rows("accounts_subscriber") if row["email"] == f"{name}@example.org"), None)

    def mail(self, name):
        raw = (self.release / "mail" / f"{name}.eml").read_bytes()
        return email.message_from_bytes(raw, policy=email.policy.default)

    def link(self, name, route):
        return path_of(link_in(self.mail(name), route))


@pytest.fixture(scope="module", params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


@pytest.fixture(scope="module", params=["migrated", "restored-on-sqlite", "restored-on-postgresql"])
def site(request, release, tmp_path_factory):
    """Starting it is slow, so the tests share it, and each changes only a reader of its own."""
    with ExitStack() as servers:
        url = servers.enter_context(installed(Postgres)).url if "postgresql" in request.param else ""
        site = servers.enter_context(UpgradedSite(tmp_path_factory.mktemp("site"), release))
        site.env["DATABASE_URL"] = url
        if request.param == "migrated":
            site.unpack("data")
            site.run("migrate")
            left_out = NOT_DATA
        else:
            site.run("restore", release / "backup.zip")
            left_out = NOT_DATA + NOT_RESTORED
        # Read before the site starts, since its schedule changes rows.
        with closing(sqlite3.connect(site.unpack("original"))) as original:
            names = [name for [name] in original.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
            stored = {name: rows_in(original, name) for name in names if not name.startswith(left_out)}
        site.stored = {name: rows for name, rows in stored.items() if rows}
        site.opened = {name: site.rows(name) for name in site.stored}
        site.manage("serve")
        eventually(lambda: is_listening(site.port))
        yield site


@pytest.fixture
def browser(site):
    with httpx.Client(base_url=site.url, trust_env=False, follow_redirects=True, timeout=120) as browser:
        yield browser


@pytest.fixture
def ada(site, browser):
    """The browser in which she signed in before the upgrade."""
    browser.cookies.update(site.kept_by_ada["cookies"])
    return browser


def test_every_row_is_still_there(site):
    assert site.stored["accounts_subscriber"]
    for table, rows in site.stored.items():
        # Later versions may add columns and rows.
        opened = [{column: row[column] for column in rows[0]} for row in site.opened[table]]
        assert [row for row in rows if row not in opened] == [], table


def test_the_old_cookie_shows_the_readers_settings(ada):
    page = ada.get("/me/settings")
    form = lxml.html.fromstring(page.text).cssselect("form.settings")[0].fields
    sentence = "I study how proteins fold, misfold, and bind to one another"
    assert form["interests"].strip().splitlines() == ["galaxy formation", "not LLMs", sentence]
    assert form["mutes"].split() == ["survey", "cs.CL"]
    assert [form[name] for name in ("frequency", "weekday", "hour", "timezone")] == ["weekly", "4", "17", "Asia/Tokyo"]
    assert "Topics: Robotics" in texts(page, "summary")
    assert texts(page, "#authors li p")[0] == "N. Notional"


def test_her_votes_and_library_are_on_her_pages(ada):
    assert set(texts(ada.get("/me/votes"), ".title")) == {
        "Minute-Long Video Generation with a Rolling Memory",
        "A Logical Qubit That Outlives Its Parts Tenfold",
        "Notes on Imaginary Qubits",
    }
    assert texts(ada.get("/me/votes?show=less"), ".title") == ["Ten-Day Weather Forecasts from Raw Observations"]
    library = ada.get("/me/library").text
    assert "library.bib" in library
    assert "Read 1 of 2 entries" in library
    assert "Notes on Imaginary Qubits" in ada.get("/me/likes.bib").text


def test_the_plain_links_lead_to_the_readers_pages(site, ada):
    links = re.findall(rf"{OLD_SITE}/me\S*", body(site.mail("ada-digest")))
    assert len(links) == 3
    for path in map(path_of, links):
        page = ada.get(path)
        assert page.status_code == 200
        assert page.url.path.startswith("/me")


def test_a_digests_titles_lead_to_their_papers(site, browser):
    links = lxml.html.fromstring(body(site.mail("ada-digest"), "html")).cssselect("h3 a")
    shown = [texts(browser.get(path_of(link.get("href"))), "h1") for link in links]
    assert shown
    assert shown == [[link.text] for link in links]


@pytest.mark.parametrize("name", ["ada-digest", "unsubscribed-digest"])
def test_the_web_copy_has_the_mails_sections_titles_and_note(site, browser, name):
    mail = html_of(site.mail(name))
    page = browser.get(site.link(name, "edition"))
    assert texts(page, "h2.section") == texts(mail, "h2")
    assert titles(page) == texts(mail, "h3")
    assert "Welcome to the spring term." in page.text


def test_the_private_feed_works_and_its_retired_address_does_not(site, browser):
    feed = feedparser.parse(browser.get(path_of(site.kept_by_ada["feed"])).content)
    assert sorted(entry.title for entry in feed.entries) == sorted(texts(html_of(site.mail("ada-digest")), "h3"))
    assert browser.get(path_of(site.kept_by_ada["retired_feed"])).status_code == 404


@pytest.mark.parametrize("choice", ["more", "less"])
def test_a_vote_counts_for_its_reader_and_its_paper(site, browser, choice):
    mail = site.mail("active-digest")
    press(browser, path_of(re.search(rf"\S+/vote/\S+/{choice}", body(mail))[0]))
    [vote] = [row for row in site.rows("editions_label") if row["subscriber_id"] == site.reader("active")["id"]]
    assert vote["title"] == texts(html_of(mail), "h3")[0]
    assert vote["liked"] == (choice == "more")


def test_one_click_unsubscribes(site, browser):
    assert "Unsubscribe?" in browser.get(site.link("active-digest", "unsubscribe")).text
    assert site.reader("active")["state"] == "active"
    path = path_of(site.mail("active-digest")["List-Unsubscribe"].strip("<>"))
    browser.cookies.clear()
    assert browser.post(path, data={"List-Unsubscribe": "One-Click"}, follow_redirects=False).status_code == 200
    assert site.reader("active")["state"] == "unsubscribed"


def test_a_confirmation_subscribes_with_the_choices_of_the_sign_up(site, browser):
    press(browser, site.link("pending-confirmation", "confirm"))
    reader = site.reader("pending")
    assert (reader["state"], reader["interests"], reader["hour"]) == ("active", ["protein design"], 6)


def test_a_used_confirmation_signs_nobody_in(site, browser):
    assert "You are subscribed" in browser.post(site.link("ada-confirmation", "confirm")).text
    assert browser.get("/me").url.path == "/sign-in"


def test_an_invitation_subscribes(site, browser):
    press(browser, site.link("invited-invitation", "confirm"))
    assert site.reader("invited")["state"] == "active"


def test_a_sign_in_link_works_once(site, browser):
    path = site.link("ada-sign-in", "sign-in")
    assert press(browser, path).url.path == "/me"
    assert "ada@example.org" in browser.get("/me/account").text
    browser.cookies.clear()
    assert browser.get(path).status_code == 410


def test_a_new_address_takes_the_place_of_the_old(site, browser):
    account = site.reader("moving")["id"]
    press(browser, site.link("moved-new-address", "new-address"))
    assert site.reader("moved")["id"] == account


def test_an_import_brings_back_nobody_who_stopped_or_was_erased(site):
    stopped = ["paused", "unsubscribed", "bounced"]
    rows = "".join(f"{name}@example.org\n" for name in [*stopped, "erased"])
    site.run("import_subscribers", site.write("list.csv", rows), "--confirmed")
    assert [site.reader(name)["state"] for name in stopped] == stopped
    assert site.reader("erased") is None


def test_the_pin_leads_and_search_finds_all_but_the_hidden_paper(browser):
    assert titles(browser.get("/"))[0] == "Small Gaps Between Primes in Arithmetic Progressions"
    assert titles(browser.get("/search?q=laundry&exact=1")) == ["Folding Laundry from Fifty Demonstrations"]
    assert titles(browser.get("/search?q=marine+heatwaves&exact=1")) == []


def test_the_operators_password_opens_the_dashboard(browser):
    page = press(browser, "/admin/login/?next=/admin/", username="admin", password="only-for-tests")
    assert (page.status_code, page.url.path) == (200, "/admin/")


def test_the_queued_digest_goes_out_with_the_papers_picked_for_it(site):
    [edition] = [row for row in site.stored["editions_edition"] if row["subscriber_id"] == site.reader("queued")["id"]]
    picked = {row["paper_id"] for row in site.stored["editions_pick"] if row["edition_id"] == edition["id"]}
    site.run("sending", "resume")
    [mail] = eventually(lambda: site.smtp.to("queued@example.org"))
    assert set(texts(html_of(mail), "h3")) == {
        row["title"] for row in site.stored["papers_paper"] if row["id"] in picked
    }
    assert site.smtp.to("ada@example.org") == []
