import json
import re

import pytest
from django.utils import timezone

from digest.jobs.model_questions import plan_next_batch
from digest.language_model.answers import set_up_key
from digest.language_model.grading import grade_next_batch
from digest.language_model.models import Trial
from digest.language_model.writing import write_next_line
from tests.support.web_server import Reply

GERMAN = "Die Autoren zeigen, dass sich diese Galaxien früher bilden als erwartet."
KNOWN = [["known", "A wanted one", "", 2], ["known", "An unwanted one", "", 0]]


class ScriptedModel:
    """A chat server on loopback. `grade` and `write` get the paper's title, and give a reply or its text."""

    def __init__(self, server):
        self.server = server
        self.grade = lambda title, interest: "1"
        self.write = lambda title: GERMAN
        self.knows_its_answers = True
        server.answer = self._answer

    @property
    def texts(self):
        return [json.loads(request.body)["messages"][1]["content"] for request in self.server.requests]

    def wins_its_trial(self):
        Trial.objects.create(set_up=set_up_key(), tried_at=timezone.now(), has_won=True, known_answers=KNOWN)

    def work(self):
        plan_next_batch()
        while grade_next_batch() or write_next_line():
            pass

    def _answer(self, request):
        text = json.loads(request.body)["messages"][1]["content"]
        title, interest = re.search("Title: (.*)", text)[1], re.match("Their interest: (.*)", text)
        if interest and interest[1] == "known" and self.knows_its_answers:
            said = "2" if title == "A wanted one" else "0"
        else:
            said = self.grade(title, interest[1]) if interest else self.write(title)
        return said if isinstance(said, Reply) else json.dumps({"choices": [{"message": {"content": said}}]})


@pytest.fixture
def model(db, clock, settings, source_server):
    settings.LLM_URL, settings.LLM_MODEL = f"{source_server.url}/v1", "scripted"
    return ScriptedModel(source_server)
