import pytest

from accounts.models import Topic
from digest.papers.configured_sources import current_choice, describe_sources, enabled_sources, offered_topics
from digest.papers.models import JournalFeed
from digest.sources.arxiv_sets import archives_in
from tests.support.factories import make_reader
from tests.support.pages import press, texts

PAGE = "/admin/sources/"


def save(client, page=None, **ticked):
    return " ".join(texts(press(client, page or client.get(PAGE), "Save", **ticked), ".messagelist li"))


def test_sources_and_fields_are_chosen_on_the_page(admin_client):
    said = save(admin_client, sources=["arxiv", "biorxiv"], arxiv_sets=["math", "physics:quant-ph"])
    assert said == "Papers now come from arXiv (Mathematics and Quantum Physics) and bioRxiv."
    assert current_choice() == (["arxiv", "biorxiv"], ["math", "physics:quant-ph"])
    assert save(admin_client).startswith("Nothing has changed.")
    save(admin_client, sources=[], arxiv_sets=[])
    assert current_choice() == ([], [])


def test_a_setting_wins_and_the_choice_returns_without_it(admin_client, settings):
    save(admin_client, sources=["medrxiv"], arxiv_sets=["math"])
    old_tab = admin_client.get(PAGE)
    settings.ARE_SOURCES_SET, settings.DIGEST_SOURCES, settings.ARXIV_SETS = True, ["arxiv"], ["cs:cs:AI"]
    assert "The setting DIGEST_SOURCES decides this" in admin_client.get(PAGE).text
    save(admin_client, old_tab, sources=["hf"], arxiv_sets=["stat"])
    assert current_choice() == (["arxiv"], ["cs:cs:AI"])
    settings.ARE_SOURCES_SET, settings.ARXIV_SETS = False, []
    assert current_choice() == (["medrxiv"], ["math"])


def test_an_old_tab_takes_nothing_back(admin_client):
    old_tab = admin_client.get(PAGE)
    save(admin_client, sources=["arxiv", "biorxiv"], arxiv_sets=["math"])
    save(admin_client, old_tab, sources=["hf", "arxiv", "medrxiv"])
    assert current_choice() == (["arxiv", "biorxiv", "medrxiv"], ["math"])


def test_an_unknown_choice_saves_nothing(admin_client):
    assert "Select a valid choice" in admin_client.post(PAGE, {"sources": "arvix"}).text
    assert enabled_sources() == ["hf", "arxiv"]


def test_topics_outside_the_fields_are_not_offered_and_their_readers_are_counted(admin_client):
    stars = Topic.objects.create(name="Sample stars", categories="astro-ph.SR")
    mixed = Topic.objects.create(name="Sample mixture", categories="astro-ph.SR, math.AG")
    vision = Topic.objects.create(name="Sample vision", categories="cs.CV")
    make_reader().topics.add(stars, mixed)
    assert "Few or no papers will now come for Sample stars, chosen by 1 reader." in save(
        admin_client, arxiv_sets=["math"]
    )
    assert set(offered_topics().filter(name__startswith="Sample")) == {mixed, vision}
    JournalFeed.objects.create(name="Sample journal", url="https://example.org/feed")
    assert stars in offered_topics()


@pytest.mark.parametrize(
    ("name", "archives"),
    [
        ("cs:cs:AI", ["cs"]),
        ("math", ["math"]),
        ("physics:math-ph", ["math-ph"]),
        ("physics:physics:optics", ["physics"]),
    ],
)
def test_the_archives_of_a_set(name, archives):
    assert archives_in(name) == archives


def test_the_group_of_physics_holds_all_its_archives():
    assert {"astro-ph", "hep-th", "physics"} < set(archives_in("physics"))


def test_the_setting_takes_categories_as_people_write_them(db, settings):
    settings.ARXIV_SETS = ["quant-ph", "CS.lg", "physics.optics", "math", "physics:hep-th", "qant-ph"]
    sets = ["physics:quant-ph", "cs:cs:LG", "physics:physics:optics", "math", "physics:hep-th", "qant-ph"]
    assert current_choice().arxiv_sets == sets
    fields = "Quantum Physics, Machine Learning, Optics, Mathematics, High Energy Physics - Theory and qant-ph"
    assert describe_sources() == f"Hugging Face and arXiv ({fields})"


def test_a_site_without_arxiv_neither_offers_its_topics_nor_promises_its_papers(admin_client, client):
    stars = Topic.objects.create(name="Sample stars", categories="astro-ph.SR")
    save(admin_client, sources=["medrxiv"])
    assert stars not in offered_topics()
    assert "New papers from medRxiv, picked" in client.get("/").text
