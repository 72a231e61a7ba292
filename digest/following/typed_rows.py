"""Turn what a reader typed into an unsaved row, or say why it cannot be one. No message quotes a draft."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError

from accounts.models import Subscriber
from accounts.validation import MAX_INTEREST_LENGTH, MAX_MUTE_LENGTH, clean_line, clean_mutes
from digest.feedback.followed_authors import choose_namesake
from digest.feedback.models import Followed
from digest.following.pubmed_rows import readers_trial
from digest.papers.configured_sources import offered_topics
from digest.papers.identity import paper_named
from digest.papers.models import Paper
from digest.papers.pubmed_access import MOST_A_READERS_QUERY, may_readers_query
from digest.papers.search import read_query
from digest.papers.text import plain_line
from digest.ranking.drafts import MAX_DRAFT
from digest.reading_list.models import Collection
from digest.recommend.readings import site_parser
from digest.sources.identifiers import keys_in
from digest.sources.openalex import doi_of
from digest.text.name_matching import why_not_a_name
from digest.text.query_language import QueryError, has_operators
from digest.text.words import words_of
from digest.watches.citation_sources import citation_sources

Kind = Followed.Kind
Amount = Followed.Amount
MAX_TEXT = 300
MAX_WITHOUT = 20
FEWEST_DRAFT_WORDS = 25


def offered_kinds() -> list[Followed.Kind]:
    is_offered = {Kind.CITING: any(citation_sources()), Kind.PUBMED: may_readers_query()}
    return [kind for kind in Kind if is_offered.get(kind, True)]


def unsaved_row(
    reader: Subscriber, kind: str, text: str, amount: str, without: Iterable[str] = (), paper: Paper | None = None
) -> Followed:
    """An unsaved row from what was typed. For an author, `paper` is one of theirs. Raises ValidationError.

    A PubMed query is tried there, so this is not for use inside a transaction.
    """
    if kind == Kind.PUBMED:
        return _unsaved_query(reader, text, amount, without)
    if kind == Kind.COLLECTION:
        return unsaved_collection_row(_collection_named(reader, text), amount, without)
    if kind not in offered_kinds():
        raise ValidationError(f"The kind must be one of: {', '.join(offered_kinds())}.")
    row = Followed(subscriber=reader, kind=kind, text=_clean_text(kind, text, amount), without=clean_without(without))
    row.amount = clean_amount(amount)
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


def _unsaved_query(reader: Subscriber, text: str, amount: str, without: Iterable[str]) -> Followed:
    row = Followed(subscriber=reader, kind=Kind.PUBMED, without=clean_without(without))
    row.amount = clean_amount(amount)
    row.trial = readers_trial(reader, text)
    row.trial.require_at_most(MOST_A_READERS_QUERY)
    row.text = row.trial.query
    return row


def unsaved_collection_row(collection: Collection, amount: str, without: Iterable[str] = ()) -> Followed:
    """Raises ValidationError."""
    row = Followed(subscriber=collection.subscriber, kind=Kind.COLLECTION, collection=collection)
    row.amount, row.without = clean_amount(amount), clean_without(without)
    return row


def _collection_named(reader: Subscriber, name: str) -> Collection:
    wanted = plain_line(name[:MAX_TEXT]).casefold()
    if collection := next((one for one in reader.collections.all() if one.name.casefold() == wanted), None):
        return collection
    raise ValidationError("You have no collection of that name. It may have been renamed or deleted.")


def unsaved_watch(reader: Subscriber, kind: str, text: str, is_same_day: bool = False) -> Followed:
    return unsaved_row(reader, kind, text, Amount.SAME_DAY if is_same_day else Amount.EVERY)


def clean_search(text: str) -> str:
    """The text of a row of exact words. Raises ValidationError."""
    return _clean_text(Kind.SEARCH, text, Amount.BEST)


def longest_text(kind: str, amount: str) -> int:
    is_interest = kind == Kind.INTEREST and amount == Amount.BEST
    return MAX_DRAFT if kind == Kind.DRAFT else MAX_INTEREST_LENGTH if is_interest else MAX_TEXT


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


def clean_amount(amount: str) -> Followed.Amount:
    if amount not in Amount.values:
        raise ValidationError(f"The amount must be one of: {', '.join(Amount.values)}.")
    return Amount(amount)


def _clean_text(kind: str, text: str, amount: str) -> str:
    limit = longest_text(kind, amount)
    if kind == Kind.AUTHOR and "\n" in text.strip():
        raise ValidationError("Give one author's name, and not a list.")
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
