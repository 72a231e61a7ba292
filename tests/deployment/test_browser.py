"""A reader's and an operator's whole journey in Chromium, with every page and mail on the way checked by axe."""

import re

from digest.ranking.encoder import DEFAULT_MODEL
from tests.support.browsing import ADDRESS, audit, nth_mail, open_mail, press, start
from tests.support.smtp import body, link_in


def test_from_the_front_page_to_changed_picks_and_unsubscribing(live_site, smtp, encoder, browser, page):
    live_site.env["DIGEST_MODEL"] = DEFAULT_MODEL
    start(live_site)
    faults, hosts = [], set()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: hosts.add(request.url.split("/")[2]))
    page.goto(live_site.url)
    page.get_by_label("Your interests").fill("galaxy formation")
    page.locator("#preview li").first.wait_for()
    page.get_by_text("Or choose from our topics").click()
    page.get_by_label("Robotics").check()
    page.locator("#preview li", has_text="Robotics").first.wait_for()
    previewed = page.locator("#preview li a").all_inner_texts()
    audit(page)
    page.locator("summary", has_text="All topics").press("Enter")
    audit(page)
    page.keyboard.press("Escape")
    assert page.get_by_role("navigation", name="Topics").is_hidden()
    page.get_by_label("Your email address").fill(ADDRESS)
    page.keyboard.press("Enter")
    page.get_by_text("Check your inbox").wait_for()

    open_mail(page, nth_mail(smtp, 1))
    page.get_by_text("Review and confirm").click()
    page.get_by_text("(Europe/Berlin)").wait_for()
    audit(page)
    press(page, "Confirm")
    page.get_by_text("This browser is now signed in").wait_for()
    audit(page)

    digest = nth_mail(smtp, 2)
    open_mail(page, digest)
    assert sorted(page.locator("h3").all_inner_texts()) == sorted(previewed)

    # A scanner that runs scripts, and then a friend who presses the button.
    stranger = browser.new_page()
    stranger.goto(link_in(digest, "vote").replace("/more", "/less"), wait_until="networkidle")
    assert live_site.status()["likes"] == 0
    audit(stranger)
    press(stranger, "Less like this")
    press(stranger, "Undo")
    stranger.get_by_text("Undone").wait_for()
    last_card = stranger.locator("article").last
    for is_pressed in (True, False):
        press(last_card, "More like this")
        last_card.get_by_role("button", name="More like this", pressed=is_pressed).wait_for()
        assert live_site.status()["likes"] == is_pressed
    for address in (
        link_in(digest, "edition"),
        *(live_site.url + path for path in ("/me", "/search?q=galaxy", "/none")),
    ):
        stranger.goto(address)
        audit(stranger)

    page.get_by_text("More like this").first.click()
    page.get_by_text("Noted").wait_for()
    for words, answer in (("Less like this", "fewer papers"), ("More like this", "more papers")):
        page.locator("article").first.locator("[aria-pressed=true]").wait_for()
        press(page.locator("article").first, words)
        page.locator("#vote", has_text=answer).wait_for()
    audit(page)
    assert live_site.status()["likes"] == 1
    page.get_by_text("See my picks now").click()
    page.get_by_role("heading", name="For you").wait_for()
    before = page.locator("h3").all_inner_texts()
    page.goto(f"{live_site.url}/search?q=video+generation")
    press(page, "More like this")
    page.locator("[aria-pressed=true]").wait_for()
    audit(page)
    page.goto(f"{live_site.url}/me")
    assert ["Video" in " ".join(picks) for picks in (before, page.locator("h3").all_inner_texts())] == [False, True]
    audit(page)

    page.locator("h3 a").first.click()
    page.get_by_role("heading", name="Similar papers").wait_for()
    audit(page)
    page.goto(f"{live_site.url}/me/library")
    page.get_by_label("Titles, one a line").fill("On Knots\nhttps://example.org/paper")
    press(page, "Add these")
    page.get_by_text("Read 1 of 2 entries").wait_for()
    audit(page)
    for path in ("why?q=2603.00020", "editions", "votes", "following", "settings", "account", "delete"):
        page.goto(f"{live_site.url}/me/{path}")
        audit(page)

    page.goto(link_in(digest, "unsubscribe"))
    press(page, "Unsubscribe")
    page.get_by_text("You are unsubscribed").wait_for()
    assert live_site.status()["subscribers"]["unsubscribed"] == 1
    assert (faults, hosts) == ([], {f"127.0.0.1:{live_site.port}"})


def test_without_javascript(live_site, smtp, browser):
    start(live_site)
    page = browser.new_page(java_script_enabled=False)
    page.goto(live_site.url)
    page.get_by_label("Your interests").fill("galaxy formation")
    press(page, "Show this week's picks")
    page.locator("#preview li").first.wait_for()
    page.get_by_label("Your email address").fill(ADDRESS)
    page.keyboard.press("Enter")
    page.goto(link_in(nth_mail(smtp, 1), "confirm"))
    press(page, "Confirm")
    page.get_by_text("You are subscribed").wait_for()
    nth_mail(smtp, 2)

    page.context.clear_cookies()
    page.goto(f"{live_site.url}/me")
    page.get_by_label("Your email address").fill(ADDRESS)
    press(page, "Send me a link")
    page.goto(link_in(nth_mail(smtp, 3), "sign-in"))
    press(page, "Open my page")
    page.get_by_role("link", name="Inbox Papers").click()
    page.locator("summary", has_text="Your fields").click()
    page.get_by_role("link", name="Galaxies", exact=True).click()
    press(page, "More like this")
    page.locator("[aria-pressed=true]").wait_for()
    assert "topic=" in page.url


def test_the_operator_reads_the_dashboard_and_sends_to_everyone(live_site, smtp, page):
    live_site.run(
        "import_subscribers", live_site.write("list.csv", f"email,interests\n{ADDRESS},galaxy"), "--confirmed"
    )
    start(live_site)
    page.goto(f"{live_site.url}/admin/")
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(re.search(r"password (\S+) \(shown", live_site.log.read_text())[1])
    press(page, "Log in")
    page.get_by_text("All is well").wait_for()
    assert page.get_by_text("Gave papers today").count() == 2
    page.get_by_label("Editor's note").fill("Seminar at noon")
    press(page, "Add to the next edition")
    press(page, "Pause sending")
    page.get_by_text("No mail goes out until you resume").wait_for()
    press(page, "Pause sending")
    page.get_by_text("1 thing needs you").wait_for()
    audit(page)
    press(page, "Resume sending")
    page.get_by_text("Send to everyone").click()
    press(page, "Send to 1 reader")
    assert "Seminar at noon" in body(nth_mail(smtp, 1))
