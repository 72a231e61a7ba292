"""Made-up readers in any number, built as tensors."""

import time
from collections.abc import Callable

import torch

from digest.ranking.candidates import Candidates, News
from digest.ranking.features import Features
from digest.ranking.packed_readers import Ragged, Readers

NEIGHBOURHOOD = 200
VOTED_SHARE = 0.03


def readers_with_likes(count: int, likes: int, examples: Features) -> Readers:
    """Make up readers who like papers near one, two or three of the examples, as if those were their subjects."""
    chance = torch.Generator().manual_seed(0)
    meaning = examples.meaning.cpu()
    subjects = meaning[torch.randperm(len(meaning), generator=chance)[:2_000]]
    width = min(max(NEIGHBOURHOOD, likes), len(meaning))
    near = (subjects @ meaning.T).topk(width).indices
    own_subjects = torch.randint(len(subjects), (count, 3), generator=chance)
    which = torch.arange(likes) % (1 + torch.arange(count)[:, None] % 3)
    places = (torch.randint(width, (count, 1), generator=chance) + torch.arange(likes) * (width // likes)) % width
    device = examples.meaning.device
    votes = near[own_subjects.gather(1, which), places].flatten().to(device)
    zeros = torch.zeros(count, dtype=torch.int64, device=device)
    nothing = Ragged.of(votes[:0], zeros)
    return Readers(
        interests=nothing,
        votes=Ragged.of(votes, zeros + likes),
        vote_weights=Ragged.of(torch.ones(len(votes), device=device), zeros + likes),
        excluded=nothing,
        followed=nothing,
        first_day=zeros,
        size=zeros + 10,
        dial=zeros + 0.2,
    )


def made_up_news(candidates: Candidates) -> News:
    draws = torch.rand(len(candidates), generator=torch.Generator().manual_seed(0)).to(candidates.device)
    return News(torch.zeros_like(draws).long(), draws / VOTED_SHARE * (draws < VOTED_SHARE))


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    if torch.cuda.is_available():
        torch.cuda.synchronize()
    return time.perf_counter() - start
