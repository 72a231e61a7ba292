"""Signed ids for links in mail. A token made for one purpose opens nothing else."""

from enum import StrEnum

from django.core.signing import BadSignature, Signer


class Purpose(StrEnum):
    # These values are part of links already sent.
    CONFIRM = "confirm"
    UNSUBSCRIBE = "unsubscribe"
    VOTE = "vote"


def make_token(purpose: Purpose, row_id: int) -> str:
    return _signer(purpose).sign(str(row_id))


def read_token(purpose: Purpose, token: str) -> int | None:
    try:
        return int(_signer(purpose).unsign(token))
    except BadSignature:
        return None


def _signer(purpose: Purpose) -> Signer:
    return Signer(salt=f"inbox-papers.{purpose}", sep=".", algorithm="sha256")
