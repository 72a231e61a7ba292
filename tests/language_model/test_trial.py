import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from huggingface_hub import snapshot_download

from benchmarks.servers import eventually, free_port, is_listening
from digest.doctor import language_model
from digest.doctor.language_model import check_language_model, labelled_trial
from digest.jobs.model_questions import plan_next_batch
from digest.language_model.answers import is_judging
from digest.language_model.models import Judgement, MachineLine
from digest.language_model.writing import write_next_line
from digest.matching.grades import Grade
from tests.support import missing
from tests.support.factories import latest_picks, make_reader, send_digests
from tests.support.web_server import Reply

REAL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

trial_for = cache(labelled_trial)


@pytest.fixture(autouse=True)
def _one_trial_for_all(with_model, monkeypatch):
    monkeypatch.setattr(language_model, "labelled_trial", trial_for)


def findings(try_again=False):
    return [f"{finding.grade} {finding.text}" for finding in check_language_model(try_again)]


def test_a_model_that_is_right_wins_once_and_then_judges(model, settings, sample_papers):
    labels = {
        (case.paper.title, case.subject): case.label
        for cases in trial_for(settings.DIGEST_MODEL).cases.values()
        for case in cases
    }
    model.grade = lambda title, interest: str(int(labels.get((title, interest), 0)))
    assert findings()[-1].endswith("So it judges papers for readers' subjects.")
    model.server.requests.clear()
    assert (len(findings()), len(model.texts), is_judging()) == (2, 1, True)
    make_reader(interests=["protein design"])
    model.work()
    assert Judgement.objects.filter(is_checked=True).count() == Judgement.objects.count() > 5


@pytest.mark.parametrize("grade", [*Grade, None])
def test_a_judge_that_always_says_the_same_loses_early(grade, settings):
    trial = trial_for(settings.DIGEST_MODEL)
    outcome = trial.run(lambda case: grade)
    assert (outcome.has_won, len(outcome.answers) < len(trial)) == (False, True)


def test_doctor_names_what_is_wrong(model, settings):
    model.write = lambda title: Reply('{"error": "model not found"}', 404)
    [found] = findings()
    assert found.startswith("FAULT the server at LLM_URL answered HTTP 404. Check LLM_MODEL")
    assert "model not found" in found
    model.write = model.grade = lambda *_: "<think>Let me see"
    assert all("max_tokens" in found for found in findings()[::2])
    settings.LLM_MODEL = ""
    assert findings() == ["warning It is off, since it needs both LLM_URL and LLM_MODEL."]


@pytest.fixture
def real_server(settings, tmp_path):
    try:
        folder = snapshot_download(REAL_MODEL, allow_patterns=["*.json", "*.txt", "model.safetensors"])
    except OSError as error:
        missing(f"{REAL_MODEL} cannot be downloaded: {error}")
    port = free_port()
    program = Path(sys.executable).with_name("transformers")
    command = [program, "serve", folder, "--host", "127.0.0.1", "--port", str(port), "--device", "cpu"]
    command += ["--dtype", "float32"]
    with (tmp_path / "server.log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as server:
        try:
            eventually(lambda: is_listening(port), 120)
            settings.LLM_URL, settings.LLM_MODEL = f"http://127.0.0.1:{port}/v1", folder
            yield
        finally:
            server.kill()


@pytest.mark.long
def test_a_real_small_model_loses_and_the_digest_goes_without_it(real_server, sample_papers, settings, monkeypatch):
    # One interest with three candidates, since each answer takes about a second.
    whole = trial_for(settings.DIGEST_MODEL)
    monkeypatch.setattr("digest.matching.matcher.CANDIDATES", 3)
    short = type(whole)(whole.ranker, [one for one in whole.readers if one.id == "judgement/26"], whole.labels)
    assert short.run(lambda case: case.label).has_won
    monkeypatch.setattr(language_model, "labelled_trial", lambda _: short)
    settings.LLM_OPTIONS = {"max_tokens": 4}
    sample, _, verdict = findings()
    assert ("answers, but not with the one plain sentence" in sample, "So it does not judge" in verdict) == (True, True)
    reader = make_reader(line_language="ja", papers_per_digest=1)
    assert (plan_next_batch(), write_next_line(), MachineLine.objects.get().text) == (1, True, "")
    send_digests()
    assert (len(latest_picks(reader)), Judgement.objects.count()) == (1, 0)
