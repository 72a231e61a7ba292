"""Tell what someone wants from what they do not: "X, not Y", "X except Y", "X -Y", "I don't like Y"."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from itertools import islice

from digest.interests.chatter import subject_span
from digest.interests.fields import categories_named
from digest.interests.grammar import TOKEN, is_person, telling_words
from digest.interests.phrase_counts import NEGATIONS, content_words
from digest.interests.vocabulary import Vocabulary
from digest.text.words import plain, stems_of

QUOTED = re.compile(r'["“„]([^"“”„]+)["”“]')
# "No hair" names a subject, since this share of the papers that speak of hair say so. "No surveys" is far below it.
NEGATED_SHARE = 0.006
# An item of so few words is taken as typed. A longer one is a piece of a sentence.
LONGEST_PLAIN_ITEM = 2
# Of words such as "no" and "except" in one line, no more than these are looked at.
MOST_MARKERS = 100
# So far is the text before and after a negation looked at.
_NEAR = 120
_MARKER = re.compile(
    r"(?P<plain>\b(?:except(?: for)?|exclud(?:e|ing)|exclusions?(?=:)|irrelevant(?=:)|negative(?: keywords)?(?=:)"
    r"|other than|apart from|(?:any|every)thing but|nothing(?= \w)(?! but)|(?:leave|filter) out|ANDNOT"
    r"|(?:sick|tired) of|I (?:hate|dislike)"
    r"|sauf|außer|excepto|exceto|tranne|кроме)\b|应?(?:过滤掉|排除|不包括|不要|除外))"
    rf"|(?<![\w-])(?P<negation>{'|'.join(sorted(NEGATIONS))}|never|(?:do|does|is|are)n['’]?t)(?![\w-])"
    r'|(?:^|(?<=[\s,;]))[-−](?P<minus>"[^"]+"|[^\W\d][\w.+-]*\w)',
    re.I,
)
# "Not only A", and "including but not limited to A", ask for A.
_AFFIRMING = re.compile(r"\s+(?:only|just|all|yet|necessarily|exclusively|limited|restricted|least)\b", re.I)
_VERB = re.compile(r"(?: (?:very|so|that|too|\w+ly|(?:want|need|like) to))* (\w+)", re.I)
# "I don't want to miss A", "I don't mind A" and "I am not a physicist" refuse nothing.
_NOT_REFUSING = frozenset("miss forget omit exclude mind know have a an".split()) | NEGATIONS
# "Apart from A, I like B" asks for both.
_BESIDES = re.compile(r"(?:apart from|other than) [^.;]{1,120}? I\b(?! (?:do|am|have) ?n)", re.I)
_AUXILIARIES = frozenset("do does did is are am i'm i’m im can could would will should".split())
_CLAUSE_START = re.compile(r"[,;:.(|]|\b(?:but|and|though|although)\b", re.I)
_SENTENCE_END = re.compile(r"(?=(?<!\b\w\.\w)[.!?](?:\s|$)|[。;|)]|(?<!not)\s(?:[-*•]\s+)?relevant\s*:|$)", re.I)
_WANTED_AGAIN = re.compile(r"\b(?:and|but) also\b|,? but\b|,(?: and)? I\b", re.I)
_LIST_WITH_OR = re.compile(r"[^,]+(?:,[^,]+){0,8}?,?\s+n?or\s[^,]+")
_BETWEEN_ITEMS = re.compile(
    rf"{QUOTED.pattern}|(?P<cut>[,;:/，、（）()\[\]]|\s[-−](?=\S)"
    r"|\b(?:and|n?or|such as|like|for example|e\.g\.?)(?![\w-]))",
    re.I,
)


@dataclass(frozen=True)
class Exclusion:
    # Where it stands in the text, with the words that introduce it.
    start: int
    end: int
    # Empty for a heading such as "Not relevant:", and where nothing in it could be matched safely.
    subjects: tuple[str, ...]
    # It began with "without", so a paper that itself does without the thing is wanted.
    is_lack: bool = False
    # Nothing parts it from the words before, as in "robotics without LLMs", so it is about those alone.
    is_attached: bool = False


def find_exclusions(text: str, vocabulary: Vocabulary) -> list[Exclusion]:
    # A word in quotation marks introduces nothing.
    masked = QUOTED.sub(lambda quoted: f'"{"x" * len(quoted[1])}"', text)
    markers = list(islice(_MARKER.finditer(masked), MOST_MARKERS))
    sentence_ends = [end.start() for end in _SENTENCE_END.finditer(masked)] if markers else []
    found: list[Exclusion] = []
    for marker in markers:
        free_from = found[-1].end if found else 0
        if marker.start() >= free_from:
            sentence_end = sentence_ends[bisect_left(sentence_ends, marker.end())]
            found += filter(None, [_exclusion_at(text, marker, free_from, sentence_end, vocabulary)])
    return found


def may_exclude(text: str) -> bool:
    """Tell quickly, without the catalogue, whether the text could have an exclusion."""
    return bool(_MARKER.search(text))


def without_exclusions(text: str, exclusions: list[Exclusion]) -> str:
    for exclusion in reversed(exclusions):
        text = f"{text[: exclusion.start].rstrip(' ,(-*•')} {text[exclusion.end :].lstrip(') ')}"
    return re.sub(r"(?<!\s)\s+(?=[.,;])", "", text).strip(" ,;.:")


def subjects_in(text: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    """Return the items of a list of what is not wanted, without words such as "papers about" and "please"."""
    if categories_named(text):
        return (text.strip(),)
    items = _BETWEEN_ITEMS.sub(lambda found: "\n" if found["cut"] else found[0], text).split("\n")
    return tuple(dict.fromkeys(filter(None, (_subject_in(item, vocabulary) for item in items))))


def _subject_in(item: str, vocabulary: Vocabulary) -> str:
    tokens = list(TOKEN.finditer(item))
    # "Not relevant: papers with no LLM" asks for LLMs, if anything.
    if any(token[0].lower() in NEGATIONS for token in tokens[1:]):
        return ""
    telling = [token for token in tokens if telling_words(token[0]) and token[0].lower() not in NEGATIONS]
    if len(telling) > LONGEST_PLAIN_ITEM and len(tokens) > len(telling) and (span := subject_span(item, vocabulary)):
        return item[slice(*span)]
    return item[telling[0].start() : telling[-1].end()] if telling else ""


def _exclusion_at(
    text: str, marker: re.Match[str], free_from: int, sentence_end: int, vocabulary: Vocabulary
) -> Exclusion | None:
    if marker["minus"]:
        return Exclusion(*marker.span(), (text[slice(*marker.span("minus"))],))
    near = max(free_from, marker.start() - _NEAR)
    boundary = [None, *_CLAUSE_START.finditer(marker.string, near, marker.start())][-1]
    clause_start = boundary.end() if boundary else near
    before = TOKEN.findall(text[clause_start : marker.start()].lower())
    # Words such as "but I do" belong to the exclusion, and "robotics" in "robotics without LLMs" does not.
    is_own_clause = not telling_words(" ".join(before)) or any(map(is_person, before[-3:]))
    start = marker.start()
    if not telling_words(" ".join(before)):
        start = boundary.start() if boundary and boundary[0].isalpha() else clause_start
    start += len(text[start : marker.start()]) - len(text[start : marker.start()].lstrip())
    wanted_again = _WANTED_AGAIN.search(marker.string, marker.end(), sentence_end)
    end = wanted_again.start() if wanted_again else sentence_end
    if marker["plain"]:
        is_besides = not before and _BESIDES.match(text, marker.start())
        return None if is_besides else Exclusion(start, end, subjects_in(text[marker.end() : end], vocabulary))

    after = list(TOKEN.finditer(text, marker.end(), min(end, marker.end() + _NEAR)))
    if _AFFIRMING.match(text, marker.end()) or {"that", "which", "why"} & {*before[-2:]} or before[-1:] == ["or"]:
        return None
    if text[marker.end() :].lstrip().startswith(":"):
        return Exclusion(start, end, subjects_in(text[marker.end() : end], vocabulary))
    if not after:
        return None
    negation = marker["negation"].lower()
    is_of_a_verb = negation not in NEGATIONS or (negation == "not" and bool(_AUXILIARIES & {*before[-1:]}))
    if is_of_a_verb and is_own_clause and (before or negation != "never"):
        verb = _VERB.match(text, marker.end(), end)
        if not verb or (verb[1].lower() in _NOT_REFUSING and not text.startswith(" fan", verb.end())):
            return None
        return Exclusion(start, end, subjects_in(text[verb.end() : end].removeprefix(" fan"), vocabulary))
    rest = text[marker.end() : end]
    if is_of_a_verb and not telling_words(rest):
        # As in "A is not relevant".
        return Exclusion(clause_start, end, subjects_in(text[clause_start : marker.start()], vocabulary))
    if stems_of(after[0][0]) and not telling_words(after[0][0]):
        # As in "not interested in A" and "not relevant: A".
        is_heading = text[after[0].end() :].lstrip().startswith(":")
        return Exclusion(clause_start if is_heading else start, end, subjects_in(rest, vocabulary))
    is_of_the_writer = before[-2:] == ["i", "have"]
    if is_of_a_verb or is_of_the_writer or _is_part_of_a_subject(negation, rest, boundary, before, vocabulary):
        return None
    # A bare "no" takes one item, or a list that ends in "or".
    items = _LIST_WITH_OR.match(marker.string, marker.end(), end)
    is_attached = start == marker.start() and bool(telling_words(" ".join(before)))
    # In "A, B without C and D", the "and" closes the list.
    is_in_a_list = is_attached and boundary and boundary[0] == ","
    item_end = re.compile(",| and " if is_in_a_list else ",").search(marker.string, marker.end(), end)
    end = items.end() if items and not is_in_a_list else item_end.start() if item_end else end
    subjects = subjects_in(text[marker.end() : end], vocabulary)
    return Exclusion(start, end, subjects, negation == "without", is_attached) if subjects else None


def _is_part_of_a_subject(
    negation: str, rest: str, boundary: re.Match[str] | None, before: list[str], vocabulary: Vocabulary
) -> bool:
    """Tell whether papers themselves put this negation before these words, as in "no-hair" and "skip connections"."""
    words = content_words(re.split("[,;:.]", rest[:_NEAR])[0])[:2]
    if not words or (boundary and boundary[0].lower() == "but" and not before) or categories_named(rest[:_NEAR]):
        return False
    phrases = vocabulary.phrases
    # Stems would count "connected" against "skip connections".
    papers = sum(
        vocabulary.words.get(form, 0)
        for form in {words[0], f"{words[0]}s", *map(plain, telling_words(rest[:_NEAR])[:1])}
    )
    in_a_row = phrases.in_a_row(*words) if words[1:] else 0
    negated = phrases.negated(negation, words[:1]) + (negation == "without") * phrases.in_a_row(words[0], "free")
    both_negated = phrases.negated(negation, words) if words[1:] else 0
    # One paper among hundreds may have said so by chance, so it counts as half.
    if any(own - 0.5 >= NEGATED_SHARE * of for own, of in ((negated, papers), (both_negated, in_a_row))):
        return True
    if NEGATED_SHARE * papers >= 1 or in_a_row or negation == "not":
        return False
    # These papers are too few to have shown it. So it takes a comma before the word, or a single word after it.
    is_one_word = len(telling_words(rest[:_NEAR].partition(",")[0])) == 1
    return not ((boundary and not before) or (is_one_word and negation != "skip" and (papers or negation == "no")))
