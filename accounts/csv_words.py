"""The words in which lists say yes, no and nothing, and name a subscriber's state."""

import re
import unicodedata
from functools import lru_cache

_YES = "yes y true t 1 1.0 on x ✓ ✔ ✅ checked agreed ja wahr waar oui vrai si sí sì verdadero vero sim verdadeiro tak "
_YES += "ano igen kyllä evet da да так ναι 是 はい 예 네 כן نعم"
_NO = (
    "no n false f 0 0.0 never off ✗ ❌ unchecked declined nein falsch nee onwaar non faux falso não nao nie ne nem ei "
)
_NO += "nej nei hayır nu нет ні όχι 否 いいえ 아니요 아니오 לא لا"
_ANSWERS = {**dict.fromkeys(_YES.split(), True), **dict.fromkeys(_NO.split(), False)}
# A refusal can be put in any words, but seldom without one of these.
_NEGATION = re.compile(
    r"\b(not?|nope|never|dont|nein|nicht|kein\w*|non|pas|nunca|n[aã]o|niet|nee|geen|nie|nej|ikke|inte|не|нет|ні|όχι|"
    r"δεν|hayır|לא|لا)\b(?!-)|n['’]t\b|[不否않]|ない|ません|아니",
    re.IGNORECASE,
)
_WORDS_OF_AN_ANSWER = 12
_NOTHING = {"", "null", "none", "nan", "na", "n/a", "-", "\\n"}

STATUS_WORDS = {
    word: state
    for state, words in {
        "active": "active, subscribed, confirmed, enabled",
        "paused": "paused",
        "pending": "pending, invited, validating, needs attention, nonsubscribed, non subscribed, not subscribed, "
        "never subscribed, transactional, unconfirmed, unverified, not confirmed, not yet confirmed, never confirmed, "
        "not verified, not yet verified, never verified",
        "bounced": "bounced, bounce, hard bounce, hard bounced, cleaned, invalid, undeliverable",
        "unsubscribed": "unsubscribed, unsubscribe, unsub, opted out, left, disabled, inactive, removed, deleted, "
        "archived, cancelled, canceled, blocked, blocklisted, blacklisted, spam, complained, do not contact, "
        "do not mail, do not email",
    }.items()
    for word in words.split(", ")
}


def plain_name(heading: str) -> str:
    return re.sub(r"[^\w@]|_", "", unicodedata.normalize("NFKD", heading.lower()))


def plain_answer(cell: str) -> str:
    return " ".join(cell.casefold().split())


def is_empty(cell: str) -> bool:
    return cell.lower() in _NOTHING


@lru_cache(maxsize=10_000)
def yes_or_no(cell: str) -> bool | None:
    """Whether the cell says yes, or None if it says neither. “Yes, sign me up” and “No thanks” count too."""
    answer = _ANSWERS.get(re.split(r",|[.!]$| (?:thanks|thank you|please)", cell[:100].lower())[0].strip())
    return None if answer and may_be_a_refusal(cell) else answer


def may_be_a_refusal(cell: str) -> bool:
    return cell.count(" ") < _WORDS_OF_AN_ANSWER and bool(_NEGATION.search(cell))


@lru_cache(maxsize=10_000)
def status_word(cell: str) -> str:
    """The cell as a key of STATUS_WORDS, or empty if it is none."""
    words = " ".join(re.split(r"[-_\s]+", cell[:100].lower())).strip(" .")
    return words if words in STATUS_WORDS else ""
