"""From the sign-up form to unsubscribing, through real processes and sockets."""

import re
import shlex
import shutil
import signal

import httpx
import yaml

from benchmarks.servers import Redis, eventually, is_listening
from digest.ranking.encoder import DEFAULT_MODEL
from tests.support.pages import titles
from tests.support.processes import ROOT, installed
from tests.support.smtp import body, link_in

READERS = {"stars@example.org": "galaxy formation", "video@example.org": "video generation"}


def sign_up_and_confirm(site, smtp, address, interest):
    with httpx.Client(base_url=site.url, trust_env=False, timeout=60) as browser:
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get("/").text)[1]
        browser.post("/subscribe", data={"csrfmiddlewaretoken": token, "email": address, "interests": interest})
        [mail] = eventually(lambda: smtp.to(address))
        assert "You are subscribed" in browser.post(link_in(mail, "confirm")).text
        return browser.cookies


def check_search_and_upload(site, cookies):
    with httpx.Client(base_url=site.url, trust_env=False, timeout=120, cookies=cookies) as browser:
        assert "Galax" in titles(browser.get("/search?q=galaxies"))[0]
        # Their digest has had the papers on their first interest.
        browser.post("/me/interests", data={"csrfmiddlewaretoken": browser.cookies["csrftoken"], "interest": "qubits"})
        assert "Qubit" in " ".join(eventually(lambda: titles(browser.get("/me"))))
        form = {"csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        browser.post("/me/library", data=form, files={"file": ("mine.bib", "@book{a, title={On Knots}}")})
        eventually(lambda: "Read 1 of 1 entry" in browser.get("/me/library").text)


def walk_the_journey(site, smtp):
    eventually(lambda: is_listening(site.port))
    cookies = {address: sign_up_and_confirm(site, smtp, address, interest) for address, interest in READERS.items()}
    eventually(lambda: len(smtp.raw) == 4)
    stars, video = (smtp.to(address)[1] for address in READERS)
    assert ["Galax" in body(mail) for mail in (stars, video)] == [True, False]
    assert ["Video" in body(mail) for mail in (stars, video)] == [False, True]
    check_search_and_upload(site, cookies["video@example.org"])
    one_click = httpx.post(
        stars["List-Unsubscribe"].strip("<>"), data={"List-Unsubscribe": "One-Click"}, trust_env=False
    )
    assert one_click.status_code == 200
    site.run("send_digests", "--all")
    assert "nobody is due" in site.run("send_digests", "--all")
    status = site.status()
    assert (status["papers"], status["editions"], status["subscribers"]["unsubscribed"]) == (80, 3, 1)
    assert len(smtp.to("stars@example.org")) == 2
    assert "Traceback" not in site.log.read_text()


def test_in_one_process(live_site, smtp, encoder):
    live_site.env["DIGEST_MODEL"] = DEFAULT_MODEL
    server = live_site.manage("serve")
    walk_the_journey(live_site, smtp)
    server.send_signal(signal.SIGTERM)
    assert server.wait(60) == 0


def test_on_celery_with_the_commands_of_the_compose_file(empty_postgres_url, live_site, smtp):
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    with installed(Redis, live_site.folder) as redis, live_site:
        live_site.env |= {"DATABASE_URL": empty_postgres_url, "REDIS_URL": redis.url, "SECRET_KEY": "for this test"}
        assert "password" in live_site.run(*shlex.split(services["setup"]["command"])[1:])

        def start(command):
            return live_site.start(*shlex.split(re.sub(r"[\d.]+:8000", f"127.0.0.1:{live_site.port}", command)))

        names = ("web", "beat", "fetch", "rank", "mail")
        assert [start(services[name]["healthcheck"]["test"]).wait(60) for name in ("web", "rank")] == [1, 1]
        live_site.log.unlink()
        running = {name: start(services[name]["command"]) for name in names}
        walk_the_journey(live_site, smtp)
        eventually(lambda: httpx.get(f"{live_site.url}/healthz", trust_env=False).is_success)
        assert [start(services[name]["healthcheck"]["test"]).wait(60) for name in names] == [0] * 5
        for name in ("beat", "rank"):
            running[name].kill()
        faults = re.findall(r"FAULT.*", live_site.run("doctor", fails=True, out=True))
        assert ["scheduler" in faults[0], "queue “rank”" in faults[1], len(faults)] == [True, True, 2]


def test_a_newcomer_gets_from_the_form_to_a_digest_in_the_local_mailbox(live_site, page):
    shutil.rmtree(live_site.folder / "data")
    del live_site.env["EMAIL_URL"]
    live_site.manage("serve")
    password = eventually(lambda: re.search(r"password (\S+) \(shown only now", live_site.log.read_text()))[1]
    page.goto(live_site.url)
    page.get_by_text("Or choose from our topics").click()
    page.get_by_label("Number theory").check()
    page.get_by_label("Your email address").fill("ada@example.org")
    page.get_by_role("button", name="Subscribe").click()
    page.get_by_text("Check your inbox").wait_for()

    page.goto(f"{live_site.url}/admin/mailbox/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in").click()
    page.get_by_role("heading", name="Local mailbox").wait_for()

    def open_mail(subject):
        eventually(lambda: page.goto(f"{live_site.url}/admin/mailbox/") and page.get_by_text(subject).count())
        page.get_by_text(subject).click()
        return page.frame_locator("iframe")

    with page.context.expect_page() as opened:
        open_mail("Confirm your").get_by_text("Review and confirm").click()
    opened.value.get_by_role("button", name="Confirm").click()
    opened.value.get_by_text("You are subscribed").wait_for()
    digest = open_mail("Welcome:").locator("body").inner_text()
    assert "Number theory" in digest
    assert "every Monday at 08:00 (Europe/Berlin)" in digest
