"""Characters that a stranger's text can spell, but that nothing can hold."""

import html
import re

_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_PAST_UNICODE = re.compile(r"&#[0-9]{20,};?")


def storable(text: str) -> str:
    """The text without NULs and halves of surrogate pairs, which JSON can spell but no database or page takes."""
    return _NOT_TEXT.sub("", text)


def unescape(markup: str) -> str:
    """Decode HTML's entities. Python's own function raises an error for a number of thousands of digits."""
    return html.unescape(_PAST_UNICODE.sub("\N{REPLACEMENT CHARACTER}", markup))
