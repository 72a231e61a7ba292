"""What a sheet says about each of its rows: how it is read, what it matched last week, and what can be done to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from accounts.validation import MAX_INTEREST_LENGTH, MAX_INTERESTS
from digest.following.matches import LeftOut, Matched, remarks_about, typed_with_matches, unwanted_in_words
from digest.following.not_subjects import is_link, is_person, is_shaped_like_a_name, may_be_a_person
from digest.following.splitting_rows import parts_of
from digest.interests.describing import describe
from digest.interests.exclusions import find_exclusions, without_exclusions
from digest.interests.reading import Reading
from digest.own_papers.typed_authors import bare_name, profile_site
from digest.papers.catalogue import WEEK
from digest.papers.models import Paper
from digest.recommend import Profile
from digest.recommend.readings import InterestParser, site_parser
from digest.sources.orcid import orcid_in
from digest.text.words import words_of

MOST_COUNTED = 2 * MAX_INTERESTS


@dataclass(frozen=True)
class Note:
    is_exclusion: bool = False
    # What it leaves out may be meant as a subject, or as part of one: "sampling without replacement".
    may_be_a_subject: bool = False
    can_be_split: bool = False
    # What an exclusion leaves out of everything, or a subject out of its own papers.
    without: str = ""
    read_as: str = ""
    remarks: list[str] = field(default_factory=list)
    # Last week's matches, or the papers that an exclusion rules out. None while that cannot be told.
    count: int | None = None
    best: Paper | None = None
    is_link: bool = False
    is_person: bool = False
    # It could be a name, though its words are ordinary ones.
    may_be_an_author: bool = False
    is_orcid: bool = False
    # The site of a profile that it links to.
    profile_site: str = ""


def quick_notes(texts: Sequence[str]) -> dict[str, Note]:
    """Notes that need no model and no papers, by the rows' texts."""
    parser = site_parser()
    # A longer row cannot be stored, and reading all of it would take seconds.
    starts = {text: text[:MAX_INTEREST_LENGTH] for text in texts}
    return {text: _note(start, parser.read_quickly(start), parser) for text, start in starts.items()}


def full_notes(texts: Sequence[str], profile: Profile, without: Sequence[str] = ()) -> dict[str, Note]:
    """Notes with last week's papers, as if the rows were on that profile's list with that "without"."""
    if len(texts) > MOST_COUNTED:
        return quick_notes(texts)
    parser = site_parser()
    found = typed_with_matches(profile, [text for text in texts if len(text) <= MAX_INTEREST_LENGTH], without, WEEK)
    best_ids = {text: one.paper_ids[0] for text, one in found.items() if isinstance(one, Matched) and one.paper_ids}
    papers = Paper.objects.only("key", "title").in_bulk(best_ids.values())
    notes = quick_notes([text for text in texts if text not in found])
    for text, one in found.items():
        notes[text] = replace(_full_note(text, one, parser), best=papers.get(best_ids.get(text, 0)))
    return notes


def _full_note(text: str, found: Matched | LeftOut, parser: InterestParser) -> Note:
    if isinstance(found, LeftOut):
        # One that would cancel a subject is moved into the other rows, and has no count of its own.
        reading = found.reading if found.reading.without else parser.read_quickly(text)
        count = found.count if found.reading.without else None
        remarks = [] if found.reading.without else ["You also ask for that, so it holds only for your other rows."]
        return replace(_note(text, reading, parser), count=count, remarks=remarks + remarks_about(found.reading))
    reading = found.wish.reading or parser.read_quickly(text)
    note = _note(text, reading, parser)
    note = replace(note, count=None if found.paper_ids is None else len(found.paper_ids))
    name = bare_name(text) or text
    if note.is_link or is_person(name, parser.vocabulary):
        return replace(note, is_person=not note.is_link)
    may_be_a_name = is_shaped_like_a_name(name) and (not note.count or may_be_a_person(name, parser.vocabulary))
    note = replace(note, may_be_an_author=may_be_a_name)
    asked_for = without_exclusions(text, find_exclusions(text, parser.vocabulary))
    is_as_typed = not reading.wanted.categories and words_of(reading.wanted.spelled_out) == words_of(asked_for)
    return replace(note, read_as="" if is_as_typed else describe(reading)[0], remarks=remarks_about(reading))


def _note(text: str, reading: Reading, parser: InterestParser) -> Note:
    return Note(
        is_exclusion=reading.is_exclusion,
        may_be_a_subject=reading.is_exclusion
        or any(one.is_attached for one in find_exclusions(text, parser.vocabulary)),
        can_be_split=bool(parts_of(text, parser)),
        without=", ".join(dict.fromkeys(map(unwanted_in_words, reading.without))),
        is_link=is_link(text),
        is_orcid=bool(orcid_in(text)),
        profile_site=profile_site(text),
    )
