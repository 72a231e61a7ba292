"""Tell the words of a sentence that name its subject from those about its writer, by a fitted rule.

`python -m benchmarks.boxes --write` fits the rule, and stores it in chatter_rule.json.
"""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from digest.interests.fields import categories_named
from digest.interests.phrase_counts import NEGATIONS, SET_PHRASE
from digest.interests.vocabulary import Vocabulary
from digest.text.words import WORD, plain, stem_of, stems_in, stems_of, words_of

RULE = Path(__file__).with_name("chatter_rule.json")
# Of the papers that have an ordinary word, about this share have it in the title.
USUAL_IN_TITLES = 0.1
# A rare word is taken to be ordinary, as if this many more papers had shown it.
PRIOR_PAPERS = 30
# A word may name a subject from these odds, as a logarithm. To lose one is the worse mistake.
LEAST_ODDS = -0.7
# A word with its hyphens, or all that is in quotation marks.
TOKEN = re.compile(r'["“„][^"“”„]+["”“]|[^\W_]+(?:[-‐‑–/.&^\'’][^\W_]+)*[+#*]{0,2}')
PERSON = re.compile(r"(?:i|we|he|she|you|they)(?:['’]\w+)?|im|my|our|your|his|her|me")
# All its words are about the subject.
QUESTION = re.compile(r"(?:how|why|what|whether) (?!I )", re.I)
_POSSESSIVES = frozenset("my our your his her".split())
_OF_A_SENTENCE = frozenset("is are am be was were has have that which these this how why what whether".split())
# In "type I supernovae" and "H I gas", it is a number.
_NUMERAL = re.compile(r"\b(?:(?i:type|class|phase|complex|population)|[A-Z][a-gj-z]?(?<!So)) I\b")
_I_AM_A = re.compile(r"\b(?:I(?:['’]?m| am)|we(?:['’]re| are)|^as) an? $", re.I)
_ENDS_A_ROLE = re.compile(r"(?:(?:er|or|ist|ian|ent|doc|ate|ow) \w+ing|studying \S+)$")
_LEADING_TO_A_SUBJECT = ("on", "in", "of", "about", "into", "who", "with")
# Function words within a phrase, as in "theory of mind" and "difference-in-differences".
_JOINING = re.compile(r"\bof\b|(?<=-)\w+(?=-)", re.I)
_FILLER = frozenset(
    """actually advances anything appreciate approaches area areas article articles best broadly cool
    currently discussing especially etc everything explicitly field fields focus focused focuses general great
    hello hi ideally include includes including
    interest interested interesting interests keyword keywords kind latest love mainly mention
    mostly new nice novel paper papers particular particularly please pls present presents primarily really
    recent related relates relevant research send specifically stuff thank thanks things topic topics
    various want work works""".split()
)


@dataclass(frozen=True)
class ChatterRule:
    weights: dict[str, float]
    intercept: float

    def odds(self, signs: dict[str, float]) -> float:
        return self.intercept + sum(weight * signs[name] for name, weight in self.weights.items())


@cache
def chatter_rule() -> ChatterRule:
    return ChatterRule(**json.loads(RULE.read_text(encoding="utf-8")))


def is_prose(text: str) -> bool:
    """Tell a sentence from a list or the name of a subject, whose every word is meant."""
    tokens = TOKEN.findall(_NUMERAL.sub("numeral", re.sub(r"\([^()]*\)", " ", text)))
    # A title or an acronym has capitals where a sentence has none.
    words = [token.lower() for place, token in enumerate(tokens) if not place or token.islower() or is_person(token)]
    linking = sum(not stem_of(word) and word not in ("and", "or", *NEGATIONS) for word in words)
    has_grammar = any(map(is_person, tokens)) or not _OF_A_SENTENCE.isdisjoint(words)
    return has_grammar or (linking >= 2 and len(tokens) >= 8 and 7 * linking >= len(tokens))


def is_person(word: str) -> bool:
    return bool(PERSON.fullmatch(word.lower())) and (word == "I" or not word.isupper())


def word_signs(clause: str, vocabulary: Vocabulary) -> list[tuple[re.Match[str], dict[str, float]]]:
    """Return each word of the clause, other than function words, with the signs that it is part of a subject."""
    tokens = list(TOKEN.finditer(clause))
    folded = [*(words_of(token[0]) if stems_of(token[0]) else [] for token in tokens), []]
    signed = []
    for place, (token, is_of_writer) in enumerate(zip(tokens, _of_the_writer(tokens), strict=True)):
        if folded[place] and not is_person(token[0]):
            around = [*folded[place - 1][-1:], *folded[place], *folded[place + 1][:1]]
            in_titles = max(map(vocabulary.phrases.in_titles, around, around[1:]), default=0)
            signs = {
                "titles": max(_title_share(plain(part), vocabulary) for part in WORD.findall(token[0])),
                "phrase": math.log1p(min(in_titles, 10)),
                "filler": float(not telling_words(token[0]) or is_adverb(token[0])),
                "writer": float(is_of_writer),
            }
            signed.append((token, signs))
    return signed


def is_adverb(word: str) -> bool:
    return bool(re.search(r"(?:[ac]l|[^bp]e|i|[dgkrst])ly$", word)) and word.lower() not in (
        "family",
        "assembly",
        "early",
    )


def subject_span(clause: str, vocabulary: Vocabulary) -> tuple[int, int] | None:
    """Return the stretch of the clause from its first run of words that names a subject to its last, if it has any."""
    rule = chatter_rule()
    runs: list[list[tuple[re.Match[str], float]]] = []
    for token, signs in word_signs(clause, vocabulary):
        if not runs or TOKEN.search(clause, runs[-1][-1][0].end(), token.start()):
            runs.append([])
        runs[-1].append((token, math.inf if token[0][0] in '"“„' else rule.odds(signs)))
    runs = [run for run in runs if any(odds >= LEAST_ODDS and telling_words(token[0]) for token, odds in run)]
    # What stands before the writer, as in "remember that I like", only leads up to them.
    if (
        runs[1:]
        and len(runs[0]) == 1
        and any(map(is_person, clause[runs[0][0][0].end() : runs[1][0][0].start()].split()))
    ):
        del runs[0]
    if not runs:
        return None
    start = next(token.start() for token, odds in runs[0] if odds >= LEAST_ODDS)
    end = next(token.end() for token, odds in reversed(runs[-1]) if odds >= LEAST_ODDS)
    return _widened(clause, start, end, vocabulary)


def subject_of(text: str, vocabulary: Vocabulary) -> str:
    """Return the text without the words about its writer, if it is a sentence and names something."""
    if QUESTION.match(text) or not is_prose(text):
        return text
    clauses = re.split(r"(?<=[,;:.!?])\s+", text)
    subjects = [clause[slice(*span)] for clause in clauses if (span := subject_span(clause, vocabulary))]
    return ", ".join(subjects) or text


def telling_words(text: str) -> list[str]:
    """Return the text's words, other than function words and those like "papers" and "recent"."""
    return [word for word in WORD.findall(text) if stem_of(word) and (word.isupper() or plain(word) not in _FILLER)]


def phrases_of(text: str) -> list[tuple[str, ...]]:
    """Return the stems of each run of telling words, or of the whole text if it has none."""
    phrases: list[tuple[str, ...]] = []
    for clause in re.split(r"[,;:/.!?()]", text):
        phrases.append(())
        for word in WORD.findall(_JOINING.sub(lambda word: word[0] if stem_of(word[0]) else "", clause)):
            if stems_in(word) and plain(word) not in _FILLER:
                phrases[-1] += stems_in(word)
            else:
                phrases.append(())
    return [phrase for phrase in phrases if phrase] or [tuple(stems_of(text))]


def _of_the_writer(tokens: list[re.Match[str]]) -> Iterator[bool]:
    """Tell for each word whether it is about the writer: "I *study*", "our *lab covers*", "I am a *postdoc*"."""
    to_come = 0
    is_role = is_verb = is_owned = False
    for token in tokens:
        word = token[0].lower()
        is_telling = bool(stems_of(token[0])) and not is_person(token[0])
        before = token.string[max(token.start() - 20, 0) : token.start()]
        has_ended = word in _LEADING_TO_A_SUBJECT or bool(_ENDS_A_ROLE.search(before + word))
        is_role = (is_role and not has_ended) or bool(_I_AM_A.search(before))
        was_verb, is_verb = is_verb, to_come > 0
        yield is_role or is_verb
        if is_person(token[0]):
            is_owned = word in _POSSESSIVES
            to_come = 2 if is_owned else word != "me"
        elif is_owned and word in ("is", "are", "was", "include", "includes"):
            to_come = 0
        elif word == "to" and was_verb:
            to_come = 1
        elif word in ("like", "do", *_LEADING_TO_A_SUBJECT) or (is_telling and not is_adverb(word)):
            # In "my research interests lie", the verb is still to come.
            to_come = (
                min(to_come, 1)
                if is_owned and is_telling and not telling_words(word)
                else max(to_come - 1, 0) * is_telling
            )


def _widened(clause: str, start: int, end: int, vocabulary: Vocabulary) -> tuple[int, int]:
    """Take in the rest of a phrase: a common word before it, as in "novel view" and "no hair", and its last nouns."""
    for token in reversed(list(TOKEN.finditer(clause, 0, start))[-2:]):
        pair = words_of(token[0])[-1:] + words_of(clause[start:end])[:1]
        is_set = len(pair) == 2 and vocabulary.phrases.in_titles(*pair) >= SET_PHRASE
        if categories_named(clause[start:end]) or not (is_set or token[0].lower() in NEGATIONS - {"not"}):
            break
        start = token.start()
    for token in TOKEN.finditer(clause, end):
        if not telling_words(token[0]) or token[0].endswith(("ing", "ed")):
            break
        end = token.end()
    return start, end


def _title_share(word: str, vocabulary: Vocabulary) -> float:
    """How much more often than an ordinary word it stands in the title of a paper that has it, as a logarithm."""
    in_titles = vocabulary.title_phrases.get(word, 0) + PRIOR_PAPERS * USUAL_IN_TITLES
    return math.log(in_titles / (vocabulary.words.get(word, 0) + PRIOR_PAPERS) / USUAL_IN_TITLES)
