import numpy as np
import pytest
import torch

from digest.errors import OperatorError
from digest.feedback.models import Vote
from digest.feedback.votes import record_vote
from digest.jobs.monitoring.status import collect_status
from digest.papers.catalogue import why_not_ready
from digest.papers.embedding import corpus_of, embed_all_papers, embed_next_papers, embed_rows, process_encoder
from digest.papers.models import FittedSpace, Paper
from digest.papers.store import Stored, store_records
from digest.ranking.encoder import DEFAULT_MODEL, choose_device
from digest.recommend import stored_space
from digest.sources.records import Attention, PaperRecord
from digest.told.models import Edition
from tests.support import NOW
from tests.support.factories import latest_picks, make_paper, make_reader, send_digests


def test_each_paper_is_embedded_once(db, settings, encoder):
    settings.DIGEST_MODEL = DEFAULT_MODEL
    paper = make_paper("2603.00001", "Galaxies", "They form.")
    assert np.allclose(corpus_of([paper]).vectors, encoder.encode(["Galaxies. They form."]), atol=1e-3)
    revised = make_paper("2603.00001", "Galaxies, revised", "They form.", version=2)
    assert (bytes(revised.vector), embed_next_papers()) == (bytes(paper.vector), 0)


def test_a_new_model_replaces_every_vector_before_any_digest(sample_papers, settings, encoder):
    reader = make_reader()
    record_vote(reader.pk, Paper.objects.get(key="sample-31"), liked=True)
    settings.DIGEST_MODEL = DEFAULT_MODEL
    assert send_digests().waiting_because == "80 new papers are not embedded yet"
    embed_all_papers()
    send_digests()
    assert {row.vector_model for row in [*Paper.objects.all(), *Vote.objects.all()]} == {DEFAULT_MODEL}
    assert {pick.paper.categories[0] for pick in latest_picks(reader)} == {"astro-ph.GA", "quant-ph"}


def test_a_model_that_cannot_be_loaded_delays_digests_visibly(sample_papers, settings, tmp_path):
    make_reader()
    settings.DIGEST_MODEL = str(tmp_path)
    with pytest.raises(OperatorError, match="could not be loaded"):
        embed_next_papers()
    assert send_digests().waiting_because == why_not_ready() != ""
    assert not Edition.objects.exists()
    assert "could not be loaded" in collect_status()["problems"][0]


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_asking_for_a_gpu_that_is_not_there_is_a_clear_error():
    assert choose_device("auto") == "cpu"
    with pytest.raises(OperatorError, match="DIGEST_DEVICE is cuda, but"):
        choose_device("cuda")


def test_the_space_is_fitted_once_until_the_papers_change(sample_papers):
    def space_id():
        stored_space.load_space(stored_space.catalogue_fingerprint())
        return FittedSpace.objects.get().pk

    make_paper("2603.00001", "A paper", attention=Attention(NOW.date(), 1))
    first = space_id()
    make_paper("2603.00001", "A paper", attention=Attention(NOW.date(), 99))
    assert space_id() == first
    make_paper("2603.00002", "Another paper")
    assert space_id() != first


def test_an_abstract_that_comes_while_the_title_is_embedded_is_embedded_too(db, clock):
    store_records([PaperRecord("late", "On Knots")], Stored())
    read_before = Paper.objects.get()
    store_records([PaperRecord("late", "On Knots", "We tie them.")], Stored())
    embed_rows([read_before], process_encoder())
    assert embed_next_papers() == 1
