"""Sort each reader's likes into interests, by average-linkage clustering of a whole batch at once."""

import torch
from torch import Tensor

from digest.ranking.parameters import Method

# Lighter groups are strays, not interests. One fresh vote is heavier than this.
LIGHTEST_INTEREST = 2.5


def cluster_likes(similarity: Tensor, weights: Tensor, method: Method) -> Tensor:
    """Return for readers × votes the first vote of each one's cluster. What is no like stands alone."""
    return _cluster(similarity, weights > 0, method.kinship)


def number_clusters(cluster: Tensor, weights: Tensor, method: Method) -> Tensor:
    """Return for readers × votes the number of each like's interest, heaviest first; -1 for what is no like."""
    is_like = weights > 0
    mass = torch.zeros_like(weights).scatter_add_(1, cluster, weights * is_like)
    heaviest, order = mass.sort(dim=1, descending=True, stable=True)
    places = torch.arange(weights.shape[1], device=weights.device)
    # Strays join the heaviest interest.
    number = places * ((heaviest >= LIGHTEST_INTEREST) & (places < method.max_liked_interests))
    return torch.empty_like(order).scatter_(1, order, number).gather(1, cluster).masked_fill(~is_like, -1)


def _cluster(similarity: Tensor, is_member: Tensor, kinship: float) -> Tensor:
    """Return the first member of each one's cluster. A round merges all clusters that are each other's nearest."""
    readers, count = is_member.shape
    places = torch.arange(count, device=similarity.device)
    cluster = places.expand(readers, count)
    sizes = is_member.float()
    totals = similarity * sizes[:, :, None] * sizes[:, None, :]
    for _ in range(count):
        pairs = sizes[:, :, None] * sizes[:, None, :]
        # Rounding could otherwise leave three clusters each nearest to the next, and none merged.
        means = ((totals + totals.mT) / (2 * pairs)).masked_fill((pairs == 0) | (places[:, None] == places), -1)
        closeness, nearest = means.max(2)
        merges = (nearest.gather(1, nearest) == places) & (closeness > kinship) & (nearest < places)
        if not merges.any():
            break
        target = torch.where(merges, nearest, places)
        moves = (target[:, None, :] == places[:, None]).float()
        totals = moves @ totals @ moves.mT
        sizes = (moves @ sizes[:, :, None])[:, :, 0]
        cluster = target.gather(1, cluster)
    return cluster
