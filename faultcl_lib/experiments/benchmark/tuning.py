"""Choosing a method's settings on the development streams, with as many draws for each."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from faultcl_lib.errors import FaultclError, validated
from faultcl_lib.experiments.benchmark.plans import tracks_of, variants
from faultcl_lib.experiments.benchmark.tracks import NETWORK, TRACKS
from faultcl_lib.experiments.ledger.papers import Changes
from faultcl_lib.experiments.plan import Plan, draw
from faultcl_lib.experiments.results_file import Run
from faultcl_lib.experiments.settings import Method

DRAWS = 8
_TUNED_ON = ("brief", "mixed")  # the twins on which settings make the most difference
_NOT_CHOSEN = ("method", "seed", "threads", "budget_bytes", "window_s")


def _between(low: float, high: float) -> dict[str, Any]:
    return {"low": float(low), "high": float(high), "log": True}


_NETWORK = {
    "learning_rate": _between(5e-4, 1e-2),
    "sinc_bands": ["equal", "mel"],
    "augment_snr_db": [[], [10, 0]],
}
_CENTROIDS = _NETWORK | {"classifier": ["ncc", "head"]}
_RATIOS = {"replay_ratio": [0.5, 1, 2]}
_NOISY_COPIES = {"augment_snr_db": [[], [10], [0], [10, 0], [20, 10], [5, -5], [20, 10, 0, -5]]}
SPACES: dict[str, dict[str, Any]] = {
    "finetune": _NETWORK,
    "joint": _NETWORK,
    "ewc": _NETWORK | {"strength": _between(10, 1e5)},
    "lwf": _NETWORK | {"strength": _between(0.3, 30)},
    "replay": _CENTROIDS | {"selection": ["herding", "random"]},
    "icarl": _NETWORK,
    "derpp": _NETWORK | {"alpha": _between(0.02, 1), "beta": _between(0.3, 3)},
    "er_ace": _NETWORK | _RATIOS,
    "gdumb": _NETWORK,
    "mcil": _CENTROIDS | {"balanced": [True, False]},
    "rremind": _CENTROIDS | _RATIOS | {"anchor": [0, 30]},
    "remind": _CENTROIDS | _RATIOS,
    "spectral": _NOISY_COPIES,
    "timbre": {"ridge": _between(0.3, 3), "path": _between(0.3, 3), "noise_penalty": [1.3, 1.6, 2]},
    "envelope": _NOISY_COPIES,
}
"""What is drawn for each built-in method, written as under ``[random]`` in a sweep file."""


def candidates(space: Mapping[str, Any]) -> list[Changes]:
    """The method's defaults, and then different draws from ``space``, up to `DRAWS` in all."""
    ranges, rng = validated(Plan, {"random": space}).random, np.random.default_rng(0)
    found: list[Changes] = [{}]
    for _ in range(100 * DRAWS):  # a small space has fewer
        drawn = {name: draw(among, rng) for name, among in ranges.items()}
        if drawn not in found:
            found.append(drawn)
    return found[:DRAWS]


def tuning_plan(method: Method, space: Mapping[str, Any]) -> dict[str, Any]:
    """A sweep of every candidate over the development streams, with one seed."""
    if fixed := sorted(space.keys() & {*NETWORK, *_NOT_CHOSEN}):
        raise FaultclError(f"The benchmark fixes {', '.join(fixed)} for every learner.")
    tracks = [track for track in tracks_of(method) if track in _TUNED_ON] or tracks_of(method)
    runs = [run for each in candidates(space) for run in variants(method, each, tracks, True)]
    return {"variants": runs}


def chosen_in(run: Run) -> Changes:
    """The settings that a run was given beyond its track's and the benchmark's terms."""
    track, given = TRACKS[run["name"]], run["given"]
    fixed = {*track.data(), *track.data(development=True), *NETWORK, *_NOT_CHOSEN}
    return {name: value for name, value in given.items() if name not in fixed}


def best(runs: list[Run]) -> Changes:
    """The candidate with the highest mean accuracy in a tuning sweep; of equals, the first."""
    table = pd.DataFrame(
        {"candidate": json.dumps(chosen_in(run)), "accuracy": run["mean_accuracy"]} for run in runs
    )
    by_candidate = table.groupby("candidate", sort=False)["accuracy"]
    complete = by_candidate.count() == by_candidate.count().max()  # not one whose run diverged
    return json.loads(by_candidate.mean()[complete].idxmax())
