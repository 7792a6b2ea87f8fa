"""How soon each learner reaches an accuracy, after the same tuning as Avalanche's Replay."""

from collections.abc import Callable
from functools import partial
from statistics import mean
from typing import Any

from benchmarks.record import recorded
from benchmarks.sides import SEEDS, Outcome, accuracy_and_spread, avalanche, ours
from benchmarks.timing import Row
from faultcl_lib.experiments.settings import make_settings

_GOAL = 99.0
_EPOCHS = (1, 2, 3, 4, 6, 8)
_RATES = (1e-3, 3e-3, 1e-2)
_THEIRS = "Avalanche's Replay"

Runner = Callable[..., Outcome]  # takes settings by name


def _our_runner(method: str) -> Runner:
    return lambda **changes: ours(make_settings(method, "cwru", **changes))


def _their_runner(theirs: Any, fast: bool) -> Runner:
    memory = {"buffer_size": 50, "replay_ratio": 1 / 3, "fast": fast}
    return lambda **changes: theirs(make_settings("replay", "cwru", **changes), **memory)


def _on_validation(run: Runner) -> float | None:
    """The mean accuracy over the seeds; None as soon as that can no longer reach the goal."""
    errors = 0.0
    for seed in SEEDS:
        errors += (100 - run(seed=seed, evaluate_on="validation").accuracy) / len(SEEDS)
        if errors > 100 - _GOAL:
            return None
    return 100 - errors


def _tuned(name: str, run: Runner) -> Row:
    for epochs in _EPOCHS:
        tried = {r: _on_validation(partial(run, epochs=epochs, learning_rate=r)) for r in _RATES}
        reached = {rate: accuracy for rate, accuracy in tried.items() if accuracy is not None}
        if reached:
            rate = max(reached, key=lambda rate: reached[rate])
            return {"Learner": name, "Epochs": epochs, "Rate": rate, "Validation": reached[rate]}
    raise RuntimeError(f"{name} does not reach {_GOAL}% in {_EPOCHS[-1]} epochs.")


def tuning() -> list[Row]:
    """Each network gets the fewest epochs (1, 2, 3, 4, 6 or 8) at which some peak rate (0.001,
    0.003 or 0.01) reaches a mean accuracy of 99% on the validation windows over three seeds, and
    the best such rate. For the tuning alone, Avalanche runs the fast form of the network."""
    with avalanche() as theirs:
        rows = [_tuned(_THEIRS, _their_runner(theirs, fast=True))]
    return rows + [_tuned(method, _our_runner(method)) for method in ("replay", "mcil")]


def race() -> list[Row]:
    """The quick CWRU stream: ten labels in nine tasks, 500 windows a class. Processor time of
    training on one thread, and the mean accuracy on the test windows ± its standard deviation,
    over three seeds. All networks are SincNet, with a new Adam and one cycle of its rate for each
    task. Avalanche 0.6.0 keeps 50 windows, balanced by class, and adds 10 to each batch of 30; ours
    keep five of each label."""
    recipes = {
        row["Learner"]: {"epochs": row["Epochs"], "learning_rate": row["Rate"]}
        for row in recorded()["tuning"]["rows"]
    }
    with avalanche() as theirs:
        runners = {
            _THEIRS: partial(_their_runner(theirs, fast=False), **recipes[_THEIRS]),
            f"{_THEIRS}, on our fast layers": partial(
                _their_runner(theirs, fast=True), **recipes[_THEIRS]
            ),
            "replay": partial(_our_runner("replay"), **recipes["replay"]),
            "mcil": partial(_our_runner("mcil"), **recipes["mcil"]),
            "spectral": _our_runner("spectral"),
        }
        for run in runners.values():  # to warm up
            run(profile="tiny")
        outcomes = {name: [run(seed=seed) for seed in SEEDS] for name, run in runners.items()}
    seconds = {name: mean(each.seconds for each in runs) for name, runs in outcomes.items()}
    rows = []
    for name, runs in outcomes.items():
        rows.append(
            {
                "Learner": name,
                "Accuracy (%)": accuracy_and_spread(runs),
                "Seconds": seconds[name],
                "Times as fast": seconds[_THEIRS] / seconds[name],
            }
        )
    return rows
