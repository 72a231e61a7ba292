from digest.papers.embedding import embed_all_papers
from digest.papers.models import Paper
from digest.papers.store import Stored, store_records
from digest.ranking.documents import title_hash
from digest.reading_list.collecting import collect
from digest.reading_list.models import Collected, Collection, Copy, Saved
from digest.sources.records import PaperRecord

ABSTRACTS = {
    "Walrus tusks": "Growth rings in walrus tusks record the diet of each herd.",
    "Prime knots": "We bound the crossing number of prime knots by the span of their Jones polynomial.",
}
PLACES = "Alaska Baffin Chukchi Disko Ellesmere Foxe Greenland Hudson Igloolik Jakobshavn".split()


def papers_on(subject, count, **fields):
    """New papers, each with a title of its own."""
    first = Paper.objects.filter(key__startswith="2603.9").count()
    keys = [f"2603.9{first + number:04}" for number in range(count)]
    places = PLACES[first : first + count]
    pairs = zip(keys, places, strict=True)
    store_records([PaperRecord(key, f"{subject} of {at}", ABSTRACTS[subject], **fields) for key, at in pairs], Stored())
    embed_all_papers()
    return list(Paper.objects.filter(key__in=keys).order_by("key"))


def make_collection(reader, papers=(), name="Thesis"):
    collection = Collection.objects.create(subscriber=reader, name=name)
    collect(reader.pk, papers, [collection.pk])
    return collection


def collect_a_copy(collection, title, abstract, note=""):
    """An imported paper that the catalogue lacks. It has no vector yet."""
    saved = Saved.objects.create(subscriber=collection.subscriber, note=note)
    Collected.objects.create(collection=collection, saved=saved)
    return Copy.objects.create(saved=saved, title=title, title_hash=title_hash(title), abstract=abstract)
