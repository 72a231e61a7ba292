"""From the text of a refusal to its cause and its remedy."""

from digest.outbox import smtp_replies
from digest.outbox.set_up_faults import OF_SENDING, Fault

UNEXPLAINED = Fault("our login or sender was refused", "Check EMAIL_URL and FROM_EMAIL, and the mail server.")


def fault_in(text: str) -> Fault | None:
    """The fault that a server's reply shows, or whose cause the text begins with."""
    if named := next((fault for fault in OF_SENDING if text.startswith(fault.cause)), None):
        return named
    limit = smtp_replies.sender_limit(text)
    return limit.fault if limit else None


def with_its_cause(text: str) -> str:
    cause = (fault_in(text) or UNEXPLAINED).cause
    return text if text.startswith(cause) else f"{cause}: {text}"


def explain(text: str) -> str:
    """The cause, the server's words and the remedy, in whole sentences. Empty if the fault is not a known one."""
    sentences = describe(fault, text) if (fault := fault_in(text)) else ""
    return sentences[:1].upper() + sentences[1:]


def describe(fault: Fault, text: str) -> str:
    said = text.removeprefix(fault.cause).removeprefix(": ")
    return f"{fault.cause} ({said}). {fault.remedy}" if said else f"{fault.cause}. {fault.remedy}"
