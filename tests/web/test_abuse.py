from dataclasses import replace
from datetime import timedelta
from ipaddress import ip_network

import pytest

from accounts.models import Subscriber
from accounts.states import unsubscribe
from digest.jobs.mailing import WRITERS
from digest.jobs.monitoring.status import collect_status
from digest.jobs.upkeep import keep_up
from digest.membership.list_import import import_list
from digest.membership.models import Confirmation
from digest.outbox import mail_limits
from digest.outbox.letters import unsubscribe_link
from digest.outbox.models import Delivery
from digest.outbox.sender import drain
from digest.plumbing.models import Tally
from tests.support.factories import make_reader
from tests.support.smtp import link_in


@pytest.fixture
def ask(db, clock, client):
    def ask(path, email, visitor="192.0.2.1", **fields):
        return client.post(path, {"email": email, **fields}, REMOTE_ADDR=visitor).status_code

    return ask


@pytest.mark.parametrize("path", ["/subscribe", "/sign-in"])
def test_a_robot_that_fills_in_the_hidden_field_causes_no_mail(ask, path):
    make_reader("ada@example.org")
    assert (ask(path, "ada@example.org", website="filled in"), Delivery.objects.count()) == (302, 0)


def test_one_mailbox_gets_five_a_day_and_ten_a_week_however_it_is_spelled_or_asked_for(ask, clock):
    counts = []
    for _ in range(8):
        for number, address in enumerate(["ada@gmail.com", "a.da@gmail.com", "ADA+x@googlemail.com"] * 2):
            before = Delivery.objects.count()
            status = ask("/subscribe", address, f"192.0.2.{number}")
            assert status == (302 if Delivery.objects.count() > before else 429)
            assert ask("/sign-in", address, f"192.0.2.{number}") == 302
        counts.append(Delivery.objects.count())
        clock.shift(timedelta(days=1))
    assert counts == [5, 10, 10, 10, 10, 10, 10, 15]


def test_a_flood_of_sign_ups_in_my_name_changes_nothing_and_does_not_lock_me_out(ask):
    make_reader("ada@example.org", mutes=["survey"])
    before = Subscriber.objects.values().get()
    for _ in range(7):
        ask("/subscribe", "ada@example.org", interests="spam", hour=3)
    ask("/sign-in", "ada@example.org")
    assert (Subscriber.objects.values().get(), Delivery.objects.filter(kind="sign-in").count()) == (before, 1)


def test_one_client_is_refused_after_thirty_whether_the_addresses_are_known_or_not(ask, clock):
    answers = [ask(path, f"reader{number}@example.org") for number in range(16) for path in ("/sign-in", "/subscribe")]
    assert answers == [302] * 30 + [429] * 2
    assert ask("/subscribe", "ada@example.org", "192.0.2.2") == 302
    clock.shift(timedelta(hours=1))
    assert ask("/subscribe", "ada@example.org") == 302


def test_the_site_has_a_limit_too_which_spares_sign_ins_and_is_reported(ask, monkeypatch):
    make_reader("ada@example.org")
    for module in ("outbox.mail_limits", "jobs.monitoring.diagnosis"):
        monkeypatch.setattr(f"digest.{module}.THE_SITE", replace(mail_limits.THE_SITE, limit=2))
    assert [ask("/subscribe", f"{name}@example.org") for name in ("a", "b", "c", "ada")] == [302, 302, 429, 429]
    assert (ask("/sign-in", "ada@example.org"), Delivery.objects.count()) == (302, 3)
    assert "2 confirmation mails within an hour" in collect_status()["problems"][0]


def test_what_nobody_confirmed_is_purged_once_its_links_have_expired(ask, client, clock, smtp, tmp_path):
    make_reader("active@example.org")
    for name in ("ignored", "active", "refused", "again", "signed-in"):
        ask("/subscribe", f"{name}@example.org", interests="typed by a visitor")
    ask("/sign-in", "signed-in@example.org")
    (tmp_path / "list.csv").write_text("invited@example.org\n")
    import_list(tmp_path / "list.csv", confirmed=False)
    drain(WRITERS)
    client.post(link_in(smtp.messages[0], "sign-in"))
    unsubscribe(Subscriber.objects.get(email="refused@example.org").pk)
    clock.shift(timedelta(days=6))
    ask("/subscribe", "again@example.org")
    left = []
    for days in (1, 24):
        clock.shift(timedelta(days=days))
        keep_up()
        left.append({address.partition("@")[0] for address in Subscriber.objects.values_list("email", flat=True)})
    assert left == [{"active", "refused", "signed-in", "again", "invited"}, {"active", "refused", "signed-in"}]
    assert (Confirmation.objects.exclude(choices={}).count(), Tally.objects.count()) == (0, 0)
    assert client.post(link_in(smtp.to("ignored@example.org")[0], "confirm")).status_code == 410


def test_wrong_passwords_are_limited_for_a_client_and_for_an_account(admin_user, client, clock):
    def log_in(password, visitor="192.0.2.1", name="admin"):
        return client.post("/admin/login/", {"username": name, "password": password}, REMOTE_ADDR=visitor).status_code

    assert {log_in("password") for _ in range(12)} == {302}
    assert [log_in("guess") for _ in range(10)] + [log_in("password")] == [200] * 10 + [429]
    assert log_in("password", "192.0.2.2") == 302
    assert {log_in("guess", f"198.51.100.{number}", " ａdmin") for number in range(40)} == {200}
    assert log_in("password", "192.0.2.2") == 429
    clock.shift(timedelta(minutes=15))
    assert log_in("password") == 302


@pytest.mark.parametrize("path", ["/", "/absent", "/admin/login/", "/static/web/icon.svg"])
def test_every_answer_has_the_content_policy_and_hsts(db, client, path):
    headers = client.get(path).headers
    assert headers["Content-Security-Policy"].startswith("default-src 'self';")
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["Strict-Transport-Security"].startswith("max-age=2592000")


def test_only_our_proxys_word_redirects_to_https_and_never_an_unsubscribe(db, client, settings):
    plain = {"X-Forwarded-Proto": "http"}
    assert client.get("/sign-in", headers=plain).status_code == 200
    settings.TRUSTED_PROXIES = [ip_network("127.0.0.1")]
    assert client.get("/sign-in").status_code == 200
    assert client.get("/sign-in", headers=plain).url == "https://papers.example.org/sign-in"
    link = unsubscribe_link(make_reader().pk).removeprefix(settings.SITE_URL)
    assert client.post(link, headers=plain).status_code == 200
