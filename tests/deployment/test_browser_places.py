"""Related work, collections and a reading group in Chromium, on a phone."""

import pytest

from accounts.access import key_of
from accounts.tokens import Purpose
from digest.labs.members import start_lab
from digest.labs.sharing import share
from digest.papers.models import Paper
from digest.web.reader_cookie import COOKIE
from tests.support.browsing import audit, press
from tests.support.factories import make_reader

PHONE = {"width": 390, "height": 844}


@pytest.fixture
def member(site_url, with_model, sample_papers):
    """Their cookie, and an abstract to paste. It comes before the browser, beside which Django refuses queries."""
    reader = make_reader()
    paper = Paper.objects.filter(title__icontains="galax").first()
    share(start_lab(reader, "Stellar group"), paper, "")
    return {"name": COOKIE, "value": key_of(reader, Purpose.BROWSER), "url": site_url}, paper.abstract


def follow_link(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


@pytest.mark.parametrize("has_javascript", [True, False])
def test_from_a_pasted_abstract_to_a_collection_and_a_meeting(site_url, member, browser, has_javascript):
    cookie, abstract = member
    page = browser.new_page(viewport=PHONE, java_script_enabled=has_javascript)

    def check():
        if has_javascript:
            audit(page)
            page.set_viewport_size(PHONE)

    for path in ("/", "/me", "/me/labs", "/"):
        page.goto(site_url + path)
        title = page.locator("article .title").first.bounding_box()
        assert title["y"] + title["height"] < PHONE["height"] * 2 / 3, path
        page.context.add_cookies([cookie])
    buttons = page.locator(".rating").first.locator(".plain").all()
    assert len({round(button.bounding_box()["y"] / 20) for button in buttons}) == 1

    page.get_by_role("searchbox").fill(abstract)
    page.keyboard.press("Enter")
    page.get_by_text("Closest sentence").first.wait_for()
    for place in (0, 1):
        page.locator(".tick-box").nth(place).check()
    page.get_by_label("A new collection").fill("Thesis")
    page.get_by_text("Filters").first.click()
    check()
    press(page, "Collect")
    page.get_by_text("Collected 2 papers in “Thesis”").wait_for()

    follow_link(page, "Thesis")
    follow_link(page, "Add a note")
    page.get_by_label("Your note").fill("For the quokka chapter")
    check()
    if has_javascript:
        with page.expect_event("dialog") as asked:
            page.evaluate("setTimeout(() => location.assign('/'))")
        asked.value.dismiss()
    press(page, "Keep")
    page.locator(".own-note").wait_for()
    follow_link(page, "More like these")
    page.get_by_text("Most like").first.wait_for()
    check()
    follow_link(page, "Papers")
    page.get_by_label("Search your papers").fill("quokka")
    press(page, "Find")
    page.get_by_text("1 paper", exact=True).wait_for()
    follow_link(page, "Collections")
    page.get_by_text("2 papers").wait_for()
    check()

    follow_link(page, "Lab")
    press(page, "Shortlist")
    follow_link(page, "Set a date")
    page.get_by_label("Date", exact=True).fill("2026-06-04")
    page.get_by_label("Presenter").select_option(index=1)
    check()
    press(page, "Save")
    page.get_by_text("Next meeting: Thursday, 4 June").wait_for()
    page.get_by_text("You present").wait_for()
    check()
