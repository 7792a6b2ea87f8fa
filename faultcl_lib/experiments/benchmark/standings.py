"""Runs on the tracks, summed up: one row a method, and which differences the seeds support."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from faultcl_lib.experiments.benchmark.tracks import NOISES, TRACKS
from faultcl_lib.experiments.ledger.published import mean_and_spread
from faultcl_lib.experiments.ledger.rule import Side, side
from faultcl_lib.experiments.results_file import Run
from faultcl_lib.tables import plain_text

_REMARKS = {"joint": "keeps all data", "finetune": "keeps nothing", "envelope": "told more"}
ACCURACIES = ("accuracy", *NOISES.values())


def _measures(run: Run) -> dict[str, Any]:
    noisy = {words: run["noisy_accuracy"][typed] for typed, words in NOISES.items()}
    return noisy | {
        "track": run["name"],
        "seed": run["settings"]["seed"],
        "accuracy": run["mean_accuracy"],
        "forgetting": run["forgetting"],
        "bytes": run["memory_bytes"],
        "seconds": run["train_seconds"],
    }


@dataclass(frozen=True, repr=False)
class Standings:
    """``runs`` has a row for each method, track and seed. ``apart`` gives, for each method that
    is not ranked with the others, the reason."""

    runs: pd.DataFrame
    apart: Mapping[str, str]
    development: bool = False

    @classmethod
    def of(
        cls, runs: Mapping[str, list[Run]], apart: Mapping[str, str], development: bool = False
    ) -> Standings:
        """From each method's runs, as a results file holds them."""
        rows = [_measures(run) | {"method": name} for name, own in runs.items() for run in own]
        return cls(pd.DataFrame(rows), apart, development)

    def by_seed(self, measure: str = "accuracy") -> pd.DataFrame:
        """(seeds, methods): the mean over the tracks."""
        return self.runs.pivot_table(measure, "seed", "method", sort=False)

    def by_track(self, measure: str = "accuracy") -> pd.DataFrame:
        """(methods, tracks): the mean over the seeds, in the order of `order`."""
        means = self.runs.pivot_table(measure, "method", "track")
        return means.loc[self.order(), [track for track in TRACKS if track in means]]

    def ranked(self) -> list[str]:
        """The methods that ran on equal terms, the most accurate first."""
        means = self.by_seed().mean().sort_values(ascending=False, kind="stable")
        return [method for method in means.index if method not in self.apart]

    def order(self) -> list[str]:
        return [*self.ranked(), *self.apart]

    def lead(self, method: str, over: str, measure: str = "accuracy") -> pd.Series:
        """One method's measure less another's, for each seed."""
        by_seed = self.by_seed(measure)
        return (by_seed[method] - by_seed[over]).dropna()

    def level_with(self, method: str) -> list[str]:
        """The ranked methods from which the seeds cannot tell this one apart."""
        others = [other for other in self.ranked() if other != method]
        return [other for other in others if side(self.lead(method, other)) is Side.UNCLEAR]

    def rows(self) -> list[dict[str, str]]:
        """The table, as text."""
        rows = []
        for method in self.order():
            own = self.runs[self.runs["method"] == method]
            row = {"method": f"{method} ({_REMARKS[method]})" if method in _REMARKS else method}
            row["accuracy"] = mean_and_spread(self.by_seed()[method].dropna())
            for name in (*NOISES.values(), "forgetting"):
                row[name] = f"{own[name].mean():.1f}"
            row["kB"] = f"{own['bytes'].max() / 1000:,.0f}"
            row["seconds"] = f"{own['seconds'].median():.1f}"
            if method in self.apart:
                row["level with"] = f"not ranked: {self.apart[method]}"
            else:
                row["level with"] = ", ".join(self.level_with(method)) or "-"
            rows.append(row)
        return rows

    def text(self) -> str:
        """For a terminal."""
        rows = [
            {k: v.replace("\N{NO-BREAK SPACE}", " ") for k, v in r.items()} for r in self.rows()
        ]
        by_track = [
            {"method": method} | {k: "-" if pd.isna(v) else f"{v:.1f}" for k, v in row.items()}
            for method, row in self.by_track().iterrows()
        ]
        streams = "development streams" if self.development else "tracks"
        return (
            f"Mean over the {streams}, in percent, with the standard deviation over the seeds.\n"
            "Both noises are at 0 dB. kB is the most that a run kept, and seconds its median time "
            "to learn,\non the machine that ran it. A method is level with those from which the "
            f"seeds cannot tell it apart.\n\n{plain_text(rows)}\n\n"
            f"Accuracy on each of the {streams}.\n\n{plain_text(by_track)}"
        )

    def __repr__(self) -> str:
        return self.text()
