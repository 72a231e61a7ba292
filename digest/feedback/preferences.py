"""A reader's own changes to what they get."""

from collections.abc import Mapping

from django.db import transaction

from accounts.models import Subscriber
from accounts.states import save_preferences
from accounts.validation import clean_interests
from digest.feedback.interest_vectors import forget_phrases


@transaction.atomic
def change_preferences(reader: Subscriber, wanted: Mapping[str, object]) -> None:
    """From values that have been validated."""
    # Read again under a lock, since the next due time depends on when they were last served.
    reader.refresh_from_db(from_queryset=Subscriber.objects.select_for_update())
    interests_before = set(reader.interests)
    changed = [name for name, value in wanted.items() if value != getattr(reader, name)]
    for name in changed:
        setattr(reader, name, wanted[name])
    save_preferences(reader, changed)
    forget_phrases(interests_before - set(reader.interests))


def add_interest(reader: Subscriber, text: str) -> None:
    """Raises ValidationError."""
    change_preferences(reader, {"interests": clean_interests([*reader.interests, text])})
