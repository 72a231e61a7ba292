"""Whatever destroys or stops something says how much, asks first, and leaves a history entry."""

from datetime import date, timedelta

import lxml.html
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts import states
from accounts.models import Subscriber, Topic
from digest.editions.composing import compose_all
from digest.editions.pins_and_notes import add_note, current_note, hide
from digest.jobs.mailing import WRITERS
from digest.membership.list_import import import_list
from digest.membership.unconfirmed_accounts import purge_unconfirmed
from digest.outbox import pausing
from digest.outbox.sender import drain
from digest.papers.pinned_and_hidden import hidden_ids, pinned_papers
from tests.support.factories import latest_picks, make_paper, make_reader
from tests.support.pages import press, texts
from tests.support.smtp import link_in


def history(admin_client):
    return " ".join(texts(admin_client.get("/admin/admin/logentry/"), "#result_list tbody tr"))


@pytest.fixture
def act_on_all(db, admin_client):
    def act_on_all(action):
        selected = list(Subscriber.objects.values_list("pk", flat=True))
        return admin_client.post(
            "/admin/accounts/subscriber/", {"action": action, "_selected_action": selected, "index": 0}
        )

    return act_on_all


def held():
    return list(Subscriber.objects.order_by("pk").values_list("state", "resumes_at", "consent", "confirmed_at"))


def test_unsubscribing_asks_and_can_be_undone_for_those_who_did_not_wish_it(clock, admin_client, act_on_all):
    _, paused, left, leaving = (make_reader(f"{name}@example.org") for name in "abcd")
    states.pause(paused, date(2026, 5, 1))
    states.unsubscribe(left.pk)
    before = held()
    question = act_on_all("unsubscribe")
    assert ("1 of those selected" in question.text, held()) == (True, before)
    assert "3 people unsubscribed" in press(admin_client, question, "Unsubscribe 3 people").text
    assert {row[0] for row in held()} == {"unsubscribed"}
    assert history(admin_client).count("Unsubscribed.") == 3
    states.unsubscribe(leaving.pk)
    press(admin_client, act_on_all("restore"), "Restore 2 people")
    assert (held()[:3], held()[3][0]) == (before[:3], "unsubscribed")


@pytest.fixture
def pending(db, clock, tmp_path):
    (tmp_path / "list.csv").write_text("email,status,signed_up_at\nada@example.org,pending,2020-01-01\n")
    import_list(tmp_path / "list.csv", confirmed=True)


def test_an_old_pending_row_is_kept_and_can_be_invited_once(pending, clock, admin_client, client, act_on_all, smtp):
    clock.shift(timedelta(days=10))
    purge_unconfirmed()
    press(admin_client, act_on_all("invite"), "Invite 1 person")
    assert "Invite 0 people?" in act_on_all("invite").text
    drain(WRITERS)
    client.post(link_in(smtp.messages[0], "confirm"))
    assert held()[0][0] == "active"


def test_a_pending_person_can_be_subscribed(pending, admin_client, act_on_all):
    press(admin_client, act_on_all("confirm"), "Subscribe 1 person")
    assert Subscriber.objects.exclude(next_due_at=None).values_list("state", "consent").get() == ("active", "import")


def test_a_deletion_is_in_the_history_without_the_address(admin_client, act_on_all):
    reader = make_reader()
    admin_client.post(f"/admin/accounts/subscriber/{reader.pk}/delete/", {"post": "yes"})
    assert ("1 subscriber deleted" in history(admin_client), reader.email in history(admin_client)) == (True, False)


def test_pausing_hiding_and_withdrawing_ask_first(sample_papers, admin_client):
    reader = make_reader()
    add_note("Seminar at noon")
    compose_all(everyone=True)
    typed = {"paper": latest_picks(reader)[0].paper.key}
    for button, fields, words, answer, is_done in [
        ("Pause sending", {}, "holds 1 message", "Pause sending", pausing.current),
        ("Hide", typed, "1 that are waiting", "Hide", hidden_ids),
        ("Withdraw", {}, "1 that are waiting", "Withdraw it", lambda: not current_note()),
    ]:
        question = press(admin_client, admin_client.get("/admin/"), button, **fields)
        assert (words in question.text, bool(is_done())) == (True, False)
        press(admin_client, question, answer)
        assert is_done()
    assert [words in history(admin_client) for words in ("is paused", "off the site", "is withdrawn")] == [True] * 3


def test_pinning_a_hidden_paper_asks(db, clock, admin_client):
    hide(paper := make_paper("2603.00001", "Hidden"))
    question = admin_client.post("/admin/mark/", {"paper": paper.key, "action": "pin"})
    assert pinned_papers() == []
    press(admin_client, question, "Show and pin")
    assert pinned_papers() == [paper]


def test_a_deleted_topic_lives_on_as_a_typed_interest(db, admin_client):
    topic = Topic.objects.get(name="Robotics")
    for name, interests in (("a", []), ("b", ["knots"]), ("c", ["robotics"])):
        make_reader(f"{name}@example.org", interests).topics.add(topic)
    path = f"/admin/accounts/topic/{topic.pk}/delete/"
    assert "chosen by 3 subscribers" in admin_client.get(path).text
    admin_client.post(path, {"post": "yes"})
    interests = Subscriber.objects.order_by("pk").values_list("interests", flat=True)
    assert list(interests) == [["Robotics"], ["knots", "Robotics"], ["robotics"]]


@pytest.mark.parametrize(
    ("name", "source", "stored"),
    [("Knots", "arXiv", ["arxiv"]), ("Knots", "Hugging Face", ["hf"]), ("Knots", "arxive", []), ("robotics", "", [])],
)
def test_a_topic_needs_a_name_of_its_own_and_a_real_source(db, admin_client, name, source, stored):
    form = {"name": name, "field": "Other", "description": "Knots", "needs_source": source}
    admin_client.post("/admin/accounts/topic/add/", form)
    assert [topic.needs_source for topic in Topic.objects.filter(field="Other", description="Knots")] == stored


def test_a_double_click_on_import_is_told_the_true_count(db, admin_client):
    file = SimpleUploadedFile("list.csv", b"email\nada@example.org\n")
    preview = admin_client.post("/admin/list/import/", {"file": file})
    action = lxml.html.fromstring(preview.text).cssselect("#content form")[0].action
    assert ["Added 1" in admin_client.post(action, follow=True).text for _ in range(2)] == [True, True]
