"""Logs get copied into tickets and kept for years, so they hold no address, token or password."""

import logging
import re

_SECRETS = {
    r"(?<=://)[^\s/@]{1,500}(?=@)": "[login]",
    r"[\w.!#$%&*+=?^`{|}~'-]{1,64}(@|%40)[\w-]{1,63}(\.[\w-]{1,63})+": "[address]",
    r"ipt_[\w-]{20,}": "[token]",
    # A row's id and its signature.
    r"(?<![0-9])[0-9]{1,20}(-[0-9]{1,10})?\.[\w-]{22,}": "[token]",
}


def scrub(text: str) -> str:
    for pattern, stand_in in _SECRETS.items():
        text = re.sub(pattern, stand_in, text)
    return text


class ScrubbingFormatter(logging.Formatter):
    """A formatter that takes secrets out of the finished line, since tracebacks and libraries quote what they got."""

    def format(self, record: logging.LogRecord) -> str:
        return scrub(super().format(record))
