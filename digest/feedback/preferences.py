"""A reader's own changes to what they get."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db import transaction

from accounts.models import Subscriber, Topic
from accounts.states import save_preferences
from accounts.validation import MAX_INTERESTS, clean_interests, clean_mutes, with_interests
from digest.feedback.followed_list import check_again, drop_unlisted_rows
from digest.feedback.interest_vectors import forget_phrases
from digest.feedback.models import Followed
from digest.plumbing.merging import merged
from digest.told.remaking import remake_waiting_mail

# Two lists that are each within their limit may be over it together.
_CLEANERS = {"interests": clean_interests, "mutes": clean_mutes}


@transaction.atomic
def change_preferences(reader: Subscriber, wanted: Mapping[str, Any], since: Mapping[str, Any] | None = None) -> None:
    """Apply and save the wanted settings, which have been validated. "topics" is a list of ids. Raises ValidationError.

    `since` holds the values that a form began with. Only what the reader changed in that form is then applied, so that
    an old tab does not take back what they have done elsewhere.
    """
    # Read again under a lock, since the next due time depends on when they were last served.
    reader.refresh_from_db(from_queryset=Subscriber.objects.select_for_update())
    held = preferences_of(reader, wanted)
    began = {**held, **(since or {})}
    values = {name: merged(held[name], began[name], value) for name, value in wanted.items() if value != began[name]}
    if "topics" in values:
        reader.topics.set(values.pop("topics"))
    for name, value in values.items():
        setattr(reader, name, _CLEANERS[name](value) if name in _CLEANERS else value)
    save_preferences(reader, list(values))
    forget_phrases(set(held.get("interests", ())) - set(reader.interests))
    if wanted.keys() & {"interests", "topics"}:
        drop_unlisted_rows(reader)
    lists = preferences_of(reader, held.keys() & {"interests", "topics", "mutes"})
    if any(value != held[name] for name, value in lists.items()):
        remake_waiting_mail(reader.pk)
    # What they have dropped may have been keeping papers from their watches.
    if any(set(held.get(name, ())) - set(getattr(reader, name)) for name in _CLEANERS):
        check_again(reader, Followed.objects.filter(subscriber=reader, is_every=True))


def preferences_of(reader: Subscriber, names: Iterable[str]) -> dict[str, Any]:
    topic_ids = reader.topics.values_list("pk", flat=True)
    return {name: list(topic_ids) if name == "topics" else getattr(reader, name) for name in names}


def add_interest(reader: Subscriber, text: str) -> None:
    """Add a typed interest to those that the reader has. Raises ValidationError."""
    change_preferences(reader, {"interests": [*reader.interests, text]}, since={"interests": reader.interests})


@transaction.atomic
def delete_topic(topic: Topic) -> int:
    """Delete the topic, and make its name a typed interest of those who had chosen it and have room.

    Returns how many they are.
    """
    readers = Subscriber.objects.filter(topics=topic).select_for_update(of=["self"]).only("interests")
    with_room = [reader for reader in readers if len(reader.interests) < MAX_INTERESTS]
    for reader in with_room:
        reader.interests = with_interests(reader.interests, [topic.name])
    Subscriber.objects.bulk_update(with_room, ["interests"], batch_size=500)
    Followed.objects.filter(topic=topic).update(kind=Followed.Kind.INTEREST, text=topic.name, topic=None)
    topic.delete()
    return len(with_room)
