"""The six standard methods, each beside Avalanche's own."""

from functools import partial
from statistics import mean

from benchmarks.sides import SEEDS, accuracy_and_spread, avalanche, ours
from benchmarks.timing import Row
from faultcl_lib.experiments.settings import make_settings

_METHODS = ("ewc", "lwf", "icarl", "derpp", "er_ace", "gdumb")
_CHANGED = {"ewc": 3, "lwf": 8, "derpp": 3, "er_ace": 3}  # with the number of seeds
_settings = partial(make_settings, dataset="cwru", phases=4, windows_per_class=150, device="cpu")


def standard() -> list[Row]:
    """CWRU's ten labels in five tasks, with 150 windows a class. Mean accuracy on the test windows
    ± its standard deviation, and processor time of training on one thread, over three seeds. Both
    sides get our quick settings: the same windows and first filters, batches of 30, a new Adam and
    one cycle of its rate for each task, a memory of 50, and 30 replayed windows a batch in derpp
    and er_ace. Avalanche 0.6.0 runs SincNet in plain PyTorch, and ours runs its fast form."""
    rows = []
    with avalanche() as theirs:
        for run in (theirs, ours):  # to warm up
            run(_settings("lwf", profile="tiny"))
        for method in _METHODS:
            their_runs, our_runs = [], []
            for seed in SEEDS:
                their_runs.append(theirs(_settings(method, seed=seed)))
                our_runs.append(ours(_settings(method, seed=seed)))
            their_seconds = mean(run.seconds for run in their_runs)
            our_seconds = mean(run.seconds for run in our_runs)
            rows.append(
                {
                    "Method": method,
                    "Avalanche (%)": accuracy_and_spread(their_runs),
                    "Ours (%)": accuracy_and_spread(our_runs),
                    "Avalanche (s)": their_seconds,
                    "Ours (s)": our_seconds,
                    "Times as fast": their_seconds / our_seconds,
                }
            )
    return rows


def causes() -> list[Row]:
    """The stream and settings of the comparison, with Avalanche on the fast form of the network
    too: as it is, and with the one choice changed to ours. lwf has more seeds because its first
    three differed by more than their spread."""
    rows = []
    with avalanche() as theirs:
        sides = {
            "Avalanche (%)": partial(theirs, fast=True),
            "Avalanche, changed (%)": partial(theirs, fast=True, changed=True),
            "Ours (%)": ours,
        }
        for method, count in _CHANGED.items():
            row: Row = {"Method": method, "Seeds": count}
            each_seed = [_settings(method, seed=seed) for seed in range(count)]
            for side, run in sides.items():
                row[side] = accuracy_and_spread([run(settings) for settings in each_seed])
            rows.append(row)
    return rows
