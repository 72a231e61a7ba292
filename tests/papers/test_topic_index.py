import json

from digest.ranking.mentions import MentionIndex

from accounts.models import Topic
from digest.papers import topic_index
from digest.papers.models import Filing
from digest.ranking.documents import Document
from tests.support.factories import make_paper


def filed_under(name):
    return sorted(Filing.objects.filter(topic__name=name).values_list("paper__title", flat=True))


def refile():
    while topic_index.refile_next():
        pass


def test_a_paper_needs_a_category_and_a_keyword_where_the_topic_has_both(db):
    make_paper("1", "Pruning networks", categories=("cs.LG",))
    make_paper("2", "Pruning trees", categories=("math.CO",))
    make_paper("3", "Pruning, known only from Hugging Face")
    make_paper("4", "Other networks", categories=("cs.LG",))
    assert filed_under("Efficient machine learning") == ["Pruning networks", "Pruning, known only from Hugging Face"]
    make_paper("3", "Pruning hedges", categories=("math.CO",), version=1)
    assert filed_under("Combinatorics") == ["Pruning hedges", "Pruning trees"]
    assert filed_under("Efficient machine learning") == ["Pruning networks"]


def test_stored_papers_follow_a_topic_that_is_added_or_edited_even_midway(db, monkeypatch):
    monkeypatch.setattr(topic_index, "BATCH", 2)
    for number, title in enumerate(["Walruses", "Knots", "A walrus", "Seals", "More walruses"]):
        make_paper(str(number), title)
    refile()
    topic = Topic.objects.create(name="Walrus", field="Animals", description="tusks")
    refile()
    assert filed_under("Walrus") == ["A walrus", "More walruses", "Walruses"]
    Topic.objects.filter(pk=topic.pk).update(keywords="seal")
    topic_index.refile_next()
    Topic.objects.filter(pk=topic.pk).update(keywords="knot; more")
    refile()
    assert filed_under("Walrus") == ["Knots", "More walruses"]


def test_the_curated_topics_reach_every_archive_of_arxiv_and_name_only_real_categories(db, shared):
    taxonomy = json.loads((shared / "data/papers/arxiv-taxonomy.json").read_text())
    active = [one for one in taxonomy["categories"] if one["is_active"]]
    index = MentionIndex([Document("", categories=[one["id"]]) for one in active])
    named = {name for topic in Topic.objects.all() for name in topic.categories.split(", ")}
    assert [name for name in named if not index.in_category(name) and "rxiv." not in name] == []
    reached = {active[row]["in_archive"] for name in named for row in index.in_category(name)}
    assert reached == {one["in_archive"] for one in active}
