"""Turn readers' interests and votes into batches of labels."""

import torch
from torch import Tensor

from digest.ranking.candidates import Candidates
from digest.ranking.classifier import Labels
from digest.ranking.features import Features, concatenate
from digest.ranking.matching import MATCH_BONUS, InterestMatches
from digest.ranking.packed_readers import Readers

INTERESTS_A_BATCH = 256


class Labeller:
    """A maker of labels. A few typed words teach little, so each interest borrows its best matches as weak likes."""

    def __init__(self, readers: Readers, examples: Features, candidates: Candidates, matches: InterestMatches) -> None:
        self.readers = readers
        self.matches = matches
        self.method = candidates.method
        interests = readers.interests.values.unique()
        width = min(self.method.borrowed_likes, len(candidates))
        # A row for each row of the examples and one for padding, holding rows of the extended examples.
        self.borrowed = interests.new_full((len(examples) + 1, width), -1)
        # A row with certain matches, such as a topic, is meant broadly, and a few likes must not take it over.
        self.is_listing = interests.new_zeros(len(examples) + 1, dtype=torch.bool)
        if len(interests) and width:
            parts = interests.split(INTERESTS_A_BATCH)
            best = torch.cat([_best_matches(examples, part, candidates, matches, width) for part in parts])
            lent, places = best.unique(return_inverse=True)
            self.borrowed[interests] = (len(examples) + places).masked_fill(best < 0, -1)
            self.is_listing[interests] = (matches.of(interests, best[:, :1].clamp(min=0)) == 1)[:, 0]
            examples = concatenate([examples, candidates.features[lent]])
        self.examples = examples.with_blank_row()

    def labels(self, batch: Tensor) -> Labels:
        interests = self.readers.interests.padded(batch, -1)
        typed = torch.cat([interests[:, :, None], self.borrowed[interests]], 2)
        typed_weights = (typed >= 0).float()
        typed_weights[:, :, 1:] *= self.method.borrowed_weight
        # The last column is padding, so that a reader with no labels still has a row to work on.
        padding = batch.new_full((len(batch), 1), -1)
        return Labels(
            rows=torch.cat([typed.flatten(1), self.readers.votes.padded(batch, -1), padding], 1),
            weights=torch.cat([typed_weights.flatten(1), self.readers.vote_weights.padded(batch, 0), padding * 0.0], 1),
            typed_interests=typed.shape[1],
            labels_an_interest=typed.shape[2],
            takes_likes=self.matches.covers(self.matches.near_rows(interests)),
            drops_borrowed=~self.is_listing[interests],
        )


def _best_matches(
    examples: Features, rows: Tensor, candidates: Candidates, matches: InterestMatches, count: int
) -> Tensor:
    places = torch.arange(len(rows), device=candidates.device)
    alone = torch.ones(len(rows), 1, 1, device=candidates.device)
    scores = candidates.scorer.score(examples[rows[:, None]], alone, places, places * 0)
    best = ((scores + MATCH_BONUS) * matches.of_all(rows)).topk(count)
    return best.indices.masked_fill(best.values <= 0, -1)
