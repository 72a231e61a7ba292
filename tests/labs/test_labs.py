from datetime import timedelta

import feedparser
import pytest
from django.test import Client

from accounts import states
from accounts.models import Subscriber
from digest.jobs.mailing import WRITERS
from digest.labs.members import leave, start_lab
from digest.labs.models import Lab, Member, Share
from digest.labs.sharing import set_shortlisted, share
from digest.membership import personal_data
from digest.outbox.models import Delivery
from digest.outbox.sender import drain
from digest.papers.models import Paper
from digest.references.reading import read_library
from digest.told.models import Pick
from tests.support import NOW
from tests.support.factories import latest_picks, make_paper, make_reader, send_digests
from tests.support.pages import press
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


def test_an_address_is_invited_whole_and_what_is_no_address_is_named(ada, mailoutbox):
    page = invite(ada, "sean.o'brien@example.org, bob\nmary ann@example.org; ada@example.org")
    assert [mail.to for mail in mailoutbox] == [["sean.o'brien@example.org"]]
    assert all(f"{entry} was not invited" in page for entry in ("bob", "mary ann@example.org", "ada@example.org"))


@pytest.mark.parametrize("go", [lambda member: leave([member]), lambda member: personal_data.erase(member.subscriber)])
def test_invitations_and_the_shortlist_outlast_a_member(ada, wei, mailoutbox, go):
    invite(ada, "new@example.org")
    share(ada, paper := Paper.objects.first(), "")
    set_shortlisted(ada.lab, paper.pk, True)
    assert "new@example.org" in browser_of(ada).get(f"/me/labs/members/{ada.pk}/remove").text
    go(ada)
    link = link_in(mailoutbox[0], "/join/")
    assert "wei@example.org" not in Client().get(link).text
    Client().post(link)
    assert wei.lab.members.count() == 2
    assert len(read_library("a", browser_of(wei).get(f"/me/labs/{wei.lab_id}.bib").content)) == 1


def test_an_invitation_to_an_earlier_address_makes_no_second_account(ada, mailoutbox):
    moved = make_reader("new@example.org")
    moved.deliveries.create(kind=Delivery.Kind.OLD_ADDRESS, address="old@example.org", state="sent", expires_at=NOW)
    invite(ada, "old@example.org")
    link = link_in(mailoutbox[0], "/join/")
    refused = Client().post(link).text
    assert ("has another address now" in refused, "new@example.org" in refused) == (True, False)
    sign_in(Client(), moved).post(link)
    assert (moved.memberships.count(), Subscriber.objects.count()) == (1, 2)


@pytest.mark.parametrize("keeps_the_first_answer", [True, False])
def test_a_double_tap_on_join_says_once_that_they_have_joined(ada, mailoutbox, keeps_the_first_answer):
    invite(ada, "new@example.org")
    link, browser, form = link_in(mailoutbox[0], "/join/"), Client(), {"csrfmiddlewaretoken": "one rendering"}
    (browser if keeps_the_first_answer else Client()).post(link, form)
    page = browser.post(link, form, follow=True).text
    assert (page.count("You have joined"), "no longer open" in page) == (1, False)


def test_sharing_again_saves_only_a_comment_that_was_changed(ada):
    share(ada, paper := Paper.objects.first(), "Newer")
    browser, path = browser_of(ada), f"/me/share/{paper.pk}"
    assert 'name="comment" value="Newer"' in browser.get(path).text
    comments = []
    for form in ({"comment": ""}, {"comment": "Older", "was": "Older"}, {"comment": "", "was": "Newer"}):
        browser.post(path, form | {"lab": ada.lab_id})
        comments.append(Share.objects.get().comment)
    assert comments == ["Newer", "Newer", ""]


def test_an_old_tab_does_not_bring_back_a_share(ada):
    paper, browser = Paper.objects.first(), browser_of(ada)
    share(ada, paper, "Withdrawn")
    old_tab = browser.get(f"/me/share/{paper.pk}")
    Share.objects.all().delete()
    assert "taken that share back" in press(browser, old_tab, "Save the comment").text
    assert not Share.objects.exists()


def test_a_member_gives_their_name_in_settings(wei):
    names = []
    for form in ({"name": " Wei  Li "}, {"hour": 9}, {"name": ""}):
        browser_of(wei).post("/me/settings", form)
        names.append(Member.objects.get(pk=wei.pk).name)
    assert names == ["Wei Li", "Wei Li", "wei@example.org"]
