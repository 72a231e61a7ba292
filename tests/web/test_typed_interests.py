"""One reading of typed text, wherever it is typed, and the digests that come of it."""

import json
import re
from datetime import timedelta

from accounts.models import Subscriber
from digest.demo.sample_papers import SAMPLES
from digest.editions.picking import picks_now
from digest.editions.sections import counts_of
from digest.feedback.models import Phrase
from digest.membership.list_import import import_list
from digest.membership.models import Confirmation
from digest.membership.personal_data import erase
from digest.recommend.pool_cache import warm_up
from digest.sources.records import Attention
from tests.support import NOW
from tests.support.factories import latest_picks, make_paper, make_reader, send_digests
from tests.support.pages import texts, titles

SENTENCE = "How black holes formed, grew, and shaped their host galaxies."
HTMX = {"HX-Request": "true"}


def test_the_preview_shows_the_reading_and_the_form_keeps_the_readers_words(sample_papers, client):
    typed = f"vidoe generation, not audio\n{SENTENCE}"
    for page in (
        client.post("/preview", {"interests": typed}, headers=HTMX),
        client.post("/preview", {"interests": typed}),
    ):
        first, second = texts(page, ".reading")
        assert re.match(r"Read as: video generation · without: audio · \d papers last week We read “vidoe”", first)
        assert second.startswith(f"Read as: {SENTENCE[:-1]} · ")
    client.post("/subscribe", {"email": "ada@example.org", "interests": typed})
    assert Confirmation.objects.get().choices["interests"] == typed.splitlines()


def test_another_language_is_answered_with_what_would_help(sample_papers, client):
    page = client.post("/preview", {"interests": "ondas gravitacionales"}, headers=HTMX)
    assert "Please write it in English" in page.text
    assert "broader" not in page.text


def test_settings_show_the_reading_as_it_is_typed_and_save_nothing_until_asked(reader, client):
    page = client.post("/me/settings/readings", {"interests": "<b>knots, math.NT"}, headers=HTMX)
    assert texts(page, ".reading") == [
        "Read as: <b>knots · no papers last week",
        "Read as: the field Number Theory (math.NT) · 10 papers last week",
    ]
    assert "1,000 characters at most" in client.post("/me/settings/readings", {"interests": "x" * 1_001}).text
    assert Subscriber.objects.get().interests == ["galaxy formation"]
    client.post("/me/settings", {"interests": "galaxy formation", "is_compact": "on"})
    assert Subscriber.objects.get().is_compact
    client.post("/me/settings", {"interests": "galaxy formation"})
    assert not Subscriber.objects.get().is_compact


def test_search_reads_a_subject_the_same_way(sample_papers, client):
    warm_up()
    page = client.get("/search", {"q": "vidoe generation -audio"})
    assert texts(page, ".reading")[0].startswith("Read as: video generation · without: audio")
    assert len(titles(page)) > 3
    assert not any("Audio" in title for title in titles(page))
    assert len(titles(client.get("/search", {"q": "math.NT"}))) == 10
    assert titles(client.get("/search", {"q": "vidoe", "exact": 1})) == []


def test_an_import_reads_a_cell_the_same_way(db, tmp_path):
    (tmp_path / "list.csv").write_text(f'email,interests\nada@example.org,"knots, Robotics|{SENTENCE}"\n')
    import_list(tmp_path / "list.csv", confirmed=True)
    reader = Subscriber.objects.get()
    assert reader.interests == ["knots", SENTENCE]
    assert [topic.name for topic in reader.topics.all()] == ["Robotics"]


def test_rank_reads_typed_text_and_prints_only_a_digest(site):
    readers = [{"id": "a", "typed": "math.NT, not primes"}, {"id": "b", "typed": "Icelandic poetry"}]
    files = (
        "--library",
        SAMPLES,
        "--candidates",
        SAMPLES,
        "--readers",
        site.write("r", "\n".join(map(json.dumps, readers))),
    )
    numbers, poetry = (json.loads(line)["papers"] for line in site.run("rank", *files, "--digest").splitlines())
    assert set(numbers) == {f"sample-{number}" for number in (62, 63, 65, 66, 67, 68, 69)}
    assert poetry == []


def test_a_stored_interest_keeps_its_words_and_its_section(sample_papers, mailoutbox):
    reader = make_reader(interests=["galaxies, haloes and winds", "vidoe generation", "not audio"], trending_dial=0)
    send_digests()
    assert {pick.because_of for pick in latest_picks(reader)} == set(reader.interests[:2])
    assert not any("Audio" in pick.paper.title for pick in latest_picks(reader))
    assert Phrase.objects.get(title="vidoe generation").read_as == "video generation"
    erase(reader)
    assert not Phrase.objects.exists()


def test_the_link_to_more_leads_to_the_rest_that_the_digest_counted(sample_papers, client, mailoutbox, clock):
    reader = make_reader(interests=["math.NT", "Icelandic poetry"], papers_per_digest=3)
    send_digests()
    counts = [(one.name, one.new) for one in counts_of(reader.editions.get())]
    assert counts == [("math.NT", 10), ("Icelandic poetry", 0)]
    link = re.search(r"7 more: (\S+)", mailoutbox[0].body)[1]
    clock.shift(timedelta(days=3))
    make_paper("2603.00001", "Later primes", categories=("math.NT",))
    warm_up()
    rest = titles(client.get(link))
    assert len(rest) == 7
    assert not {"Later primes", *(pick.paper.title for pick in latest_picks(reader))} & set(rest)
    assert client.get(f"{link[:-1]}2").status_code == 404
    clock.shift(timedelta(days=40))
    assert "search all papers for it" in client.get(link).text


def test_no_interest_starves_where_places_are_too_few(db, clock, mailoutbox):
    subjects = "walruses lichens glaciers sonnets tariffs enamel compilers tides knots falcons violins looms".split()
    reader = make_reader(interests=subjects)
    served = []
    for week in range(2):
        for subject in subjects:
            make_paper(f"{subject}-{week}", f"{subject} {week}{subject[:3]}", f"On {subject} and more {subject}.")
        send_digests()
        served.append({pick.because_of for pick in latest_picks(reader)})
        clock.shift(timedelta(days=7))
    assert list(map(len, served)) == [10, 10]
    assert served[0] | served[1] == set(subjects)


def test_a_trending_place_goes_to_nothing_that_is_off_the_readers_subject(sample_papers):
    make_paper(
        "2603.00001", "Counting Sheep in Photographs", categories=("cs.CV",), attention=Attention(NOW.date(), 900)
    )
    picks = picks_now(make_reader(interests=["video generation"], trending_dial=50, papers_per_digest=4))
    trending = [pick.paper for pick in picks if pick.reason == "trending"]
    assert trending
    assert all("video" in paper.document.text.lower() for paper in trending)
