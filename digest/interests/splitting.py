"""From a box of text to its rows. Each is one subject or one exclusion, in the reader's own words."""

import re
from dataclasses import dataclass, field

from digest.interests.chatter import subject_span, word_signs
from digest.interests.exclusions import QUOTED, Exclusion, find_exclusions, subjects_in, without_exclusions
from digest.interests.fields import categories_named
from digest.interests.grammar import QUESTION, TOKEN, is_prose, telling_words
from digest.interests.joints import Joint, Piece, cut
from digest.interests.layout import Line, lines_of
from digest.interests.one_or_several import run_on_parts, sharing_a_noun
from digest.interests.pieces import subject_pieces
from digest.interests.specificity import is_broad, is_vague
from digest.interests.vocabulary import Vocabulary
from digest.text.words import WORD, words_of

# A field that opens a statement is no row if the next sentence names so many subjects.
FEWEST_AFTER_A_FIELD = 3
# A vague word takes the subject that it was listed under, if that has no more words than this.
LONGEST_CONTEXT = 4
# A heading or a bullet bears on so many rows at most.
MOST_NEAR = 20
_SENTENCE_BREAK = re.compile(rf"{QUOTED.pattern}|(?P<cut>(?<=[\w)'’]{{2}}[.!?])(?<!\bvs\.)(?<!\bal\.)\s+|(?<=。))")
_SEARCH_TAG = re.compile(r"\b(?:ti|abs|all|title|intitle|cat):(?=\S)")


@dataclass(frozen=True)
class Box:
    # Each is one interest, or one exclusion that holds for all of them.
    rows: list[str]
    # What seemed to name no subject, such as "I am a postdoc". The reader is shown it, and may make a row of it.
    left_aside: list[str]


@dataclass(eq=False)
class _Row:
    subject: str
    # Each with the comma or the space that ties it on.
    exclusions: list[str] = field(default_factory=list)
    # The reader went on to name cases of it, so it is no row if it is broad.
    is_narrowed: bool = False

    @property
    def text(self) -> str:
        return (self.subject + "".join(self.exclusions)).lstrip(", ")


def read_box(text: str, vocabulary: Vocabulary) -> Box:
    reader = _BoxReader(vocabulary)
    for line in lines_of(_SEARCH_TAG.sub("", text), vocabulary):
        reader.read_line(line)
    broad = {row: row.subject for row in reader.rows if row.is_narrowed and is_broad(row.subject, vocabulary)}
    rows = _each_once([row.text for row in reader.rows if row not in broad])
    left_aside = _each_once([*broad.values(), *reader.left_aside])
    if not any(row.subject for row in reader.rows):
        # The rule may be wrong, and a reader who typed something must not be left with nothing.
        return Box(left_aside + rows, [])
    return Box(rows, [text for text in left_aside if text not in rows])


def parts_of_row(text: str, vocabulary: Vocabulary) -> list[str]:
    """Cut a row wherever it can be cut, for a reader who says that it is several. One part means that it cannot."""
    if len(rows := [row for row in read_box(text, vocabulary).rows if words_of(row) != words_of(text)]) > 1:
        return rows
    exclusions = find_exclusions(text, vocabulary)
    wanted = without_exclusions(text, exclusions)
    pieces = (wanted[piece.start : piece.end] for piece in cut(wanted, 0, len(wanted)))
    parts = _each_once([part for piece in pieces if telling_words(piece) for part in run_on_parts(piece, vocabulary)])
    unwanted = [_wording_of(text, one) for one in exclusions]
    return [_Row(part, unwanted).text for part in parts] if parts[1:] else [text]


def joined_rows(first: str, second: str, vocabulary: Vocabulary) -> str:
    """Make one row of two, for a reader who says that they are one. It leaves out what either did."""
    found = [(text, find_exclusions(text, vocabulary)) for text in (first, second)]
    subject = " and ".join(filter(None, (without_exclusions(*one) for one in found)))
    return _Row(subject, _each_once([_wording_of(text, one) for text, own in found for one in own])).text


def as_subject(text: str) -> str:
    """Rewrite a row so that nothing in it is taken for an exclusion."""
    return '"' + " ".join(re.sub('["“”„]', " ", text).split()) + '"'


class _BoxReader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.rows: list[_Row] = []
        self.left_aside: list[str] = []
        # The rows of the last line that was no bullet, of its heading, and of the bullets under it.
        self.item: list[_Row] = []
        self.heading: list[_Row] = []
        self.last_sentence: list[_Row] = []
        # A heading such as "Not interested in:", while the lines under it are read.
        self.excluding = ""

    def read_line(self, line: Line) -> None:
        if line.is_heading or (line.follows_a_gap and not line.is_bullet):
            self.excluding, self.heading = "", []
        if self.excluding:
            subjects = subjects_in(re.split("[:=]", line.text)[-1], self.vocabulary)
            self.rows += [_Row("", [f"{self.excluding}: {', '.join(subjects)}"])] * bool(subjects)
            return
        exclusions = find_exclusions(line.text, self.vocabulary)
        if line.is_heading and exclusions and not exclusions[-1].subjects:
            self.excluding = line.text[exclusions[-1].start :].rstrip(":： ")
            line.text = line.text[: exclusions[-1].start]
        first = len(self.rows)
        if not line.is_bullet:
            self.item = list(self.heading)
        marked = _SENTENCE_BREAK.sub(lambda found: found[0] if found["cut"] is None else "\n", line.text)
        for sentence in [line.text] if categories_named(line.text) else filter(None, marked.split("\n")):
            self._read_sentence(sentence, line)
        own = [row for row in self.rows[first:] if row.subject]
        if self.item or not line.is_bullet:
            self.item = [*self.item, *own][-MOST_NEAR:]
        if line.is_heading:
            self.heading = own[-MOST_NEAR:]

    def _read_sentence(self, sentence: str, line: Line) -> None:
        exclusions = find_exclusions(sentence, self.vocabulary)
        in_prose = is_prose(without_exclusions(sentence, exclusions)) or line.text.endswith(":")
        aside_from = len(self.left_aside)
        bounds = [0, *(place for one in exclusions for place in (one.start, one.end)), len(sentence)]
        stretches = [
            self._rows_in(sentence, self._pieces(sentence, start, end, in_prose, line))
            for start, end in zip(bounds[::2], bounds[1::2], strict=True)
        ]
        own = [row for rows in stretches for row in rows]
        before: list[_Row] = []
        for rows, exclusion in zip(stretches, [*exclusions, None], strict=True):
            self.rows += rows
            before += rows
            if exclusion and exclusion.subjects:
                # After a list of several, it holds for everything.
                is_in_brackets = sentence[: exclusion.start].endswith("(")
                ends_a_list = len(before) == len(own) > 1 and not (exclusion.is_attached or is_in_brackets)
                owners = [] if ends_a_list else before[-1:] or (self.item if line.is_bullet else [])
                self._exclude(_wording_of(sentence, exclusion), owners)
        if not own and not any(one.subjects for one in exclusions) and not line.is_heading:
            self.left_aside[aside_from:] = [sentence.rstrip(". ")]
        if in_prose and len(own) >= FEWEST_AFTER_A_FIELD and not re.search(r"\balso\b", sentence):
            # Fields that open a statement say where its subjects lie.
            for row in self.last_sentence:
                row.is_narrowed |= bool(categories_named(row.subject))
        self.last_sentence = own[-MOST_NEAR:]

    def _pieces(self, sentence: str, start: int, end: int, in_prose: bool, line: Line) -> list[Piece]:
        stretch = sentence[start:end].strip(" ,.")
        if QUESTION.match(stretch):
            return [Piece(start, start + len(sentence[start:end].rstrip(" ,")), Joint.LIST)]
        if categories_named(stretch):
            start = sentence.index(stretch, start)
            return [Piece(start, start + len(stretch), Joint.LIST)]
        if line.is_heading and not subject_span(stretch, self.vocabulary):
            return []
        return subject_pieces(sentence, start, end, in_prose, self.vocabulary)

    def _rows_in(self, sentence: str, pieces: list[Piece]) -> list[_Row]:
        rows: list[_Row] = []
        # The rows that the next ones are cases of, and those since the last comma, which a "such as" would narrow.
        above: list[_Row] = self.heading
        siblings: list[_Row] = []
        for piece in pieces:
            text = sentence[piece.start : piece.end]
            if piece.joint == Joint.NARROWS:
                above, siblings = siblings or (above if rows else self.last_sentence), []
            elif piece.joint != Joint.AND:
                siblings = []
            if not piece.is_subject:
                self.left_aside += [text] * self._is_worth_showing(sentence, piece)
                continue
            for row in above:
                row.is_narrowed = True
            parts = run_on_parts(text, self.vocabulary)
            # Two phrases in a row may as well be one subject, so that is served too.
            parts = [text, *parts] if len(parts) == 2 else parts
            completed = (one for part in parts for one in sharing_a_noun(part, self.vocabulary))
            own = [_Row(self._in_context(one, above)) for one in completed]
            rows += own
            siblings = [*siblings, *own][-MOST_NEAR:]
        if self._may_be_one(sentence, pieces):
            rows.insert(0, _Row(sentence[pieces[0].start : pieces[1].end]))
        return rows

    def _is_worth_showing(self, sentence: str, piece: Piece) -> bool:
        """Tell whether a piece that names no subject has a word that its writer may have meant for one."""
        signs = word_signs(sentence[piece.start : piece.end], self.vocabulary)
        return any(not (own["writer"] or own["filler"]) for _, own in signs)

    def _may_be_one(self, sentence: str, pieces: list[Piece]) -> bool:
        """Tell whether "A and B" was cut in doubt: one of the two parts is vague."""
        if len(pieces) != 2 or pieces[1].joint != Joint.AND or not all(piece.is_subject for piece in pieces):
            return False
        return any(is_vague(sentence[piece.start : piece.end], self.vocabulary) for piece in pieces)

    def _in_context(self, text: str, above: list[_Row]) -> str:
        context = above[-1].subject if above else ""
        is_short = 0 < len(TOKEN.findall(context)) <= LONGEST_CONTEXT and "(" not in context
        return f"{text} ({context})" if is_short and is_vague(text, self.vocabulary) else text

    def _exclude(self, wording: str, owners: list[_Row]) -> None:
        for row in owners:
            row.exclusions.append(wording)
        if not owners:
            self.rows.append(_Row("", [wording]))


def _wording_of(sentence: str, exclusion: Exclusion) -> str:
    wording = sentence[exclusion.start : exclusion.end].strip(" ,.")
    # "A -B" and "A but not B" need no comma.
    return f" {wording}" if exclusion.is_attached or re.match(r"-|but\b", wording) else f", {wording}"


def _each_once(texts: list[str]) -> list[str]:
    by_words: dict[tuple[str, ...], str] = {}
    for text in filter(WORD.search, texts):
        by_words.setdefault(tuple(words_of(text)), text)
    return list(by_words.values())
