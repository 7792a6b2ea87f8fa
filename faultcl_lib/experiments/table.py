"""Results summed up over their seeds: means, paired differences, curves and unequal settings."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from faultcl_lib.data.settings import DataSettings
from faultcl_lib.errors import FaultclError, require
from faultcl_lib.experiments.ledger.published import mean_and_spread
from faultcl_lib.experiments.ledger.rule import FEWEST_SEEDS, Side, interval, side
from faultcl_lib.experiments.result import Result
from faultcl_lib.experiments.results_file import Run, read_runs
from faultcl_lib.experiments.sweeps import Outcome
from faultcl_lib.experiments.table_latex import latex_table
from faultcl_lib.experiments.table_rows import Row, gather
from faultcl_lib.tables import plain_text

Lines = list[dict[str, str]]
_DIGITS = {"auroc": 3, "memory_bytes": 0}
_READINGS = {Side.ABOVE: "higher", Side.BELOW: "lower", Side.UNCLEAR: "not told apart"}
_CONTEXT = ("method", "dataset", "test_dataset", "scenario", "split", "profile", "evaluate_on")


def _cell(values: pd.Series | None, digits: int = 1) -> str:
    """Mean and spread, if every seed has a value."""
    if values is None or values.isna().any():
        return "-"
    return mean_and_spread(values, digits).replace("\N{NO-BREAK SPACE}", " ")


def _rows_named(numbers: list[int]) -> str:
    """Such as ``rows 1-3, 7``."""
    spans: list[list[int]] = []
    for number in numbers:
        if spans and spans[-1][-1] == number - 1:
            spans[-1].append(number)
        else:
            spans.append([number])
    words = [f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans]
    return f"{'rows' if len(numbers) > 1 else 'row'} {', '.join(words)}"


@dataclass(frozen=True, repr=False)
class Table:
    """``rows`` by their numbers, from 1. Print it, or call `latex`."""

    rows: dict[int, Row]
    measure: str
    against: int | None

    def __repr__(self) -> str:
        return self.text()

    def text(self) -> str:
        """For a terminal."""
        return "\n\n".join(f"{title}\n{plain_text(lines)}" for title, lines in self._sections())

    def latex(self) -> str:
        """One ``table`` environment for each part."""
        return "\n\n".join(latex_table(title, lines) for title, lines in self._sections())

    def baseline(self, number: int) -> int | None:
        """The row that a row is compared with: the first before it that has the same stream or,
        failing that, the same dataset."""
        if self.against is not None:
            return None if number == self.against else self.against
        ours = self.rows[number].settings
        for names in (DataSettings.model_fields, ["dataset"]):
            for earlier in range(1, number):
                theirs = self.rows[earlier].settings
                if all(ours.get(name) == theirs.get(name) for name in names):
                    return earlier
        return None

    def differences(self, number: int, baseline: int) -> pd.Series:
        """The measure in one row less that in another, for each seed that both have."""
        both = [self.rows[n].measures.reindex(columns=[self.measure]) for n in (number, baseline)]
        return (both[0] - both[1])[self.measure].dropna()

    def _start(self, number: int) -> dict[str, str]:
        row = self.rows[number]
        mark = " (simulated)" if row.runs[0]["data"] == "simulated" else ""
        return {"row": str(number), "runs": row.label + mark}

    def _means(self) -> Lines:
        names = _measure_names(self.rows.values())
        lines = []
        for number, row in self.rows.items():
            cells = {name: _cell(row.measures.get(name), _DIGITS.get(name, 1)) for name in names}
            lines.append(self._start(number) | {"seeds": str(len(row.runs))} | cells)
        return lines

    def _pairs(self) -> Lines:
        lines, digits = [], _DIGITS.get(self.measure, 2)
        for number in self.rows:
            if (baseline := self.baseline(number)) is None:
                continue
            values = self.differences(number, baseline)
            line = self._start(number) | {"less row": str(baseline), "seeds": str(len(values))}
            line |= {"difference": "-", "95% interval": "-", "reading": "too few seeds"}
            if len(values) > 0:
                line["difference"] = f"{values.mean():+z.{digits}f}"
            if len(values) > 1:
                low, high = interval(values)
                line["95% interval"] = f"[{low:.{digits}f}, {high:.{digits}f}]"
            if len(values) >= FEWEST_SEEDS:
                line["reading"] = _READINGS[side(values)]
            lines.append(line)
        return lines

    def _curves(self) -> Lines:
        tasks = range(1, 1 + max(row.curves.shape[1] for row in self.rows.values()))
        lines = []
        for number, row in self.rows.items():
            means = row.curves.mean()
            cells = {str(task): f"{means[task]:.1f}" if task in means else "-" for task in tasks}
            lines.append(self._start(number) | cells)
        return lines

    def _settings(self) -> tuple[Lines, Lines, Lines]:
        """The settings with several values, those that only some rows have, and the main others."""
        users: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for number, row in self.rows.items():
            for name, value in row.settings.items():
                users[name][value].append(number)
            for code in dict.fromkeys(run.get("code_checksum", "")[:8] for run in row.runs):
                if code:
                    users["faultcl's code"][code].append(number)
        unequal, partial, common = [], [], []
        for name, values in users.items():
            text = "; ".join(f"{value} ({_rows_named(rows)})" for value, rows in values.items())
            (value, rows), *other_values = values.items()
            if other_values:
                unequal.append({"setting": name, "values": text})
            elif len(rows) < len(self.rows):
                partial.append({"setting": name, "value": text})
            elif name in _CONTEXT and value != "none":
                common.append({"setting": name, "value": value})
        return unequal, partial, common

    def _sections(self) -> list[tuple[str, Lines]]:
        unequal, partial, common = self._settings()
        sections = {
            "Mean ± standard deviation over the seeds; accuracies in percent.": self._means(),
            f"Differences in {self.measure}, paired by seed.": self._pairs(),
            "Accuracy (%) on all tasks so far after each task: mean over seeds.": self._curves(),
            "Settings in which the rows differ, typed or not.": unequal,
            "Settings that only some rows have.": partial,
            "In all rows.": common,
        }
        return [(title, lines) for title, lines in sections.items() if lines]


def _measure_names(rows: Iterable[Row]) -> list[str]:
    """The measures that any run has a value of."""
    return list(pd.concat([row.measures for row in rows]).dropna(axis=1, how="all").columns)


def _runs(results: Any) -> list[Run]:
    if isinstance(results, str | os.PathLike):
        return [run | {"file": str(results)} for run in read_runs(Path(results))]
    if isinstance(results, Result):
        run = results.model_dump(mode="json")
        given = {name: run["settings"][name] for name in ("method", "dataset")}
        return [run | {"name": "", "given": given, "file": "not in a file"}]
    if isinstance(results, Outcome):
        named = {"name": results.job.name, "given": results.job.given}
        return [run | named for run in _runs(results.result or [])]
    if isinstance(results, list | tuple):
        return [run for each in results for run in _runs(each)]
    raise FaultclError(f"A table is made of results or their files, not {type(results).__name__}.")


def table(*results: Any, measure: str = "mean_accuracy", against: int | str | None = None) -> Table:
    """Sum up the ``.json`` files of sweeps, what `sweep` returned, or results of `experiment`.

    Rows are compared in ``measure``, with the row that ``against`` numbers or names.
    """
    rows = dict(enumerate(gather(_runs(results)), start=1))
    require("measure", measure, _measure_names(rows.values()))
    if against is None:
        return Table(rows, measure, None)
    numbers = {row.label: number for number, row in reversed(rows.items())}
    numbers |= {str(number): number for number in rows}
    require("row", str(against), numbers)
    return Table(rows, measure, numbers[str(against)])
