"""How the catalogue spells things: its words, its acronyms, its phrases, and its authors' names."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import groupby

from digest.interests.fields import discipline_of
from digest.interests.phrase_counts import PhraseCounts
from digest.ranking.documents import ABSTRACT_READ, Document
from digest.text.name_matching import NameCounts
from digest.text.words import WORD, plain, singular, stem_of, stems_in, stems_of

LONGEST_PHRASE = 3
# The share of a word's papers that have it in the title is about this for a word that names a subject.
SUBJECT_IN_TITLES = 0.25
# A rare word is taken to name a subject, as if this many more papers had shown it.
PRIOR_PAPERS = 8
FEWEST_DEFINING = 2
_DEFINITION = re.compile(r"\(([A-Za-z0-9]{2,10})\)")


@dataclass(eq=False)
class Vocabulary:
    papers: int = 0
    # Each of these counts the papers that have it.
    words: dict[str, int] = field(default_factory=dict)
    stems: dict[str, int] = field(default_factory=dict)
    title_stems: dict[str, int] = field(default_factory=dict)
    title_phrases: dict[str, int] = field(default_factory=dict)
    # By its stem: the acronym's usual spelling, its usual long form, and whether it is an ordinary word as well.
    acronyms: dict[str, tuple[str, str, bool]] = field(default_factory=dict)
    discipline_sizes: dict[str, int] = field(default_factory=dict)
    discipline_words: dict[str, dict[str, int]] = field(default_factory=dict)
    name_counts: NameCounts = field(default_factory=NameCounts)
    phrases: PhraseCounts = field(default_factory=PhraseCounts)

    def weight(self, stem: str) -> float:
        """Return a weight that is high for a rare stem, and low for one like "recent" that titles seldom use."""
        papers = self.stems.get(stem, 0)
        in_titles = (self.title_stems.get(stem, 0) + PRIOR_PAPERS * SUBJECT_IN_TITLES) / (papers + PRIOR_PAPERS)
        return math.log((self.papers + 10) / (papers + 2)) * math.sqrt(min(in_titles / SUBJECT_IN_TITLES, 1))

    @cached_property
    def short_forms(self) -> dict[tuple[str, ...], str]:
        """Acronyms by the stems of their long forms; of several, the commonest."""
        usable = [key for key, (_, _, is_word) in self.acronyms.items() if not is_word]
        by_use = sorted(usable, key=lambda key: self.stems.get(key, 0))
        return {tuple(stems_of(self.acronyms[key][1])): self.acronyms[key][0] for key in by_use}

    @cached_property
    def words_by_length(self) -> dict[int, list[str]]:
        """The words that a slip may be mended to: those of letters alone that two papers have."""
        words = defaultdict(list)
        for word, papers in self.words.items():
            if papers > 1 and word.isalpha():
                words[len(word)].append(word)
        return dict(words)

    def to_json(self) -> str:
        values = {one.name: getattr(self, one.name) for one in fields(self)}
        return json.dumps(values | {"phrases": self.phrases.packed}, separators=(",", ":"), default=vars)

    @classmethod
    def from_json(cls, stored: str) -> "Vocabulary":
        values = json.loads(stored or "{}")
        name_counts = NameCounts(**values.get("name_counts", {}))
        return cls(**values | {"name_counts": name_counts, "phrases": PhraseCounts(values.get("phrases", ""))})


def learn_vocabulary(documents: Sequence[Document]) -> Vocabulary:
    spellings: Counter[str] = Counter()
    stems: Counter[str] = Counter()
    title_stems: Counter[str] = Counter()
    phrases: Counter[str] = Counter()
    definitions: dict[str, list[tuple[str, str]]] = defaultdict(list)
    sizes: Counter[str] = Counter()
    by_discipline: dict[str, Counter[str]] = defaultdict(Counter)
    for document in documents:
        text = f"{document.title}. {document.abstract[:ABSTRACT_READ]}"
        own = set(WORD.findall(text))
        spellings.update(own)
        if document.categories and (discipline := discipline_of(document.categories[0])):
            sizes[discipline] += 1
            by_discipline[discipline].update(own)
        stems.update(set().union(*map(stems_in, own)))
        title_stems.update(set(stems_of(document.title)))
        phrases.update(set(_phrases_in(document.title)))
        for acronym, long_form in dict(_definitions_in(text)).items():
            definitions[stem_of(acronym)].append((acronym, long_form))
    return Vocabulary(
        papers=len(documents),
        words=_merged(spellings, plain),
        stems=dict(stems),
        title_stems=dict(title_stems),
        title_phrases={phrase: count for phrase, count in sorted(phrases.items()) if count > 1},
        acronyms={key: usual for key, own in definitions.items() if key and (usual := _usual(own, spellings))},
        discipline_sizes=dict(sizes),
        discipline_words={
            name: _merged(own, lambda word: singular(plain(word))) for name, own in by_discipline.items()
        },
        name_counts=NameCounts.of(name for document in documents for name in document.authors),
        phrases=PhraseCounts.of(documents),
    )


def _merged(spellings: Counter[str], form_of: Callable[[str], str]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for spelling, count in spellings.items():
        counts[form_of(spelling)] += count
    return dict(sorted(counts.items()))


def _phrases_in(title: str) -> Iterator[str]:
    """Yield the title's words, and the endings of each run of them. A beginning ("graph neural") names nothing."""
    for clause in re.split(r"[^\w\s'’-]", title):
        for is_telling, words in groupby(WORD.findall(clause), lambda word: bool(stem_of(word))):
            run = list(map(plain, words)) if is_telling else []
            yield from run
            yield from (" ".join(run[-length:]) for length in range(2, min(len(run), LONGEST_PHRASE) + 1))


def _definitions_in(text: str) -> Iterator[tuple[str, str]]:
    for found in _DEFINITION.finditer(text):
        acronym = re.sub(r"(?<=[A-Z])s$", "", found[1])
        before = re.split(r"[.,;:()]", text[max(0, found.start() - 120) : found.start()])[-1].strip()
        if sum(map(str.isupper, acronym)) > 1 and (long_form := _long_form(acronym, before)):
            yield acronym, long_form


def _long_form(acronym: str, before: str) -> str:
    """Return the shortest ending of `before` that has the acronym's letters in order, and starts with the first."""
    for word in reversed(list(WORD.finditer(before))[-len(acronym) - 2 :]):
        ending = before[word.start() :]
        if stem_of(word[0]) and len(ending) > 2 * len(acronym) and _has_in_order(acronym.lower(), ending.lower()):
            return ending.lower()
    return ""


def _has_in_order(letters: str, text: str) -> bool:
    rest = iter(text)
    return text.startswith(letters[0]) and all(letter in rest for letter in letters)


def _usual(definitions: list[tuple[str, str]], spellings: Counter[str]) -> tuple[str, str, bool] | None:
    """Return the acronym's entry, unless its commonest sense is one paper's coinage or only one of several."""
    senses = ["".join(stems_of(long_form)) for _, long_form in definitions]
    [(sense, papers)] = Counter(senses).most_common(1)
    if papers < FEWEST_DEFINING or 2 * papers <= len(senses):
        return None
    same = (one for one, own in zip(definitions, senses, strict=True) if own == sense)
    [((acronym, long_form), _)] = Counter(same).most_common(1)
    return acronym, long_form, spellings[acronym.lower()] > spellings[acronym] / 2
