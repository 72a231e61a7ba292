"""Fit a rule on graded papers, for typed interests and for votes alike."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.linear_model import LogisticRegression

from digest.ranking.fitted_rule import Rule


class Graded(Protocol):
    """Some papers, with their signs and with grades from 0 (unwanted) to 1 (wanted)."""

    @property
    def signs(self) -> Mapping[str, ArrayLike]: ...

    @property
    def grades(self) -> NDArray[np.float64]: ...


def fit_on_grades(samples: Sequence[Graded], weights: Sequence[float], threshold: float, freedom: float) -> Rule:
    """`weights` has one for each sample. The less `freedom`, the more the rule's weights are drawn toward 0."""
    names = list(samples[0].signs)
    signs = np.concatenate([np.column_stack([sample.signs[name] for name in names]) for sample in samples])
    grades = np.concatenate([sample.grades for sample in samples])
    of_papers = np.repeat(weights, [len(sample.grades) for sample in samples])
    # Each paper stands once as wanted and once as not, with the weights that its grade gives.
    fitted = LogisticRegression(C=freedom, max_iter=1_000).fit(
        np.concatenate([signs, signs]),
        np.repeat([1, 0], len(signs)),
        np.concatenate([of_papers * grades, of_papers * (1 - grades)]),
    )
    rounded = {name: round(float(weight), 2) for name, weight in zip(names, fitted.coef_[0], strict=True)}
    return Rule(rounded, round(float(fitted.intercept_[0]), 2), threshold)
