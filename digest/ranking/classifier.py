"""A least-squares classifier for each interest of each reader, fitted for a whole batch at once."""

from dataclasses import dataclass, field, replace

import torch
from torch import Tensor

from digest.ranking.features import Features, shared_columns, similarities
from digest.ranking.like_clusters import cluster_likes, number_clusters
from digest.ranking.like_subjects import subjects_of_likes
from digest.ranking.parameters import Method

# An interest's share of the picks grows with the root of its likes, up to a point. A typed one counts as this many.
LIKES_A_TYPED_INTEREST = 9
MOST_LIKES_COUNTED = 36
# A lone disliked paper is to score minus what it would have scored.
DISLIKE_PUSH = 2


@dataclass(frozen=True)
class Labels:
    """The examples to learn from, as readers × labels: each typed interest with its borrowed likes, then the votes."""

    # Rows of the examples; -1 pads.
    rows: Tensor
    # Negative for a dislike, 0 for padding.
    weights: Tensor
    typed_interests: int
    labels_an_interest: int
    # Readers × typed interests: whether likes may join it, and whether it then drops its borrowed ones.
    takes_likes: Tensor | None = None
    drops_borrowed: Tensor | None = None

    @property
    def first_vote(self) -> int:
        return self.typed_interests * self.labels_an_interest

    def typed_rows(self, reader: Tensor, interest: Tensor) -> Tensor:
        """Return for each pair the interest's own row of the examples, or -1 if it is made of likes."""
        is_typed = interest < self.typed_interests
        return self.rows[reader, interest * self.labels_an_interest * is_typed].masked_fill(~is_typed, -1)

    def distinct_classifiers(self, reader: Tensor, interest: Tensor, has_likes: Tensor) -> tuple[Tensor, Tensor]:
        """Return those of the pairs that must be scored, and which of them stands for each pair.

        Readers who share a topic share its classifier, until a like joins it or a dislike bends it.
        """
        places = torch.arange(len(reader), device=reader.device)
        is_shared = (interest < self.typed_interests) & (self.weights >= 0).all(1)[reader] & ~has_likes
        kinds, same_as = torch.where(is_shared, self.typed_rows(reader, interest), -2 - places).unique(
            return_inverse=True
        )
        return torch.zeros_like(kinds).scatter_reduce_(0, same_as, places, "amax"), same_as


@dataclass(frozen=True)
class Classifiers:
    """The fitted interests. Each scores a paper by the sum, over the labels, of coefficient times similarity."""

    documents: Features
    # Readers × interests × labels.
    coefficients: Tensor
    # Readers × interests: each one's claim on the picks, 0 for padding.
    shares: Tensor
    # Readers × interests: a score divided by this is a cosine.
    lengths: Tensor
    # Readers × interests × labels: 1 where that label is one of the interest's likes.
    likes: Tensor = field(default_factory=Tensor)
    # Readers × interests: the mean similarity among its likes, counting that of a like to itself as 0.
    cohesion: Tensor = field(default_factory=Tensor)

    @property
    def has_likes(self) -> Tensor:
        return self.likes.sum(2) > 0


def fit_classifiers(labels: Labels, examples: Features, method: Method) -> Classifiers:
    documents = examples[labels.rows]
    columns = shared_columns(documents)
    similarity = similarities(documents, columns)
    of_votes = _interests_of_votes(labels, similarity, method)
    labels = _without_replaced_loans(labels, of_votes)
    members = _members(labels, of_votes)
    coefficients = _solve(similarity, members.mT @ members, labels.weights, members.sum(1)[:, :, None]).mT * members
    lengths = ((coefficients @ similarity) * coefficients).sum(2).clamp(min=1e-9).sqrt()
    is_dislike = (labels.weights < 0).float()[:, :, None]
    if is_dislike.any():
        targets = _dislike_targets(similarity @ coefficients.mT, labels.weights, method)
        coefficients += _solve(similarity, is_dislike @ is_dislike.mT, labels.weights, targets).mT
    likes = members.clone()
    likes[:, :, : labels.first_vote] = 0
    mass = (likes @ labels.weights[:, :, None])[:, :, 0]
    mass[:, : labels.typed_interests] += members[:, : labels.typed_interests].amax(2) * LIKES_A_TYPED_INTEREST
    shares = mass.clamp(max=MOST_LIKES_COUNTED).sqrt()
    stressed = _stress_telling_terms(documents, columns, labels, method)
    return Classifiers(stressed, coefficients, shares, lengths, likes, _cohesion(likes, similarity))


def _interests_of_votes(labels: Labels, similarity: Tensor, method: Method) -> Tensor:
    """Return for readers × votes the number of each like's interest, typed ones first; -1 for what is no like."""
    first = labels.first_vote
    weights = labels.weights[:, first:]
    subjects = torch.full_like(labels.rows[:, first:], -1)
    if not (weights > 0).any():
        return subjects
    clusters = cluster_likes(similarity[:, first:, first:], weights, method)
    if labels.takes_likes is not None and labels.takes_likes.any():
        subjects = subjects_of_likes(
            similarity, labels.weights, clusters, labels.takes_likes, labels.labels_an_interest
        )
    others = number_clusters(clusters, weights * (subjects < 0), method)
    return torch.where(others < 0, subjects, labels.typed_interests + others)


def _without_replaced_loans(labels: Labels, of_votes: Tensor) -> Labels:
    """Take the borrowed likes from a subject that has real ones."""
    if labels.drops_borrowed is None or not labels.typed_interests:
        return labels
    numbers = torch.arange(labels.typed_interests, device=of_votes.device)
    keeps = ~labels.drops_borrowed | (of_votes[:, None, :] != numbers[:, None]).all(2)
    typed = labels.weights[:, : labels.first_vote].reshape(*keeps.shape, -1).clone()
    typed[:, :, 1:] *= keeps[:, :, None]
    return replace(labels, weights=torch.cat([typed.flatten(1), labels.weights[:, labels.first_vote :]], 1))


def _cohesion(likes: Tensor, similarity: Tensor) -> Tensor:
    among = ((likes @ similarity - similarity.diagonal(dim1=1, dim2=2)[:, None]) * likes).sum(2)
    return among / likes.sum(2).square().clamp(min=1)


def _members(labels: Labels, of_votes: Tensor) -> Tensor:
    """Return readers × interests × labels, with 1 where that label is an example of that interest."""
    of_typed = torch.arange(labels.first_vote, device=of_votes.device) // labels.labels_an_interest
    interest = torch.cat([of_typed.expand(len(of_votes), -1), of_votes], 1).masked_fill(labels.weights <= 0, -1)
    numbers = torch.arange(max(int(interest.max()) + 1, labels.typed_interests, 1), device=of_votes.device)
    return (interest[:, None, :] == numbers[:, None]).float()


def _solve(similarity: Tensor, together: Tensor, weights: Tensor, targets: Tensor) -> Tensor:
    """Fit a kernel ridge regression among the labels marked `together`. A heavier label is fitted more closely."""
    ridge = torch.diag_embed(1 / weights.abs().clamp(min=1e-3))
    solution: Tensor = torch.linalg.solve_ex(similarity * together + ridge, targets).result
    return solution


def _dislike_targets(scores: Tensor, weights: Tensor, method: Method) -> Tensor:
    """Return how far each dislike is to lower its own score, from readers × labels × interests of scores.

    It is in proportion to the disliked paper's score, so that one dislike bends an interest but cannot erase it. A
    reader dislikes what they were sent, which is close to the interest, so many at full strength would erase it too.
    """
    scores = scores.clamp(min=0) * (weights < 0)[:, :, None]
    # Dislikes that are old, or far from the interest, hardly count as a crowd.
    presence = scores * weights.abs()[:, :, None]
    crowd = (presence.sum(1, keepdim=True) / presence.amax(1, keepdim=True).clamp(min=1e-9)).clamp(min=1)
    return -DISLIKE_PUSH * scores / crowd.pow(method.dislike_crowding_power)


def _stress_telling_terms(documents: Features, columns: Tensor, labels: Labels, method: Method) -> Features:
    """Stress the terms of a like that other likes share, and the terms of a dislike that they lack."""
    is_like = (labels.weights > 0)[:, :, None]
    is_like[:, : labels.first_vote] = False
    likes = _count_holders(documents, columns, is_like)
    stressed = documents.weights.pow(method.liked_weight_power) * likes.clamp(min=1).pow(method.shared_term_power)
    weights = torch.where(is_like, stressed, documents.weights)
    is_dislike = (labels.weights < 0)[:, :, None]
    if is_dislike.any():
        # Typed interests and their borrowed likes count here too.
        wanted = _count_holders(documents, columns, (labels.weights > 0)[:, :, None])
        weights = torch.where(is_dislike, weights / (1 + wanted), weights)
    weights *= documents.weights.norm(dim=2, keepdim=True) / weights.norm(dim=2, keepdim=True).clamp(min=1e-9)
    return replace(documents, weights=weights)


def _count_holders(documents: Features, columns: Tensor, is_counted: Tensor) -> Tensor:
    """Count, for readers × labels × terms, the counted labels with that term. It is 0 if no two labels share it."""
    present = ((documents.weights > 0) & (columns > 0) & is_counted).flatten(1).float()
    counts = present.new_zeros(len(present), int(columns.max()) + 1).scatter_add_(1, columns.flatten(1), present)
    return counts.gather(1, columns.flatten(1)).view_as(columns)
