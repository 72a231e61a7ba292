"""The one parser of addresses, as people type them and as mail programs and address books copy them.

It never cuts an address out of a longer word or phrase, since what is left would be a stranger's. It imports nothing of
Django's, and `validation.clean_address` judges what it finds.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_BARE = r'[^\s@<>(),;:|"，；、]{1,200}@[^\s@<>(),;:|"，；、]{1,250}'
_QUOTED = r'"[^"]{0,200}"'
_ADDRESS = re.compile(_BARE)
# Google Contacts puts three colons between a person's addresses.
_PART = re.compile(rf'(?>(?:{_QUOTED}|[^;；\t" ]++|(?! ::: )[" ])+)(?: :::)?')
_PIECE = re.compile(rf'(?>(?:{_QUOTED}|[^,，、>"]++|")+)>?|>')
_NAME_FIRST = re.compile(rf"(?P<name>{_QUOTED}|[^<>]{{0,200}})\s*<(?P<address>[^<>]*)>")
_NAME_LAST = re.compile(r"(?P<address>\S+) \((?P<name>[^()@]*)\)")
_FAMILY_NAME_FIRST = re.compile(r"(?P<family>[\w' ’-]{1,100}),(?P<given>[^,<>@\"]{1,100})<(?P<address>[^<>]*)>")


class Entry(NamedTuple):
    # As it was written. Where the entry is no address, this is all of it.
    address: str
    name: str = ""

    @property
    def looks_right(self) -> bool:
        return bool(_ADDRESS.fullmatch(self.address))


def read_entries(text: str) -> list[Entry]:
    """Everything that the text lists, in its order, whether it is an address or not."""
    if _ADDRESS.fullmatch(text):
        return [Entry(_unwrapped(text))]
    lines = (re.sub(r"(?i)^\s*(to|cc|bcc):", "", line) for line in text.splitlines())
    parts = (part.removesuffix(" :::").strip() for line in lines for part in _PART.findall(line))
    return [entry for part in parts for entry in _entries_in(part)]


def _entries_in(part: str) -> Iterator[Entry]:
    # Outlook writes "Roe, Zoë <…>", and semicolons between people.
    if (found := _FAMILY_NAME_FIRST.fullmatch(part)) and found["given"].strip() and not found["family"].islower():
        yield Entry(_unwrapped(found["address"]), _name(f"{found['family']},{found['given']}"))
        return
    for piece in filter(None, map(str.strip, _PIECE.findall(part))):
        if found := _NAME_FIRST.fullmatch(piece) or _NAME_LAST.fullmatch(piece):
            address = _unwrapped(found["address"])
            name = _name(found["name"])
            # A contact with no name has its address as one. Another address there may be a second person.
            is_plain = "@" not in name or name.lower() == address.lower()
            yield Entry(address, "" if "@" in name else name) if address and is_plain else Entry(piece)
        else:
            words = [Entry(_unwrapped(word)) for word in piece.split()]
            yield from words if all(word.looks_right for word in words) else [Entry(piece)]


def _unwrapped(address: str) -> str:
    address = address.strip()
    if len(address) > 2 and address[0] + address[-1] in ("''", '""', "‘’", "“”"):
        address = address[1:-1]
    # Phones and word processors curl an apostrophe.
    return re.sub(r"(?i)^mailto:", "", address).replace("’", "'")


def _name(text: str) -> str:
    family, _, given = re.sub(r"^'(.*)'$", r"\1", text.strip('" ')).partition(",")
    return f"{given.strip()} {family.strip()}".strip()
