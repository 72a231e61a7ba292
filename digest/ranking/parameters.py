"""The ranker's constants. There is one setting for all readers; benchmarks/quality.py varies them one at a time."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    # Similarity is this much embedding cosine, and the rest tf-idf cosine.
    embedding_share: float = 0.25
    title_repeats: int = 3
    category_repeats: int = 4
    word_pairs: bool = True
    # How many main directions of ordinary papers are discounted, and how little (the ridge for 3,000 papers).
    background_rank: int = 16
    background_ridge: float = 150
    # A typed interest borrows this many of its best matches as weak likes.
    borrowed_likes: int = 25
    borrowed_weight: float = 0.3
    # A term in n of a reader's liked papers counts n to this power.
    shared_term_power: float = 0.4
    # Likes are one interest while their mean similarity is above this; two ordinary papers have about 0.
    kinship: float = 0.035
    max_liked_interests: int = 6
    # A liked paper's term weights are raised to this power, so that its few heaviest terms do not speak for all of it.
    liked_weight_power: float = 0.7
    # When n dislikes resemble one interest, each pushes 1 / n to this power as hard as it would alone.
    dislike_crowding_power: float = 0.5
    # Whether the figures that an abstract reports count as words.
    reads_figures: bool = False
