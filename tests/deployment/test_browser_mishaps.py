"""Back, reloads, double taps, old tabs and slow replies, in Chromium."""

import re
import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from benchmarks.servers import eventually
from tests.support.browsing import ADDRESS, audit, nth_mail, press, start
from tests.support.processes import ROOT
from tests.support.smtp import link_in

pytestmark = pytest.mark.longest

BUTTONS_ONCE_SETTLED = """async card => {
  const deadline = Date.now() + 30_000;
  const isBusy = () => card.querySelector('.htmx-request, .htmx-settling, .htmx-added');
  while (isBusy() && Date.now() < deadline) await new Promise(done => setTimeout(done, 10));
  const buttons = card.querySelectorAll('button:not([data-copy], .follow *)');
  return [...buttons].map(one => [one.textContent, one.ariaPressed]);
}"""


def double_tap(page, name):
    """On a slow line, so that the second tap comes before the first is answered."""
    network = page.context.new_cdp_session(page)
    slow = {"offline": False, "latency": 400, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.enable")
    network.send("Network.emulateNetworkConditions", slow)
    with page.expect_event("load"):
        button = page.get_by_role("button", name=name, exact=True)
        button.evaluate("button => { button.click(); setTimeout(() => button.click(), 200) }")
    network.detach()


def assert_no_control_hides_a_property_of_its_form(page):
    """A control called "remove" stands in for `form.remove`. No script reads a form's `name`."""
    sources = " ".join(path.read_text() for path in (ROOT / "templates/web").rglob("*.html"))
    values = re.findall(r"<(?:button|input|select|textarea|fieldset)\b[^>]*>", sources)
    values = re.findall(r' (?:name|id)="([^"]*)"', " ".join(values))
    names = {name for value in values for name in re.findall(r"'(\w+)'", value) or [value]} - {"name"}
    assert "unsave" in names
    assert page.evaluate("names => names.filter(name => name in HTMLFormElement.prototype)", list(names)) == []


def pages_with_cards(page, site, edition):
    """Open each page that gives a card's buttons another setting. The lists of papers all share one card."""
    page.goto(f"{site.url}/me/labs")
    page.get_by_label("The new lab's name").fill("Knot lab")
    page.keyboard.press("Enter")
    page.wait_for_url("**/people")
    for key in ("2603.00051", "2603.00052"):
        page.goto(f"{site.url}/papers/{key}")
        page.get_by_role("link", name="Share").first.click()
        press(page, "Share")
        page.get_by_text("Shared papers").wait_for()
    yield
    for address in (f"{site.url}/papers/2603.00053", f"{site.url}/search?q=video", f"{site.url}/me", edition):
        page.goto(address)
        yield
    page.goto(f"{site.url}/me/following?kind=search&text=robot")
    press(page, "See what it matches")
    page.get_by_text("Papers that it matches").wait_for()
    yield


def stored(site):
    """All that a card's buttons can change."""
    queries = {
        "votes": "SELECT paper_id, liked FROM editions_label",
        "saved": "SELECT paper_id, is_read || note FROM reading_list_saved",
        "shared": "SELECT paper_id, 1 FROM labs_share",
        "shortlisted": "SELECT paper_id, 1 FROM labs_shortlisted",
    }
    with closing(sqlite3.connect(site.folder / "data/inbox-papers.sqlite3")) as database:
        return {name: dict(database.execute(query)) for name, query in queries.items()}


def press_every_button_of_a_card_twice(page, site):
    """The last goes first, so that the votes are cast on a saved paper, and one over the other."""
    paper = page.locator("article:not(:has([aria-pressed=true]))").first.get_attribute("id", timeout=5_000)
    buttons = page.locator(f"#{paper}").evaluate(BUTTONS_ONCE_SETTLED)
    assert len(buttons) >= 3, page.url
    for place, (label, is_pressed) in reversed(list(enumerate(buttons))):
        if is_pressed is None:
            send_from_two_tabs(page, site, label)
        else:
            toggle(page, site, paper, place, len(buttons))


def toggle(page, site, paper, place, count):
    """A double tap counts as one press, and each further press turns the button over."""
    card = page.locator(f"#{paper}")
    paper_id = int(paper.removeprefix("paper-"))
    seen = [stored(site)]
    for clicks, is_pressed in ((2, "true"), (1, "false"), (1, "true")):
        card.locator("button").nth(place).click(click_count=clicks, force=True)
        buttons = card.evaluate(BUTTONS_ONCE_SETTLED)
        assert (len(buttons), buttons[place][1]) == (count, is_pressed), (page.url, buttons)
        seen.append(now := stored(site))
        vote = now["votes"].get(paper_id)
        shown = [[label, "true"] in buttons for label in ("More like this", "Less like this", "Saved")]
        assert shown == [vote == 1, vote == 0, paper_id in now["saved"]], (page.url, buttons)
    assert seen[0] == seen[2] != seen[1] == seen[3], (page.url, buttons[place])


def send_from_two_tabs(page, site, label):
    """A button that loads a page does its work on a double tap, and nothing more when it is pressed in an old tab."""
    seen = [stored(site)]
    with page.context.new_page() as old:
        old.goto(page.url)
        for tab, clicks in ((page, 2), (old, 1)):
            card = tab.locator("article", has=tab.get_by_text(label, exact=True)).first
            with tab.expect_event("load"):
                card.get_by_text(label, exact=True).click(click_count=clicks, force=True)
            seen.append(stored(site))
        buttons = [name for name, _ in page.locator("article").first.evaluate(BUTTONS_ONCE_SETTLED)]
    assert len(buttons) == len(set(buttons)), (page.url, buttons)
    assert seen[0] != seen[1] == seen[2], (page.url, label)


def test_back_a_reload_and_a_double_tap_change_nothing_more(live_site, smtp, page):
    start(live_site)
    page.goto(live_site.url)
    page.get_by_label("Your interests").fill("galaxy formation; language models")
    page.get_by_label("Row 1").wait_for()
    page.get_by_label("Your email address").fill(ADDRESS)
    double_tap(page, "Subscribe")
    page.get_by_text(f"sending a link to {ADDRESS}").wait_for()
    page.go_back()
    page.locator("#preview li").first.wait_for()

    page.goto(link_in(nth_mail(smtp, 1), "confirm"))
    double_tap(page, "Confirm")
    page.get_by_text("This browser is now signed in").wait_for()

    digest = nth_mail(smtp, 2)
    page.goto(link_in(digest, "vote"))
    press(page, "Undo")
    page.get_by_text("Undone").wait_for()
    page.go_back(wait_until="networkidle")
    page.reload(wait_until="networkidle")
    assert live_site.status()["likes"] == 0

    assert_no_control_hides_a_property_of_its_form(page)
    for _ in pages_with_cards(page, live_site, link_in(digest, "edition")):
        press_every_button_of_a_card_twice(page, live_site)

    page.goto(f"{live_site.url}/me/saved?read=0")
    page.get_by_role("button", name="Mark as read").first.dblclick()
    page.get_by_role("button", name="Mark as unread").wait_for()
    assert list(stored(live_site)["saved"].values()).count("1") == 1

    page.context.clear_cookies()
    page.goto(f"{live_site.url}/me/settings")
    page.get_by_label("Your email address").fill(ADDRESS)
    double_tap(page, "Send me a link")
    page.goto(link_in(nth_mail(smtp, 3), "sign-in"))
    double_tap(page, "Open my page")
    page.wait_for_url("**/me/settings")

    page.goto(f"{live_site.url}/me/library")
    page.get_by_label("Titles, one a line").fill("On Knots")
    double_tap(page, "Add these")
    assert page.get_by_role("link", name="Remove").count() == 1

    page.goto(f"{live_site.url}/me/delete")
    double_tap(page, "Delete everything")
    page.get_by_text("Your account and its data are deleted").first.wait_for()
    assert len(smtp.raw) == 3


def test_rows_outlast_slow_replies_more_typing_and_back(live_site, smtp, page):
    start(live_site)
    page.goto(live_site.url)
    box = page.get_by_label("Your interests")
    fields = page.locator(".rows textarea")

    def wait_for_rows(*rows):
        expect(page.locator("#sheet :is(.waiting, [inert]), .htmx-request")).to_have_count(0)
        eventually(lambda: fields.evaluate_all("all => all.map(one => one.value)") == list(rows))

    box.fill("knots, galaxy, qubits, tides")
    wait_for_rows("knots", "galaxy", "qubits", "tides")
    page.get_by_label("Remove “tides”").dblclick()
    wait_for_rows("knots", "galaxy", "qubits")
    assert box.input_value() == ""

    # The reply to Remove is held back until another row has been typed in.
    held = []
    page.route("**/preview", lambda route: held.append(route), times=1)
    with page.expect_request("**/preview"):
        page.get_by_label("Remove “knots”").click()
    fields.nth(1).press("End")
    page.keyboard.type(" form")
    held[0].continue_()
    wait_for_rows("galaxy form", "qubits")
    with page.expect_response("**/preview"):
        page.keyboard.type("ation ")
    page.keyboard.type("history")
    box.fill("not audio")
    wait_for_rows("galaxy formation history", "qubits", "not audio")
    audit(page)

    page.goto(f"{live_site.url}/sign-in")
    page.go_back()
    wait_for_rows("galaxy formation history", "qubits", "not audio")
    page.get_by_label("Your email address").fill(ADDRESS)
    page.route("**/preview", lambda route: route.abort())
    box.fill("not video")
    press(page, "Subscribe")
    page.get_by_text("One more step").wait_for()
    press(page, "Subscribe")
    page.goto(link_in(nth_mail(smtp, 1), "confirm"))
    assert page.locator("#rows li").all_inner_texts() == ["galaxy formation history", "qubits", "Never show: video"]

    # The sample papers all have this author, and no outside service answers.
    page.unroute("**/preview")
    page.goto(live_site.url)
    box.fill("Dr. B. Sample")
    page.get_by_label("I am this author").dblclick()
    mine = page.locator("[name=mine]").first
    mine.check()
    page.get_by_text("Leave some of these out").click()
    with page.expect_response("**/preview"):
        page.locator("[name=not_mine]").first.check()
    expect(page.locator(".htmx-request")).to_have_count(0)
    expect(page.locator("[name=not_mine]").first).to_be_visible()
    audit(page)
    page.goto(f"{live_site.url}/sign-in")
    page.go_back()
    expect(mine).to_be_checked()
    expect(page.locator("[name=not_mine]").first).to_be_checked()


def test_a_refusal_leaves_what_was_typed_and_names_its_cause(live_site, page):
    start(live_site)
    page.goto(live_site.url)
    box = page.get_by_label("Your interests")
    box.evaluate("box => box.removeAttribute('maxlength')")
    box.fill("knots " * 4_000)
    page.locator("#trouble", has_text="may have 20,040 characters").wait_for()
    page.get_by_label("Your email address").fill(ADDRESS)
    press(page, "Subscribe")
    assert page.get_by_label("Interests").input_value() == "knots " * 4_000
    audit(page)


def test_going_back_in_the_admin_takes_back_no_colleagues_work(live_site, page):
    live_site.run("import_subscribers", live_site.write("list.csv", f"email\n{ADDRESS}"), "--confirmed")
    start(live_site)
    path = f"{live_site.url}/admin/accounts/subscriber/1/change/"
    page.goto(path)
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(re.search(r"password (\S+) \(shown", live_site.log.read_text())[1])
    press(page, "Log in")
    colleague = page.context.new_page()
    for tab, name, weekday, is_compact in ((page, "Mine", "2", True), (colleague, "Colleague", "3", False)):
        tab.goto(path)
        tab.fill("[name=name]", name)
        tab.select_option("[name=weekday]", weekday)
        tab.set_checked("[name=is_compact]", is_compact)
        press(tab, "Save")
        tab.get_by_text("was changed successfully").wait_for()
    page.go_back()
    page.fill("[name=mutes]", "survey")
    press(page, "Save")
    page.get_by_text("was changed successfully").wait_for()
    page.goto(path)
    stored = [page.input_value(f"[name={field}]") for field in ("name", "weekday", "mutes")]
    assert (stored, page.is_checked("[name=is_compact]")) == (["Colleague", "3", "survey"], False)
