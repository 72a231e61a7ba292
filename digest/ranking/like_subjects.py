"""Tell which of a reader's subjects each like belongs to, for a whole batch at once."""

import torch
from torch import Tensor

# A like belongs to a subject if it is this share as close to it as the subject's own matches are.
SHARE_OF_MATCHES = 0.6
# And at least this close, which is all that there is to go by in a week without matches.
LEAST_CLOSENESS = 0.1


def subjects_of_likes(similarity: Tensor, weights: Tensor, takes_likes: Tensor, labels_a_subject: int) -> Tensor:
    """Return for readers × votes the number of each like's subject; -1 if it has none, or is no like.

    A reader's labels begin with each subject and its borrowed matches. `takes_likes` is for readers × subjects.
    """
    readers, subjects = takes_likes.shape
    first_vote = subjects * labels_a_subject
    own_weights = weights[:, :first_vote].view(readers, subjects, labels_a_subject)
    to_labels = similarity[:, :first_vote].view(readers, subjects, labels_a_subject, -1)
    # The sum of each subject's labels, and its product with every label.
    products = (own_weights[:, :, :, None] * to_labels).sum(2)
    to_own = products[:, :, :first_vote].view(readers, subjects, subjects, -1).diagonal(dim1=1, dim2=2).mT
    lengths = (own_weights * to_own).sum(2).clamp(min=1e-9).sqrt()
    to_itself = similarity.diagonal(dim1=1, dim2=2)[:, :first_vote].reshape(own_weights.shape)
    is_match = (own_weights[:, :, 1:] > 0).float()
    to_others = (to_own - own_weights * to_itself)[:, :, 1:]
    usual = (to_others * is_match).sum(2) / is_match.sum(2).clamp(min=1) / lengths
    closeness = products[:, :, first_vote:] / lengths[:, :, None]
    is_close = closeness >= (SHARE_OF_MATCHES * usual).clamp(min=LEAST_CLOSENESS)[:, :, None]
    best, subject = (closeness * (is_close & takes_likes[:, :, None])).max(1)
    return torch.where((best > 0) & (weights[:, first_vote:] > 0), subject, -1)
