"""From a claim and the published runs to a ruling."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from faultcl_lib.experiments.ledger import rule
from faultcl_lib.experiments.ledger.evidence import Basis, all_runs, comparable, merit
from faultcl_lib.experiments.ledger.papers import Changes, Paper
from faultcl_lib.experiments.ledger.published import Row
from faultcl_lib.experiments.ledger.readings import Reading, readings, within_reach
from faultcl_lib.experiments.ledger.rule import Side

NOT_RUN = "not run yet"


@dataclass(frozen=True)
class Claim:
    """That ``measure`` of some runs, less that of others if it compares, is above ``bound``.

    ``of`` changes the paper's method into the first runs, and ``against`` changes those into the
    others. With ``snr``, the measure is the accuracy under that much noise.
    """

    paper: Paper
    text: str
    stated: str
    of: Changes = field(default_factory=dict)
    against: Changes = field(default_factory=dict)
    bound: float = 0.0
    measure: str = "mean_accuracy"
    snr: float | None = None

    @property
    def unit(self) -> str:
        if self.measure == "memory_megabytes":
            return "MB"
        return "points" if self.against or self.measure == "bwt" else "%"

    def readings(self) -> list[Reading]:
        return readings(self.paper, self.of, self.measure, self.snr)


@dataclass(frozen=True, eq=False)
class Finding:
    """A claim under one reading: one value a seed, and the runs behind them."""

    claim: Claim
    reading: Reading
    values: pd.Series
    runs: pd.DataFrame

    @property
    def mean(self) -> float:
        return self.values.mean()

    @property
    def interval(self) -> tuple[float, float] | None:
        """With enough seeds, the 95% interval. That of an accuracy ends at 0 and 100."""
        if len(self.values) < rule.FEWEST_SEEDS:
            return None
        low, high = rule.interval(self.values)
        return (max(low, 0), min(high, 100)) if self.claim.unit == "%" else (low, high)

    @property
    def side(self) -> Side:
        compares_points = self.claim.against and self.claim.unit == "points"
        negligible = rule.NEGLIGIBLE_POINTS if compares_points else 0
        return rule.side(self.values, self.claim.bound, negligible)


def _kindest(findings: Sequence[Finding]) -> Finding:
    """The highest of the findings that bear the claim out. If none does, the interval that reaches
    furthest decides the side: should even that lie below the bound, they all do."""
    findings = [each for each in findings if each.interval] or findings
    if any(each.side is Side.ABOVE for each in findings):
        side = Side.ABOVE
    else:
        side = max(findings, key=lambda each: each.interval[1] if each.interval else 0).side
    return max((each for each in findings if each.side is side), key=lambda each: each.mean)


@dataclass(frozen=True)
class Ruling:
    """What the runs of one basis say, under each reading that they have. It has no basis if there
    are no runs. ``others`` are the rulings on less fitting runs."""

    claim: Claim
    basis: Basis | None = None
    findings: tuple[Finding, ...] = ()
    others: tuple[Ruling, ...] = ()

    @property
    def kindest(self) -> Finding:
        return _kindest(self.findings)

    @property
    def untried(self) -> list[Reading]:
        """The readings that have no runs here, or too few."""
        tried = [finding.reading for finding in self.findings if finding.interval]
        return [reading for reading in self.claim.readings() if reading not in tried]

    @property
    def is_verdict(self) -> bool:
        """Whether the runs had the paper's own data and schedule."""
        return self.basis is not None and self.basis.is_the_papers

    @property
    def second_opinions(self) -> list[Ruling]:
        """Short of a verdict, the best ruling on each other dataset: it may point another way."""
        if self.basis is None or self.is_verdict:
            return []
        best: dict[str, Ruling] = {self.basis.data.name: self}
        for other in self.others:
            if other.basis:
                best.setdefault(other.basis.data.name, other)
        return list(best.values())[1:]

    @property
    def awaits_readings(self) -> bool:
        """Whether the claim fails so far, but an untried reading could save it."""
        return self.is_verdict and self.kindest.side is Side.BELOW and bool(self.untried)

    @property
    def side(self) -> Side:
        if self.basis is None or self.awaits_readings:
            return Side.UNCLEAR
        return self.kindest.side

    @property
    def words(self) -> str:
        if self.basis is None:
            return NOT_RUN
        if self.is_verdict:
            return self.side.verdict
        where = "another schedule" if self.basis.own_data else "other data"
        return f"{self.side.elsewhere} on {where}"


def _findings(claim: Claim, reading: Reading, runs: Sequence[Row]) -> dict[Basis, Finding]:
    variants = {"of": claim.of}
    if claim.against:
        variants["against"] = claim.of | claim.against
    for name, changes in variants.items():
        variants[name] = changes | within_reach(claim.paper, changes, reading.settings)
    found = {}
    for basis, table in comparable(runs, claim.paper, variants, reading.measure).items():
        by_seed = table.pivot(index="seed", columns="name", values=reading.measure).dropna()
        values = by_seed["of"] - by_seed["against"] if claim.against else by_seed["of"]
        if len(values):
            found[basis] = Finding(claim, reading, values, table[table["seed"].isin(values.index)])
    return found


def judge(claim: Claim, runs: Sequence[Row] | None = None) -> Ruling:
    """Rule on a claim from the most fitting of ``runs``: by default, all that are published."""
    runs = all_runs() if runs is None else runs
    findings = defaultdict(list)
    for reading in claim.readings():
        for basis, finding in _findings(claim, reading, runs).items():
            findings[basis].append(finding)
    if not findings:
        return Ruling(claim)

    def its_merit(basis: Basis) -> tuple[int, ...]:
        return merit(claim.paper, basis, max(len(each.values) for each in findings[basis]))

    best, *rest = sorted(findings, key=its_merit, reverse=True)
    others = tuple(Ruling(claim, basis, tuple(findings[basis])) for basis in rest)
    return Ruling(claim, best, tuple(findings[best]), others)
