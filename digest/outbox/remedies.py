"""From the text of a refusal to its cause and its remedy."""

from digest.outbox import smtp_replies
from digest.outbox.sender_limits import SENDER_LIMITS
from digest.outbox.set_up_faults import OF_SENDING, Fault

UNEXPLAINED = Fault("our login or sender was refused", "Check EMAIL_URL and FROM_EMAIL, and the mail server.")
# Microsoft adds a screen of numbers to some refusals, which would hide the remedy.
LONGEST_QUOTE = 250
_KNOWN = (*OF_SENDING, *(limit.fault for limit in SENDER_LIMITS))


def fault_in(text: str) -> Fault | None:
    """The fault that a server's reply shows, or whose cause the text begins with."""
    if named := next((fault for fault in _KNOWN if text.startswith(fault.cause)), None):
        return named
    limit = smtp_replies.sender_limit(text)
    return limit.fault if limit else None


def with_its_cause(text: str) -> str:
    if not (fault := fault_in(text)):
        return f"{UNEXPLAINED.cause}: {text}"
    return f"{fault.cause}: {said}" if (said := _quote(fault, text)) else fault.cause


def explain(text: str) -> str:
    """The cause, the server's words and the remedy, in whole sentences. Empty if the fault is not a known one."""
    sentences = describe(fault, text) if (fault := fault_in(text)) else ""
    return sentences[:1].upper() + sentences[1:]


def describe(fault: Fault, text: str) -> str:
    said = _quote(fault, text)
    return f"{fault.cause} ({said}). {fault.remedy}" if said else f"{fault.cause}. {fault.remedy}"


def _quote(fault: Fault, text: str) -> str:
    said = text.removeprefix(fault.cause).removeprefix(": ")
    return said if len(said) <= LONGEST_QUOTE else f"{said[:LONGEST_QUOTE]}…"
