"""Steps that the tests in Chromium share."""

from axe_playwright_python.sync_playwright import Axe

from benchmarks.servers import eventually, is_listening
from tests.support.smtp import body

ADDRESS = "ada@example.org"


def audit(page):
    """On a phone in the dark and a desktop in the light, with everything unfolded."""
    folded = page.evaluate_handle("[...document.querySelectorAll('details:not([open], .menu)')]")
    folded.evaluate("all => all.forEach(one => one.open = true)")
    # The markup is the same in both, so the second pass asks only about looks.
    looks = {"runOnly": ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]}
    for scheme, width, rules in (("light", 1200, {}), ("dark", 320, looks)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 900})
        # The admin's links fade to the new scheme's colour, and are too faint on the way.
        page.evaluate("document.getAnimations().forEach(one => one instanceof CSSTransition && one.finish())")
        violations = Axe().run(page, options={"resultTypes": ["violations"], **rules}).response["violations"]
        assert [(one["id"], one["nodes"][0]["html"]) for one in violations] == [], (page.url, scheme)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, page.url
    page.emulate_media(color_scheme="light")
    page.set_viewport_size({"width": 1200, "height": 900})
    folded.evaluate("all => all.forEach(one => one.open = false)")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def start(site):
    site.manage("serve")
    eventually(lambda: is_listening(site.port) and "Ready, with" in site.log.read_text())


def nth_mail(smtp, number):
    return eventually(lambda: smtp.to(ADDRESS)[number - 1 :])[0]


def open_mail(page, mail):
    page.goto("about:blank")
    page.set_content(body(mail, "html"))
    audit(page)
