"""The rule: where one value a seed lies against a claim's bound, and the words for that."""

from enum import Enum

import numpy as np
import pandas as pd
from scipy import stats

FEWEST_SEEDS = 3
NEGLIGIBLE_POINTS = 0.5


class Side(Enum):
    """Where an interval lies. Each has its verdict, and words for runs that cannot give one."""

    ABOVE = ("holds", "agrees")
    BELOW = ("does not hold", "disagrees")
    NEGLIGIBLE = ("no difference that matters", "near zero")
    UNCLEAR = ("inconclusive", "unclear")

    def __init__(self, verdict: str, elsewhere: str) -> None:
        self.verdict, self.elsewhere = verdict, elsewhere


def interval(values: pd.Series) -> tuple[float, float]:
    """Student's 95% interval for the mean."""
    half = stats.t.ppf(0.975, len(values) - 1) * values.std() / np.sqrt(len(values))
    return values.mean() - half, values.mean() + half


def side(values: pd.Series, bound: float = 0, negligible: float = 0) -> Side:
    """Whether the interval lies above ``bound``, below it, or within ``negligible`` of zero.

    A difference near zero still contradicts a claim of a large one.

    >>> small = pd.Series([0.1, 0.2, 0.2, 0.3])
    >>> side(small, 0, 0.5).verdict, side(small, 20, 0.5).verdict
    ('no difference that matters', 'does not hold')
    """
    if len(values) < FEWEST_SEEDS:
        return Side.UNCLEAR
    low, high = interval(values)
    if max(abs(low), abs(high), abs(bound)) < negligible:
        return Side.NEGLIGIBLE
    if low > bound:
        return Side.ABOVE
    if high < bound:
        return Side.BELOW
    return Side.UNCLEAR
