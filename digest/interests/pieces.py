"""Cut a sentence or a list into its subjects. Punctuation says where a cut may be, and the catalogue whether it is."""

import re
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from itertools import groupby, pairwise, takewhile

from digest.interests.chatter import TOKEN, is_adverb, is_person, subject_span, telling_words, word_signs
from digest.interests.exclusions import QUOTED
from digest.interests.fields import categories_named
from digest.interests.phrase_counts import SET_PHRASE, content_words
from digest.interests.specificity import is_adjective, is_vague, papers_with
from digest.interests.vocabulary import Vocabulary
from digest.text.words import stems_of, words_of

# An item of a list has no more words than this. A longer piece is a description.
LONGEST_ITEM = 3
# A word is a subject by itself if titles have it this much more often than an ordinary word, as a logarithm.
OFTEN_IN_TITLES = 0.5
# Two single words with "and" are a set phrase if this share of the papers that have the rarer word couple the two.
COUPLED_SHARE = 0.02
# A line with more words than this and a full stop is a sentence.
LONGEST_NAME = 7
# So many clear subjects make a list of any sentence.
ITEMS_OF_A_LIST = 4


class Joint(IntEnum):
    """How a piece is tied to the one before it. Of several joints in a row, the first of these counts."""

    # What follows is a case of what came before: a colon, "such as", "especially".
    NARROWS = auto()
    LIST = auto()
    COMMA = auto()
    AND = auto()


# The first line is of what is never cut: quotations, numbers, links, and brackets other than a query's.
_JOINTS = re.compile(
    rf"(?:{QUOTED.pattern}|\d,\d|\w+://\S+|\((?![^()]*\bOR\b)[^()]{{1,200}}\)|（[^（）]{{1,200}}）)"
    r"|(?P<NARROWS>[:：=]|\s[-–—]{1,2}\s|(?<![\w-])(?i:especially|particularly|in particular|specifically|includ(?:es?|ing)"
    r"|such as|for (?:example|instance)|e\.g\.?|i\.e\.?|namely|focus(?:ing)? on)(?![\w-]))"
    r"|(?P<LIST>[;；|·•\[\]]|\s[/+]\s|(?<![\w-])(?:OR|(?i:(?:and|but) also|as well as|plus(?= ))|but)(?![\w-]))"
    r"|(?P<COMMA>[,，、])|(?P<AND>(?<![\w-])(?i:and/or|and|or)(?![\w-])|\s&\s)"
)
_SETS_THE_SCENE = re.compile(r"(?:As|At|After|During|For|Over|Since) ")
_REFERS_BACK = re.compile(r"\b(?:their|its|them)\b")
_ONLY_NARROWS = re.compile(r"(?:for|with|from|via|using|in|on) (?!\w+ \w)|(?:for|with|from|via|using|both) ")
_BOTH = re.compile(r"\b(?:between|both|intersection)\b(?!.*\band\b)")
_RELATIVE = re.compile(r"\b(?:that|which|whose|where|how|why|whether)\b", re.I)


@dataclass(frozen=True)
class Piece:
    start: int
    end: int
    joint: Joint
    # False for words about the writer, and the like.
    is_subject: bool = True


def cut(text: str, start: int, end: int) -> list[Piece]:
    """Cut this stretch of the text at every joint."""
    pieces = []
    joints = [Joint.LIST]
    for found in [*_JOINTS.finditer(text, start, end), None]:
        if found and not found.lastgroup:
            continue
        stretch = text[start : found.start() if found else end]
        if TOKEN.search(stretch):
            first = start + len(stretch) - len(stretch.lstrip(" '‘-–"))
            last = start + len(stretch.rstrip(" '’.。…!?"))
            pieces.append(Piece(first, last, min(joints)))
            joints = []
        if found and found.lastgroup:
            joints.append(Joint[found.lastgroup])
            start = found.end()
    return pieces


def subject_pieces(text: str, start: int, end: int, is_prose: bool, vocabulary: Vocabulary) -> list[Piece]:
    """Return the pieces of this stretch of a sentence, each trimmed to its subject if it has one."""
    clauses: list[list[Piece]] = []
    for piece in _joined_pieces(text, start, end, is_prose, vocabulary):
        if not clauses or piece.joint == Joint.LIST:
            clauses.append([])
        clauses[-1].append(piece)
    is_sentence = is_prose or (text.endswith(".") and len(TOKEN.findall(text)) > LONGEST_NAME)
    is_personal = any(map(is_person, TOKEN.findall(text)))
    pieces = []
    for clause in clauses:
        subjects = [piece for piece in clause if piece.is_subject]
        is_description = is_sentence and not _is_a_list([text[one.start : one.end] for one in subjects], is_personal, vocabulary)
        pieces += [replace(subjects[0], end=subjects[-1].end)] if is_description else clause
    return pieces


def _is_a_list(parts: list[str], is_personal: bool, vocabulary: Vocabulary) -> bool:
    """Tell a list of subjects from the description of one, whose parts would bring papers on something else."""
    are_short = [len(TOKEN.findall(part)) <= LONGEST_ITEM for part in parts]
    if len(parts) < 2 or all(are_short):
        return True
    if is_personal and len(parts) == 2 and all(len(content_words(part)) > LONGEST_ITEM for part in parts):
        return True
    are_clear = [
        (is_short and not is_vague(part, vocabulary)) or _begins_with_a_set_phrase(part, vocabulary)
        for part, is_short in zip(parts, are_short, strict=True)
    ]
    # People who speak of themselves go on to list what they do. Other sentences mostly say what one paper must be.
    fewest = 2 if is_personal or all(are_short[:2]) else min(ITEMS_OF_A_LIST, len(parts))
    return sum(are_clear) >= fewest


def _begins_with_a_set_phrase(text: str, vocabulary: Vocabulary) -> bool:
    first_run = next(filter(None, _runs_in(text)), [])
    return any(vocabulary.phrases.in_titles(*pair) >= SET_PHRASE for pair in pairwise(first_run))


def _joined_pieces(text: str, start: int, end: int, is_prose: bool, vocabulary: Vocabulary) -> list[Piece]:
    """Cut the stretch, and join again each piece that only completes its neighbour."""
    pieces: list[Piece] = []
    whole = [replace(one, joint=Joint.LIST) if one.joint > Joint.LIST and _has_writer(text, one) else one for one in cut(text, start, end)]
    last_whole = None
    for piece, following in pairwise([*whole, None]):
        is_heading = bool(following and re.match(r"\W*[:=]", text[piece.end : following.start]))
        own = _trimmed(text, piece, is_prose or is_heading, vocabulary)
        if not pieces and following and _SETS_THE_SCENE.match(text, piece.start) and _has_writer(text, following):
            own = replace(piece, is_subject=False)
        if last_whole and pieces[-1].is_subject and _goes_on(text, last_whole, pieces[-1], piece, own, vocabulary):
            pieces[-1] = replace(pieces[-1], end=own.end if own.is_subject else pieces[-1].end)
            last_whole = replace(last_whole, end=piece.end)
        elif last_whole and _is_completed(text, last_whole, piece, own, vocabulary):
            first = pieces[-1].start if pieces[-1].is_subject else own.start
            pieces[-1] = replace(own, start=first, joint=pieces[-1].joint)
            last_whole = replace(last_whole, end=piece.end)
        else:
            pieces.append(own)
            last_whole = piece
    return pieces


def run_on_parts(text: str, vocabulary: Vocabulary) -> list[str]:
    """Cut subjects that were typed with nothing between them, where no papers run the two set phrases together."""
    words = text.split()
    if not all(map(content_words, words)) or QUOTED.search(text):
        return [text]
    pairs = [(words_of(first)[-1], words_of(second)[0]) for first, second in pairwise(words)]
    phrases = vocabulary.phrases
    starts = [0]
    for place in range(1, len(pairs) - 1):
        are_set = min(phrases.in_titles(*pairs[place - 1]), phrases.in_titles(*pairs[place + 1])) >= SET_PHRASE
        are_apart = phrases.in_a_row(*pairs[place]) < SET_PHRASE and not is_adjective(pairs[place][0], vocabulary)
        if place > starts[-1] and are_set and are_apart:
            starts.append(place + 1)
    return [" ".join(words[start:end]) for start, end in pairwise([*starts, len(words)])]


def _trimmed(text: str, piece: Piece, is_prose: bool, vocabulary: Vocabulary) -> Piece:
    own = text[piece.start : piece.end]
    if categories_named(own):
        return piece
    # An item of a list within a sentence is still an item, whose every word is meant.
    is_item = not is_prose or (piece.joint in (Joint.COMMA, Joint.AND) and all(map(stems_of, TOKEN.findall(own))))
    span = _without_lead(own, vocabulary) if is_item else subject_span(own, vocabulary)
    if span is None:
        return replace(piece, is_subject=False)
    first, last = span
    # A bracket stays whole.
    if own.rfind("(", 0, first) > own.rfind(")", 0, first):
        first = own.rfind("(", 0, first)
    if own.rfind("(", 0, last) > own.rfind(")", 0, last):
        last = own.find(")", last) + 1 or len(own)
    return replace(piece, start=piece.start + first, end=piece.start + last)


def _without_lead(item: str, vocabulary: Vocabulary) -> tuple[int, int] | None:
    """Return the span of an item of a list, without a beginning such as "papers about" or "mostly"."""
    tokens = list(TOKEN.finditer(item))
    if not telling_words(item):
        return (0, len(item)) if len(tokens) > 1 and papers_with(item, vocabulary) >= SET_PHRASE else None
    lead = list(takewhile(lambda token: not telling_words(token[0]), tokens))
    # The lead of "in situ", "no hair" and "new physics" is part of the name.
    has_verb_or_noun = any(stems_of(token[0]) for token in lead)
    ends = [token.end() for token in lead if is_adverb(token[0]) or (has_verb_or_noun and not stems_of(token[0]))]
    start = max(ends, default=0)
    return len(item) - len(item[start:].lstrip()), len(item)


def _goes_on(text: str, last_whole: Piece, last: Piece, whole: Piece, own: Piece, vocabulary: Vocabulary) -> bool:
    """Tell whether a piece only says more about the subject before it."""
    typed = text[whole.start : whole.end]
    if whole.joint == Joint.LIST:
        return False
    if _ONLY_NARROWS.match(typed) and own.is_subject and len(telling_words(typed)) <= 2:
        return True
    if whole.joint == Joint.NARROWS:
        return False
    if whole.joint == Joint.AND and _RELATIVE.search(text, last_whole.start, last_whole.end) and own.is_subject:
        # As in "agents that use tools and write code".
        return not _begins_with_a_set_phrase(typed, vocabulary)
    if not own.is_subject:
        return False
    is_second_of_two = whole.joint == Joint.AND and _BOTH.search(text, last_whole.start, last_whole.end)
    if is_second_of_two or _REFERS_BACK.search(typed):
        return True
    left, right = text[last.start : last.end], text[own.start : own.end]
    if _leans_on(right, left, vocabulary) or (whole.joint == Joint.AND and _leans_on(left, right, vocabulary)):
        return True
    return whole.joint == Joint.AND and _are_one(text[last.start : last_whole.end], typed, vocabulary)


def _has_writer(text: str, piece: Piece) -> bool:
    """Tell whether the piece begins a clause about the writer, such as "I also follow"."""
    return any(is_person(word) or word == "am" for word in TOKEN.findall(text[piece.start : piece.end])[:2])


def _leans_on(word: str, neighbour: str, vocabulary: Vocabulary) -> bool:
    """Tell whether it is a word such as "design", which titles have no more than any other, beside a description."""
    if len(TOKEN.findall(neighbour)) <= LONGEST_ITEM or not is_vague(word, vocabulary):
        return False
    return all(signs["titles"] < OFTEN_IN_TITLES for _, signs in word_signs(word, vocabulary))


def _is_completed(text: str, last_whole: Piece, whole: Piece, own: Piece, vocabulary: Vocabulary) -> bool:
    """Tell whether the piece before ends in an adjective, whose noun is in this one."""
    last_words = words_of(text[last_whole.start : last_whole.end])[-1:]
    return whole.joint == Joint.AND and own.is_subject and any(is_adjective(word, vocabulary) for word in last_words)


def _are_one(left: str, right: str, vocabulary: Vocabulary) -> bool:
    """Tell whether "A and B" is one subject. It is two unless papers couple the words, or the two share a word."""
    before, after = _runs_in(left)[-1], _runs_in(right)[0]
    if not (before and after):
        return False
    phrases = vocabulary.phrases
    coupled = phrases.coupled(before[-1], after[0])
    if categories_named(f"{left} and {right}"):
        return True
    if before[1:] and after[1:]:
        return coupled >= SET_PHRASE and min(phrases.in_a_row(*before[-2:]), phrases.in_a_row(*after[:2])) < SET_PHRASE
    if len(content_words(f"{left} {right}")) == 2:
        rarer = min(papers_with(word, vocabulary) for word in (left, right))
        return coupled >= max(SET_PHRASE, COUPLED_SHARE * rarer)
    # Papers have "galaxy evolution" for "galaxy formation and evolution". A plural shares nothing with what follows.
    shared = [phrases.in_a_row(word, after[0]) for word in before[:-1]]
    shared += [phrases.in_a_row(before[-1], word) for word in after[1:] if not left.endswith("s")]
    return max([coupled, *shared]) >= SET_PHRASE


def _runs_in(text: str) -> list[list[str]]:
    """Return the folded words of each run between function words. One is empty where the text begins or ends so."""
    runs = groupby(TOKEN.findall(text), lambda token: bool(stems_of(token)))
    return [content_words(" ".join(tokens)) if is_run else [] for is_run, tokens in runs] or [[]]
