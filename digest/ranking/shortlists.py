"""The best few papers of each interest, for a whole batch of readers."""

from dataclasses import dataclass

from torch import Tensor

from digest.ranking.classifier import Classifiers


@dataclass(frozen=True)
class Shortlists:
    """The best candidates, in a row for each interest that exists. A blocked one scores minus infinity."""

    reader: Tensor
    interest: Tensor
    # The interest's row of the matches, or -1 if it is made of likes.
    rows: Tensor
    papers: Tensor
    scores: Tensor

    def by_reader(self, rows: Tensor, classifiers: Classifiers) -> Tensor:
        lists = rows.new_full((*classifiers.shares.shape, rows.shape[1]), -1)
        lists[self.reader, self.interest] = rows
        return lists

    def cosines(self, classifiers: Classifiers) -> Tensor:
        return self.scores / classifiers.lengths[self.reader, self.interest, None]
