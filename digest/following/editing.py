"""Add, change and remove the rows of a reader's list. A ValidationError from here never quotes a draft."""

from collections.abc import Iterable

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, Min
from django.utils import timezone

from accounts.models import Subscriber
from accounts.validation import MAX_INTEREST_LENGTH, MAX_MUTE_LENGTH, clean_line, clean_mutes
from digest.editions.models import Pick
from digest.feedback.followed_authors import MAX_FOLLOWS, choose_namesake, followed_on
from digest.feedback.followed_list import list_of
from digest.feedback.interest_vectors import forget_phrases
from digest.feedback.models import Followed
from digest.feedback.preferences import change_preferences
from digest.papers.configured_sources import offered_topics
from digest.papers.identity import paper_named
from digest.papers.models import Paper
from digest.papers.search import read_query
from digest.papers.text import plain_line
from digest.ranking.drafts import MAX_DRAFT
from digest.recommend.readings import site_parser
from digest.recommend.window import first_days
from digest.sources.identifiers import keys_in
from digest.sources.openalex import doi_of
from digest.text.name_matching import why_not_a_name
from digest.text.query_language import QueryError, has_operators
from digest.text.words import words_of

Kind = Followed.Kind
Amount = Followed.Amount
# Of the rows that are neither authors nor held by a column.
MAX_WATCHES = 30
MAX_TEXT = 300
MAX_WITHOUT = 20
FEWEST_DRAFT_WORDS = 25


def offered_kinds() -> list[Followed.Kind]:
    return [kind for kind in Kind if kind != Kind.CITING or settings.OPENALEX_API_KEY]


def unsaved_row(
    reader: Subscriber, kind: str, text: str, amount: str, without: Iterable[str] = (), paper: Paper | None = None
) -> Followed:
    """An unsaved row from what was typed. For an author, `paper` is one of theirs. Raises ValidationError."""
    if kind not in offered_kinds():
        raise ValidationError(f"The kind must be one of: {', '.join(offered_kinds())}.")
    row = Followed(subscriber=reader, kind=kind, text=_clean_text(kind, text, amount), without=clean_without(without))
    row.amount = _clean_amount(amount)
    if kind == Kind.TOPIC:
        row.topic = offered_topics().filter(name__iexact=row.text).first()
        row.text = ""
        if row.topic is None:
            raise ValidationError("This site has no topic of that name. Choose one from the list, or follow a subject.")
    elif kind == Kind.CITING:
        row.text = _own_paper(row.text)
    elif kind == Kind.AUTHOR and paper:
        choose_namesake(row, paper)
    return row


def unsaved_watch(reader: Subscriber, kind: str, text: str, is_same_day: bool = False) -> Followed:
    return unsaved_row(reader, kind, text, Amount.SAME_DAY if is_same_day else Amount.EVERY)


@transaction.atomic
def add_rows(rows: Iterable[Followed]) -> list[Followed]:
    """Add all the rows, or raise ValidationError and add none."""
    return list(map(add_row, rows))


@transaction.atomic
def add_row(row: Followed) -> Followed:
    """Save the row, and return it. If the list has it already, that one takes its amount. Raises ValidationError."""
    reader = _locked(row.subscriber)
    rows = list_of(reader)
    if same := _same_in(rows, row):
        return change_row(same, row.amount, row.without or same.without)
    row.number = 1 + max((one.number for one in rows if one.kind == row.kind), default=0)
    row.checked_to = _last_paper_id()
    return _store(row, rows)


@transaction.atomic
def change_row(row: Followed, amount: str, without: Iterable[str]) -> Followed:
    """Set the amount and the "without" of a row on the list, and return the row. Raises ValidationError."""
    reader = _locked(row.subscriber)
    rows = list_of(reader)
    current = next((one for one in rows if one.key == row.key), None)
    if current is None:
        raise ValidationError("That is no longer on your list.")
    was_ranked_only = not current.is_every
    current.amount, current.without = _clean_amount(amount), clean_without(without)
    if current.is_every and was_ranked_only:
        # The papers that the next digest would have chosen from are now all wanted.
        unsent = Paper.objects.filter(listed_on__gte=first_days([reader], timezone.now())[0])
        current.checked_to = unsent.aggregate(first=Min("pk", default=_last_paper_id() + 1))["first"] - 1
    return _store(current, [one for one in rows if one is not current])


@transaction.atomic
def retype_row(row: Followed, text: str, amount: str, without: Iterable[str]) -> Followed:
    """Change a row. With another text, a new row takes its place. Raises ValidationError, and then changes nothing."""
    if row.kind not in (Kind.INTEREST, Kind.SEARCH, Kind.DRAFT) or clean_line(text) == clean_line(row.text):
        return change_row(row, amount, without)
    new = unsaved_row(row.subscriber, row.kind, text, amount, without)
    remove_row(row)
    return add_row(new)


@transaction.atomic
def remove_row(row: Followed) -> None:
    reader = _locked(row.subscriber)
    if row.pk:
        remove_stored_row(row)
    if row.kind in Followed.KINDS_WITH_COLUMNS:
        _set_in_column(reader, row, False)


@transaction.atomic
def remove_stored_row(row: Followed) -> None:
    """Delete the row with its catches. Past digests lose its name, and the sentences that hint at what a draft said."""
    picks = Pick.objects.filter(edition__subscriber=row.subscriber_id, reason=Pick.Reason.WATCH, because_of=row.heading)
    picks.update(because_of="", matched_words="")
    forget_phrases([row.text])
    Followed.objects.filter(pk=row.pk).delete()


def clean_without(entries: Iterable[str]) -> list[str]:
    entries = list(filter(None, map(clean_line, entries)))
    if len(entries) > MAX_WITHOUT or any(len(entry) > MAX_MUTE_LENGTH for entry in entries):
        raise ValidationError(f"“Without” may have {MAX_WITHOUT} entries, of {MAX_MUTE_LENGTH} characters each.")
    return require_readable(clean_mutes(entries))


def require_readable(entries: list[str]) -> list[str]:
    """Refuse an entry of "without" or "Never show me" that is meant as a query and is none."""
    for entry in filter(has_operators, entries):
        _require_query(entry)
    return entries


def _store(row: Followed, others: list[Followed]) -> Followed:
    has_column = row.kind in Followed.KINDS_WITH_COLUMNS
    if has_column and not row.is_every:
        _set_in_column(row.subscriber, row, True)
        row.is_in_column = True
    if row.kind == Kind.AUTHOR:
        if not row.pk and sum(one.kind == Kind.AUTHOR for one in others) >= MAX_FOLLOWS:
            raise ValidationError(f"A reader may follow {MAX_FOLLOWS} authors at most.")
    elif not (row.pk or row.is_in_column) and sum(map(_is_counted, others)) >= MAX_WATCHES:
        raise ValidationError(
            f"Besides interests and authors, a reader may follow {MAX_WATCHES} things. Remove one first."
        )
    if row.pk or row.is_every or row.without or not has_column:
        row.save()
    return row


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
    if new.paper:
        same_person = followed_on(new.subscriber_id, new.paper).values()
        rows = [row for row in rows if row.pk in {one.pk for one in same_person}]
    alike = (
        row
        for row in rows
        if (row.kind, row.topic_id, row.text.casefold()) == (new.kind, new.topic_id, new.text.casefold())
    )
    return next(alike, None)


def _locked(reader: Subscriber) -> Subscriber:
    reader.refresh_from_db(from_queryset=Subscriber.objects.select_for_update())
    return reader


def _last_paper_id() -> int:
    return int(Paper.objects.aggregate(last=Max("pk", default=0))["last"])


def _clean_amount(amount: str) -> Followed.Amount:
    if amount not in Amount.values:
        raise ValidationError(f"The amount must be one of: {', '.join(Amount.values)}.")
    return Amount(amount)


def _clean_text(kind: str, text: str, amount: str) -> str:
    is_interest = kind == Kind.INTEREST and amount == Amount.BEST
    limit = MAX_DRAFT if kind == Kind.DRAFT else MAX_INTEREST_LENGTH if is_interest else MAX_TEXT
    # Spare spaces do not count, but a text of twice the limit is not worth cleaning.
    text = plain_line(text) if len(text) <= 2 * limit else text
    if len(text) > limit:
        advice = "" if kind == Kind.DRAFT else f" If it is an abstract, choose “{Kind.DRAFT.label}”."
        raise ValidationError(f"That may have {limit:,} characters, and has {len(text):,}.{advice}")
    if not words_of(text):
        raise ValidationError("Say what to follow.")
    if kind == Kind.DRAFT and len(text.split()) < FEWEST_DRAFT_WORDS:
        raise ValidationError(f"Paste the whole abstract, of {FEWEST_DRAFT_WORDS} words or more, or follow a subject.")
    if kind == Kind.AUTHOR and (reason := why_not_a_name(text)):
        raise ValidationError(reason)
    if kind == Kind.SEARCH:
        _require_query(text)
    if kind == Kind.INTEREST and site_parser().read([text])[0].is_exclusion:
        raise ValidationError("That says only what to leave out. Put it under “Never show me”.")
    return text


def _require_query(text: str) -> None:
    try:
        read_query(text)
    except QueryError as error:
        raise ValidationError(str(error)) from error


def _own_paper(text: str) -> str:
    paper = paper_named(text)
    if key := next(filter(doi_of, [paper.key] if paper else keys_in(text)), ""):
        return key
    raise ValidationError("Give your paper's DOI or arXiv id, or a link that has one.")
