"""A title with its subtitle once, though publishers often give that twice."""

import re


def whole_title(title: str, subtitle: str = "") -> str:
    main, _, last = title.rpartition(": ")
    if f" {_words(main)}".endswith(f" {_words(last)}") and " " in _words(last):
        title = main
    if not _words(subtitle) or f" {_words(subtitle)} " in f" {_words(title)} ":
        return title
    if f"{_words(subtitle)} ".startswith(f"{_words(title)} ") or not title:
        return subtitle
    return f"{title} {subtitle}" if title.endswith(("?", "!")) else f"{title.rstrip(': ')}: {subtitle}"


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
