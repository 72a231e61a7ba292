"""All that is held about one reader: to hand over, or to erase."""

from dataclasses import asdict
from typing import Any

from django.contrib.admin.models import LogEntry
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from accounts.erasure import remember_erased
from accounts.models import Subscriber
from digest.coverage.models import WelcomeGap
from digest.editions.sections import by_cards
from digest.editions.wording import one_for_each_position, worded
from digest.feedback.followed_list import list_of
from digest.feedback.interest_vectors import forget_unused_phrases
from digest.following.own_papers import works_of
from digest.labs.members import forget_invitations_to, leave
from digest.labs.models import Invitation, Member
from digest.library.citations import VOTES_AT_ONCE, citable_votes, cite_vote
from digest.library.models import ZoteroLink
from digest.membership.models import ApiToken, Confirmation
from digest.outbox.models import Delivery
from digest.own_papers.models import AuthorSearch
from digest.plumbing import setbacks
from digest.plumbing.bulk_deletes import delete_with_dependents
from digest.reading_list.models import Collected, Saved
from digest.told.record import mailed_picks

# Keys to the account, which say nothing about its owner.
_NOT_EXPORTED = {"id", "sign_in_epoch", "feed_epoch"}


def export(reader: Subscriber) -> dict[str, Any]:
    fields = [field.name for field in reader._meta.concrete_fields if field.name not in _NOT_EXPORTED]
    mail = "kind", "address", "state", "created_at", "sent_at", "reply"
    uploads = "name", "created_at", "total", "added", "repeated", "problems", "error"
    plan = "paper__key", "paper__title", "meets_on", "is_discussed"
    sign_ups = Confirmation.objects.filter(delivery__subscriber=reader)
    invitations = Invitation.objects.filter(inviter__subscriber=reader)
    # Which invitations were mailed would tell them who has opted out.
    own_mail = reader.deliveries.exclude(kind=Delivery.Kind.LAB_INVITATION)
    rows = list_of(reader)
    return {
        "account": {name: getattr(reader, name) for name in fields},
        "topics": list(reader.topics.values_list("name", flat=True)),
        "followed_authors": [{"name": row.text, "title": row.title} for row in rows if row.kind == row.Kind.AUTHOR],
        "following": [
            {"kind": row.kind, "text": row.text or row.label, "amount": row.amount.value, "without": row.without}
            for row in rows
        ],
        "ratings": _votes(reader),
        "own_papers": list(map(asdict, works_of(reader))),
        "files_of_own_papers": list(AuthorSearch.objects.filter(subscriber=reader).values("searched_at", "found")),
        "uploads": list(reader.uploads.order_by("pk").values(*uploads)),
        "zotero": ZoteroLink.objects.filter(subscriber=reader)
        .values("user_id", "collections", "chosen", "lost", "synced_at")
        .first(),
        "reading_list": _saved(reader),
        "collections": _collections(reader),
        "watches": [
            {name: getattr(watch, name) for name in ("kind", "text", "is_same_day", "created_at")}
            | {"caught": list(watch.catches.order_by("pk").values("paper__key", "caught_at", "sentence"))}
            | ({"text": watch.label} if watch.collection_id else {})
            for watch in rows
            if watch.is_every or watch.is_asked_for
        ],
        "labs": [
            {"name": member.lab.name, "joined_at": member.joined_at}
            | {"shared": list(member.shares.order_by("pk").values("paper__key", "comment", "shared_at"))}
            | {"presents": list(member.presents.order_by("pk").values(*plan))}
            for member in Member.objects.filter(subscriber=reader).select_related("lab").order_by("pk")
        ],
        "lab_invitations": list(invitations.order_by("pk").values("lab__name", "address", "expires_at")),
        "api_tokens": list(
            ApiToken.objects.filter(subscriber=reader).values("name", "may_write", "created_at", "used_on")
        ),
        "single_sign_on": list(
            reader.identities.order_by("pk").values("issuer", "subject", "label", "is_confirmed_by_mail", "linked_at")
        ),
        "requests_to_the_operator": list(
            reader.coverage_requests.order_by("pk").values("subject", "branch", "created_at", "is_dismissed")
        ),
        "fields_not_covered": list(
            WelcomeGap.objects.filter(edition__subscriber=reader).order_by("pk").values("branch", "edition__created_at")
        ),
        "editions": _editions(reader),
        "mail": list(own_mail.order_by("pk").values(*mail)),
        "sign_ups": list(sign_ups.order_by("pk").values("created_at", "used_at", "choices")),
    }


def erase(reader: Subscriber, may_be_imported_again: bool = False) -> None:
    delete_account(reader, may_be_imported_again)
    forget_unused_phrases()


@transaction.atomic
def delete_account(reader: Subscriber, may_be_imported_again: bool) -> None:
    """Call `forget_unused_phrases` after the last account. It reads every subscriber, so it is not done for each."""
    if not may_be_imported_again:
        remember_erased(reader.email)
    earlier = reader.deliveries.filter(kind=Delivery.Kind.OLD_ADDRESS).values_list("address", flat=True)
    forget_invitations_to([reader.email, *earlier])
    setbacks.forget(setbacks.Work.COMPOSING, reader.pk)
    delete_subscribers(Subscriber.objects.filter(pk=reader.pk))


def delete_subscribers(readers: QuerySet[Subscriber]) -> None:
    """Every account goes this way, inside a transaction. It takes as many queries for a full one as for a new one."""
    ids = list(readers.select_for_update().values_list("pk", flat=True))
    leave(Member.objects.filter(subscriber__in=ids))
    # The admin's history names whom it edited.
    LogEntry.objects.filter(content_type__model="subscriber", object_id__in=list(map(str, ids))).delete()
    delete_with_dependents(Subscriber.objects.filter(pk__in=ids))


def _votes(reader: Subscriber) -> list[dict[str, Any]]:
    return [
        {
            name: value
            for name, value in asdict(cite_vote(vote)).items()
            if name not in ("place", "tex_title", "annotation", "family_names")
        }
        | {"abstract": vote.abstract, "liked": vote.liked, "uploaded": vote.is_imported, "at": vote.created_at}
        for vote in citable_votes(reader).iterator(VOTES_AT_ONCE)
    ]


def _saved(reader: Subscriber) -> list[dict[str, Any]]:
    """A paper that the catalogue lacks has its key and title from its copy, and the rest of that beside them."""
    copied = "key", "title", "abstract", "authors", "year", "venue", "zotero_key"
    own = "paper__key", "paper__title", "saved_at", "is_read", "is_unmarked", "note"
    rows = Saved.objects.filter(subscriber=reader).order_by("pk").values(*own, *(f"copy__{name}" for name in copied))
    entries = []
    for row in rows:
        entry = {name: row[name] for name in own}
        if row["copy__title"] is not None:
            copy = {name: row[f"copy__{name}"] for name in copied}
            entry |= {"paper__key": copy.pop("key"), "paper__title": copy.pop("title"), "copy": copy}
        entries.append(entry)
    return entries


def _collections(reader: Subscriber) -> list[dict[str, Any]]:
    collections: dict[int, dict[str, Any]] = {
        pk: {"name": name, "created_at": created_at, "papers": []}
        for pk, name, created_at in reader.collections.order_by("pk").values_list("pk", "name", "created_at")
    }
    key = Coalesce("saved__paper__key", "saved__copy__key")
    title = Coalesce("saved__paper__title", "saved__copy__title")
    places = Collected.objects.filter(collection__in=collections).order_by("pk")
    for pk, paper_key, paper_title, added_at in places.values_list("collection", key, title, "added_at"):
        collections[pk]["papers"].append({"id": paper_key, "title": paper_title, "added_at": added_at})
    return list(collections.values())


def _editions(reader: Subscriber) -> list[dict[str, Any]]:
    editions: dict[int | None, dict[str, Any]] = {}
    every = []
    for delivery_id, created_at in reader.editions.order_by("sequence").values_list("delivery", "created_at"):
        every.append({"created_at": created_at, "papers": [], "follow_ups": []})
        editions[delivery_id] = every[-1]
    picks = mailed_picks().filter(delivery__edition__subscriber=reader)
    cards, others = by_cards(
        one_for_each_position(
            worded(picks.select_related("paper").defer("paper__vector", "paper__abstract", "paper__authors"))
        )
    )
    for pick in cards:
        editions[pick.delivery_id]["papers"].append({"id": pick.paper.key, "title": pick.paper.title, "why": pick.why})
    for pick in others:
        editions[pick.delivery_id]["follow_ups"].append({"id": pick.paper.key, "news": pick.reference})
    return every
