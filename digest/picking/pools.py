"""Papers that are ready to be matched and ranked."""

from functools import cached_property

import numpy as np
import torch

from digest.interests.vocabulary import Vocabulary
from digest.matching.matcher import Matcher
from digest.matching.paper_index import Mask
from digest.matching.rules import rule_for
from digest.ranking.candidates import Candidates, News
from digest.ranking.documents import Corpus
from digest.ranking.encoder import WORDS_ALONE
from digest.ranking.feature_space import Space
from digest.ranking.parameters import Method
from digest.ranking.vote_rules import vote_rules_for
from digest.text.queries import AnyOf, Author, Category, Words


class Pool:
    """The ranker's part is made only when something is ranked, so matching alone costs less."""

    def __init__(
        self,
        corpus: Corpus,
        is_recent: Mask,
        space: Space,
        vocabulary: Vocabulary,
        model: str,
        method: Method,
        device: str,
    ) -> None:
        model = model if space.has_meaning else WORDS_ALONE
        self.corpus = corpus
        self.matcher = Matcher(corpus, is_recent, space, vocabulary, rule_for(model), method, device)
        self.vote_rules = vote_rules_for(model)
        # The last day on which each paper was news, as any increasing number, and its trend score.
        self.days = np.zeros(len(corpus), np.int64)
        self.trend = np.zeros(len(corpus), np.float32)

    @cached_property
    def candidates(self) -> Candidates:
        return Candidates(self.corpus, self.matcher.space, self.matcher.method, self.matcher.device)

    def prepare(self) -> None:
        """Make now what the first reader would wait for."""
        self.matcher.index.select(AnyOf((Words("paper"), Category("cs"), Author("Ada Lovelace"))))
        _ = self.candidates, self.rows_by_title, self.matcher.signs

    @property
    def news(self) -> News:
        return News(*(torch.from_numpy(part).to(self.matcher.device) for part in (self.days, self.trend)))

    @property
    def rows_by_title(self) -> dict[str, list[int]]:
        return self.matcher.index.rows_by_title
