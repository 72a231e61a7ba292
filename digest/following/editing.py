"""Add, change and remove the rows of a reader's list."""

from collections.abc import Hashable, Iterable, Sequence

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Min
from django.utils import timezone

from accounts.models import Subscriber
from accounts.validation import MAX_INTERESTS, clean_line, with_interests
from digest.feedback.followed_authors import MAX_FOLLOWS, is_on
from digest.feedback.followed_list import check_again, list_of, row_with_key
from digest.feedback.interest_vectors import forget_phrases
from digest.feedback.models import Followed
from digest.feedback.preferences import change_preferences
from digest.following.pubmed_rows import keep_trial, require_room_for_query
from digest.following.typed_rows import clean_amount, clean_without, unsaved_row
from digest.papers.catalogue import last_listed_id, site_vocabulary
from digest.papers.models import Paper
from digest.plumbing.merging import merged
from digest.text.names import letters_of, parts_of
from digest.told.remaking import remake_waiting_mail
from digest.told.window import next_window
from digest.watches.changed_collections import state_of
from digest.watches.read_citers import catch_earlier_citers
from digest.watches.waiting import drop_passed_over

Kind = Followed.Kind
# Of the rows that are neither authors nor held by a column.
MAX_WATCHES = 30
GONE = "That is no longer on your list."


@transaction.atomic
def add_rows(reader: Subscriber, rows: Iterable[Followed], exclusions: Sequence[str] = ()) -> list[Followed]:
    """Add all the rows and typed exclusions, or raise ValidationError and add none. Returns the rows."""
    if exclusions:
        change_preferences(reader, {"interests": with_interests(locked(reader).interests, exclusions)})
    return list(map(add_row, rows))


def room_for_watches(reader: Subscriber) -> int:
    """How many more rows the reader may have of those that are neither authors nor held by a column."""
    return MAX_WATCHES - sum(map(_is_counted, list_of(reader)))


def count_over_limit(reader: Subscriber, subjects: Sequence[str], exclusions: Sequence[str], is_every: bool) -> int:
    """How many of these typed rows must go for the rest to fit on the reader's list."""
    in_column = with_interests(reader.interests, exclusions if is_every else [*subjects, *exclusions])
    over = max(0, len(in_column) - max(MAX_INTERESTS, len(reader.interests)))
    if not is_every:
        return over
    held = [row.text for row in list_of(reader) if row.kind == Kind.INTEREST]
    return over + max(0, len(with_interests(held, subjects)) - len(held) - max(0, room_for_watches(reader)))


@transaction.atomic
def add_row(row: Followed) -> Followed:
    """Save the row, and return it. Raises ValidationError.

    If the list has it already, that one gains its "without" and keeps the larger of the two amounts.
    """
    rows = list_of(locked(row.subscriber))
    if same := _same_in(rows, row):
        amount = max(row.amount, same.amount, key=Followed.Amount.values.index)
        return change_row(same, amount, same.without + row.without)
    _require_room(row, rows)
    row.number = row.number_among(rows)
    row.checked_to = last_listed_id()
    if row.collection_id:
        row.collection_state = state_of(row.collection_id)
    _store(row)
    if row.kind == Kind.CITING:
        catch_earlier_citers(row.subscriber_id)
    return row


@transaction.atomic
def change_row(row: Followed, amount: str, without: Iterable[str]) -> Followed:
    """Set the amount and the "without" of a row on the list, and return the row. Raises ValidationError."""
    reader = row.subscriber
    current = locked_row(reader, row.key)
    was_ranked_only = not current.is_every
    was_amount, was_without = current.amount, current.without
    current.amount, current.without = clean_amount(amount), clean_without(without)
    if (current.amount, current.without) != (was_amount, was_without):
        remake_waiting_mail(reader.pk)
        if current.kind == Kind.PUBMED:
            drop_passed_over(current)
    if current.is_every and was_ranked_only:
        # The papers that the next digest would have chosen from are now all wanted.
        unsent = Paper.objects.filter(listed_on__gte=next_window(reader).first_day)
        current.checked_to = unsent.aggregate(first=Min("pk", default=last_listed_id() + 1))["first"] - 1
    _store(current)
    if set(was_without) - set(current.without):
        check_again(reader, [current])
    return current


def retype_row(row: Followed, text: str, amount: str, without: list[str], since: Sequence[object] = ()) -> Followed:
    """Change a row. With another text, a new row takes its place. Raises ValidationError, and then changes nothing.

    `since` holds the text, amount and "without" that a form began with. Only what it changed is then applied.
    """
    if row.kind == Kind.PUBMED and clean_line(text) != (since[0] if since else row.text):
        return _change_query(row, unsaved_row(row.subscriber, row.kind, text, amount, without), since)
    return _retype(row, text, amount, without, since)


@transaction.atomic
def _change_query(row: Followed, new: Followed, since: Sequence[object]) -> Followed:
    """The row stays, so that it keeps its catches, and PubMed is searched from where it stopped."""
    row = _retype(row, new.text, new.amount, new.without, since)
    rows = list_of(row.subscriber)
    if (same := _same_in(rows, new)) and same.pk != row.pk:
        raise ValidationError("You follow that query already.")
    row.text, row.trial, row.next_ask_at = new.text, new.trial, timezone.now()
    row.number = row.number_among(rows)
    return _store(row)


@transaction.atomic
def _retype(row: Followed, text: str, amount: str, without: list[str], since: Sequence[object]) -> Followed:
    row = locked_row(row.subscriber, row.key)
    held = row.text, row.amount, row.without
    text, amount, without = map(merged, held, since or held, (text, amount, without))
    if row.kind not in (Kind.INTEREST, Kind.SEARCH, Kind.DRAFT) or clean_line(text) == clean_line(row.text):
        return change_row(row, amount, without)
    new = unsaved_row(row.subscriber, row.kind, text, amount, without)
    # The new text is also compared with the papers that were waiting for the old one.
    new.created_at = row.created_at if row.is_every else new.created_at
    remove_row(row)
    new = add_row(new)
    check_again(row.subscriber, [new])
    return new


@transaction.atomic
def remove_row(row: Followed) -> None:
    reader = locked(row.subscriber)
    if row.pk:
        remove_stored_row(row)
    if row.kind in Followed.KINDS_WITH_COLUMNS:
        _set_in_column(reader, row, False)


@transaction.atomic
def remove_stored_row(row: Followed) -> None:
    """Delete the row with its catches. Past digests lose its name, and the sentences that hint at what a draft said."""
    forget_phrases([row.text])
    Followed.objects.filter(pk=row.pk).delete()
    remake_waiting_mail(row.subscriber_id)


def _require_room(new: Followed, rows: list[Followed]) -> None:
    if new.kind == Kind.AUTHOR:
        if sum(row.kind == Kind.AUTHOR for row in rows) >= MAX_FOLLOWS:
            raise ValidationError(f"A reader may follow {MAX_FOLLOWS} authors at most.")
    elif not _goes_in_column(new) and sum(map(_is_counted, rows)) >= MAX_WATCHES:
        raise ValidationError(
            f"Besides interests and authors, a reader may follow {MAX_WATCHES} things. Remove one first."
        )


def _store(row: Followed) -> Followed:
    if row.trial:
        require_room_for_query(row, row.trial)
    if _goes_in_column(row):
        _set_in_column(row.subscriber, row, True)
        row.is_in_column = True
    if row.pk or row.without or not _goes_in_column(row):
        row.save()
    if row.trial:
        keep_trial(row, row.trial)
    return row


def _goes_in_column(row: Followed) -> bool:
    return row.kind in Followed.KINDS_WITH_COLUMNS and not row.is_every


def _is_counted(row: Followed) -> bool:
    return row.kind != Kind.AUTHOR and not row.is_in_column


def _set_in_column(reader: Subscriber, row: Followed, is_wanted: bool) -> None:
    if row.kind == Kind.TOPIC:
        others = list(reader.topics.exclude(pk=row.topic_id or 0).values_list("pk", flat=True))
        change_preferences(reader, {"topics": others + [row.topic_id] * is_wanted})
    else:
        others = [text for text in reader.interests if text.casefold() != row.text.casefold()]
        change_preferences(reader, {"interests": [*reader.interests, row.text] if is_wanted else others})


def _same_in(rows: list[Followed], new: Followed) -> Followed | None:
    alike = [row for row in rows if _identity_of(row) == _identity_of(new)]
    # One bearer of a common name is not the same as another, nor as anyone of that name.
    if new.kind == Kind.AUTHOR and site_vocabulary().name_counts.is_common(new.text):
        alike = [row for row in alike if bool(row.authors) == bool(new.authors)]
        if new.paper:
            alike = [row for row in alike if is_on(row, new.paper)]
    return next(iter(alike), None)


def _identity_of(row: Followed) -> Hashable:
    if row.kind == Kind.AUTHOR:
        return row.kind, *map(letters_of, parts_of(row.text))
    return row.kind, row.topic_id, row.collection_id, row.text.casefold()


def locked(reader: Subscriber) -> Subscriber:
    reader.refresh_from_db(from_queryset=Subscriber.objects.select_for_update())
    return reader


def locked_row(reader: Subscriber, key: str) -> Followed:
    """The row as it is under the reader's lock, with what other tabs have changed. Raises ValidationError."""
    if row := row_with_key(locked(reader), key):
        return row
    raise ValidationError(GONE)
