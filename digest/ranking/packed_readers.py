"""Readers as the ranker takes them: a few flat arrays, so that a million need no Python objects."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import torch
from torch import Tensor


@dataclass(frozen=True)
class ReaderRows:
    """One reader. Interests and votes are rows of the examples; the excluded and followed are rows of candidates."""

    interests: Sequence[int] = ()
    # A row and its weight: positive for a like, negative for a dislike, 1 for an ordinary one.
    votes: Sequence[tuple[int, float]] = ()
    excluded: Sequence[int] = ()
    followed: Sequence[int] = ()
    # Only candidates of this day or later, in the candidates' own numbering.
    first_day: int = 0
    size: int = 10
    # The share of the digest given to what is trending, from 0 to 1.
    dial: float = 0
    # Even if none of it has a paper just now. A reader who follows and likes nothing gets all that is trending.
    follows_something: bool = False
    # They signed up for what is trending, so it fills the places that their likes leave.
    follows_trends: bool = False


@dataclass(frozen=True)
class Ragged:
    """A list for each reader, all laid end to end."""

    values: Tensor
    lengths: Tensor
    starts: Tensor

    @classmethod
    def of(cls, values: Tensor, lengths: Tensor) -> "Ragged":
        return cls(values, lengths, lengths.cumsum(0) - lengths)

    @classmethod
    def pack(cls, lists: Sequence[Sequence[float]], dtype: torch.dtype, device: str) -> "Ragged":
        values = torch.tensor(list(chain.from_iterable(lists)), dtype=dtype, device=device)
        return cls.of(values, torch.tensor([len(one) for one in lists], dtype=torch.int64, device=device))

    def padded(self, readers: Tensor, filler: int) -> Tensor:
        lengths = self.lengths[readers, None]
        offsets = torch.arange(int(lengths.max()), device=readers.device)
        places = (self.starts[readers, None] + offsets).clamp(max=len(self.values) - 1)
        return self.values[places].masked_fill(offsets >= lengths, filler)

    def pairs(self, readers: Tensor) -> tuple[Tensor, Tensor]:
        """Return each value of these readers, after its reader's place in `readers`. Padding would waste memory."""
        lengths = self.lengths[readers]
        owner = torch.repeat_interleave(lengths)
        shift = self.starts[readers] - (lengths.cumsum(0) - lengths)
        return owner, self.values[torch.arange(len(owner), device=owner.device) + shift[owner]]


@dataclass(frozen=True)
class Readers:
    interests: Ragged
    votes: Ragged
    vote_weights: Ragged
    excluded: Ragged
    followed: Ragged
    first_day: Tensor
    size: Tensor
    dial: Tensor
    follows_something: Tensor | None = None
    follows_trends: Tensor | None = None

    def __len__(self) -> int:
        return len(self.size)


# The cost of a reader grows with the cube of their votes, and little is learned past this many.
MAX_VOTES = 256


def pack(profiles: Sequence[ReaderRows], device: str) -> Readers:
    votes = [strongest(profile.votes) for profile in profiles]
    return Readers(
        interests=Ragged.pack([profile.interests for profile in profiles], torch.int64, device),
        votes=Ragged.pack([[row for row, _ in own] for own in votes], torch.int64, device),
        vote_weights=Ragged.pack([[weight for _, weight in own] for own in votes], torch.float32, device),
        excluded=Ragged.pack([profile.excluded for profile in profiles], torch.int64, device),
        followed=Ragged.pack([profile.followed for profile in profiles], torch.int64, device),
        first_day=torch.tensor([profile.first_day for profile in profiles], device=device),
        size=torch.tensor([profile.size for profile in profiles], device=device),
        dial=torch.tensor([profile.dial for profile in profiles], dtype=torch.float32, device=device),
        follows_something=torch.tensor([profile.follows_something for profile in profiles], device=device),
        follows_trends=torch.tensor([profile.follows_trends for profile in profiles], device=device),
    )


def strongest(votes: Sequence[tuple[int, float]], count: int = MAX_VOTES) -> Sequence[tuple[int, float]]:
    """Return the heaviest votes. Among equals the choice is spread over the list, which may be sorted by subject."""
    if len(votes) <= count:
        return votes
    golden_ratio = 0.6180339887
    order = sorted(range(len(votes)), key=lambda place: (-round(abs(votes[place][1]), 2), place * golden_ratio % 1))
    return [votes[place] for place in sorted(order[:count])]
