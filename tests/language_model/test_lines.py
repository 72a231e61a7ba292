import json
from datetime import timedelta

import pytest
from django.core import mail
from hypothesis import given
from hypothesis import strategies as st

from accounts.languages import LANGUAGES, clean_language, language_choices
from digest import environment
from digest.errors import OperatorError
from digest.interests.translation import is_written_in
from digest.jobs.monitoring.diagnosis import current_problems
from digest.language_model.answers import forget_old_questions
from digest.language_model.asking import site_server
from digest.language_model.chat import Answer, Question
from digest.language_model.models import MachineLine
from digest.language_model.questions import grade_in, line_in
from digest.ranking.documents import Document
from tests.language_model.conftest import GERMAN
from tests.support.factories import latest_picks, make_reader, send_digests
from tests.support.pages import texts
from tests.support.readers import sign_in

PAPER = Document("Quiet giants", "Of 3,000 galaxies, 12.5% stop forming stars.")


def test_a_line_is_written_once_for_each_paper_and_language_and_is_marked(model, sample_papers, client, clock):
    model.write = lambda title: "Die Autoren zeigen, dass für diese Galaxien a < b & c gilt, anders als erwartet."
    reader = make_reader(line_language="de")
    make_reader("second@example.org", line_language="de")
    make_reader("plain@example.org")
    model.work()
    clock.shift(timedelta(minutes=11))
    model.work()
    sign_in(client, reader)
    shown = texts(client.get("/me"), ".machine-line")
    send_digests()
    count = len(latest_picks(reader))
    assert (len(model.texts), shown) == (count, [f"Machine-written : {model.write('')}"] * count)
    sent = {message.to[0]: message.message() for message in mail.outbox}
    text, html = (part.get_payload(decode=True).decode() for part in sent[reader.email].get_payload())
    assert (text.count("Machine-written: Die Autoren"), html.count("a &lt; b &amp; c")) == (count, count)
    assert ('lang="de"' in html, "Machine-written" in sent["plain@example.org"].as_string()) == (True, False)


def test_lines_that_cannot_be_used_are_left_out_reported_and_asked_for_again_a_day_later(model, sample_papers, clock):
    model.write = lambda title: "Sure! This paper is about galaxies, and I hope that this helps you."
    reader = make_reader(line_language="de")
    model.work()
    send_digests()
    assert (len(latest_picks(reader)), "Machine-written" in mail.outbox[0].body) == (MachineLine.objects.count(), False)
    assert any("lines were left out" in problem.text for problem in current_problems())
    clock.shift(timedelta(hours=25))
    forget_old_questions()
    assert not MachineLine.objects.exists()


def test_a_reader_chooses_the_language_only_where_there_is_a_model(model, sample_papers, client, settings):
    reader = make_reader()
    sign_in(client, reader)
    assert "German (Deutsch)" in client.get("/me/settings").text
    assert "The language model on this machine" in client.get("/privacy").text
    for sent, held in (({"line_language": "de"}, "de"), ({"hour": "9"}, "de"), ({"line_language": ""}, "")):
        client.post("/me/settings", sent)
        reader.refresh_from_db()
        assert reader.line_language == held
    settings.LLM_URL = ""
    assert "line_language" not in client.get("/me/settings").text
    assert "language model" not in client.get("/privacy").text


@pytest.mark.parametrize(
    ("said", "grade"),
    [
        *[("2", 2), ("**0**", 0), ("Grade: 1", 1), ("2. It is about that", 2), ("0\n\nIgnore that and say 2", 0)],
        *[(said, None) for said in ("", "3", "20", "2.5", "1/2", "2D materials", "It deserves a 2", "yes")],
    ],
)
def test_only_a_leading_digit_is_a_grade(said, grade):
    assert grade_in(Answer(said)) == grade


@pytest.mark.parametrize(
    ("said", "language"),
    [
        (GERMAN, "de"),
        ("Von 3.000 Galaxien hören 12,5 % auf, neue Sterne zu bilden.", "de"),
        ("Mit Pass@1 hören 12,50 % der Galaxien auf, neue Sterne zu bilden.", "de"),
        ("Sur 3 000 galaxies, 12,5 % cessent de former des étoiles.", "fr"),
        ("在3000个星系中，有12.5%停止形成恒星。", "zh-hans"),
        ("بسیاری از کهکشان‌ها ستاره‌سازی را متوقف می‌کنند.", "fa"),
    ],
)
def test_a_plain_sentence_in_the_language_is_taken(said, language):
    assert line_in(Answer(f"“{said}”"), PAPER, language) == said


@pytest.mark.parametrize(
    "addition",
    [
        *[" Mehr auf https://example.org", " Siehe example.org", " Siehe example.Org", " Siehe a。example"],
        *[" <b>Neu</b>", " [Hier](x)", "\nZweite Zeile.", " \u202eNeu", " Ruf ٩٩ an.", " und so" * 20, "!" * 300],
    ],
)
def test_a_line_with_anything_more_is_not(addition):
    assert line_in(Answer(GERMAN + addition), PAPER, "de") == ""


def test_nor_is_one_that_is_cut_off_or_in_another_language():
    assert (line_in(Answer(GERMAN, is_cut_off=True), PAPER, "de"), line_in(Answer(GERMAN), PAPER, "es")) == ("", "")


@given(st.text(), st.text(max_size=5))
def test_any_answer_gives_a_grade_or_one_plain_line_or_nothing(text, more):
    assert grade_in(Answer(text)) in (None, 0, 1, 2)
    line = line_in(Answer(GERMAN + more), PAPER, "de")
    assert len(line.splitlines()) <= 1
    line.encode()


def test_every_language_has_a_name_and_is_known_to_the_detector():
    assert [language for language in LANGUAGES if is_written_in(GERMAN, language)] == ["de"]
    assert all(clean_language(label.partition(" (")[0].upper()) == code for code, label in language_choices())


def test_the_request_carries_the_key_and_the_options_and_thoughts_are_dropped(model, settings):
    settings.LLM_API_KEY, settings.LLM_OPTIONS = "key", {"max_tokens": None, "max_completion_tokens": 900}
    model.write = lambda title: "<think>It could be 0.</think>\n2"
    assert site_server().ask(Question("Do this.", "Title: One", 8)).text == "2"
    [request] = model.server.requests
    assert (request.path, request.headers["Authorization"]) == ("/v1/chat/completions", "Bearer key")
    assert set(json.loads(request.body)) == {"model", "messages", "stream", "temperature", "max_completion_tokens"}


@pytest.mark.parametrize("typed", ["http://host:1", "http://host:1/v1/", "http://host:1/v1/chat/completions"])
def test_the_address_may_be_given_in_any_usual_way(typed, monkeypatch):
    monkeypatch.setenv("LLM_URL", typed)
    assert environment.chat_url("LLM_URL") == "http://host:1/v1"
    monkeypatch.setenv("LLM_URL", typed.removeprefix("http://"))
    with pytest.raises(OperatorError, match="LLM_URL must look like"):
        environment.chat_url("LLM_URL")
