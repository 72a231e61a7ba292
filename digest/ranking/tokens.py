"""Texts as the numbers of a model's tokens, by the tokenizers library."""

import json
import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

Tokeniser = Callable[[Sequence[str]], list[list[int]]]


def tokeniser_from(path: Path, most_tokens: int) -> Tokeniser:
    description = json.loads(path.read_bytes())
    description["padding"] = None
    description["truncation"] = {"max_length": most_tokens, "strategy": "LongestFirst", "stride": 0}
    if description["model"]["type"] == "Unigram":
        return _NarrowedUnigram(description)
    return partial(_tokens, Tokenizer.from_str(json.dumps(description)))


def _tokens(tokenizer: Tokenizer, texts: Sequence[str]) -> list[list[int]]:
    return [tokenizer.encode(text).ids for text in texts]


class _NarrowedUnigram:
    """The library needs 250 MB for the pieces of all languages, so it is given only those that the texts contain.

    The best way to cut a text can use no others, and so stays the same.
    """

    def __init__(self, description: dict[str, Any]) -> None:
        pieces = description["model"].pop("vocab")
        self._description = description
        self._numbers = {piece: number for number, (piece, _) in enumerate(pieces)}
        self._scores = array("d", (score for _, score in pieces))
        self._longest = max(map(len, self._numbers))
        special = [token["content"] for token in description["added_tokens"]]
        self._special = re.compile("|".join(map(re.escape, special)))
        # An unknown character's score is set by the lowest of all.
        self._always = {*special, min(pieces, key=lambda piece: piece[1])[0]}
        self._preparer = self._tokenizer_of(self._in_order(self._always))

    def __call__(self, texts: Sequence[str]) -> list[list[int]]:
        words = {word for text in texts for word in self._words_in(text)}
        pieces = self._in_order(self._always.union(*map(self._pieces_in, words)))
        return [[self._numbers[pieces[place]] for place in own] for own in _tokens(self._tokenizer_of(pieces), texts)]

    def _words_in(self, text: str) -> Iterator[str]:
        for part in self._special.split(text):
            normal = self._preparer.normalizer.normalize_str(part)
            yield from (word for word, _ in self._preparer.pre_tokenizer.pre_tokenize_str(normal))

    def _pieces_in(self, word: str) -> set[str]:
        ends = range(1, len(word) + 1)
        return self._numbers.keys() & (word[start:end] for end in ends for start in range(end)[-self._longest :])

    def _in_order(self, pieces: set[str]) -> list[str]:
        """The tokens that begin and end a text, and the unknown one, come first, and so keep their numbers."""
        return sorted(pieces, key=self._numbers.__getitem__)

    def _tokenizer_of(self, pieces: list[str]) -> Tokenizer:
        vocabulary = [(piece, self._scores[self._numbers[piece]]) for piece in pieces]
        added = [token | {"id": pieces.index(token["content"])} for token in self._description["added_tokens"]]
        model = self._description["model"] | {"vocab": vocabulary}
        return Tokenizer.from_str(json.dumps(self._description | {"model": model, "added_tokens": added}))
