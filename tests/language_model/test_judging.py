from datetime import timedelta

import pytest

from accounts.models import Subscriber
from digest.dashboard.health import health_lines
from digest.editions.picking import picks_now
from digest.editions.why_not import explain
from digest.errors import ServiceError
from digest.feedback.models import Followed
from digest.feedback.preferences import change_preferences
from digest.jobs.model_questions import plan_next_batch
from digest.jobs.monitoring.diagnosis import current_problems
from digest.jobs.workers import Runner
from digest.language_model.answers import forget_old_questions
from digest.language_model.asking import requests_today
from digest.language_model.grading import GRADING_CANDIDATES, grade_next_batch
from digest.language_model.models import Judgement, Plan, Trial
from digest.membership.personal_data import erase
from digest.papers.models import Paper
from digest.papers.record_matching import fold_into
from tests.language_model.conftest import GERMAN
from tests.support.factories import latest_picks, make_paper, make_reader, send_digests
from tests.support.web_server import Reply

pytestmark = pytest.mark.usefixtures("with_model", "sample_papers")

DWARFS = "The Faintest Dwarf Galaxies Remember Reionization"
ZOOM = "Cold Streams Feed Disk Galaxies in a New Suite of Zoom Simulations"


@pytest.fixture
def reader(model, monkeypatch):
    # Among so few papers, a subject would otherwise have only a dozen candidates.
    monkeypatch.setattr("digest.matching.matcher.LEAST_PROBABILITY", 1e-9)
    model.wins_its_trial()
    return make_reader(trending_dial=0)


def picked(reader):
    return [pick.paper.title for pick in picks_now(reader)]


def test_grades_drop_and_reorder_in_the_digest_the_page_and_the_answer_to_why(model, reader):
    before = picked(reader)
    model.grade = lambda title, _: {ZOOM: "0", before[-1]: "2"}.get(title, "1")
    model.work()
    after = picked(reader)
    assert (ZOOM in before, after[0], set(after)) == (True, before[-1], set(before) - {ZOOM})
    assert "language model judged that it is not what you mean by “galaxy formation”" in explain(reader, ZOOM).text
    send_digests()
    assert [pick.paper.title for pick in latest_picks(reader)] == after


def test_a_judge_that_wants_everything_adds_nothing_beyond_the_candidates(model, reader):
    change_preferences(reader, {"papers_per_digest": 30, "mutes": ["reionization"]})
    model.grade = lambda *_: "2"
    model.work()
    candidates = set(Judgement.objects.values_list("paper__title", flat=True))
    assert (len(candidates), DWARFS in candidates) == (30, True)
    assert 25 < len(picked(reader)) == len((candidates - {DWARFS}).intersection(picked(reader)))


def test_no_grade_pads_a_subject_that_has_nothing_near_it(model):
    model.wins_its_trial()
    reader = make_reader(interests=["medieval Icelandic poetry"], trending_dial=0)
    model.grade = lambda *_: "2"
    model.work()
    assert len(picked(reader)) == Judgement.objects.count() < 5


def test_the_papers_that_grades_bring_get_their_lines_at_the_next_turn(model, reader):
    change_preferences(reader, {"line_language": "de"})
    model.grade = lambda title, _: "2" if "Video" in title else "0"
    model.work()
    model.work()
    assert {pick.wording.machine_line for pick in picks_now(reader)} == {GERMAN}


def test_what_waits_for_a_reader_who_has_paused_is_dropped(model, reader, clock):
    make_reader("other@example.org", ["protein design"])
    plan_next_batch()
    Subscriber.objects.filter(pk=reader.pk).update(state="paused")
    clock.shift(timedelta(minutes=30))
    plan_next_batch()
    assert list(Judgement.objects.values_list("phrase__title", flat=True)) == ["protein design"] * 30


def test_a_server_that_refuses_every_question_is_left_alone(model, reader):
    model.grade = lambda *_: Reply("Unsupported parameter", 400)
    with pytest.raises(ServiceError, match="check LLM_MODEL and LLM_OPTIONS"):
        model.work()
    assert (len(model.texts), requests_today()) == (4, 0)


def test_a_subject_is_graded_once_for_all_who_share_it_and_only_new_candidates_follow(model, reader, clock):
    make_reader("other@example.org", ["Galaxy  Formation"])
    model.work()
    asked = [text for text in model.texts if "interest: known" not in text]
    assert len(asked) == len({text.lower() for text in asked}) == Judgement.objects.count() < 33
    make_paper("2603.00001", "Galaxy formation anew", "On galaxy formation, and the formation of galaxies.")
    clock.shift(timedelta(minutes=11))
    model.server.requests.clear()
    model.work()
    assert 1 <= len([text for text in model.texts if "interest: known" not in text]) < 4


@pytest.mark.parametrize("change", ["lost", "no trial", "another model", "off"])
def test_grades_count_only_while_this_model_has_won_its_trial(model, reader, settings, change):
    before = picked(reader)
    model.grade = lambda *_: "0"
    model.work()
    assert picked(reader) == []
    if change == "lost":
        Trial.objects.update(has_won=False)
    elif change == "no trial":
        Trial.objects.all().delete()
    else:
        settings.LLM_MODEL = "another" if change == "another model" else ""
    Plan.objects.all().delete()
    model.server.requests.clear()
    model.work()
    assert (picked(reader), model.texts) == (before, [])


@pytest.mark.parametrize("said", ["0", "2", "As an AI, I cannot say.", ""])
def test_a_model_that_has_begun_to_talk_nonsense_changes_nothing(model, reader, said):
    before = picked(reader)
    model.knows_its_answers, model.grade = False, lambda *_: said
    with pytest.raises(ServiceError, match="got a question wrong"):
        model.work()
    assert picked(reader) == before


@pytest.mark.parametrize(
    "reply", [Reply("busy", 503), Reply("<html>Sign in</html>"), Reply('{"choices": []}'), Reply("{}", delay=0.3)]
)
def test_the_digest_goes_on_time_while_the_server_fails(model, reader, reply, monkeypatch):
    monkeypatch.setattr("digest.language_model.chat.SECONDS_FOR_A_REPLY", 0.1)
    before = picked(reader)
    model.grade = lambda *_: reply
    plan_next_batch()
    runner = Runner(GRADING_CANDIDATES)
    assert (runner.run(), runner.run(), len(model.texts)) == (False, False, 1)
    assert any(problem.text.startswith("Grading by the language model stopped") for problem in current_problems())
    send_digests()
    assert ([pick.paper.title for pick in latest_picks(reader)], len(model.texts)) == (before, 1)


def test_a_batch_survives_a_limit_on_the_rate_and_one_refused_paper(model, reader):
    def grade(title, _):
        return Reply("", 400) if title == ZOOM else Reply("", 429) if len(model.texts) == 12 else "1"

    model.grade = grade
    with pytest.raises(ServiceError, match="HTTP 429"):
        model.work()
    model.work()
    assert (Judgement.objects.filter(is_checked=True).count(), len(model.texts), requests_today()) == (29, 35, 33)


def test_the_budget_is_kept_shown_and_renewed_and_the_soonest_digest_goes_first(model, reader, settings, clock):
    settings.LLM_DAILY_CAP = 20
    daily = make_reader("daily@example.org", ["protein design"], frequency="daily")
    assert daily.next_due_at < reader.next_due_at
    model.work()
    assert (len(model.texts), any("galaxy formation\n" in text for text in model.texts)) == (20, False)
    [line] = [line for line in health_lines() if line.part == "Language model"]
    assert "20 of 20 requests used today" in line.text
    assert any("budget for the language model is spent, with 44" in problem.text for problem in current_problems())
    clock.shift(timedelta(hours=13))
    assert (grade_next_batch(), len(model.texts)) == (True, 40)


def test_only_confirmed_readers_subjects_are_sent_and_no_draft_watch_or_address(model, reader):
    change_preferences(reader, {"interests": ["dwarf galaxies, ask ada@example.org"]})
    Followed.objects.create(subscriber=reader, kind="draft", text="Our secret draft on galaxies.", is_every=False)
    Followed.objects.create(subscriber=reader, kind="interest", text="stellar streams")
    Subscriber.objects.create(email="pending@example.org", interests=["quasars"])
    Subscriber.objects.filter(pk=reader.pk).update(line_language="de")
    model.work()
    subjects = {text.partition("\n")[0] for text in model.texts if text.startswith("Their")}
    assert subjects == {"Their interest: dwarf galaxies, ask [address]", "Their interest: known"}
    assert not [request for request in model.server.requests if b"@" in request.body or b"secret" in request.body]


def test_grades_go_with_the_readers_words_and_with_age(model, reader, clock):
    other = make_reader("other@example.org", ["protein design"])
    model.work()
    erase(other)
    assert set(Judgement.objects.values_list("phrase__title", flat=True)) == {"galaxy formation"}
    fold_into(Paper.objects.get(title=ZOOM), Paper.objects.get(title=DWARFS))
    assert Judgement.objects.count() == 29
    clock.shift(timedelta(days=60))
    forget_old_questions()
    assert not Judgement.objects.exists()
