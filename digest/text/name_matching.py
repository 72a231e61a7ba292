"""Whether a name that someone typed and a name that a paper prints can be one person's."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache, partial
from itertools import takewhile
from typing import NamedTuple

from digest.text.names import PARTICLES, SUFFIX, is_group, letters_of, name_key, parts_of, spellings_of

LONGEST_NAME_WORDS = 8
# A name is common if pairing the catalogue's given and family names at random would give it this many more bearers.
# On arXiv, two papers under such a name share no co-author 73% of the time or more, and under a rare one 46%.
COMMON_FROM = 0.1
# Of the people with one family name, about this share have the same initials.
SHARE_WITH_INITIALS = 0.01
# "Qiao Xiaolan" is also read with the family name first, unless the other order is this many times as likely.
LIKELIER_ORDER = 10
_GENERATIONS = {"sr": 1, "jr": 2, "ii": 2, "2nd": 2, "iii": 3, "3rd": 3, "iv": 4}
_NO_PART_OF_A_NAME = re.compile(r"^(?i:dr|prof|professor)\b\.? |\b(?:Jr|Sr)\b")
_TWO_LETTERS = re.compile(r"\w\w")
# "Th." and "Yu." are one initial each.
_LONG_INITIAL = re.compile(r"(?<=\b[A-Z])h(?=\. ?\w)|(?<=\bY)[au](?=\. ?\w)")


class Fit(IntEnum):
    """How much of two names is known to agree."""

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
    # The number that a suffix such as "Jr." stands for, or 0.
    generation: int = 0

    @property
    def key(self) -> str:
        """The key that indexes look the form up by: the family name and the first initial."""
        return f"{self.family}_{self.given[0][0]}" if self.given else self.family

    @property
    def keys_filed_under(self) -> list[str]:
        """A printed name's keys in a large index, where `key` alone would find every Y. Wang."""
        return [self.key, f"{self.key}_{self._second_letter}"] if self.given else [self.key]

    @property
    def keys_asked_for(self) -> list[str]:
        """A typed name's keys. Each printed name that fits it is filed under one of these."""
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
        first, _, last = name_key(name).rpartition(" ")
        # The family name may come first, as in "Wang Wei" and "Wang YJ".
        as_given = last[:1] if _is_initials(_words(name)[-1:]) else last
        return max(self._namesakes(first, last), self._namesakes(as_given, first) if first[1:] else 0) >= COMMON_FROM

    def odds_of_reversal(self, name: str) -> float:
        """How many times as likely the name is to have its family name first as to have it last."""
        first, _, last = name_key(name).rpartition(" ")
        as_typed = (self.given.get(first, 0) + 1) * (self.family.get(last, 0) + 1)
        return (self.family.get(first, 0) + 1) * (self.given.get(last, 0) + 1) / as_typed

    def _namesakes(self, given: str, family: str) -> float:
        share = (self.given.get(given, 1) - 1) / max(self.total, 1) if given[1:] else SHARE_WITH_INITIALS
        return (self.family.get(family, 1) - 1) * share


def why_not_a_name(typed: str) -> str:
    """What keeps the text from being one author's name; empty if nothing does."""
    pieces = (_words(piece) for piece in typed.split(",") if not SUFFIX.fullmatch(piece.strip()))
    sides = [[word for word in words if word.capitalize() not in PARTICLES] for words in pieces if words]
    # "Doe J, Roe B" and "Jo Doe, Bo Roe" are lists, and "Nudo Lazo, Eva M." is not.
    ends_short = [_is_initials(side[-1:]) for side in sides if side[1:] and not _is_initials(side)]
    if (
        sides[2:]
        or (ends_short[1:] and ends_short != [False, True])
        or re.search(r"[;&|]|\b(?:and|AND|OR|et al)\b", typed)
    ):
        return "Give one author's name, and not a list. Put the given names first, as in “Ada Lovelace”."
    if re.search(r"@|://|\d{4}", typed) or len(_words(typed)) > LONGEST_NAME_WORDS or not typed_forms(typed):
        return "Give one author's name, such as “Ada Lovelace”."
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
            whole = len(list(takewhile(lambda word: not _is_initials([word]), words)))
            forms += [Form(words[cut:], _joined(words[:cut]), is_reversed=True) for cut in range(1, whole)]
            # In "doe ja" and "DOE JA", no capitals tell initials from a short name.
            if (typed.islower() or typed.isupper()) and words[1:] and re.fullmatch(r"\w\w|[^\Waeiouy]{3}", words[-1]):
                forms.append(Form(tuple(words[-1]), _joined(words[:-1]), is_reversed=True))
    return list(dict.fromkeys(forms))


class TypedName:
    """A typed name, read once, to be compared with many printed ones."""

    def __init__(self, typed: str, counts: NameCounts) -> None:
        self.odds_of_reversal = counts.odds_of_reversal(typed)
        may_be_reversed = self.odds_of_reversal * LIKELIER_ORDER >= 1
        self.forms = [form for form in typed_forms(typed) if may_be_reversed or not form.is_reversed]
        self.counts = counts

    def fit_of(self, printed: Iterable[Form]) -> Fit:
        """The best fit of this name to any of a printed name's forms."""
        pairs = ((own, other) for other in printed for own in self.forms if own.key == other.key)
        return max((self._fit(own, other) for own, other in pairs), default=Fit.NONE)

    def _fit(self, own: Form, other: Form) -> Fit:
        if len({own.generation, other.generation} - {0}) > 1:
            return Fit.NONE
        if not own.given:
            return Fit.WHOLE
        if not (_is_initials(own.given[:1]) or _is_initials(other.given[:1])):
            return Fit.WHOLE if _are_same_given_names(own.given, other.given) else Fit.NONE
        wanted, shown = ("-".join(form.given).split("-") for form in (own, other))
        # "Nudo Lazo" is not "L. Nudo", since Lazo is nobody's given name.
        is_given = _is_initials(own.given) or _joined(own.given[:1]) in self.counts.given
        if own.is_reversed and not (is_given and self.odds_of_reversal > 1):
            return Fit.NONE
        # "I. K. Tarnow" may be printed as "Ida Tarnow", but "M. H. Yang" is not every "Ming Yang".
        needs_all = _is_initials(own.given) and self.counts.is_common(f"{wanted[0]} {own.family}")
        return Fit.INITIALS if _agree(wanted, shown) and not (needs_all and len(shown) < len(wanted)) else Fit.NONE


def _forms(name: str, family_names: Collection[str] = (), is_typed: bool = False) -> Iterator[Form]:
    family, given, suffix = parts_of(name, family_names)
    form = partial(Form, generation=_GENERATIONS.get(letters_of(suffix), 0))
    is_person = not is_group(name)
    for words in _spellings(f"{given} {family}".strip()):
        # Sources disagree on where a family name starts, so each word may be its first.
        for cut, word in enumerate(words):
            if not (is_person and _is_initials([word])) or cut == len(words) - 1:
                if not cut or not is_typed:
                    yield form((), "-".join(words[cut:]).removeprefix("the-"))
                if cut and is_person:
                    yield form(words[:cut], _joined(words[cut:]))
        # Of two family names, such as "Nudo Lazo", people often use only the first.
        if family in family_names and family.split()[1:] and family[0].isupper() and family.split()[0] not in PARTICLES:
            yield Form(_words(given), letters_of(family.split()[0]))
        # PubMed writes "Doe JA".
        last = next((cut for cut in range(len(words)) if _is_initials(words[cut:])), 0)
        if last and "," not in name and is_person:
            yield form(words[last:], _joined(words[:last]))
    # "Wei LI" has its family name in capitals, and not two initials.
    if family.isupper() and given:
        yield Form(_words(given), letters_of(family))


def _spellings(name: str) -> list[tuple[str, ...]]:
    return list(filter(None, map(_words, spellings_of(name))))


@lru_cache(maxsize=1_000)
def _words(name: str) -> tuple[str, ...]:
    """The name's words in plain letters. Up to three capitals in a row are initials, but not in "CMS Collaboration"."""
    words: list[str] = []
    has_initials = not (name.isupper() or is_group(name))
    for written in re.split(r"[\s,_]+|\.(?![-‐‑–])", _LONG_INITIAL.sub("", _NO_PART_OF_A_NAME.sub("", name))):
        are_initials = has_initials and len(written) <= 3 and written.isupper() and written.isalpha()
        parts = "-".join(filter(None, map(letters_of, re.split("[-‐‑–]", written))))
        words += parts if are_initials else [parts]
    return tuple(filter(None, words))[: 2 * LONGEST_NAME_WORDS]


def _joined(words: Iterable[str]) -> str:
    return "".join(words).replace("-", "")


def _is_initials(words: Iterable[str]) -> bool:
    return not _TWO_LETTERS.search("-".join(words))


def _agree(first: Iterable[str], second: Iterable[str]) -> bool:
    """Whether each name is the other's or a short form of it, as far as both go."""
    return all(one.startswith(other) or other.startswith(one) for one, other in zip(first, second, strict=False))


def _are_same_given_names(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Whether given names agree, as "Seo-jin", "Seojin" and "Seo Jin" do. Middle names may be missing or short."""
    starts = {_joined(first[:count]): count for count in range(1, len(first) + 1)}
    for count in range(len(second), 0, -1):
        if own_count := starts.get(_joined(second[:count])):
            return _agree(first[own_count:], second[count:])
    return False
