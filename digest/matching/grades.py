"""What a judge's grades do to a subject's matches. The site's judge is a language model, where it has one."""

from enum import IntEnum

# So many of a subject's likeliest papers of the last seven days are graded.
CANDIDATES = 30
# Above nearly all that the rule gives, and below a certain match.
LEAST_WHEN_WANTED = 0.9
MOST_WHEN_WANTED = 0.99


class Grade(IntEnum):
    OFF = 0
    NEARBY = 1
    WANTED = 2


def graded(probability: float, grade: Grade, threshold: float) -> float:
    """The probability that takes the place of the rule's. A nearby paper comes last, and only if the rule took it."""
    if grade == Grade.WANTED:
        return LEAST_WHEN_WANTED + (MOST_WHEN_WANTED - LEAST_WHEN_WANTED) * probability
    return min(probability, threshold) if grade == Grade.NEARBY else 0
