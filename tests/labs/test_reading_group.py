"""The shortlist's dates and presenters, on the lab's page and in the API."""

import json
import zipfile
from contextlib import suppress
from datetime import date, timedelta

import pytest
from django.core.exceptions import ValidationError
from django.test import Client
from hypothesis import given, seed
from hypothesis import strategies as st

from accounts.models import Subscriber
from digest.backup.writing import write_backup
from digest.labs import shortlist
from digest.labs.members import leave, start_lab
from digest.labs.models import Shortlisted
from digest.labs.sharing import share
from digest.labs.shortlist import plan_of, put_on, read_day
from digest.membership import personal_data
from digest.membership.api_tokens import make_api_token
from digest.papers.models import Mark
from digest.papers.pinned_and_hidden import mark
from digest.papers.record_matching import fold_into
from tests.support import NOW
from tests.support.factories import make_reader
from tests.support.pages import address_of, press, texts, titles
from tests.support.readers import sign_in

TODAY = NOW.date()


def day(ahead):
    return TODAY + timedelta(days=ahead)


def opened(member, path=""):
    browser = sign_in(Client(), member.subscriber)
    return browser, browser.get(f"/me/labs/{member.lab_id}{path}")


def plans():
    return list(map(plan_of, Shortlisted.objects.order_by("pk")))


def test_a_shared_paper_is_shortlisted_planned_and_discussed(group, papers):
    ada, wei, _ = group
    share(ada, papers[0], "")
    browser, page = opened(wei)
    form = browser.get(address_of(press(browser, page, "Shortlist"), "Set a date"))
    page = press(browser, form, "Save", meets_on=str(TODAY), presenter=wei.pk)
    assert (texts(page, "h2"), texts(page, ".plan b")) == (["Next meeting: today"], ["You present"])
    for _ in range(2):
        assert texts(press(browser, page, "Mark as discussed"), "h2") == ["Past and discussed"]
    assert plans() == [(TODAY, wei.pk, True)]


def test_the_page_leads_with_the_next_meeting_and_keeps_the_past_short(group, papers):
    ada = group[0]
    for paper, meets_on in zip(papers, (day(-9), None, day(8), day(1), day(-2), day(1)), strict=True):
        put_on(ada.lab, paper.pk, meets_on=meets_on)
    browser, page = opened(ada)
    assert texts(page, "h2")[:2] == ["Next meeting: Thursday, 26 March", "Then: Thursday, 2 April"]
    assert titles(page) == [f"On rope {number}" for number in (3, 5, 2, 1, 4, 0)]
    put_on(ada.lab, papers[1].pk, is_discussed=True)
    mark(papers[3], Mark.Kind.HIDDEN)
    page = opened(ada)[1]
    assert titles(page) == [f"On rope {number}" for number in (5, 2, 4, 0)]
    assert titles(browser.get(address_of(page, "All 3 papers"))) == [f"On rope {number}" for number in (4, 0, 1)]
    assert opened(ada, f"/papers/{papers[3].pk}/plan")[1].status_code == 404


def test_two_tabs_do_not_undo_each_other_or_bring_a_paper_back(group, papers):
    ada, wei, _ = group
    put_on(ada.lab, papers[0].pk, meets_on=day(1))
    first, second, third = (opened(member, f"/papers/{papers[0].pk}/plan") for member in group)
    press(*first, "Save", meets_on=str(day(2)))
    press(*second, "Save", presenter=wei.pk)
    press(*third, "Save")
    assert plans() == [(day(2), wei.pk, False)]
    assert "presents, in place of Wei." in press(*third, "Save", presenter=ada.pk).text
    Shortlisted.objects.all().delete()
    assert ("no longer on the shortlist" in press(*first, "Save", meets_on=str(day(3))).text, plans()) == (True, [])


def test_a_paper_goes_only_with_details_that_were_shown(group, papers):
    ada, wei, _ = group
    put_on(ada.lab, papers[0].pk)
    browser, old_tab = opened(ada)
    put_on(ada.lab, papers[0].pk, meets_on=day(1))
    question = press(browser, old_tab, "Take off the shortlist")
    assert "loses its date (Thursday, 26 March 2026)." in question.text
    put_on(ada.lab, papers[0].pk, presenter_id=wei.pk)
    again = press(browser, question, "Take it off")
    assert ("its presenter (Wei)" in again.text, plans()) == (True, [(day(1), wei.pk, False)])
    for _ in range(2):
        assert ("is off the shortlist" in press(browser, again, "Take it off").text, plans()) == (True, [])


def test_a_mistyped_date_is_explained_and_loses_nothing(group, papers):
    ada, wei, _ = group
    put_on(ada.lab, papers[0].pk, meets_on=day(1))
    browser, form = opened(ada, f"/papers/{papers[0].pk}/plan")
    limits = "from 25 Mar 2025 to 24 Mar 2028"
    for typed, words in (("2026-02-30", "not a date"), ("0026-04-02", limits), (str(day(731)), limits), ("2/4", "not")):
        refused = press(browser, form, "Save", meets_on=typed, presenter=wei.pk)
        assert (refused.status_code, words in texts(refused, ".error")[0]) == (400, True)
        assert (f'value="{typed}"' in refused.text, plans()) == (True, [(day(1), None, False)])
    assert 'type="text" id="meets_on"' in refused.text
    assert "which has passed" in press(browser, refused, "Save", meets_on=str(day(-365))).text
    assert plans() == [(day(-365), wei.pk, False)]


@seed(0)
@given(st.dates(), st.text() | st.text("0123456789-W ", max_size=12))
def test_any_text_is_a_day_or_is_refused(real, text):
    assert read_day(f" {real} ") == real
    with suppress(ValidationError):
        assert isinstance(read_day(text), date) == bool(text.strip())


def test_past_and_discussed_papers_make_room(group, papers, monkeypatch, clock):
    lab = group[0].lab
    monkeypatch.setattr(shortlist, "MAX_SHORTLIST", 1)
    monkeypatch.setattr(shortlist, "MAX_WITH_PAST", 3)
    put_on(lab, papers[0].pk, meets_on=TODAY)
    with pytest.raises(ValidationError, match="still to come"):
        put_on(lab, papers[1].pk)
    clock.shift(timedelta(days=400))
    put_on(lab, papers[1].pk)
    put_on(lab, papers[1].pk, is_discussed=True)
    put_on(lab, papers[2].pk)
    # Its date is beyond the limit by now, and bars no other change.
    assert put_on(lab, papers[0].pk, is_discussed=True).meets_on == TODAY
    with pytest.raises(ValidationError, match="still to come"):
        put_on(lab, papers[1].pk, is_discussed=False)
    with pytest.raises(ValidationError, match="with the past ones"):
        put_on(lab, papers[3].pk, is_discussed=True)


@pytest.mark.parametrize("go", [lambda member: leave([member]), lambda member: personal_data.erase(member.subscriber)])
def test_a_presenter_is_renamed_at_once_and_leaves_the_date_behind(group, papers, go):
    ada, wei, _ = group
    put_on(ada.lab, papers[0].pk, meets_on=day(1), presenter_id=wei.pk)
    put_on(ada.lab, papers[1].pk)
    [exported] = personal_data.export(wei.subscriber)["labs"]
    assert [list(one.values()) for one in exported["presents"]] == [[papers[0].key, papers[0].title, day(1), False]]
    Subscriber.objects.filter(name="Wei").update(name="Wei Li")
    assert texts(opened(ada)[1], ".plan b") == ["Wei Li presents"]
    theirs, other = (opened(ada, f"/papers/{paper.pk}/plan") for paper in papers[:2])
    go(wei)
    assert plans()[0] == (day(1), None, False)
    press(*theirs, "Save", meets_on=str(day(2)))
    assert "not a member" in press(*other, "Save", presenter=wei.pk).text
    assert plans() == [(day(2), None, False), (None, None, False)]


def test_a_plan_outlasts_two_papers_proving_to_be_one(group, papers):
    lab = group[0].lab
    put_on(lab, papers[1].pk, meets_on=day(1))
    put_on(lab, papers[0].pk)
    fold_into(papers[0], papers[1])
    assert list(lab.shortlist.values_list("paper", "meets_on")) == [(papers[0].pk, day(1))]


def test_only_members_see_change_or_present(group, papers):
    ada = group[0]
    put_on(ada.lab, papers[0].pk, meets_on=day(1))
    stranger = start_lab(make_reader(), "Another")
    browser, home = opened(stranger)[0], f"/me/labs/{ada.lab_id}"
    paths = f"{home}/past", f"{home}/papers/{papers[0].pk}/plan", f"{home}/papers/{papers[0].pk}/take-off"
    assert {browser.get(path).status_code for path in paths} == {404}
    assert {browser.post(path, {"was_meets_on": day(1)}).status_code for path in paths[1:]} == {404}
    for presenter in (stranger.pk, "0", "x", "9" * 30):
        assert opened(ada)[0].post(paths[1], {"presenter": presenter}).status_code == 400
    assert plans() == [(day(1), None, False)]


def test_a_backup_holds_the_plan(transactional_db, group, papers, tmp_path):
    put_on(group[0].lab, papers[0].pk, meets_on=day(1), presenter_id=group[1].pk, is_discussed=True)
    write_backup(tmp_path / "site.zip")
    with zipfile.ZipFile(tmp_path / "site.zip") as backup:
        columns = json.loads(backup.read("manifest.json"))["tables"]["labs_shortlisted"]["columns"]
        row = dict(zip(columns, json.loads(backup.read("tables/labs_shortlisted.jsonl")), strict=True))
    assert (row["meets_on"], row["presenter_id"], row["is_discussed"]) == (str(day(1)), group[1].pk, True)


def caller(reader, may_write=True):
    client = Client(headers={"Authorization": f"Bearer {make_api_token(reader, f'Writes: {may_write}', may_write)}"})
    return lambda verb, path, **body: client.generic(verb, f"/api/v1/me{path}", json.dumps(body), "application/json")


def test_the_api_does_what_the_page_does(group, papers):
    ada, wei, _ = group
    call, home = caller(ada.subscriber), f"/labs/{ada.lab_id}"
    first, second = (f"{home}/shortlist/{paper.key}" for paper in papers[:2])
    assert call("GET", home).json()["next_meeting"] is None
    call("PUT", second)
    call("PUT", first, meets_on=str(day(1)))
    entry = call("PUT", first, presenter_id=wei.pk).json()
    assert (entry["meets_on"], entry["presenter"]) == (str(day(1)), {"id": wei.pk, "name": "Wei"})
    [lab] = call("GET", "/labs").json()["items"]
    assert (lab["member_id"], lab["next_meeting"]) == (ada.pk, {"day": str(day(1)), "papers": [entry]})
    assert [one["meets_on"] for one in call("GET", f"{home}/shortlist").json()["items"]] == [str(day(1)), None]
    wrong = {"meets_on": str(day(731))}, {"presenter_id": 10**9}, {"meets_on": "soon"}, {"is_discussed": None}
    assert [call("PUT", first, **body).status_code for body in wrong] == [400, 400, 422, 422]
    assert call("PUT", f"{home}/shortlist/{papers[2].key}", **wrong[0]).status_code == 400
    for other, status in ((caller(make_reader()), 404), (caller(wei.subscriber, may_write=False), 403)):
        assert [other(verb, first, is_discussed=True).status_code for verb in ("PUT", "DELETE")] == [status] * 2
    assert caller(make_reader("other@example.org"))("GET", f"{home}/shortlist").status_code == 404
    call("PUT", first, meets_on=None, is_discussed=True)
    assert [call("DELETE", second).status_code for _ in range(2)] == [204, 204]
    assert (call("GET", f"{home}/shortlist?past=true").json()["count"], plans()) == (1, [(None, wei.pk, True)])
