"""Tell which of a reader's subjects each like belongs to, for a whole batch at once."""

import torch
from torch import Tensor

# A like belongs to a subject if it is this share as close to it as the subject's own matches are.
SHARE_OF_USUAL = 0.5
# And at least this close, which is all that there is to go by in a week without matches.
LEAST_CLOSENESS = 0.07
# If more than this share of a cluster of likes belongs to one subject, so does the rest.
MOST_OF_A_CLUSTER = 0.65


def subjects_of_likes(
    similarity: Tensor, weights: Tensor, clusters: Tensor, takes_likes: Tensor, labels_a_subject: int
) -> Tensor:
    """Return for readers × votes the number of each like's subject; -1 if it has none, or is no like.

    A reader's labels begin with each subject and its borrowed matches. `takes_likes` is for readers × subjects.
    """
    numbers = torch.arange(takes_likes.shape[1], device=weights.device)[:, None]
    places = torch.arange(weights.shape[1], device=weights.device)
    first_vote = len(numbers) * labels_a_subject
    members = weights[:, None] * (places // labels_a_subject == numbers)
    closeness = _closeness(members, similarity)
    is_match = (members > 0) & (places != numbers * labels_a_subject)
    usual = (closeness * is_match).sum(2, keepdim=True) / is_match.sum(2, keepdim=True).clamp(min=1)
    is_close = (closeness >= (SHARE_OF_USUAL * usual).clamp(min=LEAST_CLOSENESS)) & takes_likes[:, :, None]
    best, nearest = (closeness * is_close)[:, :, first_vote:].max(1)
    subjects = torch.where((best > 0) & (weights[:, first_vote:] > 0), nearest, -1)

    together = (clusters[:, :, None] == clusters[:, None, :]).float()
    share, commonest = ((subjects[:, None] == numbers).float() @ together / together.sum(1, keepdim=True)).max(1)
    return torch.where((subjects < 0) & (share > MOST_OF_A_CLUSTER), commonest, subjects)


def _closeness(members: Tensor, similarity: Tensor) -> Tensor:
    """Return for readers × subjects × labels the cosine to the weighted sum of the subject's other members."""
    to_itself = similarity.diagonal(dim1=1, dim2=2)[:, None]
    products = members @ similarity
    square = (products * members).sum(2, keepdim=True)
    square_of_others = square - 2 * members * products + members.square() * to_itself
    return (products - members * to_itself) / square_of_others.clamp(min=1e-4).sqrt()
