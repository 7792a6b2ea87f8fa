"""Runs gathered into rows: one row for the runs that differ only in their seed."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import pandas as pd

from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.result import with_all_measures
from faultcl_lib.experiments.results_file import Run
from faultcl_lib.experiments.settings import NOISE_SETTINGS, CommonSettings
from faultcl_lib.learners import METHODS, find_method
from faultcl_lib.learners.kept import ALL
from faultcl_lib.learners.settings import LearnerSettings, TrainingSettings

MEASURES = (
    "mean_accuracy",
    "final_accuracy",
    "macro_f1",
    "forgetting",
    "bwt",
    "forward_transfer",
    "train_seconds",
    "memory_bytes",
)


@dataclass(frozen=True)
class Row:
    """``measures`` (seeds, measures) and ``curves`` (seeds, tasks) are indexed by the seed.

    ``settings`` are those that the runs used, as text, and ``runs`` the runs as they were stored.
    """

    label: str
    settings: dict[str, str]
    measures: pd.DataFrame
    curves: pd.DataFrame
    runs: list[Run]


def _as_text(value: Any) -> str:
    """A setting's value, with 1 and 1.0 written alike."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_as_text, value))}]"
    if isinstance(value, float):
        return f"{value:.12g}"
    return "none" if value is None else str(value)


def _learner_settings(stored: dict[str, Any]) -> dict[str, Any]:
    """Those that the run's method used. An earlier release stored those of all methods."""
    own = {name: value for name, value in stored.items() if name not in CommonSettings.model_fields}
    method = own.pop("method")
    if method in METHODS:
        kind = find_method(method).Settings
        own = {name: value for name, value in own.items() if name in kind.model_fields}
    else:  # it is someone's code, which a results file must not make us import
        kind = TrainingSettings if own.keys() >= {"network", "schedule"} else LearnerSettings
    unused = kind.model_construct(**own).unused()
    for name in ("exemplars", "buffer_size"):
        if own.get("budget_bytes") and own.get(name) == ALL:
            own[name] = "by budget"
    return {name: value for name, value in own.items() if name not in unused}


def _used_settings(run: Run) -> dict[str, str]:
    """The settings that could change a run, the seed aside."""
    stored = run["settings"]
    used = {"method": stored["method"]}
    for name, field in CommonSettings.model_fields.items():
        used[name] = stored.get(name, field.default)  # it may be younger than the run
    unused = ["seed"]
    if used["window_s"]:
        unused.append("window")
    if not run["noisy_accuracy"]:
        unused += NOISE_SETTINGS
    used |= _learner_settings(stored)
    return {name: _as_text(value) for name, value in used.items() if name not in unused}


def _measures(run: Run) -> dict[str, float | None]:
    noisy = {f"accuracy_at_{snr}_db": value for snr, value in run["noisy_accuracy"].items()}
    return {name: run[name] for name in MEASURES} | noisy | run["novelty"]


def _by_seed(runs: list[Run]) -> list[list[Run]]:
    """Runs of the same settings, each seed once. If a seed has two results, they are not of one
    experiment, and each file's runs stay apart."""
    first: dict[int, Run] = {}
    apart: dict[tuple[str, int], list[Run]] = defaultdict(list)
    repeats: Counter[tuple[str, int]] = Counter()
    agree = True
    for run in runs:
        seed, file = run["settings"]["seed"], run["file"]
        twin = first.setdefault(seed, run)
        if any(twin[name] != run[name] for name in ("accuracy_matrix", "noisy_accuracy")):
            agree = False
        repeats[file, seed] += 1
        apart[file, repeats[file, seed]].append(run)
    return [list(first.values())] if agree else list(apart.values())


def _label(run: Run, namesakes: list[Run]) -> str:
    """A variant's name, with whatever was typed that tells it from others of that name."""
    words = [run["name"]] if run["name"] else []
    for setting, value in run["given"].items():
        if setting != "seed" and any(other["given"].get(setting) != value for other in namesakes):
            prefix = "" if setting in ("method", "dataset") else f"{setting}="
            words.append(prefix + _as_text(value))
    return ", ".join(words) or run["settings"]["method"]


def _row(runs: list[Run], label: str) -> Row:
    seeds = pd.Index([run["settings"]["seed"] for run in runs], name="seed")
    measures = pd.DataFrame([_measures(run) for run in runs], seeds, dtype=float)
    curves = pd.DataFrame([run["seen_accuracy"] for run in runs], seeds, dtype=float)
    curves.columns += 1  # tasks are counted from one
    return Row(label, _used_settings(runs[0]), measures, curves, runs)


def _gather(runs: list[Run]) -> list[Row]:
    alike = defaultdict(list)
    for run in runs:
        settings = json.dumps(_used_settings(run), sort_keys=True)
        alike[run["name"], settings, run["data_checksum"]].append(with_all_measures(run))
    groups = [group for same in alike.values() for group in _by_seed(same)]
    firsts = [group[0] for group in groups]
    labels = [_label(run, [r for r in firsts if r["name"] == run["name"]]) for run in firsts]
    several_files = len({run["file"] for run in firsts}) > 1
    rows = []
    for group, label in zip(groups, labels, strict=True):
        if several_files and labels.count(label) > 1:
            label = f"{label} ({group[0]['file']})"
        rows.append(_row(group, label))
    return rows


def gather(runs: list[Run]) -> list[Row]:
    """Rows, in the order of their first runs. Each run says which ``file`` it came from."""
    if not runs:
        raise FaultclError("There are no runs to sum up.")
    try:
        return _gather(runs)
    except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
        raise FaultclError(f"A run in these results is damaged: {error!r}.") from error
