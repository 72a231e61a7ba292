"""Merge the lists of a reader's interests into one, so that a busy field cannot crowd out a small one."""

import torch
from torch import Tensor

# A paper's claim is its interest's share over (its place in that list + this).
PLACE_OFFSET = 3
# Added to the best paper of each interest, so that every interest has one before any has two.
FIRST_PLACE_BONUS = 100


def interleave(lists: Tensor, shares: Tensor, groups: Tensor, length: int) -> tuple[Tensor, Tensor]:
    """Merge readers × interests × papers (best first, -1 for none). Return the papers, and the entry of each.

    An entry is a place in a reader's lists laid end to end.

    Claims on the same paper add up, and a group of near-duplicates takes one place.
    """
    is_paper = lists >= 0
    place = is_paper.cumsum(2) - 1
    claims = (shares[:, :, None] / (place + PLACE_OFFSET) + FIRST_PLACE_BONUS * (place == 0)) * is_paper
    claims, by_claim = claims.flatten(1).sort(dim=1, descending=True, stable=True)
    group = torch.where(is_paper, groups[lists], -1).flatten(1).gather(1, by_claim)
    group, by_group = group.sort(dim=1, stable=True)
    leads = torch.cat([torch.ones_like(group[:, :1], dtype=torch.bool), group[:, 1:] != group[:, :-1]], 1)
    run = leads.cumsum(1) - 1
    totals = torch.zeros_like(claims).scatter_add_(1, run, claims.gather(1, by_group)).gather(1, run) * leads
    # Back in the order of claims, so that ties fall to the earlier interest.
    totals, by_total = torch.empty_like(totals).scatter_(1, by_group, totals).sort(dim=1, descending=True, stable=True)
    entry = by_claim.gather(1, by_total[:, :length])
    return lists.flatten(1).gather(1, entry).masked_fill(totals[:, :length] == 0, -1), entry


def with_typed_ahead(shares: Tensor, typed_interests: int) -> Tensor:
    """Raise the shares of what the reader named to match those of all their likes, which pile up week by week."""
    typed = shares[:, :typed_interests]
    liked = shares[:, typed_interests:]
    if not liked.shape[1]:
        return shares
    is_named = typed > 0
    least = torch.maximum(liked.sum(1) / is_named.sum(1).clamp(min=1), liked.amax(1))
    return torch.cat([torch.maximum(typed, least[:, None]) * is_named, liked], 1)


def close_gaps(papers: Tensor, *alongside: Tensor) -> list[Tensor]:
    """Move each reader's papers to the front, in order, and the -1s to the back."""
    order = (papers < 0).to(torch.uint8).argsort(dim=1, stable=True)
    return [part.gather(1, order) for part in (papers, *alongside)]
