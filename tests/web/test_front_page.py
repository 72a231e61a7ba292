from digest.papers.models import Paper, SourceState


def test_a_new_site_says_that_papers_are_on_their_way(db, client):
    page = client.get("/").text
    assert "Papers are on their way" in page
    assert "Get trending papers in your email inbox!" in page


def test_a_source_that_cannot_be_reached_is_named_without_its_error(db, client):
    SourceState.objects.create(name="arxiv", error="no answer from http://internal")
    page = client.get("/").text
    assert "arXiv cannot be reached" in page
    assert "internal" not in page


def test_a_day_lists_its_papers_by_votes(sample_papers, client, django_assert_num_queries):
    top = Paper.objects.filter(listed_on="2026-03-24").order_by("-upvotes")[0]
    with django_assert_num_queries(9):
        page = client.get("/?date=2026-03-24").text
    assert page.partition("<article")[2].index(top.title) < 200
    assert "?date=2026-03-23" in page
    assert "?date=2026-03-25" in page
    assert page.count("Fictional sample") == page.count("<article") == 27


def test_odd_addresses_get_a_page_not_a_crash(sample_papers, client):
    paths = ("/?date=0001-01-01", "/?date=9999-12-31&page=x", "/?page=" + "9" * 50, "/?date=soon")
    assert [client.get(path).status_code for path in paths] == [200, 200, 200, 404]


def test_titles_stay_text(sample_papers, client):
    Paper.objects.update(title="<script>alert(1)</script>")
    assert "<script>alert" not in client.get("/").text
