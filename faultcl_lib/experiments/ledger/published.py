"""The runs in ``book/results``, which `faultcl sweep` wrote from ``book/sweeps``."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from faultcl_lib.experiments.ledger.papers import LISTED
from faultcl_lib.experiments.results_file import read_runs
from faultcl_lib.storage import book_sources

Row = dict[str, Any]


def published_runs(sweep: str) -> list[dict[str, Any]]:
    """A sweep's runs as they were written; none, if it has not been run."""
    path = book_sources() / "book" / "results" / f"{sweep}.json"
    return read_runs(path) if path.exists() else []


def published_rows(sweep: str) -> list[Row]:
    """Each run with a key for each setting, each measure, and each SNR (``"5 dB"``)."""
    rows = [run | run["settings"] | run["novelty"] for run in published_runs(sweep)]
    for row in rows:
        row |= {f"{snr} dB": accuracy for snr, accuracy in row["noisy_accuracy"].items()}
        row["memory_megabytes"] = row["memory_bytes"] / 1e6
        row["kept"] = f"{row.get('exemplars', 0)} kept"
        row["sweep"] = sweep
    return rows


def published(sweep: str, **where: Any) -> pd.DataFrame:
    """`published_rows` as a table. ``where`` keeps the runs with these values."""
    rows = published_rows(sweep)
    return pd.DataFrame([row for row in rows if all(row.get(k) == v for k, v in where.items())])


def mean_and_spread(values: pd.Series, digits: int = 1) -> str:
    """Such as ``98.1 ± 0.7``: the mean and, if the values differ, the standard deviation."""
    spread = f"\u00a0±\u00a0{values.std():.{digits}f}" if values.nunique() > 1 else ""
    return f"{values.mean():z.{digits}f}{spread}"


def summarised(
    runs: pd.DataFrame, by: list[str], columns: dict[str, str], digits: int = 1
) -> pd.DataFrame:
    """`mean_and_spread` of ``columns``, renamed to their values, for each group of runs."""
    groups = runs.groupby(by, sort=False)[list(columns)]
    table = groups.agg(lambda values: mean_and_spread(values, digits)).rename(columns=columns)
    return table.rename_axis([None] * len(by))


def _any_of(values: Iterable[Any]) -> str:
    *others, last = map(str, sorted(set(values)))
    return f"{', '.join(others)} or {last}" if others else last


def _data_name(dataset: str, checksum: str) -> str:
    listed = LISTED.get(checksum)
    return f"{listed.name} ({listed.remark})" if listed else dataset


def schedule(runs: pd.DataFrame) -> str:
    """The data, split, sizes and seeds behind some runs, in words."""
    data = _any_of(map(_data_name, runs["dataset"], runs["data_checksum"], strict=True))
    split = f"{_any_of(runs['split'])} split" if runs["split"].nunique() < 3 else "splits as named"
    sizes = f"{_any_of(runs['windows_per_class'])} windows a class"
    trained = runs[runs["train_steps"] > 0]
    if len(trained):
        sizes += f", {_any_of(trained['epochs'].astype(int))} epochs"
    if "bfloat16" in list(runs.get("precision", [])):
        sizes += f" in {_any_of(runs['precision'].dropna())}"
    counts = runs.groupby("name")["seed"].nunique()
    seeds = f"{_any_of(counts)} seeds" if counts.max() > 1 else "one seed"
    return f"{data}; {split}; {_any_of(runs['profile'])} profile with {sizes}; {seeds}"


def made_by(runs: pd.DataFrame) -> str:
    """The end of a caption for published runs."""
    return f"Published runs on {' and '.join(runs['data'].unique())} data: {schedule(runs)}."
