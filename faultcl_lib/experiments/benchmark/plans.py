"""The sweeps that run one method on the tracks."""

from collections.abc import Iterable
from typing import Any

from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.benchmark.tracks import BUDGET_BYTES, NETWORK, NOISES, SEEDS, TRACKS
from faultcl_lib.experiments.ledger.papers import Changes
from faultcl_lib.experiments.settings import CommonSettings, Method
from faultcl_lib.learners import find_method
from faultcl_lib.learners.settings import TrainingSettings

_OWN_TERMS: dict[Any, Changes] = {
    "gdumb": {"epochs": 30},  # over its small memory, which comes to about as many steps
    "envelope": {"window_s": 1.0, "windows_per_class": 50},  # a recording holds few of these
}
_ONLY_TRACKS = {"envelope": ["speeds"]}  # it names the place of a bearing's fault, and no more


def terms(method: Method) -> Changes:
    """The settings that the benchmark fixes for this method, and that no tuning may change."""
    learner = find_method(method)
    fixed: Changes = {"threads": 1}
    if learner.continual:
        fixed["budget_bytes"] = BUDGET_BYTES
    if issubclass(learner.Settings, TrainingSettings):
        fixed |= NETWORK
    return fixed | _OWN_TERMS.get(method, {})


def tracks_of(method: Method) -> list[str]:
    """The tracks that a method can run on: all of them, but for `envelope`."""
    return list(_ONLY_TRACKS.get(str(method), TRACKS))


def variants(
    method: Method, changes: Changes, tracks: Iterable[str], development: bool
) -> list[Changes]:
    """One variant of a sweep for each track, named after it."""
    for name in changes.keys() & CommonSettings.model_fields.keys():
        raise FaultclError(f"The tracks fix {name}: every learner is tested on the same windows.")
    found = []
    for track in tracks:
        values = TRACKS[track].data(development) | terms(method) | changes
        if "window_s" in values:
            del values["window"]
        found.append({"name": track, "method": method} | values)
    return found


def scored(runs: list[Changes]) -> dict[str, Any]:
    """The sweep of these `variants`, with the benchmark's seeds and noises."""
    return {"seeds": list(SEEDS), "snr_db": list(NOISES), "variants": runs}
