"""A share is shown only while it stands, and only to those who are in its lab."""

from datetime import timedelta

import pytest
from django.test import Client

from accounts import states
from accounts.access import key_of
from accounts.tokens import Purpose
from digest.editions import composing
from digest.editions.composing import compose_all
from digest.editions.links import web_copy_token
from digest.editions.pins_and_notes import pin
from digest.following.editing import add_row, remove_stored_row
from digest.following.typed_rows import unsaved_watch
from digest.jobs.mailing import WRITERS
from digest.labs.members import invite, leave, start_lab
from digest.labs.models import Member
from digest.labs.sharing import share
from digest.membership import personal_data
from digest.outbox import ledger, mail_limits
from digest.outbox.models import Delivery
from digest.outbox.sender import drain
from digest.plumbing.quotas import Quota
from digest.told.models import Pick
from tests.support.factories import make_paper, make_reader, send_digests
from tests.support.readers import sign_in
from tests.support.tables import tables_with


def join(lab, name):
    return Member.objects.create(lab=lab, subscriber=make_reader(f"{name}@example.org"))


@pytest.fixture
def paper(db, clock):
    make_paper("2603.00002", "Galaxy formation at dawn")
    return make_paper("2603.00001", "On knots")


@pytest.fixture
def ada(paper):
    ada = start_lab(make_reader("ada@example.org"), "Knot Lab")
    share(ada, paper, "Quokka remark")
    return ada


@pytest.fixture
def wei(ada):
    return join(ada.lab, "wei")


def copies_of(reader):
    """Their web edition, their feed and their data."""
    edition = f"/edition/{web_copy_token(reader.editions.latest('pk'))}"
    paths = edition, f"/feeds/private/{key_of(reader, Purpose.FEED)}.atom", "/me/data.json"
    return [sign_in(Client(), reader).get(path).text for path in paths]


def mail_to(name, mailoutbox):
    drain(WRITERS)
    [mail] = [mail for mail in mailoutbox if mail.to == [f"{name}@example.org"]]
    return mail.subject + mail.body + mail.alternatives[0][0]


TAKINGS_BACK = {
    "unshared": lambda ada, wei: ada.shares.all().delete(),
    "the sharer left": lambda ada, wei: leave([ada]),
    "the sharer was erased": lambda ada, wei: personal_data.erase(ada.subscriber),
    "the reader was removed": lambda ada, wei: leave([wei]),
}


@pytest.mark.parametrize("how", TAKINGS_BACK)
def test_a_sent_digest_keeps_the_paper_and_loses_the_name_and_the_comment(ada, wei, how):
    send_digests()
    assert all("ada shared it with Knot Lab" in copy for copy in copies_of(wei.subscriber))
    TAKINGS_BACK[how](ada, wei)
    for copy in copies_of(wei.subscriber):
        assert [words in copy for words in ("On knots", "Shared with your lab")] == [True, True]
        assert [words for words in ("ada@", "Quokka", "with Knot Lab") if words in copy] == []


@pytest.mark.parametrize("state", ["queued", "failed"])
@pytest.mark.parametrize("how", TAKINGS_BACK)
def test_a_digest_that_has_not_gone_loses_the_paper(ada, wei, mailoutbox, how, state):
    compose_all(everyone=True)
    Delivery.objects.update(state=state)
    TAKINGS_BACK[how](ada, wei)
    ledger.resend(Delivery.objects.all())
    mail = mail_to("wei", mailoutbox)
    assert [words in mail for words in ("at dawn", "On knots", "ada@", "Quokka")] == [True, False, False, False]


def test_a_share_that_is_taken_back_while_digests_are_composed_is_not_mailed(ada, wei, mailoutbox, monkeypatch):
    store = composing.store_editions

    def store_too_late(*arguments):
        ada.shares.all().delete()
        return store(*arguments)

    monkeypatch.setattr(composing, "store_editions", store_too_late)
    assert compose_all(everyone=True).queued == 2
    assert "On knots" not in mail_to("wei", mailoutbox)


def test_a_new_comment_and_a_new_address_replace_the_old_everywhere(ada, wei, paper, mailoutbox):
    compose_all(everyone=True)
    share(ada, paper, "Second thoughts")
    ada.subscriber.email = "lovelace@example.org"
    ada.subscriber.save()
    for copy in (mail_to("wei", mailoutbox), copies_of(wei.subscriber)[0]):
        assert "lovelace shared it with Knot Lab: “Second thoughts”" in copy
    assert tables_with("quokka") == tables_with("ada@") == []


def test_taking_one_share_back_leaves_anothers_of_the_same_paper(ada, wei, paper):
    share(bo := join(ada.lab, "bo"), paper, "Also good")
    send_digests()
    bo.shares.all().delete()
    assert "Quokka remark" in copies_of(wei.subscriber)[0]


def test_a_share_that_is_also_pinned_leaves_no_copy(ada, wei, paper):
    pin(paper)
    compose_all(everyone=True)
    ada.shares.all().delete()
    assert (tables_with("quokka"), Pick.objects.filter(paper=paper, reason="editor").count()) == ([], 2)


def test_a_removed_watch_leaves_the_digest_that_has_not_gone(paper, mailoutbox):
    reader = make_reader("wei@example.org")
    removed, _ = (add_row(unsaved_watch(reader, "search", words)) for words in ("wombats", "numbats"))
    make_paper("2603.00003", "Burrows of wombats")
    make_paper("2603.00004", "Stripes of numbats")
    compose_all(everyone=True)
    remove_stored_row(removed)
    compose_all()
    mail = mail_to("wei", mailoutbox)
    assert ("wombats" in mail, "Watching: numbats" in mail) == (False, True)


def test_a_removed_watch_leaves_no_name_in_a_sent_digest(paper):
    reader = make_reader("wei@example.org")
    removed = add_row(unsaved_watch(reader, "search", "wombats"))
    make_paper("2603.00003", "Burrows of wombats")
    send_digests()
    remove_stored_row(removed)
    assert tables_with("watching: wombats") == []
    assert all("Caught by a watch" in copy for copy in copies_of(reader))


def test_the_inviters_data_does_not_tell_who_opted_out(ada):
    states.unsubscribe(make_reader("left@example.org").pk)
    for address in ("left@example.org", "new@example.org"):
        invite(ada, address)
    drain(WRITERS)
    data = personal_data.export(ada.subscriber)
    left, new = data["lab_invitations"]
    assert (left | {"address": "new@example.org"}, data["mail"]) == (new, [])


def test_a_busy_site_does_not_tell_who_opted_out(ada, client, monkeypatch):
    states.unsubscribe(make_reader("left@example.org").pk)
    monkeypatch.setattr(mail_limits, "THE_SITE", Quota("site", 1, timedelta(hours=1)))
    typed = {"addresses": "first@example.org left@example.org new@example.org"}
    page = sign_in(client, ada.subscriber).post(f"/me/labs/{ada.lab_id}/people", typed).text
    assert page.count("has sent many invitations") == 2


def test_a_queued_invitation_does_not_go_to_someone_who_has_opted_out_since(ada, mailoutbox):
    invited = make_reader("invited@example.org")
    invite(ada, invited.email)
    states.unsubscribe(invited.pk)
    drain(WRITERS)
    assert (mailoutbox, Delivery.objects.get().state) == ([], "cancelled")
