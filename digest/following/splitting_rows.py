"""Split a subject into several rows. For a stored one it is only ever offered, since that keeps its text."""

from collections.abc import Sequence

from django.core.exceptions import ValidationError
from django.db import transaction

from accounts.validation import clean_interests
from digest.feedback.followed_list import check_again, row_with_key
from digest.feedback.models import Followed
from digest.feedback.preferences import change_preferences
from digest.following.editing import add_row, locked, remove_row
from digest.following.typed_rows import unsaved_row
from digest.interests.splitting import joined_rows, parts_of_row, read_box
from digest.recommend.readings import InterestParser
from digest.text.words import words_of


def offered_parts(row: Followed, parser: InterestParser, is_asked_for: bool = False) -> list[str]:
    """The rows that the box would now make of a subject, if several. With `is_asked_for`, any that can be made."""
    if row.kind != Followed.Kind.INTEREST:
        return []
    if is_asked_for:
        return parts_of(row.text, parser)
    parts = _subjects_among(read_box(row.text, parser.vocabulary).rows, parser)
    # In doubt, the box keeps the whole beside its parts.
    return parts if len(parts) > 1 and parts == _other_than(row.text, parts) else []


def parts_of(text: str, parser: InterestParser) -> list[str]:
    """The subjects in a row that its reader says is several. Empty if it cannot be cut."""
    parts = _other_than(text, _subjects_among(parts_of_row(text, parser.vocabulary), parser))
    return parts if len(parts) > 1 else []


def _other_than(whole: str, parts: list[str]) -> list[str]:
    return [part for part in parts if words_of(part) != words_of(whole)]


def _subjects_among(parts: list[str], parser: InterestParser) -> list[str]:
    """What the row left out goes with each subject. As a row of its own, it would hold for the whole list."""
    if len(parts) < 2:
        return parts
    exclusions = [part for part in parts if parser.read_quickly(part).is_exclusion]
    subjects = [part for part in dict.fromkeys(parts) if part not in exclusions]
    for exclusion in exclusions:
        subjects = [joined_rows(subject, exclusion, parser.vocabulary) for subject in subjects]
    return subjects


@transaction.atomic
def split_row(row: Followed, parts: Sequence[str]) -> None:
    """Put the parts in a subject's place, with its amount and "without". Raises ValidationError, changing nothing."""
    reader = locked(row.subscriber)
    if not (current := row_with_key(reader, row.key)):
        return
    parts = clean_interests(parts)
    if current.kind != Followed.Kind.INTEREST or len(parts) < 2:
        raise ValidationError("That cannot be split.")
    new_rows = [unsaved_row(reader, current.kind, part, current.amount, current.without) for part in parts]
    in_order = [text for held in reader.interests for text in (parts if held == current.text else [held])]
    remove_row(current)
    if current.is_in_column:
        change_preferences(reader, {"interests": in_order})
    for new in new_rows:
        # The parts are also compared with the papers that were waiting for the whole.
        new.created_at = current.created_at
    check_again(reader, [add_row(new) for new in new_rows])
