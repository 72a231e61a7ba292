"""Find candidates that say nearly the same thing, once for all readers."""

import numpy as np
import scipy.sparse
import torch
from scipy.sparse.csgraph import connected_components
from sklearn.preprocessing import normalize
from torch import Tensor

from digest.ranking.features import Features

# The heaviest terms are rare, so comparing all pairs on them stays sparse.
COMPARED_TERMS = 48
NEAR_DUPLICATE = 0.6
BATCH = 100


def duplicate_groups(candidates: Features, term_count: int) -> Tensor:
    """Return a number for each candidate, which near-duplicates share."""
    terms, weights = (part[:, :COMPARED_TERMS].cpu().numpy() for part in (candidates.terms, candidates.weights))
    starts = np.arange(len(terms) + 1) * COMPARED_TERMS
    rows = scipy.sparse.csr_matrix((weights.flatten(), terms.flatten(), starts), (len(terms), term_count))
    rows.eliminate_zeros()
    rows = normalize(rows)
    columns = rows.T.tocsr()
    links = [rows[start : start + BATCH] @ columns > NEAR_DUPLICATE for start in range(0, len(terms), BATCH)]
    _, groups = connected_components(scipy.sparse.vstack(links), directed=False)
    return torch.from_numpy(groups).long().to(candidates.terms.device)
