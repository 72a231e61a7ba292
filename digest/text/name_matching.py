"""Whether a name that someone typed and a name that a paper prints can be one person's."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from digest.text.names import PARTICLES, is_group, letters_of, name_key, parts_of

LONGEST_NAME_WORDS = 8
# A name is common if pairing the catalogue's given and family names at random would give it this many more bearers.
COMMON_FROM = 0.1
# Of the people with one family name, about this share have the same initials.
SHARE_WITH_INITIALS = 0.01
# "Qiao Xiaolan" is also read with the family name first, unless the other order is this many times as likely.
LIKELIER_ORDER = 10
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "ø": "oe", "å": "aa"})


class Fit(IntEnum):
    NONE = 0
    INITIALS = 1
    WHOLE = 2


class Form(NamedTuple):
    """One way to part a name, in plain letters. Given names keep their hyphens, which show their initials.

    So does a family name that stands alone, or "Li Ang" would be every Liang.
    """

    given: tuple[str, ...]
    family: str
    # It takes the typed words to be in the other order.
    is_reversed: bool = False

    @property
    def key(self) -> str:
        """What indexes look it up by: the family name and the first initial."""
        return f"{self.family}_{self.given[0][0]}" if self.given else self.family

    @property
    def keys_filed_under(self) -> list[str]:
        """For a printed name in a large index, where `key` alone would find every Y. Wang."""
        return [self.key, f"{self.key}_{self._second_letter}"] if self.given else [self.key]

    @property
    def keys_asked_for(self) -> list[str]:
        """For a typed name. Each printed name that fits it is filed under one of these."""
        return [f"{self.key}_{self._second_letter}", f"{self.key}_"] if self._second_letter else [self.key]

    @property
    def _second_letter(self) -> str:
        return "" if _is_initials(self.given[:1]) else _joined(self.given)[1]


@dataclass(frozen=True)
class NameCounts:
    """How many of the catalogue's different names have each first and each last word."""

    given: dict[str, int] = field(default_factory=dict)
    family: dict[str, int] = field(default_factory=dict)
    total: int = 0

    @classmethod
    def of(cls, names: Iterable[str]) -> "NameCounts":
        keys = [key.split() for key in sorted(set(map(name_key, names))) if " " in key]
        return cls(dict(Counter(key[0] for key in keys)), dict(Counter(key[1] for key in keys)), len(keys))

    def is_common(self, name: str) -> bool:
        """Whether several people are likely to bear the name. How many papers it has does not count."""
        given, _, family = name_key(name).rpartition(" ")
        share = (self.given.get(given, 1) - 1) / max(self.total, 1) if given[1:] else SHARE_WITH_INITIALS
        return (self.family.get(family, 1) - 1) * share >= COMMON_FROM

    def odds_of_reversal(self, name: str) -> float:
        first, _, last = name_key(name).rpartition(" ")
        as_typed = (self.given.get(first, 0) + 1) * (self.family.get(last, 0) + 1)
        return (self.family.get(first, 0) + 1) * (self.given.get(last, 0) + 1) / as_typed


def why_not_a_name(typed: str) -> str:
    """What keeps the text from being one author's name; empty if nothing does."""
    sides = [[word for word in side.split() if word.capitalize() not in PARTICLES] for side in typed.split(",")]
    whole_names = sum(len(side) > 1 and not _is_initials(_words(side[-1])) for side in sides)
    is_list = whole_names > 1 or re.search(r"[;&|]|\b(?:and|OR|et al)\b", typed)
    if is_list or not 0 < len(_words(typed)) <= LONGEST_NAME_WORDS:
        return "Give one author's name, such as “Ada Lovelace”, with the given names first."
    return ""


def printed_forms(name: str, family_names: Collection[str] = ()) -> list[Form]:
    """The ways to part a printed name. Any one of its words may also be asked for alone."""
    alone = [Form((), word) for words in _spellings(name) for word in words if not _is_initials([word])]
    return list(dict.fromkeys([*_forms(name, family_names), *alone]))


def typed_forms(typed: str) -> list[Form]:
    """The ways to read a typed name. It may also have the family name first, with no comma."""
    forms = list(_forms(typed, is_typed=True))
    if "," not in typed and not is_group(typed):
        for words in _spellings(typed):
            if not any(_is_initials([word]) for word in words):
                forms += [Form(words[cut:], _joined(words[:cut]), is_reversed=True) for cut in range(1, len(words))]
    return list(dict.fromkeys(forms))


class TypedName:
    """A typed name, read once, to be compared with many printed ones."""

    def __init__(self, typed: str, counts: NameCounts) -> None:
        self.odds_of_reversal = counts.odds_of_reversal(typed)
        may_be_reversed = self.odds_of_reversal * LIKELIER_ORDER >= 1
        self.forms = [form for form in typed_forms(typed) if may_be_reversed or not form.is_reversed]
        self.counts = counts

    def fit_of(self, printed: Iterable[Form]) -> Fit:
        pairs = ((own, other) for other in printed for own in self.forms if own.key == other.key)
        return max((self._fit(own, other) for own, other in pairs), default=Fit.NONE)

    def _fit(self, own: Form, other: Form) -> Fit:
        if not own.given:
            return Fit.WHOLE
        if not (_is_initials(own.given[:1]) or _is_initials(other.given[:1])):
            return Fit.WHOLE if _are_same_given_names(own.given, other.given) else Fit.NONE
        wanted = _initials(own.given)
        shown = _initials(other.given)
        if own.is_reversed and self.odds_of_reversal <= 1:
            return Fit.NONE
        # "R. G. Ashgrove" may be printed as "Ruth Ashgrove", but "M. H. Yang" is not every "Ming Yang".
        needs_all = _is_initials(own.given) and self.counts.is_common(f"{wanted[0]} {own.family}")
        return Fit.INITIALS if shown.startswith(wanted) or (wanted.startswith(shown) and not needs_all) else Fit.NONE


def _forms(name: str, family_names: Collection[str] = (), is_typed: bool = False) -> Iterator[Form]:
    family, given, _ = parts_of(name, family_names)
    for words in _spellings(f"{given} {family}"):
        # Sources disagree on where a family name starts, so each word may be its first.
        for cut, word in enumerate(words):
            if not _is_initials([word]) or cut == len(words) - 1:
                if not cut or not is_typed:
                    yield Form((), "-".join(words[cut:]).removeprefix("the-"))
                if cut and not is_group(name):
                    yield Form(words[:cut], _joined(words[cut:]))
        # Of two family names, such as "Vega Prado", people often use only the first.
        if family in family_names and family.split()[1:] and family[0].isupper() and family.split()[0] not in PARTICLES:
            yield Form(_words(given), letters_of(family.split()[0]))
        # PubMed writes "Doe JA".
        last = next((cut for cut in range(len(words)) if _is_initials(words[cut:])), 0)
        if last and "," not in name and not is_group(name):
            yield Form(words[last:], _joined(words[:last]))
    # "Wei LI" has its family name in capitals, and not two initials.
    if family.isupper() and given:
        yield Form(_words(given), letters_of(family))


def _spellings(name: str) -> list[tuple[str, ...]]:
    """The name's words, and the same with its umlauts spelled out."""
    return [words for words in dict.fromkeys([_words(name), _words(name.translate(_UMLAUTS))]) if words]


def _words(name: str) -> tuple[str, ...]:
    words: list[str] = []
    for written in re.split(r"[\s,_]+|\.(?![-‐‑–])", name):
        are_initials = written.isupper() and written.isalpha() and len(written) <= 3 and not name.isupper()
        parts = "-".join(filter(None, map(letters_of, re.split("[-‐‑–]", written))))
        words += parts if are_initials else [parts]
    return tuple(filter(None, words))[: 2 * LONGEST_NAME_WORDS]


def _joined(words: Iterable[str]) -> str:
    return "".join(words).replace("-", "")


def _initials(words: Iterable[str]) -> str:
    return "".join(part[0] for word in words for part in word.split("-"))


def _is_initials(words: Collection[str]) -> bool:
    return _initials(words) == _joined(words)


def _are_same_given_names(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """“Seo-jin”, “Seojin” and “Seo Jin” are. Middle names may be missing or shortened, but must not differ."""
    starts = {_joined(first[:count]): count for count in range(1, len(first) + 1)}
    for count in range(len(second), 0, -1):
        if own_count := starts.get(_joined(second[:count])):
            middles = zip(first[own_count:], second[count:], strict=False)
            return all(one.startswith(other) or other.startswith(one) for one, other in middles)
    return False
