"""The rule that turns runs into a verdict on a claim."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from faultcl_lib.experiments.ledger.published import mean_and_spread, published, schedule

FEWEST_SEEDS = 3


@dataclass(frozen=True)
class Claim:
    """That ``measure`` of the runs ``of``, less that of the runs ``against``, is above ``bound``.

    The first of ``sweeps`` that has those runs is the evidence. ``own_data`` is the paper's
    dataset; on any other, only the direction of a difference is judged.
    """

    text: str
    stated: str
    own_data: str
    sweeps: tuple[str, ...]
    of: dict[str, Any]
    against: dict[str, Any] = field(default_factory=dict)
    measure: str = "mean_accuracy"
    bound: float = 0.0


def interval(values: pd.Series) -> tuple[float, float]:
    """Student's 95% interval for the mean."""
    half = stats.t.ppf(0.975, len(values) - 1) * values.std() / np.sqrt(len(values))
    return values.mean() - half, values.mean() + half


def verdict(values: pd.Series, bound: float) -> str:
    """Whether the interval of one value a seed lies above ``bound``, below it, or across it."""
    if len(values) < FEWEST_SEEDS:
        return "inconclusive"
    low, high = interval(values)
    return "holds" if low > bound else "does not hold" if high < bound else "inconclusive"


def _evidence(claim: Claim) -> tuple[str, pd.DataFrame, pd.Series] | None:
    """The sweep, its runs, and one value a seed: paired differences, for a comparison."""
    for sweep in claim.sweeps:
        runs = published(sweep, **claim.of)
        others = published(sweep, **claim.of | claim.against)
        if claim.measure in runs and claim.measure in others:
            values, baseline = (each.set_index("seed")[claim.measure] for each in (runs, others))
            return sweep, runs, (values - baseline).dropna() if claim.against else values
    return None


def judge(claim: Claim) -> dict[str, str]:
    """A row of the ledger."""
    row = {"Claim": claim.text, "Paper": claim.stated}
    if (evidence := _evidence(claim)) is None:
        return row | {"Ours": "", "Verdict": "not run yet", "Runs": claim.sweeps[-1]}
    sweep, runs, values = evidence
    if (runs["dataset"] == claim.own_data).all():
        ruling = verdict(values, claim.bound)
    else:
        ruling = verdict(values, 0) if claim.against else "not testable here"
    ours = mean_and_spread(values, 2)
    if values.nunique() > 1:
        ours += " [{:.2f}, {:.2f}]".format(*interval(values))
    used = runs[runs["seed"].isin(values.index)]
    return row | {"Ours": ours, "Verdict": ruling, "Runs": f"{sweep}: {schedule(used)}"}
