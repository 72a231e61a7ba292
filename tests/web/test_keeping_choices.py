"""A sign-up changes what an account holds, in whatever state the account is."""

from datetime import date, timedelta

import pytest
from django.test import Client

from accounts import states
from accounts.models import Subscriber, Topic
from digest.jobs.mailing import WRITERS
from digest.membership.signup import Choices
from digest.outbox.sender import drain
from tests.support.factories import make_paper, make_reader, send_digests
from tests.support.pages import press, texts
from tests.support.smtp import body, link_in

ADDRESS = "ada@example.org"


@pytest.fixture
def ada(sample_papers, smtp):
    ada = make_reader(ADDRESS, mutes=["survey"], weekday=3, hour=17, timezone="Europe/Berlin", trending_dial=5)
    ada.topics.set(Topic.objects.filter(name="Robotics"))
    send_digests()
    return ada


def choices():
    reader = Subscriber.objects.get(email=ADDRESS)
    held = {name: getattr(reader, name) for name in Choices.preferences()}
    return held | {"topics": [topic.name for topic in reader.topics.all()]}


@pytest.fixture
def sign_up(client, smtp):
    """From a page, as a visitor. Returns the page that the mailed link opens."""

    def sign_up(page, **typed):
        sent = press(client, client.get(page) if isinstance(page, str) else page, "Subscribe", email=ADDRESS, **typed)
        if texts(sent, ".second-step"):
            press(client, sent, "Subscribe")
        drain(WRITERS)
        return client.get(link_in(smtp.to(ADDRESS)[-1], "confirm"))

    return sign_up


def test_a_typo_in_the_address_on_a_search_still_adds_one_interest(ada, client, sign_up):
    before = choices()
    refused = press(client, client.get("/search?q=video+generation"), "Subscribe", email="ada@example")
    question = sign_up(refused)
    assert (texts(question, "#added li"), texts(question, "#removed li, #would-go li")) == (["video generation"], [])
    press(client, question, "Confirm")
    assert choices() == before | {"interests": ["galaxy formation", "video generation"]}


def test_an_author_to_follow_outlasts_a_typo(ada, client, sign_up):
    make_paper("2603.00001", "On Knots", authors=("Yann LeCun",))
    refused = press(client, client.get("/search?q=Y.+LeCun"), "Subscribe", email="ada@example")
    press(client, sign_up(refused), "Confirm")
    assert [follow.name for follow in ada.follows.all()] == ["Yann LeCun"]


def test_a_pause_outlasts_a_sign_up(ada, client, sign_up):
    states.pause(ada, date(2026, 4, 22))
    outcome = press(client, sign_up("/search?q=video+generation"), "Confirm")
    ada.refresh_from_db()
    assert (ada.state, ada.welcome_due_at, ada.interests[-1]) == ("paused", None, "video generation")
    assert "stay paused until Wednesday, 22 April" in outcome.text


@pytest.mark.parametrize("state", ["active", "paused", "unsubscribed"])
def test_interests_are_replaced_only_by_the_button_that_lists_them(ada, client, sign_up, state):
    Subscriber.objects.update(state=state)
    before = choices()
    question = sign_up("/", interests="knots")
    assert texts(question, "#would-go li") == ["Robotics", "galaxy formation"]
    press(client, question, "Replace my interests")
    assert choices() == before | {"interests": ["knots"], "topics": []}


def test_a_new_schedule_is_listed_beside_the_one_that_goes(ada, sign_up):
    question = sign_up("/", frequency="daily", timezone="Asia/Tokyo")
    assert texts(question, "#added li") == ["A digest every day at 08:00 (Asia/Tokyo)"]
    assert texts(question, "#removed li") == ["A digest every Thursday at 17:00 (Europe/Berlin)"]


def test_coming_back_with_only_the_address_keeps_everything(ada, client, sign_up, smtp, clock):
    before = choices()
    states.unsubscribe(ada.pk)
    clock.shift(timedelta(days=30))
    outcome = press(client, sign_up("/", timezone="Asia/Tokyo"), "Confirm")
    assert (choices(), Subscriber.objects.get().state) == (before, "active")
    assert "first" not in " ".join([*texts(outcome, "main"), body(smtp.messages[-1])])


def test_signing_in_before_confirming_keeps_the_sign_up(sample_papers, client, sign_up, smtp):
    sign_up("/", interests="knots, dark matter")
    client.post("/sign-in", {"email": ADDRESS})
    drain(WRITERS)
    press(client, client.post(link_in(smtp.messages[-1], "sign-in"), follow=True), "Subscribe")
    assert Subscriber.objects.values_list("state", "interests").get() == ("active", ["knots", "dark matter"])


@pytest.mark.parametrize("opened", [0, 1])
def test_either_of_two_mails_confirms_both_sign_ups(sample_papers, client, sign_up, smtp, opened):
    sign_up("/", interests="knots", weekday=2)
    sign_up("/search?q=video+generation")
    press(client, client.get(link_in(smtp.messages[opened], "confirm")), "Confirm")
    assert (choices()["interests"], choices()["weekday"]) == (["knots", "video generation"], 2)


def test_a_sign_up_that_someone_else_made_can_be_unticked(ada, client, sign_up):
    Client().post("/subscribe", {"email": ADDRESS, "interests": "spam"})
    press(client, sign_up("/search?q=video+generation"), "Confirm", also=[])
    assert choices()["interests"] == ["galaxy formation", "video generation"]


def test_an_interest_over_the_limit_is_named_before_and_after(ada, client, sign_up):
    Subscriber.objects.update(interests=[f"subject {letter}" for letter in "abcdefghijklmnopqrst"])
    question = sign_up("/search?q=video+generation")
    refusal = "“video generation”: you may have 20 interests at most."
    assert texts(question, "#refused li") == [refusal]
    assert texts(press(client, question, "Confirm"), ".panel [role=alert]") == [f"Not added: {refusal}"]


def test_a_pause_ends_on_its_day_in_a_new_time_zone(reader, client):
    press(client, client.get("/me/settings"), "Save", timezone="Europe/Berlin")
    client.post("/me/pause", {"until": "2027-01-15"})
    press(client, client.get("/me/settings"), "Save", timezone="America/New_York")
    assert "15 January" in client.get("/me/account").text


def test_an_old_settings_tab_does_not_take_back_what_was_added_since(reader, client):
    old_tab = client.get("/me/settings")
    client.post("/me/interests", {"interest": "knots"})
    press(client, old_tab, "Save", papers_per_digest=5)
    assert Subscriber.objects.values_list("interests", "papers_per_digest").get() == (["galaxy formation", "knots"], 5)


@pytest.mark.parametrize("field", ["papers_per_digest", "hour", "trending_dial"])
def test_an_emptied_setting_is_an_error(reader, client, field):
    refused = press(client, client.get("/me/settings"), "Save", **{field: ""})
    assert (refused.status_code, "This cannot be empty." in refused.text) == (400, True)


def test_the_address_of_a_refused_form_leads_back_to_it(reader, client):
    assert client.post("/me/pause", {"until": "2020-01-01"}).status_code == 400
    assert client.get("/me/pause").url == "/me/account"
