"""Published runs on a page, always labelled as such."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from faultcl_lib.experiments.ledger.published import made_by, published, summarised
from faultcl_lib.publish.display import say, show, table


class Published:
    """The runs of one or more files in ``book/sweeps``; ``where`` keeps those with these values."""

    def __init__(self, *sweeps: str, **where: Any) -> None:
        self.sweeps = sweeps
        self.runs = pd.concat([published(sweep, **where) for sweep in sweeps], ignore_index=True)

    def present(self) -> bool:
        """Whether there are any runs. If not, the page says how to make them."""
        if self.runs.empty:
            say(
                "*No runs of this are published yet. To make them:* "
                f"`faultcl sweep book/sweeps/{self.sweeps[0]}.toml --out book/results`"
            )
        return not self.runs.empty

    def caption(self, text: str) -> str:
        return f"{text} {made_by(self.runs)} Sweep: {', '.join(self.sweeps)}."

    def mean(self, column: str = "mean_accuracy", **where: Any) -> float:
        """The mean of a column over the runs with these values."""
        rows = self.runs.to_dict("records")
        return pd.Series(
            [r[column] for r in rows if where.items() <= r.items()], dtype=float
        ).mean()

    def table(
        self,
        by: list[str],
        columns: dict[str, str],
        caption: str,
        across: bool = False,
        digits: int = 1,
    ) -> None:
        """Mean and standard deviation by group. ``across`` makes columns of the last of ``by``."""
        if self.present():
            rows = summarised(self.runs, by, columns, digits)
            if across:
                order = [rows.index.droplevel(-1).unique(), rows.index.unique(-1)]
                rows = rows.iloc[:, 0].unstack().reindex(index=order[0], columns=order[1])
            if self.runs["seed"].nunique() > 1:
                caption += " Mean ± standard deviation."
            table(rows, self.caption(caption))

    def show(self, draw: Callable[[pd.DataFrame], Figure], caption: str, alt: str) -> None:
        """Draw a figure of the runs."""
        if self.present():
            show(draw(self.runs), self.caption(caption), alt)
