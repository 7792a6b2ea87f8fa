"""The runs in ``book/results``, which `faultcl sweep` wrote from ``book/sweeps``."""

from typing import Any

import pandas as pd

from faultcl_lib.experiments.results_file import read_runs
from faultcl_lib.storage import book_sources


def published_runs(sweep: str) -> list[dict[str, Any]]:
    """A sweep's runs as they were written; none, if it has not been run."""
    path = book_sources() / "book" / "results" / f"{sweep}.json"
    return read_runs(path) if path.exists() else []


def published(sweep: str, **where: Any) -> pd.DataFrame:
    """One row a run, with a column for each setting, each measure, and each SNR (``"5 dB"``).

    ``where`` keeps the runs with these values.
    """
    rows = [run | run["settings"] | run["novelty"] for run in published_runs(sweep)]
    for row in rows:
        row |= {f"{snr} dB": accuracy for snr, accuracy in row["noisy_accuracy"].items()}
        row["memory_megabytes"] = row["memory_bytes"] / 1e6
        row["kept"] = f"{row.get('exemplars', 0)} kept"
    return pd.DataFrame([row for row in rows if all(row.get(k) == v for k, v in where.items())])


def mean_and_spread(values: pd.Series, digits: int = 1) -> str:
    """Such as ``98.1 ± 0.7``: the mean and, if the values differ, the standard deviation."""
    spread = f"\u00a0±\u00a0{values.std():.{digits}f}" if values.nunique() > 1 else ""
    return f"{values.mean():.{digits}f}{spread}"


def summarised(
    runs: pd.DataFrame, by: list[str], columns: dict[str, str], digits: int = 1
) -> pd.DataFrame:
    """`mean_and_spread` of ``columns``, renamed to their values, for each group of runs."""
    groups = runs.groupby(by, sort=False)[list(columns)]
    table = groups.agg(lambda values: mean_and_spread(values, digits)).rename(columns=columns)
    return table.rename_axis([None] * len(by))


def schedule(runs: pd.DataFrame) -> str:
    """The data, split, sizes and seeds behind some runs, in words."""

    def among(column: str, rows: pd.DataFrame = runs) -> str:
        *others, last = map(str, sorted(rows[column].unique()))
        return f"{', '.join(others)} or {last}" if others else last

    trained = runs[runs["train_steps"] > 0]
    epochs = f", {among('epochs', trained)} epochs" if len(trained) else ""
    split = f"{among('split')} split" if runs["split"].nunique() < 3 else "splits as named"
    seeds = f"{count} seeds" if (count := runs["seed"].nunique()) > 1 else "one seed"
    return (
        f"{among('dataset')}; {split}; {among('profile')} profile with "
        f"{among('windows_per_class')} windows a class{epochs}; {seeds}"
    )


def made_by(runs: pd.DataFrame) -> str:
    """The end of a caption for published runs."""
    return f"Published runs on {' and '.join(runs['data'].unique())} data: {schedule(runs)}."
