import random
from datetime import date

import numpy as np
import pytest

from digest.papers import meaning_index, search, word_index
from digest.papers.id_sets import IdSet
from digest.papers.models import NEVER_LISTED, Paper
from digest.papers.search import Query
from digest.papers.search_filters import FilterError, Filters, read_filters
from digest.papers.store import Stored, store_records
from digest.recommend.readings import read_search
from digest.sources.records import PaperRecord
from digest.text.queries import Words


def store(*papers):
    """Each is a title, its categories, and any other fields. They are stored in this order."""
    for number, (title, categories, fields) in enumerate(papers):
        record = PaperRecord(f"paper-{number}", title, "On knots.", categories=categories, authors=("Ada Lovelace",))
        store_records([record], Stored())
        Paper.objects.filter(key=record.id).update(**{"listed_on": date(2026, 1, 5)} | fields)


def titles_within(**filters):
    passing = read_filters(**filters).papers()
    return [paper.title for paper in Paper.objects.order_by("pk") if paper.pk in passing]


def test_every_kind_of_search_is_filtered_before_it_is_cut_short(db, clock, monkeypatch):
    monkeypatch.setattr(search, "MAX_RESULTS", 2)
    monkeypatch.setattr(word_index, "MOST_READ", 2)
    old = {"listed_on": date(2024, 3, 9), "code_url": "https://example.org/code"}
    store(("Old knots", ("cs.RO", "math.GT"), old), *((f"New knots {n}", ("math.GT",), {}) for n in range(4)))
    wanted = Paper.objects.get(title="Old knots").pk
    for text in ("knots", '"on knots"', "Ada Lovelace", "math.GT", "au:Lovelace knot*"):
        assert wanted not in search.search(Query(text), read=read_search).ids
        for typed in ({"until": "2024"}, {"field": "Robotics"}, {"field": "cs.ro"}, {"with_code": True}):
            assert search.search(Query(text), read=read_search, filters=read_filters(**typed)).ids == [wanted], text


def test_a_name_stays_a_name_and_a_title_stays_known_when_filtered_out(db, clock):
    store(("Some knots of the sea", (), {}))
    nothing = read_filters(with_code=True)
    by_name, by_title = (search.search(Query(q), filters=nothing) for q in ("Ada Lovelace", "Some knots of the sea"))
    assert (by_name.ids, by_name.is_author, by_name.lacks_title) == ([], True, False)
    assert (by_title.ids, by_title.lacks_title) == ([], False)


def test_a_field_holds_what_its_topics_list_from_any_source(db, clock):
    store(
        ("arXiv", ("q-bio.NC",), {}),
        ("bioRxiv", ("biorxiv.neuroscience",), {}),
        ("A journal that was given a category", ("q-bio.NC", "journal"), {}),
        ("MRI without a category", ("pubmed",), {}),
        ("Stars", ("astro-ph.SR",), {}),
    )
    everything = [paper.title for paper in Paper.objects.order_by("pk")]
    assert titles_within(field="neuroscience") == everything[:3]
    assert titles_within(field="Life sciences, engineering and economics") == everything[:4]
    assert titles_within(field="biorxiv.neuroscience") == ["bioRxiv"]
    assert titles_within(field="Astronomy", since="2026", with_code=False) == ["Stars"]


def test_a_date_is_a_year_a_month_or_a_day_and_is_the_one_on_the_card(db, clock):
    unlisted = {"listed_on": NEVER_LISTED, "published": date(2024, 3, 1)}
    store(("Leap", (), {"listed_on": date(2024, 2, 29)}), ("Unlisted", (), unlisted), ("New", (), {}))
    assert titles_within(until="2024-02") == titles_within(since="2024/2/29", until="2024-02-29") == ["Leap"]
    assert titles_within(since="2024-03") == ["Unlisted", "New"]
    assert titles_within(since="2024", until="2024") == ["Leap", "Unlisted"]
    assert read_filters().papers() is None


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"since": "2025-13"}, "cannot read “2025-13” as a date"),
        ({"until": "2025-02-30"}, "such as 2025, 2025-03 or 2025-03-14"),
        ({"since": "03/04/2025"}, "can be read in two ways"),
        ({"since": "0001"}, "cannot read"),
        ({"since": "March"}, "cannot read"),
        ({"since": "2025-06", "until": "2024"}, "wrong way round: 2025-06 comes after 2024"),
        ({"field": "Robotcs"}, "Did you mean “Robotics”"),
        ({"field": "xx.YY"}, "no field called “xx.YY”"),
    ],
)
def test_a_typo_is_named(db, typed, message):
    with pytest.raises(FilterError, match=message):
        read_filters(**typed)


@pytest.mark.parametrize(
    ("spellings", "first", "last"),
    [
        (("2026-12", "12/2026", "Dec 2026", "december, 2026", "2026 Dec"), date(2026, 12, 1), date(2026, 12, 31)),
        (("2026.3.21", "21 Mar 2026", "March 21st, 2026", "21.03.2026", "3/21/2026"), *[date(2026, 3, 21)] * 2),
    ],
)
def test_a_date_is_read_as_people_spell_it(spellings, first, last):
    assert {read_filters(text, text) for text in spellings} == {Filters(first, last)}


def test_any_text_is_a_filter_or_is_refused(db):
    chance = random.Random(0)
    parts = ["2024", "0", "9999", "12", "31", "-", "/", ".", " ", "cs", "*", '"', "\x00", "٣", "_"]
    outcomes = set()
    for _ in range(300):
        text = "".join(chance.choices(parts, k=chance.randint(1, 4)))
        try:
            outcomes.add(type(read_filters(**{chance.choice(["since", "until", "field"]): text}).papers()))
        except FilterError:
            outcomes.add(FilterError)
    assert outcomes >= {IdSet, FilterError}


def test_the_word_index_gives_just_the_ids_of_a_set(db, clock):
    store(*((f"Knots {n}", (), {}) for n in range(6)))
    # A reworded paper waits to be indexed again.
    Paper.objects.filter(title__in=["Knots 2", "Knots 3"]).update(abstract="On ropes.")
    assert word_index.count_waiting() == 2
    ids = list(Paper.objects.order_by("-pk").values_list("pk", flat=True))
    for chosen in ([], ids[:1], ids[-1:], ids[1::2], ids):
        assert word_index.select(Words("knots"), 9, among=IdSet.of(chosen)) == chosen
    assert word_index.select(Words("knots"), 9, after=ids[2], among=IdSet.of(ids[1:])) == [ids[1]]


@pytest.mark.parametrize("near_by_signs", [10, 5_000])
def test_the_nearest_vectors_are_sought_among_the_wanted_alone(monkeypatch, near_by_signs):
    monkeypatch.setattr(meaning_index, "NEAR_BY_SIGNS", near_by_signs)
    monkeypatch.setattr(meaning_index, "BLOCK", 16)
    vectors = np.random.default_rng(0).normal(size=(1_000, 64)) + 1
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    index = meaning_index.MeaningIndex("model")
    for pk, vector in enumerate(vectors.astype(np.float16)):
        index._add(pk, vector)
    farthest = np.argsort(vectors @ vectors[0])[:5].tolist()
    assert set(index.near(vectors[0], among=IdSet.of(farthest)).nearest(10, 0.01)) == set(farthest)
