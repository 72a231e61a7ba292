"""The stored vectors of topics and typed interests."""

import hashlib
from collections.abc import Iterable

from accounts.models import Subscriber, Topic
from digest.feedback.models import Phrase

BATCH = 500

# A name and a description; a typed interest has no description.
Text = tuple[str, str]


def stored_phrases(texts: Iterable[Text]) -> list[Phrase]:
    wanted = {_fingerprint(text): text for text in texts}
    known = Phrase.objects.in_bulk(wanted, field_name="fingerprint")
    new = {
        key: Phrase(fingerprint=key, title=text[0], abstract=text[1])
        for key, text in wanted.items()
        if key not in known
    }
    if new:
        Phrase.objects.bulk_create(new.values(), ignore_conflicts=True)
        known |= new | Phrase.objects.in_bulk(new, field_name="fingerprint")
    return [known[key] for key in wanted]


def set_readings(readings: Iterable[tuple[Phrase, str]]) -> None:
    """For phrases and the text that each is read as now. One that is read anew loses its vector."""
    for phrase, text in readings:
        read_as = "" if text == phrase.title else text
        if phrase.read_as != read_as:
            phrase.read_as = read_as
            phrase.vector_model = ""
            if phrase.pk:
                Phrase.objects.filter(pk=phrase.pk).update(read_as=read_as, vector_model="")


def forget_phrases(interests: Iterable[str]) -> None:
    """They are a reader's own words. Anyone who shares one gets it made again."""
    Phrase.objects.filter(fingerprint__in=[_fingerprint((text, "")) for text in interests]).delete()


def forget_unused_phrases() -> None:
    """Whatever no reader, watch or topic has any more, however it came to be dropped."""
    unused = dict(Phrase.objects.values_list("title", "pk").filter(abstract=""))
    for interests in Subscriber.objects.values_list("interests", flat=True).iterator():
        for text in interests:
            unused.pop(text, None)
    watched = Subscriber.objects.filter(watches__kind="interest").values_list("watches__text", flat=True)
    for text in (*watched, *Topic.objects.values_list("name", flat=True)):
        unused.pop(text, None)
    ids = list(unused.values())
    for start in range(0, len(ids), BATCH):
        Phrase.objects.filter(pk__in=ids[start : start + BATCH]).delete()


def _fingerprint(text: Text) -> str:
    return hashlib.sha256("\n".join(text).encode()).hexdigest()
