"""PRIVATE_SITE: what is closed, what still works, and who may join."""

import re
from datetime import timedelta

import pytest
from django.contrib.admindocs.views import extract_views_from_urlpatterns, simplify_regex
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.test import Client
from django.urls import get_resolver, path, resolve
from django.utils import timezone

from accounts.access import key_of
from accounts.admission import may_join
from accounts.models import Subscriber
from accounts.tokens import Purpose, make_revocable_token, make_token
from digest import urls
from digest.jobs.mailing import WRITERS
from digest.labs.members import invite, start_lab
from digest.membership import by_the_operator
from digest.membership.api_tokens import make_api_token
from digest.membership.list_import import import_list
from digest.membership.signup import Choices, sign_up
from digest.outbox.sender import drain
from digest.papers.models import Paper
from digest.plumbing.quotas import Quota
from tests.support.factories import make_reader, send_digests
from tests.support.pages import press, texts, titles
from tests.support.readers import sign_in, states

# Kept apart from the product's own list, so that opening a route takes a change in both.
OPEN = {
    *("/", "/robots.txt", "/sign-in", "/sign-in/sent", "/sign-in/<token>", "/sign-out"),
    *("/sso/start", "/sso/return", "/sso/link", "/sso/sent", "/sso/confirm/<token>"),
    *("/confirm/<token>", "/new-address/<token>", "/join/<token>", "/unsubscribe/<token>", "/stop-alerts/<token>"),
    *("/ask/<token>", "/help"),
    *("/edition/<token>", "/vote/<token>/<position>/save", "/vote/<token>/<position>/<choice>"),
    *("/feeds/private/<key>.atom", "/feeds/labs/<key>.atom", "/anymail/<slug:provider>/tracking/"),
    *("/healthz/", "/metrics", "/admin/login/", "/privacy", "/logo", "/figures/<name>"),
}
OPEN_WITH_DOMAINS = {"/subscribe", "/subscribe/sent", "/preview"}
SAMPLE_PARTS = {"<choice>": "more", "<suffix>": "bib", "<app_label>": "auth"}


@pytest.fixture(autouse=True)
def private(settings, db, clock):
    settings.PRIVATE_SITE = True


@pytest.fixture
def put_on_list(tmp_path, parsing_in_this_process):
    def put_on_list(address):
        (tmp_path / "list.csv").write_text(address)
        import_list(tmp_path / "list.csv", confirmed=False)

    return put_on_list


def links_in(mail):
    return re.findall(r"https://papers\.example\.org(/\S*)", mail.body)


def last_link(mailoutbox):
    drain(WRITERS)
    return links_in(mailoutbox[-1])[0]


def everyone():
    return Subscriber.objects.all()


def is_turned_away(answer, address):
    if address.startswith("/admin/"):
        return answer.status_code == 302 and answer["Location"].startswith(("/admin/login/", "/admin/?"))
    if address.startswith(("/api/", "/feeds/")) or "HX-Request" in answer.wsgi_request.headers:
        return answer.status_code == 401 and "WWW-Authenticate" in answer and "HX-Redirect" not in answer
    return answer.status_code == 302 and answer["Location"].startswith("/sign-in")


def test_every_route_is_closed_unless_it_is_listed(settings, client, monkeypatch):
    settings.SIGNUP_DOMAINS = ["example.edu"]
    monkeypatch.setattr("digest.web.limits.is_over_limit", lambda *_: False)
    reached = set()
    for view, pattern, *_ in extract_views_from_urlpatterns(get_resolver().url_patterns):
        route = simplify_regex(pattern)
        address = re.sub("<[^>]+>", lambda part: SAMPLE_PARTS.get(part[0], "1"), route).replace("\\", "")
        assert resolve(address).func == view or address.startswith(("/admin/", "/api/")), route
        client.cookies.clear()
        answers = [client.get(address), client.post(address), client.get(address, headers={"HX-Request": "true"})]
        if route != "/admin/logout/" and not all(is_turned_away(answer, address) for answer in answers):
            reached.add(route)
    assert reached == OPEN | OPEN_WITH_DOMAINS
    settings.SIGNUP_DOMAINS = []
    assert all(is_turned_away(client.post(address), address) for address in OPEN_WITH_DOMAINS)


class WithANewRoute:
    urlpatterns = [path("new", lambda request: HttpResponse("secret")), *urls.urlpatterns]


def test_a_new_route_is_closed(settings, client):
    settings.ROOT_URLCONF = WithANewRoute
    assert client.get("/new")["Location"] == "/sign-in?next=%2Fnew"
    assert sign_in(client, make_reader()).get("/new").text == "secret"


def test_a_visitor_sees_no_paper_and_can_join_with_interests(settings, sample_papers, client, mailoutbox):
    settings.SIGNUP_DOMAINS = ["example.edu"]
    front = client.get("/")
    assert texts(front, "h1") == ["This site is private"]
    assert client.get("/robots.txt").text == "User-agent: *\nDisallow: /\n"
    rows = press(client, front, "Subscribe", interests="galaxy formation", email="ada@example.edu")
    assert texts(rows, ".rows textarea") == ["galaxy formation"]
    typed = {"interests": "galaxy formation", "sheet": "1"}
    previews = [client.post("/preview", typed, headers=headers) for headers in ({}, {"HX-Request": "true"})]
    for answer in (front, rows, *previews, client.post("/subscribe", {"email": "wrong"})):
        assert "/papers/" not in answer.text
        assert "last week" not in answer.text.lower()
    press(client, rows, "Subscribe")
    press(client, client.get(last_link(mailoutbox)), "Confirm")
    assert everyone().get().interests == ["galaxy formation"]
    assert titles(client.get("/"))


def test_readers_staff_and_keys_get_in(sample_papers, client, admin_client, mailoutbox):
    reader = make_reader()
    wanted = "/?by=week&sort=newest"
    press(client, client.get(wanted, follow=True), "Send me a link", email=reader.email)
    arrived = press(client, client.get(last_link(mailoutbox)), "Open my page")
    assert arrived.wsgi_request.get_full_path() == wanted
    assert titles(arrived)
    assert "private" in client.get("/feeds/papers.atom")["Cache-Control"]

    paper = Paper.objects.first()
    assert admin_client.get(f"/papers/{paper.key}").status_code == 200
    assert admin_client.get("/me")["Location"] == "/sign-in"
    bearer = {"Authorization": f"Bearer {make_api_token(reader, 'script', False)}"}
    for address in ("/api/v1/papers", "/api/v1/me/votes", "/api/v1/openapi.json", "/feeds/papers.atom"):
        assert Client().get(address, headers=bearer).status_code == 200, address
    assert "private" in Client().get("/api/v1/papers", headers={"Authorization": "Bearer ipt_x"}).json()["detail"]
    assert Client().get("/search?q=galaxy", headers=bearer).status_code == 302


def test_a_digests_links_work_signed_out_and_show_no_other_paper(sample_papers, client, mailoutbox):
    reader = make_reader(papers_per_digest=1)
    start_lab(reader, "Stars")
    send_digests()
    [digest] = mailoutbox
    others = Paper.objects.exclude(pk__in=reader.editions.get().picks.values("paper"))
    opened = set()
    for link in links_in(digest):
        answer = client.get(link, follow=True)
        assert answer.status_code == 200, link
        assert [paper for paper in others if paper.title in answer.text] == [], link
        if answer.redirect_chain:
            assert texts(answer, "h1") == ["Sign in"]
            assert answer.wsgi_request.GET.get("next", "/me") == link
        else:
            opened.add(answer.resolver_match.url_name)
    assert opened >= {"edition", "vote", "save-from-mail", "unsubscribe"}
    one_click = digest.extra_headers["List-Unsubscribe"].strip("<>")
    assert Client(enforce_csrf_checks=True).post(one_click, {"List-Unsubscribe": "One-Click"}).status_code == 200
    assert states() == {reader.email: "unsubscribed"}
    assert sign_in(client, reader).get("/me/account").status_code == 200


def test_an_invited_person_can_accept_or_sign_in(client, mailoutbox, put_on_list):
    assert not may_join("guest@example.com")
    put_on_list("guest@example.com")
    invitation = last_link(mailoutbox)
    client.post("/sign-in", {"email": "guest@example.com"})
    assert "You are not subscribed" in press(client, client.get(last_link(mailoutbox)), "Open my page").text
    assert "You are subscribed" in press(client, client.get(invitation), "Confirm").text


def test_nothing_from_before_the_site_was_closed_lets_a_stranger_in(settings, client, mailoutbox, put_on_list):
    settings.PRIVATE_SITE = False
    reader = make_reader()
    sign_up("stranger@example.com", Choices())
    links = [last_link(mailoutbox)]
    client.post("/sign-in", {"email": "stranger@example.com"})
    links.append(last_link(mailoutbox))
    invite(start_lab(reader, "Stars"), "friend@example.com")
    links.append(last_link(mailoutbox))
    sign_in(Client(), reader).post("/me/address", {"email": "heir@example.com"})
    links.append(last_link(mailoutbox))
    sign_in(client, everyone().get(email="stranger@example.com"))

    settings.PRIVATE_SITE = True
    for link in links:
        assert "Stars" not in client.get(link).text
        assert "This site is private" in client.post(link).text, link
    client.post("/me/resume")
    assert client.get("/search").status_code == 302
    assert states() == {reader.email: "active", "stranger@example.com": "pending"}
    put_on_list("stranger@example.com")
    assert client.get("/search").status_code == 200


def test_a_reader_cannot_bring_an_outsider_in(client, mailoutbox, put_on_list):
    reader = make_reader()
    member = start_lab(reader, "Stars")
    sign_in(client, reader)
    for address, field in ((f"/me/labs/{member.lab_id}/people", "addresses"), ("/me/address", "email")):
        assert "This site is private" in client.post(address, {field: "guest@example.com"}).text
    with pytest.raises(ValidationError):
        invite(member, "guest@example.com")
    assert not drain(WRITERS)

    put_on_list("guest@example.com")
    drain(WRITERS)
    invite(member, "guest@example.com")
    Client().post(last_link(mailoutbox))
    assert member.lab.members.count() == 2


def test_someone_whom_the_operator_removed_stays_out_until_that_is_undone(settings, client):
    settings.SIGNUP_DOMAINS = ["example.org"]
    reader = make_reader()
    member = start_lab(reader, "Stars")
    bearer = {"Authorization": f"Bearer {make_api_token(reader, 'script', False)}"}
    feeds = f"private/{key_of(reader, Purpose.FEED)}", f"labs/{make_revocable_token(Purpose.LAB_FEED, member.pk, 0)}"
    sign_in(client, reader)

    def statuses():
        answers = [client.get("/search"), Client().get("/api/v1/topics", headers=bearer)]
        return [answer.status_code for answer in (*answers, *(Client().get(f"/feeds/{one}.atom") for one in feeds))]

    assert statuses() == [200] * 4
    by_the_operator.unsubscribe_all(everyone())
    client.post(f"/unsubscribe/{make_token(Purpose.UNSUBSCRIBE, reader.pk)}")
    for address in ("/subscribe", "/sign-in"):
        client.post(address, {"email": reader.email})
    assert statuses() == [302, 401, 404, 404]
    assert not drain(WRITERS)

    by_the_operator.restore_all(by_the_operator.removed_among(everyone()))
    assert statuses() == [200] * 4
    assert states() == {reader.email: "unsubscribed"}


@pytest.mark.parametrize("form", ["/subscribe", "/sign-in"])
@pytest.mark.parametrize("domain", ["example.edu", "example.com"])
def test_no_form_tells_who_is_on_the_list(settings, monkeypatch, form, domain):
    settings.SIGNUP_DOMAINS = ["example.edu"]
    monkeypatch.setattr("digest.outbox.mail_limits.A_STRANGER", [Quota("none", 0, timedelta(days=1))])
    make_reader(f"removed@{domain}")
    by_the_operator.unsubscribe_all(everyone())
    make_reader(f"reader@{domain}")
    seen = set()
    for name in ("reader", "removed", "unknown"):
        answer = Client().post(form, {"email": f"{name}@{domain}"}, follow=True)
        seen.add((answer.status_code, texts(answer, "main")[0].replace(f"{name}@", "")))
    assert len(seen) == 1


def test_an_invitation_asks_for_interests_and_keeps_the_imported_schedule(client, mailoutbox, put_on_list):
    put_on_list("ada@other.org")
    everyone().update(frequency="daily", hour=6, timezone="Europe/Berlin")
    link = last_link(mailoutbox)
    too_many = press(client, client.get(link), "Confirm", interests="\n".join(f"galaxy {n}" for n in range(300)))
    assert (too_many.status_code, states()) == (400, {"ada@other.org": "pending"})
    assert "galaxy 299" in too_many.text
    done = press(client, too_many, "Confirm", interests="galaxy formation, speech recognition")
    assert texts(done, "main li") == ["galaxy formation", "speech recognition"]
    client.post(link, {"interests": "knot theory"})
    ada = everyone().get()
    assert (ada.state, ada.interests) == ("active", ["galaxy formation", "speech recognition"])
    assert (ada.frequency, ada.hour, ada.timezone) == ("daily", 6, "Europe/Berlin")


def test_staff_can_end_the_access_of_someone_who_left_but_not_subscribe_them_again(client):
    reader = make_reader()
    way_out = f"/unsubscribe/{make_token(Purpose.UNSUBSCRIBE, reader.pk)}"
    assert "subscribe again" in client.post(way_out).text
    by_the_operator.unsubscribe_all(by_the_operator.subscribed_among(everyone()))
    assert not may_join(reader.email)
    assert "subscribe again" not in client.get(way_out).text
    by_the_operator.restore_all(by_the_operator.removed_among(everyone()))
    assert (may_join(reader.email), states()) == (True, {reader.email: "unsubscribed"})


def test_a_newcomer_is_offered_subscribe_on_following_once_they_follow_something(client):
    sign_in(client, Subscriber.objects.create(email="new@other.org", invited_at=timezone.now()))
    assert texts(client.get("/me/following"), ".standing button") == []
    everyone().update(interests=["galaxy formation"])
    assert "You are subscribed." in press(client, client.get("/me/following"), "Subscribe").text


def test_a_newcomer_at_our_domains_who_asks_to_sign_in_gets_a_link_and_no_digest(settings, client, mailoutbox):
    settings.SIGNUP_DOMAINS = ["example.edu"]
    for address in ("stranger@other.org", "new@example.edu"):
        client.post("/sign-in", {"email": address})
    assert "You are not subscribed" in client.post(last_link(mailoutbox), follow=True).text
    assert ([mail.to for mail in mailoutbox], states()) == ([["new@example.edu"]], {"new@example.edu": "pending"})


def test_an_import_says_whom_it_lets_in_and_deleting_says_that_there_is_no_way_back(client, tmp_path):
    early = Subscriber.objects.create(email="early@other.org")
    (tmp_path / "list.csv").write_text(early.email)
    said = import_list(tmp_path / "list.csv", confirmed=False).describe(is_done=True)
    assert "not subscribed: 1. This list lets them sign in" in said
    assert "you could not return under that address" in sign_in(client, early).get("/me/delete").text
