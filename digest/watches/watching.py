"""Setting up, changing and removing a reader's watches."""

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Max, QuerySet

from accounts.models import Subscriber
from digest.editions.models import Pick
from digest.feedback.interest_vectors import forget_phrases
from digest.papers.authors import LONGEST_NAME_WORDS
from digest.papers.look_up import paper_named
from digest.papers.models import Paper
from digest.papers.pinned_and_hidden import hidden_ids
from digest.papers.search import Query
from digest.papers.text import plain_line
from digest.ranking.documents import name_parts
from digest.ranking.drafts import MAX_DRAFT
from digest.sources.identifiers import keys_in
from digest.sources.openalex import doi_of
from digest.watches.models import Catch, Watch

Kind = Watch.Kind
MAX_WATCHES = 30
MAX_TEXT = 300
FEWEST_DRAFT_WORDS = 25


def offered_kinds() -> list[Watch.Kind]:
    return [kind for kind in Kind if kind != Kind.CITING or settings.OPENALEX_API_KEY]


def unsaved_watch(reader: Subscriber, kind: str, text: str, is_same_day: bool = False) -> Watch:
    """Raises ValidationError, whose words never quote the text."""
    if kind not in offered_kinds():
        raise ValidationError(f"The kind of watch must be one of: {', '.join(offered_kinds())}.")
    limit = MAX_DRAFT if kind == Kind.DRAFT else MAX_TEXT
    # Spare spaces do not count, but a text of twice the limit is not worth cleaning.
    text = plain_line(text) if len(text) <= 2 * limit else text
    if len(text) > limit:
        advice = "" if kind == Kind.DRAFT else f" If it is an abstract, choose “{Kind.DRAFT.label}”."
        raise ValidationError(f"That may have {limit:,} characters, and has {len(text):,}.{advice}")
    if not Query(text).words:
        raise ValidationError("Say what to watch for.")
    if kind == Kind.DRAFT and len(text.split()) < FEWEST_DRAFT_WORDS:
        raise ValidationError(f"Paste the whole abstract, of {FEWEST_DRAFT_WORDS} words or more, or watch a subject.")
    if kind == Kind.AUTHOR and not (0 < len(name_parts(text)) <= LONGEST_NAME_WORDS and ";" not in text):
        raise ValidationError("Give one author's name, such as “Ada Lovelace”.")
    return Watch(
        subscriber=reader, kind=kind, text=_own_paper(text) if kind == Kind.CITING else text, is_same_day=is_same_day
    )


@transaction.atomic
def add_watch(watch: Watch) -> Watch:
    """It catches papers from now on. The same one again changes only when it is told. Raises ValidationError."""
    Subscriber.objects.select_for_update().filter(pk=watch.subscriber_id).first()
    own = list(Watch.objects.filter(subscriber_id=watch.subscriber_id))
    if same := next(
        (one for one in own if (one.kind, one.text.casefold()) == (watch.kind, watch.text.casefold())), None
    ):
        set_same_day(same, watch.is_same_day)
        return same
    if len(own) >= MAX_WATCHES:
        raise ValidationError(f"A reader may have {MAX_WATCHES} watches. Remove one first.")
    watch.number = 1 + max((one.number for one in own if one.kind == watch.kind), default=0)
    watch.checked_to = Paper.objects.aggregate(last=Max("pk", default=0))["last"]
    watch.save()
    return watch


def set_same_day(watch: Watch, is_same_day: bool) -> None:
    watch.is_same_day = is_same_day
    Watch.objects.filter(pk=watch.pk).update(is_same_day=is_same_day)


@transaction.atomic
def remove_watch(reader_id: int, watch_id: int) -> None:
    """With its catches. Past digests lose its name, and the sentences that hint at what a draft said."""
    if watch := Watch.objects.filter(subscriber_id=reader_id, pk=watch_id).first():
        picks = Pick.objects.filter(edition__subscriber=reader_id, reason=Pick.Reason.WATCH, because_of=watch.name)
        picks.update(because_of="", matched_words="")
        forget_phrases([watch.text])
        watch.delete()


def catches_of(watch: Watch) -> QuerySet[Catch]:
    """Newest first."""
    return watch.catches.exclude(paper__in=hidden_ids()).select_related("paper").order_by("-pk")


def stop_same_day_mail(reader_id: int) -> None:
    Watch.objects.filter(subscriber_id=reader_id).update(is_same_day=False)


def has_same_day_mail(reader_id: int) -> bool:
    return Watch.objects.filter(subscriber_id=reader_id, is_same_day=True).exists()


def _own_paper(text: str) -> str:
    paper = paper_named(text)
    if key := next(filter(doi_of, [paper.key] if paper else keys_in(text)), ""):
        return key
    raise ValidationError("Give your paper's DOI or arXiv id, or a link that has one.")
