"""The papers' claims on a page: the runs that bear on them best, and a ruling in words."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from faultcl_lib.experiments.ledger.evidence import all_runs, comparable, merit
from faultcl_lib.experiments.ledger.papers import Changes, Paper
from faultcl_lib.experiments.ledger.published import Row, made_by, mean_and_spread
from faultcl_lib.experiments.ledger.rule import Side
from faultcl_lib.experiments.ledger.verdicts import Finding, Ruling
from faultcl_lib.publish.display import say, table
from faultcl_lib.publish.results import Published

_VERDICTS = {
    Side.ABOVE: "The claim **holds**.",
    Side.BELOW: "The claim **does not hold**.",
    Side.NEGLIGIBLE: "There is **no difference that matters**.",
    Side.UNCLEAR: "That is **inconclusive**.",
}


class Best(Published):
    """Runs of each of the ``variants`` of a paper's method, with its key as their ``name``.

    All are on one ``basis``: the data and schedule nearest to the paper's on which every variant
    is published with the measure ``needs``.
    """

    def __init__(
        self,
        paper: Paper,
        variants: dict[str, Changes],
        needs: str = "mean_accuracy",
        among: Sequence[Row] | None = None,
    ) -> None:
        found = comparable(all_runs() if among is None else among, paper, variants, needs)
        self.basis = next(iter(found), None)
        self.runs = found[self.basis] if self.basis else pd.DataFrame()
        self.sweeps = tuple(self.runs["sweep"].unique()) if self.basis else ()

    def present(self) -> bool:
        if self.basis is None:
            say("*No runs of this are published yet.*")
        return self.basis is not None

    def caption(self, text: str) -> str:
        return super().caption(f"{text} On {self.basis}.")


def show_best_rows(paper: Paper, rows: dict[str, dict[str, Changes]], caption: str) -> None:
    """Show mean accuracies: for each row, the `Best` runs of the variants that are its columns.

    Rows with other data or another schedule get a table of their own, the nearest first.
    """
    runs, found, missing = all_runs(), defaultdict(list), []
    for name, variants in rows.items():
        best = Best(paper, variants, among=runs)
        if best.basis is None:
            missing.append(name)
        else:
            found[best.basis].append(best.runs.assign(row=name))
    for basis in sorted(found, key=lambda basis: merit(paper, basis, 0), reverse=True):
        alike = pd.concat(found[basis], ignore_index=True)
        cells = {}
        for row, own in alike.groupby("row", sort=False):
            accuracy = own.groupby("name", sort=False)["mean_accuracy"].agg(mean_and_spread)
            cells[row] = {"Seeds": own["seed"].nunique(), **accuracy.to_dict()}
        say(f"**{basis}**")
        words = f"{caption} Mean ± standard deviation. {made_by(alike.assign(name=alike['row']))}"
        table(pd.DataFrame.from_dict(cells, orient="index"), words)
    if missing:
        say(f"*Not run yet: {'; '.join(missing)}.*")


def amount(finding: Finding, digits: int = 2) -> str:
    """A finding's mean with its unit, such as ``96.65%`` or ``+7.38 points``."""
    if finding.claim.unit == "%":
        return f"{finding.mean:.{digits}f}%"
    return f"{finding.mean:+z.{digits}f} {finding.claim.unit}"


def seeds(finding: Finding) -> str:
    return f"{len(finding.values)} seeds" if len(finding.values) > 1 else "one seed"


def span(finding: Finding) -> str:
    """Its 95% interval, such as ``93.67 to 99.62``."""
    if finding.interval is None:
        return "too few seeds"
    low, high = finding.interval
    return f"{low:.2f} to {high:.2f}"


def _figure(ruling: Ruling) -> str:
    return f"{amount(ruling.kindest, 1)} ({ruling.basis}, {seeds(ruling.kindest)})"


def _measured(ruling: Ruling) -> str:
    kindest, means = ruling.kindest, [finding.mean for finding in ruling.findings]
    words = f"We measure {_figure(ruling)}."
    if max(means) - min(means) >= 0.1:  # a table of one reading would show another figure
        words += f" That is the kindest of {len(means)} readings, and the harshest gives "
        words += f"{min(means):.1f}."
    for other in ruling.others:
        if other.kindest.reading in ruling.untried and other.kindest.mean > kindest.mean + 5:
            words += f" A reading not yet run there gives {amount(other.kindest, 1)} "
            words += f"({other.basis})."
    return words


def _suggestion(ruling: Ruling) -> str:
    """What runs that give no verdict do, such as ``is **unclear on other data**``."""
    verb = "" if ruling.side in (Side.ABOVE, Side.BELOW) else "is "
    return f"{verb}**{ruling.words}**"


def _conclusion(ruling: Ruling) -> str:
    if ruling.awaits_readings:
        return "That falls short, but is **inconclusive** until every reading has been run."
    if ruling.is_verdict:
        return _VERDICTS[ruling.side]
    words = f"This {_suggestion(ruling)}, which is no verdict."
    for other in ruling.second_opinions:
        words += f" We also measure {_figure(other)}, which {_suggestion(other)}."
    return words


def in_words(ruling: Ruling) -> str:
    """A ruling as Markdown: the paper's figure, ours, the runs behind it, and what follows."""
    claim, sentences = ruling.claim, []
    if any(map(str.isdigit, claim.stated)):
        unit = "%" if claim.unit == "%" else f" {claim.unit}"
        sentences.append(f"The paper reports {claim.stated}{unit}.")
    if ruling.basis is None:
        return " ".join([*sentences, "We have **not run** it yet."])
    return " ".join([*sentences, _measured(ruling), _conclusion(ruling)])


def readings_table(ruling: Ruling) -> pd.DataFrame:
    """A row for each reading that has runs, the highest first."""
    findings = sorted(ruling.findings, key=lambda finding: -finding.mean)
    rows = [(each.reading.words, amount(each), span(each)) for each in findings]
    return pd.DataFrame(rows, columns=["Reading", "Ours", "95% interval"])


def show_readings(ruling: Ruling) -> None:
    """Show the mean under each reading: a row for its settings, and a column for its measure."""
    if ruling.basis is None:
        say("*No runs of this are published yet.*")
        return
    runs = pd.concat([finding.runs for finding in ruling.findings])
    untried = f" {len(ruling.untried)} more readings are not run yet." if ruling.untried else ""
    caption = f'Means ({ruling.claim.unit}) under each reading of the claim "{ruling.claim.text}".'
    rows: dict[str, dict[str, float]] = defaultdict(dict)
    for finding in sorted(ruling.findings, key=lambda finding: -finding.mean):
        rows[", ".join(finding.reading.settings_words)][finding.reading.measure] = finding.mean
    table(pd.DataFrame.from_dict(rows, orient="index"), f"{caption}{untried} {made_by(runs)}")
