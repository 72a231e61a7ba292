"""Typed interests as this site reads them, by the vocabulary of its own catalogue. It needs no torch for English."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from django.conf import settings

from digest.interests.reading import Reading, read_interest, read_unwanted, together
from digest.interests.splitting import read_box
from digest.interests.translation import Translator, translator_for
from digest.interests.vocabulary import Vocabulary
from digest.papers.catalogue import vocabulary_of
from digest.papers.models import FittedSpace

READINGS_KEPT = 20_000

Read = Callable[[str, Vocabulary, Translator | None], Reading]


class InterestParser:
    """Reads typed interests by a vocabulary. It reads each text once for all who typed it."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._readings: dict[tuple[Read, str], Reading] = {}

    def read(self, texts: Sequence[str]) -> list[Reading]:
        """The readings of one reader's interests, taken together."""
        return together([self._read_once(read_interest, text) for text in texts], self.vocabulary)

    def read_quickly(self, text: str) -> Reading:
        """The reading of one interest without the multilingual model. It is enough to tell an exclusion."""
        return self._readings.get((read_interest, text)) or read_interest(text, self.vocabulary)

    def interests_in(self, box: str) -> list[str]:
        """The rows of a box whose writer is not shown them, such as a program or a subscriber list."""
        return read_box(box, self.vocabulary).rows

    def unwanted(self, text: str) -> Reading:
        """The reading of an entry of "Never show me", or of a row's "without"."""
        return self._read_once(read_unwanted, text)

    def _read_once(self, read: Read, text: str) -> Reading:
        if reading := self._readings.get((read, text)):
            return reading
        if len(self._readings) >= READINGS_KEPT:
            self._readings.clear()
        reading = read(text, self.vocabulary, translator_for(settings.DIGEST_MULTILINGUAL_MODEL))
        # The multilingual model may only have failed to load.
        if not reading.unread:
            self._readings[read, text] = reading
        return reading


def site_parser() -> InterestParser:
    """The parser of interests that has the catalogue's present vocabulary.

    Until the first papers have been ranked, its vocabulary is empty, and it mends nothing.
    """
    return _parser_of(FittedSpace.objects.values_list("fingerprint", flat=True).first())


def read_search(text: str) -> Reading:
    return site_parser().read([text])[0]


@lru_cache(maxsize=1)
def _parser_of(fingerprint: str | None) -> InterestParser:
    return InterestParser(vocabulary_of(fingerprint))
