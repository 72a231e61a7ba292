"""What a mail server means by a refusal, whether it says so at once or in a bounce."""

import re

from digest.outbox.sender_limits import SENDER_LIMITS, SenderLimit
from digest.sources.characters import storable

LONGEST_REPLY = 1_000

# RFC 3463's codes, but no part of an IP address.
_STATUS = re.compile(r"(?<![\d.])[45]\.\d{1,3}\.\d{1,3}(?!\.?\d)")
_NO_SUCH_ADDRESS = {"5.1.1", "5.1.2", "5.1.3", "5.1.6", "5.1.10", "5.1.351"}
# 5.2.1 should mean a disabled mailbox, but blocks and limits come with it too. So the words decide.
_VAGUE_STATUSES = {"5.0.0", "5.1.0", "5.2.0", "5.2.1", "5.3.0", "5.5.0", "5.5.1"}
_WORDS_FOR_NO_SUCH_ADDRESS = re.compile(
    r"(unknown|invalid|no such|unrouteable|non-?existent|not a valid) (local[ -]|virtual |e-?mail )?"
    r"(user|recipient|mailbox|account|part|address(?! error))|"
    r"(user|recipient|mailbox|address|account)( that you tried to reach)? (is |was |has been )?"
    r"(unknown|(not|n't|could ?n[o']t be) found|unavailable|disabled|inactive|deactivated|discontinued|"
    r"does ?n[o']t exist|no longer exists)|"
    r"user doesn't have a|no mailbox here|not listed in (the )?(domino directory|public name)"
)
# Whole replies in which a server's own status means a dead address: Microsoft 365's, and Yandex's.
_OWN_WAYS_TO_SAY_SO = re.compile(r"5\.4\.1 (\S+ )?recipient address rejected: access denied|5\.7\.1 no such user")
_WORDS_FOR_US = re.compile(
    r"^53\d|relay(ing| access)? (is )?(denied|not)|unable to relay|sender (address|verif)|address is not verified"
)
_WORDS_FOR_OTHER_CAUSES = re.compile(
    r"(^| )4\d\d[ -]|\b(spam|policy|blocked|banned|b(lack|lock|an) ?list(ed)?|rbl|dnsbl|reputation|spf|dkim|dmarc|"
    r"quota|full|rate|limits?|too (many|much|fast|quickly)|exceed(s|ed)|throttled|hourly|try (again )?later|"
    r"content|virus|procmail|maildrop)\b(?![.-]\w)"
)
# Often named only in a link.
_BLOCKLISTS = re.compile(r"spamhaus|spamcop|barracuda(central|networks)|sorbs\.net|uceprotect|abuseat|surbl|uribl")
_LAPSED_LOGIN = re.compile(r"^(53[045]|454) |token ?(has |is )?expired|expired ?token|session (expired|invalidated)")
_GREYLISTING = re.compile(r"gr[ae]y[ -]?list")


def tidy(reply: str) -> str:
    return " ".join(storable(reply[: 4 * LONGEST_REPLY]).split())[:LONGEST_REPLY]


def of_smtp(code: int, text: bytes | str) -> str:
    return tidy(f"{code} {text.decode(errors='replace') if isinstance(text, bytes) else text}")


def is_bad_address(reply: str) -> bool:
    """Whether the reply says that the address is dead. It must say so plainly, since the reader gets no more mail."""
    words = _words(reply)
    says_so = _WORDS_FOR_NO_SUCH_ADDRESS.search(words) or _OWN_WAYS_TO_SAY_SO.search(words)
    return bool(says_so or _statuses(reply) & _NO_SUCH_ADDRESS) and not names_another_cause(reply)


def names_another_cause(reply: str) -> bool:
    words = _words(reply)
    has_other_status = _statuses(reply) - _NO_SUCH_ADDRESS - _VAGUE_STATUSES and not _OWN_WAYS_TO_SAY_SO.search(words)
    has_other_words = _WORDS_FOR_OTHER_CAUSES.search(words) or _BLOCKLISTS.search(tidy(reply).lower())
    return bool(has_other_status or has_other_words) or is_about_us(reply)


def is_about_us(reply: str) -> bool:
    """Whether the reply refuses our login or sender. Many servers do so only once the recipient has been named."""
    return bool(_WORDS_FOR_US.search(_words(reply)) or {"5.1.7", "5.1.8"} & _statuses(reply) or sender_limit(reply))


def has_login_lapsed(reply: str) -> bool:
    """Whether a server that took our login asks for it again, as it may once a token has expired or been revoked."""
    return bool(_LAPSED_LOGIN.search(_words(reply)))


def sender_limit(reply: str) -> SenderLimit | None:
    words = _words(reply)
    statuses = _statuses(reply)
    return next((limit for limit in SENDER_LIMITS if limit.statuses & statuses or re.search(limit.words, words)), None)


def is_about_recipient(reply: str, answers_their_name: bool) -> bool:
    """Whether the refusal concerns this recipient alone.

    The middle of a status says what it is about: 1 an address, 2 a mailbox, and 3 the server.
    """
    if is_about_us(reply) or reply.startswith("421"):
        return False
    subjects = {status.split(".")[1] for status in _statuses(reply)}
    if is_bad_address(reply) or _GREYLISTING.search(_words(reply)) or subjects & {"1", "2"}:
        return True
    return answers_their_name and "3" not in subjects


def _statuses(reply: str) -> set[str]:
    return set(_STATUS.findall(tidy(reply)))


def _words(reply: str) -> str:
    """The reply in lower case, without addresses and links, which may spell anything."""
    return " ".join(word for word in tidy(reply).lower().split() if "@" not in word and "://" not in word)
