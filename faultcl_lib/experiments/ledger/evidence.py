"""Finding the published runs that come nearest to a paper's experiment.

A run is known by what it recorded of itself: every setting, and the checksum of its samples. The
name of its sweep plays no part, so each further sweep is taken up as it is published.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import pandas as pd

from faultcl_lib.experiments.ledger.papers import Changes, Data, Paper
from faultcl_lib.experiments.ledger.published import Row, published_rows
from faultcl_lib.experiments.ledger.rule import FEWEST_SEEDS
from faultcl_lib.experiments.settings import make_settings, setting_names, unused_settings
from faultcl_lib.storage import book_sources

_SWEEPS = ("mcil_*", "rremind_*", "table6*", "exact_*")
_NOT_OF_THE_EXPERIMENT = {"seed", "profile", "threads", "device", "precision"}
_SELECTING_DATA = {"dataset", "load_hp", "channel", "resample_hz", "label"}  # as a manifest does
_BEFORE_IT_WAS_A_SETTING = {"noise_reference": "window", "sinc_bands": "equal"}


@dataclass(frozen=True)
class Basis:
    """What runs have in common that may be compared: their data, and how their schedule
    ``departs`` from the paper's."""

    data: Data
    checksum: str
    own_data: bool
    departs: Changes

    def __hash__(self) -> int:
        return hash((self.checksum, tuple(self.departs.items())))

    @property
    def is_the_papers(self) -> bool:
        return self.own_data and not self.departs

    def __str__(self) -> str:
        if not self.departs:
            return f"{self.data.name}, the paper's schedule"
        if "epochs" in self.departs:
            return f"{self.data.name}, {self.departs['epochs']} epochs"
        return f"{self.data.name}, another schedule"


def _sweeps(folder: str, ending: str) -> list[str]:
    paths = [p for name in _SWEEPS for p in book_sources().glob(f"book/{folder}/{name}{ending}")]
    return sorted(path.stem for path in paths if not path.stem.endswith(".partial"))


def all_runs() -> list[Row]:
    """Every published run of the two papers' experiments."""
    return [row for sweep in _sweeps("results", ".json") for row in published_rows(sweep)]


def sweeps_not_run() -> list[str]:
    """The sweep files of those experiments that have no published runs."""
    done = _sweeps("results", ".json")
    return [sweep for sweep in _sweeps("sweeps", ".toml") if sweep not in done]


@cache
def _all_settings(given: str) -> dict[str, Any]:
    """Every setting of the run with these, which come as JSON. Those of other methods drop out."""
    values = json.loads(given)
    method, dataset = values.pop("method"), values.pop("dataset")
    names = setting_names(method)
    values = {name: value for name, value in values.items() if name in names}
    for name in unused_settings(method, dataset, values):
        del values[name]
    settings = make_settings(method, dataset, **values)
    return settings.model_dump(mode="json", exclude=_NOT_OF_THE_EXPERIMENT)


def _differences(run: Row, wanted: dict[str, Any], data: Data) -> Changes:
    """The run's settings that are not as ``wanted``."""
    has = _BEFORE_IT_WAS_A_SETTING | run["settings"]
    if has["scenario"] == "class":
        has["phases"] = len(run["tasks"]) - 1
    names = wanted.keys() & has.keys()
    if run["data_checksum"] == data.listed_as:
        names -= _SELECTING_DATA
    return {name: has[name] for name in sorted(names) if has[name] != wanted[name]}


def _not_ruled_out(runs: Sequence[Row], settings: Changes) -> Sequence[Row]:
    """The runs that have these settings, or do not state them. Most fall at the first few."""
    for name, value in settings.items():
        runs = [run for run in runs if run["settings"].get(name, value) in (value, None)]
    return runs


def _one_a_seed(runs: list[Row]) -> pd.DataFrame:
    """Where two sweeps hold the same run, it is taken from the one with more seeds."""
    seeds = Counter(run["sweep"] for run in runs)
    runs = sorted(runs, key=lambda run: (-seeds[run["sweep"]], run["sweep"]))
    return pd.DataFrame(runs).drop_duplicates("seed")


def runs_by_basis(
    runs: Sequence[Row], paper: Paper, changes: Changes, needs: str
) -> dict[Basis, pd.DataFrame]:
    """The runs of the paper's method with these ``changes`` that have the measure ``needs``."""
    may_depart = paper.schedule.keys() - changes.keys()
    found = defaultdict(list)
    for data in filter(None, (paper.own_data, *paper.stand_ins)):
        given = {"profile": "paper"} | data.settings | paper.method | paper.schedule | changes
        wanted = _all_settings(json.dumps(given))
        telling = {name: wanted[name] for name in changes | paper.method if name in wanted}
        for run in _not_ruled_out(runs, telling):
            if len(run["confusion"]) != data.labels:
                continue
            differences = _differences(run, wanted, data)
            if run.get(needs) is not None and differences.keys() <= may_depart:
                basis = Basis(data, run["data_checksum"], data == paper.own_data, differences)
                found[basis].append(run)
    return {basis: _one_a_seed(alike) for basis, alike in found.items()}


def merit(paper: Paper, basis: Basis, seeds: int) -> tuple[int, ...]:
    """Higher is better: enough seeds, then the paper's schedule, nearer data, longer training."""
    distance = (paper.own_data, *paper.stand_ins).index(basis.data)
    epochs = (paper.schedule | basis.departs)["epochs"]
    return seeds >= FEWEST_SEEDS, not basis.departs, -distance, epochs, seeds


def comparable(
    runs: Sequence[Row], paper: Paper, variants: dict[str, Changes], needs: str = "mean_accuracy"
) -> dict[Basis, pd.DataFrame]:
    """For each basis that has all the ``variants``, best first, their runs, with their ``name``."""
    each = {name: runs_by_basis(runs, paper, changes, needs) for name, changes in variants.items()}
    shared = [b for b in next(iter(each.values())) if all(b in found for found in each.values())]

    def its_merit(basis: Basis) -> tuple[int, ...]:
        return merit(paper, basis, min(len(found[basis]) for found in each.values()))

    tables = {}
    for basis in sorted(shared, key=its_merit, reverse=True):
        parts = [found[basis].assign(name=name) for name, found in each.items()]
        tables[basis] = pd.concat(parts, ignore_index=True)
    return tables
