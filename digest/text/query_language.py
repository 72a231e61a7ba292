"""The one query language: quotation marks, OR, NOT and minus, brackets, word*, and tags. It refuses all else."""

import re
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Any

from lark import Lark, Token, Tree, UnexpectedInput

from digest.text.name_matching import why_not_a_name
from digest.text.queries import ANYWHERE, TEXT, AllOf, AnyOf, Author, Category, Part, Query, Words, all_words, leaves_of
from digest.text.words import words_of, written_words

LONGEST_QUERY = 4_000
DEEPEST = 8
MOST_TERMS = 100
SHORTEST_BEGINNING = 3

Scope = tuple[Part, ...] | type[Author] | type[Category]
# As arXiv, Google Scholar and PubMed spell them.
_SCOPES: dict[Scope, str] = {
    (Part.TITLE,): "ti, title, intitle",
    (Part.ABSTRACT,): "abs, ab, abstract",
    TEXT: "tiab, title/abstract, tw, text word, intext",
    ANYWHERE: "all, all fields",
    Author: "au, author, fau, full author name",
    Category: "cat, category",
}
_TAGS = {tag: scope for scope, tags in _SCOPES.items() for tag in tags.split(", ")}
_KNOWN_TAG = rf"(?i:{'|'.join(tag for tag in _TAGS if tag.isalpha())}):"
_OPERATOR = r"(?:ANDNOT|AND|OR|NOT)(?![\w-])"
# Brackets within a word, as in SU(2), belong to it.
_WORD = r'(?:[^\s"()\[\]|]|(?<=\w)\(\w+\))+'
_GRAMMAR = rf"""
    all: _part (AND? _part)*
    _part: any | unwanted
    unwanted: NOT any
    any: term (OR term)*
    term: TAG? (WORD | PHRASE | TAGGED_WORDS | "(" all ")") LATE_TAG?

    NOT.5: /(?:ANDNOT|NOT)(?![\w-])|[-−–!](?=[\w"(])/
    AND.4: /AND(?![\w-])|(?:and|&&?)(?=\s)/
    OR.4: /OR(?![\w-])|\|\|?/
    TAG.3: /{_KNOWN_TAG}|[A-Za-z]{{2,20}}:(?=[^\s:])/
    TAGGED_WORDS.2: /(?:(?!{_OPERATOR}|-){_WORD}\s+){{1,8}}(?!{_OPERATOR}|-){_WORD}(?=\s*\[)/
    LATE_TAG: /\[[^\[\]]*\]/
    PHRASE: /"[^"]*"/
    WORD: /{_WORD}/
    %ignore /\s+/
"""
_SIGNS_OF_A_QUERY = re.compile(
    rf'["“„«][^"“„«]*["”“»]|\s{_OPERATOR}|\w\w\*(?![^\s)])|(?<![^\s(-]){_KNOWN_TAG}\S|(?<!^)\[[A-Za-z/ :]+\](?!\w)'
)
# Other search engines give these a meaning. Taken for words, they would find the wrong papers or none.
_UNREAD = re.compile(
    r"""^(?:NEAR|XOR|or|not|Or|Not|(?i:near|adj|around)[/(]?\d+\)?|(?:NEXT|W|PRE)/\d+)$
    | ^[-−–—!'‘{] | [~<>≤≥] | \w\?+\w | \^\d+\.\d | \d\.\.\d | ^\w+\$\d?$
    | ^[A-Z]{2}= | ^TITLE[-(] | (?:^|\w)\.(?:ti|ab|tw|mp|kw)[.,]""",
    re.VERBOSE,
)
_PUNCTUATION = re.compile(r'[\s"–—,.:;/?]*')


class QueryError(ValueError):
    """Its message names what could not be read, and says what to type instead."""


def has_operators(text: str) -> bool:
    """Whether text that could be an ordinary subject is meant as a query."""
    return bool(_SIGNS_OF_A_QUERY.search(text))


def parse_query(text: str, parts: tuple[Part, ...] = ANYWHERE) -> Query:
    """Read the text as a query, whose words are sought in `parts` unless a tag says otherwise. Raises QueryError."""
    if len(text) > LONGEST_QUERY:
        raise QueryError(f"A query may have {LONGEST_QUERY:,} characters at most, and this has {len(text):,}.")
    text = re.sub("[“”„«»]", '"', text)
    if not words_of(text):
        raise QueryError("Say which words to look for.")
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        raise QueryError(_what_is_wrong(text, error)) from None
    query = _all_of(tree, parts, depth=0)
    if len(list(leaves_of(query))) > MOST_TERMS:
        raise QueryError(f"A query may have {MOST_TERMS} words and phrases at most.")
    return query


def query_or_words(text: str, parts: tuple[Part, ...] = ANYWHERE) -> Query:
    """Read text that is already stored, and so cannot be refused. If it is no query, it asks for all its words."""
    with suppress(QueryError):
        return parse_query(text, parts)
    return all_words(text, parts)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, start="all", parser="lalr", lexer="basic")


def _all_of(tree: Tree[Token], scope: Scope, depth: int) -> Query:
    if depth > DEEPEST:
        raise QueryError(f"Brackets may be {DEEPEST} deep at most.")
    _refuse_ambiguity(tree.children)
    found: dict[str, list[Query]] = {"any": [], "unwanted": []}
    for part in (child for child in tree.children if isinstance(child, Tree)):
        choices = [_term(term, scope, depth) for term in _terms_of(part)]
        if (choices[1:] or part.data == "unwanted") and not all(choices):
            raise QueryError("OR needs words on both sides, and NOT after it.")
        if choices[0]:
            found[part.data].append(AnyOf(tuple(filter(None, choices))) if choices[1:] else choices[0])
    wanted, unwanted = found.values()
    if not (wanted or unwanted):
        raise QueryError("A pair of brackets has no words in it.")
    if not wanted:
        raise QueryError("NOT and minus only leave papers out. Beside them, say which words to look for.")
    return AllOf(tuple(wanted), tuple(unwanted)) if unwanted or wanted[1:] else wanted[0]


def _refuse_ambiguity(children: list[Any]) -> None:
    """Search engines disagree on where OR reaches in "a b OR c", "a AND b OR c" and "a NOT b OR c"."""
    for before, after in pairwise([None, *children]):
        if not isinstance(after, Tree):
            continue
        is_choice = len(_terms_of(after)) > 1
        if isinstance(before, Tree) and after.data == "any":
            are_bare = _is_bare(_terms_of(before)[-1]) and _is_bare(_terms_of(after)[0])
            is_unclear = are_bare and (is_choice or len(_terms_of(before)) > 1)
        else:
            is_unclear = is_choice and (isinstance(before, Token) or after.data == "unwanted")
        if is_unclear:
            raise QueryError(
                'It is unclear how far OR reaches. Use quotation marks or brackets: "dark matter" OR "dark energy", '
                "or cancer (mouse OR rat)."
            )


def _terms_of(part: Tree[Token]) -> list[Any]:
    choice: Any = part.children[-1] if part.data == "unwanted" else part
    return [child for child in choice.children if isinstance(child, Tree)]


def _is_bare(term: Tree[Token]) -> bool:
    return [getattr(child, "type", "") for child in term.children] == ["WORD"]


def _term(term: Tree[Token], scope: Scope, depth: int) -> Query | None:
    """The query for one word, phrase or bracket. None for punctuation that stands alone, such as a dash."""
    tags = [child for child in term.children if isinstance(child, Token) and child.type in ("TAG", "LATE_TAG")]
    [body] = (child for child in term.children if not any(child is tag for tag in tags))
    if tags[1:]:
        raise QueryError(f"Use one tag at a time: “{tags[0]}” or “{tags[1]}”.")
    for tag in tags:
        if (name := tag.strip("[]: ").lower()) not in _TAGS:
            raise QueryError(
                f"The tag “{tag}” is not one that we read. Use ti:, abs:, au: or cat:, or put it in quotation marks."
            )
        scope = _TAGS[name]
    if isinstance(body, Tree):
        return _all_of(body, scope, depth + 1)
    if not tags and _PUNCTUATION.fullmatch(body):
        return None
    if body.type != "PHRASE" and (unread := next(filter(_UNREAD.search, body.split()), "")):
        raise QueryError(
            f"We do not read “{unread}”. The operators are OR, NOT and AND, in capitals, and a minus right before a "
            "word. To look for words as they stand, put them in double quotation marks."
        )
    return _leaf(body.strip('" ,;'), scope)


def _leaf(text: str, scope: Scope) -> Query:
    if not words_of(text):
        raise QueryError(f"We cannot look for “{text}”, since it has no letters or digits.")
    if scope is Category:
        if not (code := re.fullmatch(r"([A-Za-z-]+(?:\.[A-Za-z-]+)?)(?:\.?\*)?", text)):
            raise QueryError(f"“{text}” is not the code of a category, such as cs.CV or astro-ph.")
        return Category(code[1])
    if "*" in text and (scope is Author or not _are_stars_read(text)):
        raise QueryError(
            f"We do not read the star in “{text}”. It may only end a word, after {SHORTEST_BEGINNING} letters or more, "
            "and not a name."
        )
    if not isinstance(scope, tuple):
        if problem := why_not_a_name(text):
            raise QueryError(problem)
        return Author(text.replace("_", " "))
    return Words(text, scope)


def _are_stars_read(text: str) -> bool:
    """Whether each star is part of a word, as in "A*", or ends the text after a long enough beginning."""
    words = written_words(text)
    is_cut_short = text.endswith(f"{words[-1]}*") and len("".join(words_of(words[-1])[-1:])) >= SHORTEST_BEGINNING
    return text.count("*") == "".join(words).count("*") + is_cut_short


def _what_is_wrong(text: str, error: UnexpectedInput) -> str:
    unquoted = re.sub(r'"[^"]*"', "", text)
    if '"' in unquoted:
        return "A quotation mark is not closed."
    if any(unquoted.count(opening) != unquoted.count(closing) for opening, closing in ("()", "[]")):
        return "A bracket is not closed, or not opened."
    found = getattr(error, "token", None) or getattr(error, "char", "")
    if not found:
        return f"Words must follow “{text.split()[-1][-20:]}”."
    return f"“{found}” cannot stand there. To look for it as a word, put it in quotation marks."
