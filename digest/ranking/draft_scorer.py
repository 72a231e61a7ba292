"""How close each candidate is to a draft: half by meaning, and half by words."""

from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from digest.ranking.candidates import Candidates
from digest.ranking.documents import Corpus
from digest.ranking.drafts import as_document, draft_vector
from digest.ranking.encoder import Encoder
from digest.ranking.features import featurise


class DraftScorer:
    def __init__(self, candidates: Candidates, corpus: Corpus) -> None:
        self.candidates = candidates
        self.vectors = corpus.vectors.astype(np.float32)

    def scores(self, draft: str, encoder: Encoder) -> NDArray[np.float32]:
        candidates = self.candidates
        vector = draft_vector(draft, encoder)[: self.vectors.shape[1]]
        corpus = Corpus([as_document(draft)], vector[None].astype(np.float16))
        first = torch.zeros(1, dtype=torch.int64, device=candidates.device)
        own = featurise(corpus, candidates.space, candidates.method, candidates.device)[first[None]]
        own = replace(own, meaning=own.meaning * 0, ordinariness=own.ordinariness * 0)
        alone = torch.ones(1, 1, 1, device=candidates.device)
        by_words: NDArray[np.float32] = candidates.scorer.score(own, alone, first, first)[0].cpu().numpy()
        if not candidates.space.has_meaning:
            return by_words
        return np.asarray((self.vectors @ vector + by_words / (1 - candidates.method.embedding_share)) / 2, np.float32)
