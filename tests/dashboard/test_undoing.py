"""Staff can see and undo what the site decided by itself."""

from datetime import timedelta

import pytest
from django.core.management import call_command

from accounts import states
from accounts.models import Subscriber, Topic
from digest.jobs.daily_figures import count_what_is_due
from digest.jobs.monitoring.diagnosis import current_problems
from digest.jobs.monitoring.stopped_work import faults_for_a_monitor
from digest.labs.members import _has_refused_mail
from digest.outbox.bounces.reports import Finding, record
from digest.outbox.models import Report
from digest.outbox.sender import drain
from digest.papers.models import Development, Mark, Paper
from tests.support import NOW
from tests.support.factories import make_delivery, make_paper, make_reader
from tests.support.outbox import WRITERS, queue_for
from tests.support.pages import press, texts

UNKNOWN = "550 5.1.1 No such user"
PEOPLE = "/admin/accounts/subscriber/"


def readers():
    return list(Subscriber.objects.order_by("pk").values_list("state", flat=True))


def mail_problems():
    return [problem.key for problem in current_problems() if problem.key in ("pause", "failed", "bounces-rate")]


def act_on_all(client, path, action):
    form = {"action": action, "select_across": 1, "_selected_action": 1, "index": 0}
    return client.post(path, form, follow=True)


@pytest.fixture
def came_back(db, clock, smtp):
    """A relay returned all five messages. Before that b and c paused; after, d left and e complained."""
    deliveries = queue_for("abcde")
    drain(WRITERS)
    states.pause(deliveries[1].subscriber, (NOW + timedelta(days=30)).date())
    Subscriber.objects.filter(email="c@example.org").update(state="paused")
    for delivery in deliveries:
        delivery.refresh_from_db()
        record(delivery, Report.Kind.BAD_ADDRESS, UNKNOWN)
    states.unsubscribe(deliveries[3].subscriber_id)
    record(deliveries[4], Report.Kind.COMPLAINT, "")
    count_what_is_due()
    clock.shift(timedelta(days=1))
    assert mail_problems() == ["bounces-rate"]
    return deliveries


@pytest.mark.parametrize(
    "undo",
    [
        lambda client: call_command("sending", "undo-bounces"),
        lambda client: press(client, client.get("/admin/sending/bounces/"), "No, restore them and try again"),
        lambda client: act_on_all(client, "/admin/outbox/report/", "undo"),
    ],
)
def test_a_whole_incident_is_undone_and_leaves_nothing_behind(came_back, admin_client, smtp, undo):
    assert admin_client.get("/admin/outbox/report/").text.count(UNKNOWN) == 5
    undo(admin_client)
    assert readers() == ["active", "paused", "paused", "unsubscribed", "unsubscribed"]
    assert [bool(reader.resumes_at) for reader in Subscriber.objects.order_by("pk")[1:3]] == [True, False]
    assert (mail_problems(), drain(WRITERS)) == ([], {})
    assert "Bounces, over 7 days 0.00%" in texts(admin_client.get("/admin/"), "figcaption")
    assert (record(came_back[0], Report.Kind.BAD_ADDRESS, UNKNOWN), readers()[0]) == (Finding.REPEAT, "active")


def test_one_reader_comes_back_from_their_page_and_can_be_invited_again(came_back, admin_client):
    invitation = make_delivery(make_reader("host@example.org"), kind="lab-invitation")
    invitation.address = "a@example.org"
    invitation.save()
    record(invitation, Report.Kind.BAD_ADDRESS, UNKNOWN)
    page = admin_client.get(f"{PEOPLE}{came_back[0].subscriber_id}/change/")
    assert UNKNOWN in texts(page, ".problem")[0]
    press(admin_client, press(admin_client, page, "Undo the bounce…"), "Bring back 1 person")
    assert (readers()[:3], _has_refused_mail("a@example.org")) == (["active", "bounced", "bounced"], False)


def test_nobody_is_brought_back_whom_the_site_did_not_bounce(came_back, admin_client):
    Subscriber.objects.create(email="imported@example.org", state="bounced", left_at=NOW, confirmed_at=NOW)
    press(admin_client, act_on_all(admin_client, PEOPLE, "undo_bounce"), "Bring back 3 people")
    assert readers()[3:] == ["unsubscribed", "unsubscribed", "bounced"]


@pytest.mark.parametrize(
    ("days", "is_repaired", "mails", "state"),
    [(0, True, 1, "active"), (6, True, 0, "active"), (0, False, 0, "bounced")],
)
def test_a_refused_digest_goes_again_while_it_is_of_use(db, clock, smtp, days, is_repaired, mails, state):
    queue_for("a")
    smtp.at_recipient = {"a@example.org": UNKNOWN}
    drain(WRITERS)
    clock.shift(timedelta(days=days, minutes=1))
    if is_repaired:
        smtp.at_recipient = {}
    call_command("sending", "undo-bounces")
    drain(WRITERS)
    assert (len(smtp.raw), readers(), mail_problems()) == (mails, [state], [] if is_repaired else ["bounces-rate"])


def test_a_rate_over_its_limit_needs_a_hand_until_its_bounces_are_accepted(came_back, admin_client):
    said = "Bounces are 100.00% of this week's mail, 5 of 5"
    page = admin_client.get("/admin/")
    assert "Bounces, over 7 days 100.00%" in texts(page, "figcaption")
    assert any(said in text and UNKNOWN in text for text in texts(page, "[role=alert]"))
    assert "Too much of this week's mail" in "".join(faults_for_a_monitor())
    call_command("sending", "accept-bounces")
    assert any(said in text for text in texts(admin_client.get("/admin/"), ".passing"))
    assert "this week's mail" not in "".join(faults_for_a_monitor())


def test_staff_end_a_pause_without_a_date_and_subscribe_nobody(db, clock, admin_client):
    make_reader()
    Subscriber.objects.update(state="paused", next_due_at=None)
    states.unsubscribe(make_reader("left@example.org").pk)
    press(admin_client, act_on_all(admin_client, PEOPLE, "end_pause"), "Resume digests for 1 person")
    assert readers() == ["active", "unsubscribed"]
    assert Subscriber.objects.get(state="active").next_due_at > NOW


def test_any_number_of_hidden_papers_are_shown_again_at_once(db, clock, admin_client):
    papers = Paper.objects.bulk_create(Paper(key=str(key), published=NOW, listed_on=NOW) for key in range(151))
    Mark.objects.bulk_create(Mark(paper=paper, kind="hidden" if paper.key != "0" else "pinned") for paper in papers)
    assert "Hidden papers (150)" in admin_client.get("/admin/").text
    page = act_on_all(admin_client, "/admin/papers/paper/?mark__kind__exact=hidden", "unmark")
    assert ("150 papers unpinned or shown again" in page.text, Mark.objects.get().kind) == (True, "pinned")


def test_a_paper_wrongly_taken_for_withdrawn_is_put_right(db, clock, admin_client):
    paper = make_paper("2603.00001", "Knots", is_withdrawn=True)
    Development.objects.create(paper=paper, kind="withdrawn")
    act_on_all(admin_client, "/admin/papers/paper/?is_withdrawn__exact=1", "reinstate")
    assert (Paper.objects.get().is_withdrawn, Development.objects.count()) == (False, 0)


@pytest.mark.parametrize(
    ("categories", "warnings"),
    [
        (
            "cond-mat.supercon",
            ["No stored paper has the category “cond-mat.supercon”. Did you mean cond-mat.supr-con?"],
        ),
        ("biorxiv.ecolgy", ["No stored paper has the category “biorxiv.ecolgy”. Did you mean biorxiv.ecology?"]),
        ("CS.ro, biorxiv, math.NT", ["“math.NT” is an arXiv category, but no stored paper has it yet."]),
        ("cs.cl", ["“cs.CL” is an arXiv category, but no stored paper has it yet."]),
        ("", ["With no categories or keywords, it lists only the papers that mention “Knots”."]),
    ],
)
def test_a_topic_is_warned_of_categories_without_papers(db, clock, admin_client, categories, warnings):
    make_paper("2603.00001", "Knots", categories=["cs.RO", "biorxiv.ecology"])
    form = {"name": "Knots", "field": "Crafts", "description": "ropes", "categories": categories}
    assert texts(admin_client.post("/admin/accounts/topic/add/", form, follow=True), "li.warning") == warnings
    assert Topic.objects.filter(name="Knots").exists()


def test_a_real_category_is_not_blamed_when_arxiv_is_off(db, admin_client, settings):
    settings.DIGEST_SOURCES = ["hf"]
    form = {"name": "Knots", "field": "Crafts", "description": "ropes", "categories": "cs.CL"}
    [warning] = texts(admin_client.post("/admin/accounts/topic/add/", form, follow=True), "li.warning")
    assert warning.startswith("“cs.CL” is an arXiv category, but papers get those only while arXiv is among the")


@pytest.mark.parametrize("by", ["staff", "an import"])
def test_someone_who_was_unsubscribed_after_their_bounce_is_not_brought_back(came_back, admin_client, tmp_path, by):
    first = Subscriber.objects.order_by("pk").first()
    if by == "staff":
        admin_client.post(PEOPLE, {"action": "unsubscribe", "_selected_action": first.pk, "agreed": 1})
    else:
        (tmp_path / "list.csv").write_text(f"email,status\n{first.email},unsubscribed\n")
        call_command("import_subscribers", tmp_path / "list.csv", "--confirmed")
    call_command("sending", "undo-bounces")
    assert readers()[:2] == ["unsubscribed", "paused"]
