"""The one reading of a typed interest: what it asks for, in the catalogue's English, and what it excludes."""

import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from digest.errors import OperatorError
from digest.interests.chatter import subject_of
from digest.interests.exclusions import QUOTED, find_exclusions, without_exclusions
from digest.interests.fields import DISCIPLINES, categories_named, category_with_code, field_name, is_mistyped_code
from digest.interests.grammar import telling_words
from digest.interests.senses import discipline_meant
from digest.interests.spelling import correction_of, is_known, is_well_spelled
from digest.interests.translation import OTHER_SCRIPT, Translator, looks_foreign
from digest.interests.vocabulary import Vocabulary
from digest.text.queries import NOTHING, TEXT, AllOf, AnyOf, Category, Query, Words, any_category
from digest.text.query_language import QueryError, has_operators, parse_query
from digest.text.words import WORD, plain, singular, stem_of, stems_of, words_of

_CODE = re.compile(r"\b[a-z]+(?:-[a-z]+)?\.[a-z-]*[a-z]\b|\b[a-z]+-[a-z]{2,3}\b", re.I)
# A word that is joined to a short or capitalised one is part of a name, as in "CAR-T". "LLM-based" is no name.
_IN_A_NAME = re.compile(r"\b\w+(?:\.\w+|-(?![a-z]{4})\w+)+")
_CLAUSE = re.compile(r"[^,;:/.!?()，、；：。（）]+")
_ACRONYM_LENGTH = 8
# Each takes up to a second, and a word to mend some milliseconds.
MOST_TRANSLATED = 8
MOST_MENDED = 12

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Term:
    """Words, with the other names that papers have for them."""

    text: str = ""
    # An acronym and its long form, of which the text has either.
    acronyms: tuple[tuple[str, str], ...] = ()
    # With no text, these are the whole of it. With some, its papers must also be in one of these.
    categories: tuple[str, ...] = ()
    # For what a reader does not want, the papers that mention it.
    mentions: Query = NOTHING

    @cached_property
    def stems(self) -> frozenset[str]:
        """The stems of all the term's names."""
        return frozenset(stems_of(" ".join([self.text, *(name for pair in self.acronyms for name in pair)])))

    @property
    def spelled_out(self) -> str:
        """The text with the long form of each acronym, which is how it is embedded and shown."""
        own = f" {' '.join(stems_of(self.text))} "
        missing = [long for _, long in self.acronyms if f" {' '.join(stems_of(long))} " not in own]
        words = f"{self.text} ({'; '.join(missing)})" if missing else self.text
        return words or "; ".join(dict.fromkeys(map(field_name, self.categories)))


@dataclass(frozen=True)
class Reading:
    wanted: Term
    without: tuple[Term, ...] = ()
    # Each word that was mended or translated, and what it was read as.
    changes: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    # Words of another language that could not be read.
    unread: tuple[str, ...] = field(default=(), compare=False)
    # What looks like the code of an arXiv category, and is none.
    unknown_codes: tuple[str, ...] = field(default=(), compare=False)
    # A single word, not in quotation marks, whose sense the reader's other interests may settle.
    is_open_to_context: bool = field(default=False, compare=False)
    # It is no interest of its own, and what it is without holds for all that its reader gets.
    is_exclusion: bool = False


def read_interests(texts: Sequence[str], vocabulary: Vocabulary, translator: Translator | None = None) -> list[Reading]:
    """Return a reading for each of one reader's interests."""
    return together([read_interest(text, vocabulary, translator) for text in texts], vocabulary)


def together(readings: Sequence[Reading], vocabulary: Vocabulary) -> list[Reading]:
    """Adjust one reader's readings for what they mean for each other."""
    result = list(readings)
    for place, reading in enumerate(readings):
        others = [other.wanted for other in (*readings[:place], *readings[place + 1 :])]
        if reading.is_exclusion:
            without = [term for term in reading.without if not any(_is_within(term, other) for other in others)]
            # One that would cancel an interest still holds for the rest.
            cancelling = [term for term in reading.without if term not in without]
            result = [_also_without(one, cancelling) for one in result]
            result[place] = replace(reading, without=tuple(without))
        elif reading.is_open_to_context:
            texts = [other.text for other in others]
            categories = [category for other in others for category in other.categories]
            if discipline := discipline_meant(reading.wanted.text, texts, categories, vocabulary):
                result[place] = replace(
                    result[place], wanted=replace(reading.wanted, categories=DISCIPLINES[discipline])
                )
    return result


def read_interest(text: str, vocabulary: Vocabulary, translator: Translator | None = None) -> Reading:
    """Read one interest. Without a translator, words of other languages are left unread."""
    parser = _TermParser(vocabulary, translator)
    exclusions = find_exclusions(text, vocabulary)
    rest = without_exclusions(text, exclusions)
    wanted = parser.term(subject_of(rest, vocabulary))
    terms = [parser.unwanted(subject, one.is_lack) for one in exclusions for subject in one.subjects]
    is_one_word = len(wanted.text.split()) == 1 and not (wanted.acronyms or wanted.categories or QUOTED.search(text))
    return Reading(
        wanted=wanted,
        without=tuple(term for term in terms if not _is_within(term, wanted)),
        changes=tuple(parser.changes.items()),
        unread=tuple(parser.unread),
        unknown_codes=tuple(filter(is_mistyped_code, _CODE.findall(text))),
        is_open_to_context=is_one_word,
        is_exclusion=bool(terms) and not WORD.search(rest),
    )


def read_unwanted(text: str, vocabulary: Vocabulary, translator: Translator | None = None) -> Reading:
    """Read an entry of "Never show me", or of a row's "without", just as what follows "not" in an interest is read."""
    parser = _TermParser(vocabulary, translator)
    without = (parser.unwanted(text),)
    return Reading(Term(), without, tuple(parser.changes.items()), tuple(parser.unread), is_exclusion=True)


def _other_spellings(term: Term) -> list[str]:
    """Return the term's words with each acronym in place of its long form, and the other way round."""
    own = f" {' '.join(words_of(term.text))} "
    pairs = [[f" {' '.join(words_of(name))} " for name in names] for names in term.acronyms]
    return [own.replace(old, new).strip() for pair in pairs for old, new in (pair, pair[::-1]) if old in own]


def _also_without(reading: Reading, terms: Sequence[Term]) -> Reading:
    fitting = tuple(term for term in terms if not (reading.is_exclusion or _is_within(term, reading.wanted)))
    return replace(reading, without=reading.without + fitting)


def _trimmed(phrase: str) -> list[str]:
    """Return the words from the first telling one to the last, so that "routing in" loses one."""
    words = phrase.split()
    telling = [place for place, word in enumerate(words) if telling_words(word)]
    return words[telling[0] : telling[-1] + 1] if telling else []


def _is_defined(acronym: str, text: str) -> bool:
    bracket = text.partition(f"{acronym} (")[2].partition(")")[0]
    return len(bracket.split()) > 1 and bracket[0].lower() == acronym[0].lower()


def _is_within(excluded: Term, wanted: Term) -> bool:
    """Tell whether the exclusion is of the very thing that is asked for, and so would leave nothing."""
    if excluded.categories and not excluded.text:
        return set(excluded.categories) == set(wanted.categories)
    return wanted.stems.issuperset(stems_of(excluded.text))


class _TermParser:
    def __init__(self, vocabulary: Vocabulary, translator: Translator | None) -> None:
        self.vocabulary = vocabulary
        self.translator = translator
        self.changes: dict[str, str] = {}
        self.unread: list[str] = []
        self.translations = 0
        self.corrections = 0

    def unwanted(self, text: str, is_lack: bool = False) -> Term:
        """Read what is not wanted: a query, or else the words in a row, their acronyms and the field of that name."""
        if has_operators(text):
            with suppress(QueryError):
                return Term(text, mentions=parse_query(text, TEXT))
        unread = len(self.unread)
        term = self.term(text)
        # The words that could be read may be far wider than the whole.
        term = term if len(self.unread) == unread else Term()
        as_read: list[Query] = [any_category(term.categories)] if term.categories else []
        if term.text:
            as_read.append(AnyOf(tuple(map(Words, [term.text, *_other_spellings(term)]))))
        mentions: Query = AnyOf((Words(text), Category(text), AllOf(tuple(as_read)) if as_read else NOTHING))
        if is_lack:
            mentions = AllOf((mentions,), (Words(f"without {text}"), Words(f"{text} free")))
        return replace(term, text=term.text or ("" if term.categories else text), mentions=mentions)

    def term(self, text: str) -> Term:
        if categories := categories_named(text) if not QUOTED.search(text) else ():
            return Term(categories=categories)
        codes = tuple(filter(None, map(category_with_code, _CODE.findall(text))))
        text = _CODE.sub(lambda code: "" if category_with_code(code[0]) else code[0], text)
        if codes:
            text = " ".join(_trimmed(text.replace("()", "")))
        # Every other piece is in quotation marks, and is taken as it is.
        pieces = QUOTED.split(text)
        is_foreign = self._may_be_foreign(text)
        pieces[::2] = [
            _CLAUSE.sub(lambda clause: self._in_english(clause[0], is_foreign), piece) for piece in pieces[::2]
        ]
        english = " ".join("".join(pieces).split()).strip(" ,;:/.")
        if len(pieces) == 1 and not codes and (categories := categories_named(english)):
            return Term(categories=categories)
        if not stems_of(english):
            return Term(categories=codes)
        return Term(english, self._acronyms_in(" ; ".join(pieces[::2])), codes)

    def _in_english(self, clause: str, may_be_foreign: bool) -> str:
        if OTHER_SCRIPT.search(clause):
            if not re.search("[A-Za-z]{2}", clause):
                return f" {self._translated(clause.strip())} "
            clause = OTHER_SCRIPT.sub(lambda run: f" {self._translated(run[0])} ", clause)
        words = WORD.findall(clause)
        strange = {place for place, word in enumerate(words) if not is_well_spelled(word, self.vocabulary)}
        self.corrections += len(strange)
        if not strange:
            return clause
        beside = ["", *words, ""]
        mended = {
            words[place]: correction_of(words[place], beside[place], beside[place + 2], self.vocabulary)
            if self.corrections <= MOST_MENDED
            else None
            for place in sorted(strange)
        }
        if may_be_foreign and not all(mended.values()) and looks_foreign(clause):
            # It may be a name or rare jargon after all, and then its own words are the best that we have.
            return f" {self._translated(clause.strip()) or clause} "
        self.changes |= {word: correction for word, correction in mended.items() if correction}
        return WORD.sub(lambda word: mended.get(word[0]) or word[0], clause)

    def _may_be_foreign(self, text: str) -> bool:
        words = WORD.findall(OTHER_SCRIPT.sub(" ", text))
        unknown = sum(not (is_well_spelled(word, self.vocabulary) or is_known(word, self.vocabulary)) for word in words)
        # English and its neighbours share many words, but one rare word in a plain pair is more often jargon.
        if unknown == 1 and len(words) == 2 and text.isascii():
            return False
        return 4 * unknown >= len(words)

    def _translated(self, text: str) -> str:
        try:
            self.translations += 1
            translator = self.translator if self.translations <= MOST_TRANSLATED else None
            english = translator.translate(text, self.vocabulary) if translator else ""
        except OperatorError as error:  # One reader's language must not hold up everyone's digest.
            log.warning("DIGEST_MULTILINGUAL_MODEL could not be loaded, so an interest is unread: %s", error.__cause__)
            english = ""
        if english:
            self.changes[text] = english
        else:
            self.unread.append(text)
        return english

    def _acronyms_in(self, text: str) -> tuple[tuple[str, str], ...]:
        found = {}
        stems = stems_of(text)
        for start in range(len(stems)):
            for end in range(start + 2, min(start + _ACRONYM_LENGTH, len(stems)) + 1):
                if short := self.vocabulary.short_forms.get(tuple(stems[start:end])):
                    found[short] = self.vocabulary.acronyms[stem_of(short)][1]
        for word in WORD.findall(_IN_A_NAME.sub(" ", text)):
            short, long_form, is_word = self.vocabulary.acronyms.get(stem_of(word), ("", "", False))
            is_that_acronym = singular(plain(word)) == singular(short.lower()) and (not is_word or word == short)
            # "LoRa" is not "LoRA", though "lora" and "Lora" may be.
            is_spelled_alike = word[1:].islower() or word.removesuffix("s") in (short, short.upper())
            # In "Quasinormal Mode (QNM)" and "MPC (multi-party computation)" the reader has said what they mean.
            if is_that_acronym and is_spelled_alike and f"({word})" not in text and not _is_defined(word, text):
                found.setdefault(short, long_form)
        return tuple(found.items())
