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
from tests.support.web_server import Reply, ScriptedServer

OLD_SITE = "https://papers.example.org"
DATABASE = "inbox-papers.sqlite3"
# SQLite's own tables, and the index of words, which differs by database and is tried by a search.
NOT_DATA = ("sqlite_", "papers_words")
# A restore runs the migrations itself, and pauses sending with a cause of its own. The rest are not backed up.
NOT_RESTORED = ("django_migrations", "outbox_pause", "dashboard_pulse", "dashboard_listupload", "editions_claim")
# The column of each table whose values have become picks, or references of picks.
IN_THE_RECORD = {
    "editions_pick": "because_of",
    "editions_edition": "match_counts",
    "watches_catch": "alert_id",
    "labs_post": "paper_ids",
}


def manifest_of(release):
    with zipfile.ZipFile(release / "backup.zip") as backup:
        return json.loads(backup.read("manifest.json"))


RELEASES = [path.parent for path in Path(__file__).parent.glob("*/backup.zip")]
# Newest first. Tests share a site only if its release has the same place in each one's list.
RELEASES.sort(key=lambda release: -len(manifest_of(release)["migrations"]))


def since(name):
    """For a test of what earlier releases did not have."""
    later = RELEASES[: RELEASES.index(Path(__file__).with_name(name)) + 1]
    return pytest.mark.parametrize("release", later, indirect=True, ids=lambda release: release.name)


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
        self.kept_by_lena = self.kept_by_ada.get("lena")
        self.zotero = self.enter_context(ScriptedServer())
        self.env["ZOTERO_URL"] = self.zotero.url
        self.smtp = self.enter_context(MailServer())
        self.env["EMAIL_URL"] = f"smtp://127.0.0.1:{self.smtp.port}"
        self._turn_clock_back()

    def _turn_clock_back(self):
        """Links expire, so each of the site's processes starts a minute after the backup was made."""
        moment = datetime.fromisoformat(manifest_of(self.release)["made_at"]) + timedelta(minutes=1)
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


RESTORED = [pytest.param(f"restored-on-{name}", marks=pytest.mark.long) for name in ("sqlite", "postgresql")]


@pytest.fixture(scope="module", params=["migrated", *RESTORED])
def site(request, release, tmp_path_factory):
    """Starting it is slow, so the tests share it, and each changes only a reader of its own."""
    with ExitStack() as servers:
        url = servers.enter_context(installed(Postgres)).url if "postgresql" in request.param else ""
        site = servers.enter_context(UpgradedSite(tmp_path_factory.mktemp("site"), release))
        site.env["DATABASE_URL"] = url
        site.is_restored = request.param != "migrated"
        if not site.is_restored:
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
        site.empty_tables = stored.keys() - site.stored.keys()
        site.follows = site.stored.pop("editions_follow")
        site.follow_ups = site.stored.pop("editions_followup")
        for refusal in site.stored.get("outbox_refusal", ()):
            assert refusal.pop("reader_was") == ""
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


@pytest.fixture
def lena(site, browser):
    browser.cookies.update(site.kept_by_lena["cookies"])
    return browser


@since("ff5bafd")
def test_the_sample_fills_every_table(site):
    assert site.empty_tables == set()


def rewritten(site, table, row):
    """The values that an upgrade or a restore changes on purpose."""
    if table == "editions_pick" and row["reason"] in ("lab", "watch"):
        return {"matched_words": ""}
    if table == "labs_post" and row["state"] == "queued" and site.is_restored:
        return {"state": "unknown", "reply": "The site was restored from a backup, and may have sent it before that."}
    return {}


def test_every_row_is_still_there(site):
    assert site.stored["accounts_subscriber"]
    for table, rows in site.stored.items():
        # Later versions may add columns and rows.
        columns = rows[0].keys() - {IN_THE_RECORD.get(table)}
        opened = [{column: row[column] for column in columns} for row in site.opened[table]]
        expected = [row | rewritten(site, table, row) for row in rows]
        assert [row for row in expected if {column: row[column] for column in columns} not in opened] == [], table


def test_all_that_was_told_is_in_the_one_record(site):
    picks = site.opened["editions_pick"]
    deliveries = {row["id"]: row["delivery_id"] for row in site.stored["editions_edition"]}
    news = [(deliveries[row["edition_id"]], row["paper_id"], row["kind"]) for row in site.follow_ups]
    assert [(row["delivery_id"], row["paper_id"], row["reference"]) for row in picks if row["reason"] == "news"] == news
    assert all(row["delivery_id"] == deliveries[row["edition_id"]] for row in picks if row["edition_id"])
    alerts = {(row["alert_id"], row["paper_id"]) for row in site.stored.get("watches_catch", ()) if row["alert_id"]}
    caught = [row for row in picks if row["reason"] == "watch" and not row["edition_id"]]
    assert {(row["delivery_id"], row["paper_id"]) for row in caught} == alerts
    for post in site.stored.get("labs_post", ()):
        own = sorted((row["position"], row["paper_id"]) for row in picks if row["post_id"] == post["id"])
        assert [paper for _, paper in own] == post["paper_ids"]
    counts = {row["id"]: [count for _, count, _ in row["match_counts"]] for row in site.opened["editions_edition"]}
    for edition in site.stored["editions_edition"]:
        assert counts[edition["id"]] == [count for _, count in edition.get("match_counts", ())]


def test_each_followed_author_has_become_a_row_of_the_best_few(site):
    kept = "subscriber_id", "paper_id", "title", "authors", "categories"
    rows = [row for row in site.rows("watches_watch") if not row["is_every"]]
    assert [(row["kind"], row["text"], *map(row.get, kept)) for row in rows] == [
        ("author", follow["name"], *map(follow.get, kept)) for follow in site.follows
    ]


@since("ff5bafd")
def test_what_was_taken_back_is_in_no_table_and_an_ex_member_sees_no_comment(site, browser):
    for words in ("vanished@", "someone who has gone", "A hasty remark", "that was taken back"):
        assert (words in repr(site.stored), words in repr(site.opened)) == (True, False)
    page = browser.get(site.link("former-digest", "edition"))
    assert sorted(titles(page)) == sorted(texts(html_of(site.mail("former-digest")), "h3"))
    assert (page.text.count("Shared with your lab"), "See the second table" in page.text) == (3, False)


def test_the_old_cookie_shows_the_readers_settings(ada):
    page = ada.get("/me/settings")
    form = lxml.html.fromstring(page.text).cssselect("form.settings")[0].fields
    assert [form[name] for name in ("frequency", "weekday", "hour", "timezone")] == ["weekly", "4", "17", "Asia/Tokyo"]
    page = ada.get("/me/following")
    sentence = "I study how proteins fold, misfold, and bind to one another"
    assert texts(page, "#rows .title") == ["galaxy formation", sentence, "Robotics", "N. Notional"]
    assert texts(page, "#never li p:first-child") == ["survey", "cs.CL", "not LLMs"]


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
    assert len(links) >= 3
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
    # The best three now stand first.
    assert {one.removesuffix(", continued") for one in texts(page, "h2.section")} == set(texts(mail, "h2"))
    assert sorted(titles(page)) == sorted(texts(mail, "h3"))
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


def test_a_bounce_from_before_the_upgrade_has_its_evidence_and_can_be_undone(site):
    reader = site.reader("bounced")
    [removal] = [row for row in site.rows("accounts_removal") if row["subscriber_id"] == reader["id"]]
    assert (removal["state"], removal["left_at"]) == ("active", reader["left_at"])
    own = [row["id"] for row in site.rows("outbox_delivery") if row["subscriber_id"] == reader["id"]]
    assert [row["kind"] for row in site.rows("outbox_report") if row["delivery_id"] in own] == ["bad-address"]


def test_the_pin_leads_and_search_finds_all_but_the_hidden_paper(browser):
    assert titles(browser.get("/"))[0] == "Small Gaps Between Primes in Arithmetic Progressions"
    assert titles(browser.get("/search?q=laundry&exact=1")) == ["Folding Laundry from Fifty Demonstrations"]
    assert titles(browser.get("/search?q=marine+heatwaves&exact=1")) == []


def test_the_operators_password_opens_the_dashboard(browser):
    page = press(browser, "/admin/login/?next=/admin/", username="admin", password="only-for-tests")
    assert (page.status_code, page.url.path) == (200, "/admin/")


@since("ff5bafd")
def test_a_browser_that_was_signed_out_stays_so(site, browser):
    browser.cookies.update(site.kept_by_lena["signed_out_cookies"])
    assert browser.get("/me").url.path == "/sign-in"


@since("ff5bafd")
def test_a_sign_in_link_leads_to_the_page_that_was_asked_for(site, browser):
    page = press(browser, site.link("lena-sign-in", "sign-in"))
    assert (page.url.path, "For chapter two" in page.text) == ("/me/saved", True)


@since("ff5bafd")
def test_the_notice_of_a_new_address_leads_home(site, browser):
    [link] = re.findall(rf"{OLD_SITE}\S*", body(site.mail("maiden-old-address")))
    assert titles(browser.get(path_of(link)))


@since("ff5bafd")
@pytest.mark.parametrize("ending", ["matches/0", "catch-up"])
def test_a_digests_links_to_more_papers_list_them(site, browser, ending):
    path = path_of(re.search(rf"\S+/edition/\S+/{ending}", body(site.mail("active-digest")))[0])
    assert "Galax" in "".join(eventually(lambda: titles(browser.get(path))))


@since("ff5bafd")
def test_a_digests_save_link_saves_for_its_reader(site, browser):
    press(browser, path_of(re.search(r"\S+/vote/\S+/save", body(site.mail("wei-digest")))[0]))
    [saved] = [row for row in site.rows("reading_list_saved") if row["subscriber_id"] == site.reader("wei")["id"]]
    [paper] = [row for row in site.rows("papers_paper") if row["id"] == saved["paper_id"]]
    assert paper["title"] == texts(html_of(site.mail("wei-digest")), "h3")[0]


@since("ff5bafd")
def test_a_digests_share_link_asks_for_a_comment(site, lena):
    mail = site.mail("lena-digest")
    page = lena.get(path_of(re.search(r"\S+/vote/\S+/share", body(mail))[0]))
    assert "Share with Bread Lab" in page.text
    assert texts(html_of(mail), "h3")[0] in page.text


@since("ff5bafd")
def test_tokens_keep_their_rights(site, browser):
    def answer(token, method, path, **options):
        headers = {"Authorization": f"Bearer {site.kept_by_lena[token]}"}
        return browser.request(method, f"/api/v1/me/{path}", headers=headers, **options)

    kinds = [watch["kind"] for watch in answer("reading_token", "GET", "watches").json()["items"]]
    assert kinds == ["draft", "search", "citing", "author", "interest"]
    tokens = ["writing_token", "reading_token", "revoked_token"]
    votes = [answer(token, "PUT", "votes/sample-13", json={"liked": True}) for token in tokens]
    assert [vote.status_code for vote in votes] == [204, 403, 401]


@since("ff5bafd")
def test_watches_show_what_they_caught(site, lena):
    draft, search, citing = (lena.get(f"/me/watches/{number}").text for number in (1, 2, 3))
    assert "the flour decides which strains of yeasts" in draft
    assert "Tardigrades Survive a Second Drying" in search
    assert "Knots Revisited" in citing


@since("ff5bafd")
def test_an_alerts_links_lead_to_its_paper_and_the_watches_and_stop_it(site, lena):
    mail = site.mail("lena-alert")
    assert texts(lena.get(site.link("lena-alert", "papers")), "h1") == ["Tardigrades Survive a Second Drying"]
    assert "tardigrades" in lena.get(site.link("lena-alert", "me")).text
    lena.cookies.clear()
    assert lena.get(site.link("lena-alert", "stop-alerts")).status_code == 200
    lena.post(path_of(mail["List-Unsubscribe"].strip("<>")), data={"List-Unsubscribe": "One-Click"})
    own = [row for row in site.rows("watches_watch") if row["subscriber_id"] == site.reader("lena")["id"]]
    assert (any(row["is_same_day"] for row in own), site.reader("lena")["state"]) == (False, "active")


@since("ff5bafd")
def test_zotero_is_asked_with_the_stored_key(site, lena):
    page = lena.get(site.link("wei-zotero", "me"))
    assert lxml.html.fromstring(page.text).xpath("//input[@name='collections'][@checked]/@value") == ["THESIS"]
    assert "Rye in Fictional Climates" in texts(lena.get("/me/votes"), ".title")
    site.zotero.script(Reply("Not today", 400))
    lena.post(
        "/me/zotero/collections", data={"collections": "THESIS", "csrfmiddlewaretoken": lena.cookies["csrftoken"]}
    )
    request = eventually(lambda: site.zotero.requests)[0]
    assert site.kept_by_lena["zotero_key"] in request.headers["Authorization"]


@since("ff5bafd")
def test_the_labs_pages_show_its_shares_shortlist_and_posts(lena):
    page = lena.get("/me/labs").text
    assert all(words in page for words in ("See the second table", "A considered remark", "For the reading group"))
    assert "sent" in texts(lena.get("/me/labs/1/chat"), ".list .title")[-1]


@since("ff5bafd")
def test_the_labs_feed_works_and_its_retired_addresses_do_not(site, browser):
    feed = feedparser.parse(browser.get(path_of(site.kept_by_lena["lab_feed"])).content)
    assert ["See the second table" in entry.summary for entry in feed.entries] == [False, True]
    assert [browser.get(path_of(link)).status_code for link in site.kept_by_lena["retired_lab_feeds"]] == [404, 404]


@since("ff5bafd")
def test_a_labs_invitation_makes_a_member(site, browser):
    press(browser, site.link("newcomer-lab-invitation", "join"))
    assert site.reader("newcomer")["id"] in [row["subscriber_id"] for row in site.rows("labs_member")]


@since("ff5bafd")
def test_the_web_copy_has_what_the_lab_shared_and_the_watches_caught(site, browser):
    page = browser.get(site.link("wei-digest", "edition"))
    assert sorted(titles(page)) == sorted(texts(html_of(site.mail("wei-digest")), "h3"))
    assert "Zoë lena shared it with Bread Lab: “See the second table”" in page.text
    assert "A considered remark" in page.text
    assert "Closest to your draft: “We find that the flour" in browser.get(site.link("lena-digest", "edition")).text


@since("ff5bafd")
def test_the_queued_alert_invitation_and_shares_go_out(site):
    site.run("sending", "resume")
    alert, invitation, digest, ex_members_digest = (
        body(eventually(lambda name=name: site.smtp.to(f"{name}@example.org"))[0])
        for name in ("wei", "awaited", "late", "ousted")
    )
    assert "Axolotls Regrow a Third Limb" in alert
    assert "/join/" in invitation
    assert "Zoë lena shared it with Bread Lab: “See the second table”" in digest
    assert "From your lab" not in ex_members_digest


def test_the_queued_digest_goes_out_with_the_papers_picked_for_it(site):
    [edition] = [row for row in site.stored["editions_edition"] if row["subscriber_id"] == site.reader("queued")["id"]]
    picked = {row["paper_id"] for row in site.stored["editions_pick"] if row["edition_id"] == edition["id"]}
    site.run("sending", "resume")
    [mail] = eventually(lambda: site.smtp.to("queued@example.org"))
    assert set(texts(html_of(mail), "h3")) == {
        row["title"] for row in site.stored["papers_paper"] if row["id"] in picked
    }
    assert site.smtp.to("ada@example.org") == []
