from datetime import timedelta

import feedparser
import pytest
from django.test import Client

from accounts import states
from accounts.models import Subscriber
from digest.jobs.mailing import WRITERS
from digest.labs.members import start_lab
from digest.labs.models import Lab, Member, Share
from digest.labs.sharing import share
from digest.membership import personal_data
from digest.outbox.sender import drain
from digest.papers.models import Paper
from digest.references.reading import read_library
from digest.told.models import Pick
from tests.support.factories import latest_picks, make_paper, make_reader, send_digests
from tests.support.readers import sign_in


@pytest.fixture
def ada(sample_papers):
    return start_lab(make_reader("ada@example.org", ["secret subject"], name="Ada"), "Knot <Lab>")


@pytest.fixture
def wei(ada):
    return Member.objects.create(lab=ada.lab, subscriber=make_reader("wei@example.org"))


def browser_of(member):
    return sign_in(Client(), member.subscriber)


def invite(member, addresses):
    page = browser_of(member).post(f"/me/labs/{member.lab_id}/people", {"addresses": addresses}, follow=True)
    drain(WRITERS)
    return page.text


def link_in(mail, part):
    return next(word for word in mail.body.split() if part in word)


def test_only_pressing_the_button_joins_and_a_newcomer_is_told_of_the_digest(ada, mailoutbox):
    for _ in range(2):
        page = invite(ada, "Wei Li <Wei@Example.org>; broken@")
    assert ("broken@ was not invited" in page, [mail.to for mail in mailoutbox]) == (True, [["wei@example.org"]])
    assert "Knot" not in mailoutbox[0].body
    stranger = Client(enforce_csrf_checks=True)
    link = link_in(mailoutbox[0], "/join/")
    assert ("Join and subscribe" in stranger.get(link).text, Subscriber.objects.count()) == (True, 1)
    assert [stranger.post(link).status_code, stranger.post(link).status_code] == [302, 410]
    assert Member.objects.get(subscriber__email="wei@example.org").subscriber.state == "active"
    assert "reader" not in stranger.cookies


def test_no_invitation_goes_to_someone_who_has_left_and_the_lab_is_not_told(ada, mailoutbox):
    states.unsubscribe(make_reader("left@example.org").pk)
    personal_data.erase(make_reader("erased@example.org"))
    page = invite(ada, "left@example.org erased@example.org new@example.org")
    assert ([mail.to for mail in mailoutbox], page.count("Invited, until")) == ([["new@example.org"]], 3)


def test_invitations_keep_to_the_limits_on_unasked_mail(ada, mailoutbox, settings):
    for number in range(7):
        invite(start_lab(ada.subscriber, f"Lab {number}"), "victim@example.org")
    assert len(mailoutbox) == 5
    settings.SIGNUP_DOMAINS = ["example.org"]
    assert "Use an address at example.org" in invite(ada, "someone@example.com")


def test_a_share_comes_in_the_others_digests_once(ada, wei, mailoutbox, clock):
    paper = make_paper("2603.00001", "On knots")
    browser_of(ada).post(f"/me/share/{paper.pk}", {"lab": ada.lab_id, "comment": "See <b>table 2</b>"})
    sent = []
    for _ in range(2):
        send_digests()
        sent.append(list(Pick.objects.filter(reason="lab").values_list("edition__subscriber", "paper")))
        clock.shift(timedelta(days=7))
    assert sent == [[(wei.subscriber_id, paper.pk)]] * 2
    mail = next(mail for mail in mailoutbox if mail.to == ["wei@example.org"])
    assert ["From your lab" in mail.body, "See &lt;b&gt;table 2" in mail.alternatives[0][0]] == [True, True]
    shared_from_mail = browser_of(wei).get(link_in(mail, "/1/share"), follow=True)
    assert "Share with Knot &lt;Lab&gt;" in shared_from_mail.text


def test_the_page_the_shortlist_bibtex_and_the_feed_are_for_members_alone(ada, wei):
    first, second = Paper.objects.all()[:2]
    for paper in (first, second):
        share(ada, paper, "Worth it")
    browser = browser_of(wei)
    home = f"/me/labs/{ada.lab_id}"
    browser.post(f"{home}/papers/{first.pk}", {"shortlist": "1"})
    pages = [browser.get(home + part).text for part in ("", "/people", "/chat")]
    assert ("For the reading group" in pages[0], "secret subject" in "".join(pages)) == (True, False)
    assert [len(read_library("a", browser.get(f"{home}.bib{query}").content)) for query in ("", "?shortlist")] == [2, 1]
    feed = pages[1].partition('<pre id="feed"><a href="')[2].partition('"')[0]
    assert len(feedparser.parse(Client().get(feed).content).entries) == 2
    browser.post(f"/me/labs/members/{wei.pk}/remove")
    assert {
        browser.get(path).status_code for path in (feed, home, f"{home}.bib", f"{home}/people", f"{home}/chat")
    } == {404}
    assert browser.post(f"{home}/papers/{second.pk}", {"shortlist": "1"}).status_code == 404


def test_only_the_leader_removes_others_and_the_lead_passes_on(ada, wei):
    assert browser_of(wei).post(f"/me/labs/members/{ada.pk}/remove").status_code == 404
    browser_of(ada).post(f"/me/labs/members/{ada.pk}/remove")
    browser_of(wei).post(f"/me/labs/{ada.lab_id}/change", {"name": "Rope Lab"})
    assert Lab.objects.get().name == "Rope Lab"


def test_erasure_takes_a_members_name_and_words_out_of_the_others_editions(ada, wei, mailoutbox):
    share(ada, make_paper("2603.00001", "On knots"), "Private remark")
    assert personal_data.export(ada.subscriber)["labs"][0]["shared"][0]["comment"] == "Private remark"
    send_digests()
    personal_data.erase(ada.subscriber)
    [pick] = [pick for pick in latest_picks(wei.subscriber) if pick.reason == "lab"]
    assert (pick.why, pick.matched_words, Share.objects.count()) == ("Shared with your lab", "", 0)
    personal_data.erase(wei.subscriber)
    assert not Lab.objects.exists()
