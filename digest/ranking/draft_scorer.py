"""How close each candidate is to a draft: half by meaning, and half by words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from digest.ranking.candidates import Candidates
from digest.ranking.documents import Corpus
from digest.ranking.drafts import Draft, as_document
from digest.ranking.features import featurise


class DraftScorer:
    def __init__(self, candidates: Candidates, corpus: Corpus) -> None:
        self.candidates = candidates
        self.vectors = corpus.vectors.astype(np.float32)

    def scores(self, drafts: Sequence[Draft]) -> NDArray[np.float32]:
        """A row for each draft."""
        candidates = self.candidates
        vectors = np.stack([draft.vector[: self.vectors.shape[1]] for draft in drafts])
        corpus = Corpus([as_document(draft.text) for draft in drafts], vectors.astype(np.float16))
        rows = torch.arange(len(drafts), device=candidates.device)
        own = featurise(corpus, candidates.space, candidates.method, candidates.device)[rows[:, None]]
        own = replace(own, meaning=own.meaning * 0, ordinariness=own.ordinariness * 0)
        alone = torch.ones(len(drafts), 1, 1, device=candidates.device)
        by_words: NDArray[np.float32] = candidates.scorer.score(own, alone, rows, rows * 0).cpu().numpy()
        if not candidates.space.has_meaning:
            return by_words
        by_meaning = vectors @ self.vectors.T
        return np.asarray((by_meaning + by_words / (1 - candidates.method.embedding_share)) / 2, np.float32)
