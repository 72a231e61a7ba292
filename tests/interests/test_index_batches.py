import numpy as np
import pytest

from digest.interests import paper_index
from digest.interests.words import stems_of
from digest.ranking.documents import Corpus, Document


@pytest.mark.parametrize("batch", [1, 2, 100])
def test_counts_are_the_same_however_many_papers_are_indexed_at_a_time(batch, monkeypatch):
    monkeypatch.setattr(paper_index, "BATCH", batch)
    documents = [Document("Sea ice", "Ice at sea."), Document("The", ""), Document("Knots", "Sea ice, and sea ice.")]
    index = paper_index.PaperIndex(Corpus(documents, np.zeros((3, 0), np.float16)))
    assert index.counts(stems_of("sea ice")).tolist() == [[1, 0, 0], [0, 0, 2]]
    assert index.counts(stems_of("ice")).tolist() == [[1, 0, 0], [1, 0, 2]]
