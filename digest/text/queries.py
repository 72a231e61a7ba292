"""What a query is once it has been read. The index in memory and the database's index both answer these."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from digest.text.words import FUNCTION_WORDS, beginnings_of, words_of, written_words

# The words of a longer phrase are not run together, since each way to do so is another search.
LONGEST_COMPOUND = 4
# arXiv files some subjects under two names.
_ALIASES = {
    "math.mp": "math-ph",
    "stat.th": "math.st",
    "math.it": "cs.it",
    "q-fin.ec": "econ.gn",
    "cs.sy": "eess.sy",
    "cs.na": "math.na",
}


class Part(StrEnum):
    """A part of a paper that has words."""

    TITLE = "title"
    ABSTRACT = "abstract"
    AUTHORS = "authors"


TEXT = (Part.TITLE, Part.ABSTRACT)
ANYWHERE = tuple(Part)


@dataclass(frozen=True)
class Words:
    """These words in a row. If the text ends in a star, its last word may go on in any way."""

    text: str
    parts: tuple[Part, ...] = TEXT

    @cached_property
    def spellings(self) -> list[tuple[str, ...]]:
        """The runs of folded words that answer it. A word that ends in a star is a beginning."""
        *before, last = written_words(self.text) or [""]
        if self.text.endswith(f"{last}*"):
            return [(*words_of(" ".join(before)), *beginning) for beginning in beginnings_of(last)]
        words = words_of(self.text)
        # Papers write "21cm" and "21 cm", and "fine-tuning" and "finetuning".
        texts = [re.sub(r"(?<=\d)(?=[a-z]{2})", " ", " ".join(words))]
        for cut in range(1, len(words) if len(words) <= LONGEST_COMPOUND else 0):
            if (
                FUNCTION_WORDS.isdisjoint(words[cut - 1 : cut + 1])
                and not (words[cut - 1][-1] + words[cut][0]).isdigit()
            ):
                texts.append(" ".join(words[:cut]) + " ".join(words[cut:]))
        return [run for run in dict.fromkeys(map(tuple, [words, *map(words_of, texts)])) if run]


@dataclass(frozen=True)
class Author:
    """Anyone whose printed name fits this one."""

    name: str


@dataclass(frozen=True)
class Category:
    """A category or a whole archive, such as `cs.CV` or `astro-ph`, cross-lists included."""

    code: str

    @property
    def key(self) -> str:
        code = self.code.strip().lower()
        return _ALIASES.get(code, code)


@dataclass(frozen=True)
class AnyOf:
    """The papers that answer one of the queries or more."""

    queries: tuple["Query", ...] = ()


@dataclass(frozen=True)
class AllOf:
    """The papers that answer all of `queries` and none of `without`."""

    queries: tuple["Query", ...]
    without: tuple["Query", ...] = ()


Query = Words | Author | Category | AnyOf | AllOf

NOTHING = AnyOf()
# Hugging Face and journals give no categories.
UNCATEGORISED = Category("(none)")


def any_category(codes: Sequence[str]) -> AnyOf:
    return AnyOf(tuple(map(Category, codes)))


def all_words(text: str, parts: tuple[Part, ...] = ANYWHERE) -> Query:
    """A query for every word of the text, in any order. No word or sign in it is an operator."""
    words = tuple(Words(word, parts) for word in dict.fromkeys(written_words(text)))
    return AllOf(words) if words else NOTHING


def leaves_of(query: Query, with_unwanted: bool = True) -> Iterator[Words | Author | Category]:
    """The words, authors and categories that the query names, in its order."""
    if isinstance(query, AnyOf | AllOf):
        unwanted = query.without if with_unwanted and isinstance(query, AllOf) else ()
        for part in (*query.queries, *unwanted):
            yield from leaves_of(part, with_unwanted)
    else:
        yield query


def in_words(query: Query, is_inner: bool = False) -> str:
    """The query for a reader to check, such as: “dark matter” and not “axion”."""
    match query:
        case Words():
            where = "" if query.parts in (TEXT, ANYWHERE) else f" in the {query.parts[0]}"
            return f"“{query.text}”{where}"
        case Author():
            return f"the author {query.name}"
        case Category():
            return f"the category {query.code}"
        case AnyOf():
            text = " or ".join(in_words(part, True) for part in query.queries)
        case AllOf():
            unwanted = (f"not {in_words(part, True)}" for part in query.without)
            text = " and ".join([*(in_words(part, True) for part in query.queries), *unwanted])
    return f"({text})" if is_inner else text
