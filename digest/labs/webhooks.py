"""Hand one post to a chat, and say what became of it.

Neither an error's words nor the chat's are kept, since they may quote the address.
A library such as apprise would not do: it tells only whether a post succeeded, and not whether a failed one may have
arrived. Only a post that surely did not may be sent again.
"""

from collections.abc import Sequence
from dataclasses import replace

from digest.labs.chats import Line, body_for
from digest.outbox.models import Delivery
from digest.sources.http import TemporaryError, read_json
from digest.sources.http_client import Call, CallError, Reply, send

State = Delivery.State
_NEEDS_A_THREAD = 220_001
_LONGEST_THREAD_NAME = 100


def hand_over(service: str, address: str, heading: str, lines: Sequence[Line], seconds: float) -> tuple[State, str]:
    """Post to the chat, and return the post's new state with a sentence on what happened.

    Raises TemporaryError if the chat surely has not taken it, and may do so later.
    """
    body = body_for(service, heading, lines)
    call = Call("POST", address, seconds, json=body, needs_body=lambda status: False)
    try:
        reply = _send_to_discord(call, body, heading) if service == "Discord" else send(call)
    except CallError as error:
        if error.was_sent:
            return State.UNKNOWN, "The chat did not answer, so the post may or may not have arrived."
        raise TemporaryError("The chat could not be reached.") from None
    if reply.is_success:
        return State.SENT, "The chat took it."
    if reply.status in (408, 429, 503):
        raise TemporaryError(f"The chat is busy (HTTP {reply.status}).", reply.requested_wait)
    if reply.status // 100 == 5:
        return State.UNKNOWN, f"The chat answered HTTP {reply.status}, so the post may or may not have arrived."
    advice = " Its webhook seems to be gone: give a new one." if reply.status in (401, 403, 404, 410) else ""
    return State.FAILED, f"The chat refused it (HTTP {reply.status}).{advice}"


def _send_to_discord(call: Call, body: dict[str, object], heading: str) -> Reply:
    # Without `wait`, it also says yes to a message that it then does not save.
    call = replace(call, params={"wait": "true"}, needs_body=lambda status: status == 400)
    reply = send(call)
    # An address does not show that it is a forum's, and other channels refuse the name of a thread.
    if _error_code(reply) == _NEEDS_A_THREAD:
        return send(replace(call, json=body | {"thread_name": heading[:_LONGEST_THREAD_NAME]}))
    return reply


def _error_code(reply: Reply) -> object:
    try:
        return read_json(reply.body, dict).get("code")
    except TemporaryError:
        return None
