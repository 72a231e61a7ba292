"""Cut a sentence or a list into its subjects. A piece that only completes its neighbour stays with it."""

import re
from dataclasses import replace
from itertools import takewhile, zip_longest

from digest.interests.chatter import subject_span
from digest.interests.fields import categories_named
from digest.interests.grammar import TOKEN, is_adverb, is_person, telling_words
from digest.interests.joints import Joint, Piece, cut
from digest.interests.one_or_several import are_one, begins_with_a_set_phrase, is_a_list, leans_on
from digest.interests.phrase_counts import SET_PHRASE
from digest.interests.specificity import is_adjective, papers_with
from digest.interests.vocabulary import Vocabulary
from digest.text.words import stems_of, words_of

# A line with more words than this and a full stop is a sentence.
LONGEST_NAME = 7
_SETS_THE_SCENE = re.compile(r"(?:As|At|After|During|For|Over|Since) ")
_REFERS_BACK = re.compile(r"\b(?:their|its|them)\b")
_ONLY_NARROWS = re.compile(r"(?:for|with|from|via|using|in|on) (?!\w+ \w)|(?:for|with|from|via|using|both) ")
_BOTH = re.compile(r"\b(?:between|both|intersection)\b(?!.*\band\b)")
_RELATIVE = re.compile(r"\b(?:that|which|whose|where|how|why|whether)\b", re.I)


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
        is_description = is_sentence and not is_a_list(
            [text[one.start : one.end] for one in subjects], is_personal, vocabulary
        )
        pieces += [replace(subjects[0], end=subjects[-1].end)] if is_description else clause
    return pieces


def _joined_pieces(text: str, start: int, end: int, is_prose: bool, vocabulary: Vocabulary) -> list[Piece]:
    """Cut the stretch, and join again each piece that only completes its neighbour."""
    pieces: list[Piece] = []
    whole = [
        replace(one, joint=Joint.LIST) if one.joint > Joint.LIST and _has_writer(text, one) else one
        for one in cut(text, start, end)
    ]
    last_whole = None
    for piece, following in zip_longest(whole, whole[1:]):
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
        return not begins_with_a_set_phrase(typed, vocabulary)
    if not own.is_subject:
        return False
    is_second_of_two = whole.joint == Joint.AND and _BOTH.search(text, last_whole.start, last_whole.end)
    if is_second_of_two or _REFERS_BACK.search(typed):
        return True
    left, right = text[last.start : last.end], text[own.start : own.end]
    if leans_on(right, left, vocabulary) or (whole.joint == Joint.AND and leans_on(left, right, vocabulary)):
        return True
    return whole.joint == Joint.AND and are_one(text[last.start : last_whole.end], typed, vocabulary)


def _has_writer(text: str, piece: Piece) -> bool:
    """Tell whether the piece begins a clause about the writer, such as "I also follow"."""
    return any(is_person(word) or word == "am" for word in TOKEN.findall(text[piece.start : piece.end])[:2])


def _is_completed(text: str, last_whole: Piece, whole: Piece, own: Piece, vocabulary: Vocabulary) -> bool:
    """Tell whether the piece before ends in an adjective, whose noun is in this one."""
    last_words = words_of(text[last_whole.start : last_whole.end])[-1:]
    return whole.joint == Joint.AND and own.is_subject and any(is_adjective(word, vocabulary) for word in last_words)
