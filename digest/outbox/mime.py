"""A message as SMTP carries it. Ours have one shape, and the email package took half of a sender's time to write it."""

import binascii
from collections.abc import Mapping, Sequence
from email.header import Header
from email.utils import formataddr, parseaddr
from functools import lru_cache

LONGEST_LINE = 998


def text_part(text: str, subtype: str, allows_8bit: bool = True) -> bytes:
    """The text as a MIME part. It is plain UTF-8, unless a line is too long for SMTP or the server takes only ASCII."""
    lines = text.encode().splitlines()
    body = b"\r\n".join([*lines, b""])
    encoding = "8bit"
    if not allows_8bit or max(map(len, lines), default=0) > LONGEST_LINE:
        body = binascii.b2a_qp(body)
        encoding = "quoted-printable"
    return (
        f'Content-Type: text/{subtype}; charset="utf-8"\r\nContent-Transfer-Encoding: {encoding}\r\n\r\n'.encode()
        + body
    )


def assemble(headers: Mapping[str, str], alternatives: Sequence[bytes], boundary: str) -> bytes:
    """The whole message as bytes. No header is folded: that breaks some signers' DKIM on List-Unsubscribe."""
    lines = [f"{name}: {_encoded(value) if name == 'Subject' else _checked(value)}" for name, value in headers.items()]
    lines += ["MIME-Version: 1.0", f'Content-Type: multipart/alternative; boundary="{boundary}"', ""]
    between = f"\r\n--{boundary}\r\n".encode()
    return between.join(["\r\n".join(lines).encode("ascii"), *alternatives]) + f"\r\n--{boundary}--\r\n".encode()


def bare_address(mailbox: str) -> str:
    """The address with no name, and in ASCII."""
    name, _, domain = (parseaddr(mailbox)[1] if "<" in mailbox or "(" in mailbox else mailbox).rpartition("@")
    return _checked(f"{name}@{domain if domain.isascii() else domain.encode('idna').decode()}")


def named_address(mailbox: str) -> str:
    return with_name(parseaddr(mailbox)[0], bare_address(mailbox))


def with_name(name: str, address: str) -> str:
    if name.isascii():
        return formataddr((name, address))
    # formataddr would make one encoded word of it, however long, where RFC 2047 allows 75 characters.
    return f"{Header(name, 'utf-8', maxlinelen=75).encode(linesep='')} <{address}>"


@lru_cache(maxsize=2_000)  # Many readers have the same top paper.
def _encoded(subject: str) -> str:
    if subject.isascii() and len(subject) < LONGEST_LINE // 2:
        return _checked(subject)
    return Header(subject, "utf-8", header_name="Subject").encode(linesep="\r\n")


def _checked(value: str) -> str:
    if not (value.isascii() and value.isprintable()):
        raise ValueError("a mail header must be one line of ASCII")
    return value
