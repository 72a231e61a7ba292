from functools import partial
from importlib import import_module

import pytest
from django.apps import apps

from accounts.access import key_of
from accounts.tokens import Purpose
from digest.feedback.models import Vote
from digest.feedback.votes import record_vote
from digest.library import reading_uploads, uploads
from digest.library.models import Upload
from digest.library.reading_uploads import read_next_batch, read_to_the_end
from digest.library.uploads import accept_file, accept_upload, remove_upload
from digest.papers.models import Paper
from digest.ranking.packed_readers import MAX_VOTES
from digest.recommend import Profile
from digest.recommend.tastes import tastes_of
from digest.references.entries import UnreadableLibraryError
from digest.sources import arxiv
from tests.support.factories import latest_picks, make_paper, make_reader, send_digests
from tests.support.web_server import Reply

FEED = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>http://arxiv.org/abs/2001.00001v1</id>
<title>From $\\alpha$rXiv</title><summary>Found.</summary><published>2020-01-02T00:00:00Z</published></entry></feed>"""


@pytest.fixture
def reader(db, clock, settings, source_server, monkeypatch):
    monkeypatch.setattr(arxiv, "SECONDS_BETWEEN_REQUESTS", 0)
    settings.ARXIV_API_URL = source_server.url
    source_server.script(FEED)
    return make_reader(interests=[])


def add(reader, text):
    upload = accept_upload(reader, "list", text.encode())
    read_to_the_end(upload, lambda _: None)
    return upload


@pytest.mark.parametrize(
    ("name", "entries"),
    {
        "zotero.bib": 232,
        "zotero.csv": 217,
        "zotero.ris": 5,
        "csl.json": 134,
        "google-scholar.bib": 47,
        "dblp.bib": 118,
    }.items(),
)
def test_real_libraries_are_read_whole(reader, shared, name, entries):
    upload = accept_file(reader, shared / "data/libraries" / name)
    read_to_the_end(upload, lambda _: None)
    assert (upload.total, upload.added + upload.repeated, upload.problems) == (entries, entries, [])
    titles = list(reader.labels.values_list("title", flat=True))
    assert len(titles) == upload.added > entries / 2
    assert [title for title in titles if set(title) & set("{}\\")] == []
    assert not Paper.objects.exists()


def test_ids_and_titles_are_found_in_the_catalogue_or_at_arxiv(reader, source_server):
    by_id, by_title = make_paper("2603.00001", "By id"), make_paper("2603.00002", "By title", "Known.")
    upload = add(reader, "2603.00001\nBY TITLE.\n2001.00001\n2001.00002\nOnly a title\narxiv.org/abs/2603.00002")
    assert list(reader.labels.order_by("pk").values_list("paper", "title", "abstract")) == [
        *((by_id.pk, "By id", ""), (by_title.pk, "By title", "Known.")),
        *((None, "From αrXiv", "Found."), (None, "Only a title", "")),
    ]
    assert upload.report == "Read 5 of 6 entries: 4 new likes, 1 listed twice or rated before."
    assert upload.problems == ["line 4: arXiv has no paper 2001.00002"]
    assert [request.query["id_list"] for request in source_server.requests] == ["2001.00001,2001.00002"]
    assert Paper.objects.count() == 2


def test_a_namesake_in_the_catalogue_is_not_taken_for_the_readers_paper(reader):
    make_paper("2603.00001", "Deep learning", "Another paper.", authors=("Wei Li",))
    add(reader, "@book{a, title={Deep Learning}, author={Doe, Jo}}")
    assert reader.labels.get().paper is None


def test_when_arxiv_is_down_titles_are_kept_and_it_is_asked_once(reader, source_server, monkeypatch):
    monkeypatch.setattr(reading_uploads, "BATCH", 1)
    source_server.script(Reply("", 429, {"Retry-After": "600"}))
    upload = add(reader, "On Knots arXiv:2001.00001\n2001.00002")
    assert (reader.labels.get().title, len(source_server.requests)) == ("On Knots", 1)
    assert "try again later" in upload.problems[0]


def test_votes_outlast_an_upload_and_its_removal(reader):
    disliked, liked = make_paper("2603.00001", "Disliked"), make_paper("2603.00002", "Liked")
    record_vote(reader.pk, disliked, liked=False)
    upload = add(reader, "Disliked\nLiked\nUnknown")
    record_vote(reader.pk, liked, liked=True)
    remove_upload(reader, upload.pk)
    assert dict(reader.labels.values_list("title", "liked")) == {"Disliked": False, "Liked": True}


def test_a_short_list_does_not_wait_behind_a_long_one(reader, monkeypatch):
    monkeypatch.setattr(reading_uploads, "BATCH", 2)
    accept_upload(reader, "long", b"".join(b"Title %d\n" % number for number in range(20)))
    accept_upload(make_reader("other@example.org"), "short", b"One title")
    for _ in range(4):
        read_next_batch()
    assert list(Upload.objects.order_by("pk").values_list("added", "is_finished")) == [(2, False), (1, True)]


def test_an_upload_removed_midway_leaves_nothing(reader, monkeypatch):
    upload = accept_upload(reader, "list", b"One\nTwo")
    read_next_batch()
    monkeypatch.setattr(reading_uploads, "give_vectors", lambda *_: remove_upload(reader, upload.pk))
    read_next_batch()
    assert (reader.labels.count(), Upload.objects.count()) == (0, 0)


def test_a_readers_uploads_are_limited(reader, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_ENTRIES_A_READER", 2)
    add(reader, "One\nTwo")
    assert "may have 2 papers" in add(reader, "Three").error
    queue = partial(accept_upload, reader, "list", b"Four")
    for _ in range(3):
        queue()
    with pytest.raises(UnreadableLibraryError, match="still being read"):
        queue()


def test_a_library_alone_gives_a_digest(with_model, sample_papers, reader, mailoutbox):
    add(reader, "Galaxy formation in cosmological simulations\nStar formation in dwarf galaxies\nQuenching of galaxies")
    send_digests()
    picks = [pick for pick in latest_picks(reader) if pick.reason == "like"]
    assert len(picks) >= 2
    assert {pick.paper.categories[0].partition(".")[0] for pick in picks} == {"astro-ph"}


def test_a_large_library_does_not_crowd_out_an_old_dislike(reader, clock):
    record_vote(reader.pk, make_paper("2603.00001", "Disliked"), liked=False)
    clock.shift(180 * 86_400)
    add(reader, "\n".join(f"Title {number}" for number in range(300)))
    assert sorted(weight for _, weight in tastes_of([Profile(reader_id=reader.pk)]).tastes[0].votes) == [-0.5] + [1] * (
        MAX_VOTES - 1
    )


def test_an_upload_from_before_likes_were_shared_warns_before_an_earlier_one_goes(reader, client):
    first, second = add(reader, "Shared"), add(reader, "Shared")
    second.items.all().delete()
    import_module("digest.library.migrations.0002_shared_likes").mark_uploads(apps, None)
    client.cookies["reader"] = key_of(reader, Purpose.BROWSER)
    assert "Upload them again first" in client.get(f"/me/library/{first.pk}/remove").text


def test_one_word_that_names_no_stored_paper_is_no_like(reader):
    make_paper("2603.00001", "KNOT: Tying Rope")
    upload = add(reader, "KNOT\nasdf")
    assert (upload.added, upload.problems) == (1, ["line 2: no stored paper is called “asdf”; give its whole title"])


def test_of_a_large_library_only_what_counts_is_embedded_and_it_comes_first(reader):
    words = ["knots", "ropes", "links", "braids", "loops", "nets", "cords", "ties"]
    add(reader, "\n".join(f"On {one} {two} and {three}" for one in words for two in words for three in words))
    embedded = list(Vote.objects.exclude(vector_model="").order_by("pk"))
    assert embedded == list(Vote.objects.order_by("pk")[:MAX_VOTES])
    assert set(tastes_of([Profile(reader_id=reader.pk)]).voted) == set(embedded)
