"""One question to a server that has OpenAI's chat interface."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from digest.errors import ServiceError
from digest.sources.http_client import Call, CallError, Reply, send

# Ollama loads its model for the first question after a rest.
SECONDS_FOR_A_REPLY = 120
MAX_REPLY_BYTES = 200_000
LONGEST_COMPLAINT = 300
# These may be about the one text, such as its length, where any other status would meet every question.
_REFUSALS_OF_A_QUESTION = (400, 413, 422)
_REMEDIES = {
    **dict.fromkeys((400, 422), "If this lasts, check LLM_MODEL and LLM_OPTIONS; `doctor` shows the server's words"),
    **dict.fromkeys((401, 403), "Check LLM_API_KEY"),
    404: "Check LLM_MODEL, and that LLM_URL ends in /v1",
}


class ChatError(ServiceError):
    """The server gave no answer. Its own complaint may quote a reader's interest, so it is kept out of the message."""

    def __init__(self, message: str, may_have_cost: bool, retry_after: float = 0, complaint: str = "") -> None:
        super().__init__(message, retry_after)
        self.may_have_cost = may_have_cost
        self.complaint = complaint


class QuestionRefusedError(ChatError):
    """The server is up, and may well answer other questions."""


class Question(NamedTuple):
    instructions: str
    text: str
    max_tokens: int


class Answer(NamedTuple):
    text: str
    # It ran into `max_tokens`.
    is_cut_off: bool = False


@dataclass(frozen=True)
class Server:
    url: str = field(repr=False)
    model: str
    key: str = field(default="", repr=False)
    # Added to each request. One that is None takes a field out.
    options: Mapping[str, object] = field(default_factory=dict)

    def ask(self, question: Question) -> Answer:
        """Raises ChatError."""
        messages = [{"role": "system", "content": question.instructions}, {"role": "user", "content": question.text}]
        fields = {"temperature": 0, "max_tokens": question.max_tokens, **self.options}
        fields |= {"model": self.model, "messages": messages, "stream": False}
        call = Call(
            "POST",
            f"{self.url}/chat/completions",
            SECONDS_FOR_A_REPLY,
            MAX_REPLY_BYTES,
            headers={"Authorization": f"Bearer {self.key}"} if self.key else {},
            json={name: value for name, value in fields.items() if value is not None},
        )
        try:
            reply = send(call)
        except CallError as error:
            raise ChatError(f"the server at LLM_URL gave no reply: {error}", error.was_sent) from error
        if not reply.is_success:
            raise _refusal(reply)
        return _answer_in(reply)


def _refusal(reply: Reply) -> ChatError:
    kind = QuestionRefusedError if reply.status in _REFUSALS_OF_A_QUESTION else ChatError
    remedy = f". {_REMEDIES[reply.status]}" if reply.status in _REMEDIES else ""
    complaint = " ".join(reply.body.decode(errors="replace").split())[:LONGEST_COMPLAINT]
    return kind(f"the server at LLM_URL answered HTTP {reply.status}{remedy}", False, reply.requested_wait, complaint)


def _answer_in(reply: Reply) -> Answer:
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        choice = json.loads(reply.body)["choices"][0]
        # A reasoning model's thoughts come first, on servers that do not set them apart.
        text = (choice["message"].get("content") or "").rpartition("</think>")[2].strip()
        return Answer("" if text.startswith("<think>") else text, choice.get("finish_reason") == "length")
    raise ChatError("the reply from LLM_URL is not one of OpenAI's chat interface. It usually ends in /v1", True)
