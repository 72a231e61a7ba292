"""The lines of a pasted text, without their bullets and markup, and with wrapped sentences made whole again."""

import re
from dataclasses import dataclass

from digest.interests.grammar import TOKEN, is_prose
from digest.interests.vocabulary import Vocabulary
from digest.text.words import stems_of, words_of

# A shorter line was ended by its writer, and not by the edge of a page.
WRAPPED_LENGTH = 55
_NEAR = 400
_START = re.compile(r"(?:(?P<heading>#+)\s+)?(?:(?P<bullet>[-–*•·])\s+|\(?\d{1,2}[.)](?!\d)\s*)?")
_MARKUP = re.compile(r"\*\*|`|(?<![\w*])\*(?=\w)([^*]{1,200})\*|[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff]\u200d?")
_NUMBER = re.compile(r"(?:^|(?<=\s))\(?(?:([1-9])[.)]|([a-i])\))\s")
_HASHTAG = re.compile(r"(?<!\S)#(\w+)")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")


@dataclass
class Line:
    text: str
    is_bullet: bool = False
    # It stands over the lines that follow.
    is_heading: bool = False
    follows_a_gap: bool = False


def lines_of(text: str, vocabulary: Vocabulary) -> list[Line]:
    lines: list[Line] = []
    previous = ""
    for typed in (" ".join(_with_semicolons(line).split()) for line in text.splitlines()):
        start = _START.match(typed)
        if start and start[0]:
            lines.append(Line(typed[start.end() :], bool(start["bullet"]), bool(start["heading"]), not previous))
        elif typed and len(previous) >= WRAPPED_LENGTH and _is_wrapped(lines[-1].text[-_NEAR:], typed, vocabulary):
            lines[-1].text += f" {typed}"
        elif typed:
            lines.append(Line(typed, follows_a_gap=not previous))
        previous = typed
    for line in lines:
        line.text = " ".join(_MARKUP.sub(r"\1", _LINK.sub(r"\1", line.text)).replace(" w/o ", " without ").split())
        line.is_heading |= line.text.endswith((":", "："))
    return [line for line in lines if re.search(r"\w", line.text)]


def _with_semicolons(line: str) -> str:
    """Part the items of a list that was set on one line: by tabs, dashes, numbers or hashtags."""
    line = line.strip()
    numbers = "".join(one[1] or one[2] for one in _NUMBER.finditer(line))
    if len(numbers) > 1 and ("123456789".startswith(numbers) or "abcdefghi".startswith(numbers)):
        line = _NUMBER.sub("; ", line).lstrip("; ")
    if len(_HASHTAG.findall(line)) > 1:
        line = _HASHTAG.sub(lambda tag: f"{re.sub('(?<=[a-z]{2})(?=[A-Z][a-z])|_', ' ', tag[1])};", line)
    if not is_prose(line) and len(items := re.split(r"(?<=\w) [-–—] ", line)) > 2:
        line = "; ".join(items)
    return re.sub(r"(?<=[^\W\d])\t", "; ", line)


def _is_wrapped(line: str, next_line: str, vocabulary: Vocabulary) -> bool:
    """Tell whether the line breaks off in a sentence. In doubt it does not, since a wrong join loses a subject."""
    words, next_words = TOKEN.findall(line), TOKEN.findall(next_line)
    if not (words and next_words) or line[-1] in ".!?:" or next_line[0].isupper():
        return False
    if not (is_prose(line) or is_prose(next_line)):
        return False
    if not (stems_of(words[-1]) and stems_of(next_words[0])) and next_words[0] not in ("no", "not", "i"):
        return True
    is_a_phrase = vocabulary.phrases.in_titles(words_of(words[-1])[-1], words_of(next_words[0])[0]) > 1
    return is_a_phrase or line[-1] == "," or bool(re.search(r"\S\S[.?](?:\s|$)", next_line))
