"""The stored vectors of topics and typed interests."""

import hashlib
from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from accounts.models import Subscriber, Topic
from digest.feedback.models import Followed, Phrase
from digest.ranking.documents import Document
from digest.ranking.encoder import Encoder

BATCH = 500

# A name and a description; a typed interest has no description.
Text = tuple[str, str]
Vector = NDArray[np.float16]


def vectors_of(texts: Collection[tuple[str, Document]], encoder: Encoder) -> dict[tuple[str, Document], Vector]:
    """The vector of each text as it is read. It is stored under the name beside it, unless that is empty."""
    keys = {(name, read): _fingerprint((name, read.abstract)) for name, read in texts if name}
    stored = Phrase.objects.filter(vector_model=encoder.name).in_bulk(keys.values(), field_name="fingerprint")
    vectors = {
        text: np.frombuffer(stored[key].vector, "<f2")
        for text, key in keys.items()
        if key in stored and stored[key].document == text[1]
    }
    if new := sorted(set(texts) - vectors.keys(), key=lambda text: (text[0], text[1].text)):
        vectors |= zip(new, encoder.encode([read.text for _, read in new], short=True), strict=True)
        phrases = {keys[text]: _phrase(*text, vectors[text], encoder.name) for text in new if text in keys}
        fields = ["read_as", "vector", "vector_model"]
        Phrase.objects.bulk_create(
            phrases.values(), BATCH, update_conflicts=True, update_fields=fields, unique_fields=["fingerprint"]
        )
    return vectors


def _phrase(name: str, read: Document, vector: Vector, model: str) -> Phrase:
    return Phrase(
        fingerprint=_fingerprint((name, read.abstract)),
        title=name,
        abstract=read.abstract,
        read_as="" if read.title == name else read.title,
        vector=vector.astype("<f2").tobytes(),
        vector_model=model,
    )


def stored_phrases(texts: Iterable[Text]) -> list[Phrase]:
    """The stored row for each text. One that is new has no vector yet."""
    wanted = [(_fingerprint(text), {"title": text[0], "abstract": text[1]}) for text in texts]
    return [Phrase.objects.get_or_create(fingerprint=key, defaults=fields)[0] for key, fields in wanted]


def phrase_ids(interests: Iterable[str]) -> dict[str, int]:
    """The ids of the stored rows of those typed interests that have one."""
    stored = Phrase.objects.filter(fingerprint__in=[_fingerprint((text, "")) for text in interests])
    return dict(stored.values_list("title", "pk"))


def forget_phrases(interests: Iterable[str]) -> None:
    """They are a reader's own words. Anyone who shares one gets it made again."""
    Phrase.objects.filter(fingerprint__in=[_fingerprint((text, "")) for text in interests]).delete()


def forget_unused_phrases() -> None:
    """Whatever no reader, watch or topic has any more, however it came to be dropped."""
    unused = dict(Phrase.objects.values_list("title", "pk").filter(abstract=""))
    for interests in Subscriber.objects.values_list("interests", flat=True).iterator():
        for text in interests:
            unused.pop(text, None)
    watched = Followed.objects.filter(kind=Followed.Kind.INTEREST).values_list("text", flat=True)
    for text in (*watched, *Topic.objects.values_list("name", flat=True)):
        unused.pop(text, None)
    ids = list(unused.values())
    for start in range(0, len(ids), BATCH):
        Phrase.objects.filter(pk__in=ids[start : start + BATCH]).delete()


def _fingerprint(text: Text) -> str:
    return hashlib.sha256("\n".join(text).encode()).hexdigest()
