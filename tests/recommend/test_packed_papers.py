import pytest
from django.forms import model_to_dict

from digest.papers.embedding import corpus_of, stored_corpus
from digest.papers.models import Paper
from digest.recommend import Profile, recommend
from digest.recommend.packed_papers import PackedPapers

pytestmark = pytest.mark.usefixtures("with_model", "sample_papers")


def values_of(paper):
    values = {field.attname: getattr(paper, field.attname) for field in Paper._meta.concrete_fields}
    return values | {"vector": bytes(paper.vector)}


def test_every_field_comes_back_without_a_query(django_assert_num_queries):
    stored = Paper.objects.order_by("pk")
    first, second = stored.values_list("pk", flat=True)[:2]
    stored.filter(pk=first).update(title="Ångström’s 🪢", family_names=["van Doe"], imprint={"volume": "3"})
    stored.filter(pk=second).update(abstract="", authors=[], family_names=[])
    papers = list(stored)
    with django_assert_num_queries(0):
        packed = PackedPapers(iter(papers))
        assert list(map(values_of, packed)) == list(map(values_of, papers))
        assert (packed[-1], packed[1:3]) == (papers[-1], papers[1:3])
    for corpus in (packed.corpus, stored_corpus(stored)):
        some, expected = corpus.take([2, 0, 1]), corpus_of(papers).take([2, 0, 1])
        assert list(some.documents) == expected.documents
        assert (some.vectors == expected.vectors).all()


def test_a_ranking_of_all_papers_unpacks_only_those_that_are_read(monkeypatch):
    profile = Profile(interests=["galaxy formation"])
    best = recommend([profile], rank_all=True)[0][0].paper
    stored = Paper.objects.get(pk=best.pk)
    assert isinstance(best, Paper)
    assert model_to_dict(best) == model_to_dict(stored)
    monkeypatch.setattr(PackedPapers, "unpack", lambda *_: pytest.fail("a paper was unpacked"))
    [ranked] = recommend([profile], rank_all=True)
    assert [one.paper == stored for one in ranked] == [True] + [False] * (len(ranked) - 1)
