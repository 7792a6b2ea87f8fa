"""The tracks, and the terms that are the same for every learner."""

from dataclasses import dataclass
from typing import Any

from faultcl_lib.experiments.ledger.papers import Changes

SEEDS = (0, 1, 2, 3, 4)
NOISES = {"0": "white noise", "impulsive:0": "impulsive noise"}
WINDOWS = {"resample_hz": 12_000, "window": 2048}  # 171 ms: 1.7 turns at the slowest speed
MOST_BYTES = 1 << 20  # of all that a learner keeps
BUDGET_BYTES = 750_000  # of stored examples, which leaves room for the network's weights
NETWORK = {"network": "sincnet", "epochs": 10, "batch_size": 30, "schedule": "onecycle"}


@dataclass(frozen=True)
class Track:
    """The data ``settings`` of a stream. Its twin for ``development`` has these changes, and
    shares no test recording with any track."""

    settings: Changes
    development: Changes

    def data(self, development: bool = False) -> dict[str, Any]:
        """The settings of the track, or of its twin."""
        values = WINDOWS | {"split": "condition"} | self.settings
        if development:
            values |= self.development
        return {name: value for name, value in values.items() if value is not None}


_BEARING_FAULTS = [f"{at}_0{size:02}" for at in ("inner", "ball", "outer") for size in (7, 14, 21)]
_MOTOR_FAULTS = ["unbalance", "misalignment", "stator_winding", "voltage_unbalance"]
_MOTOR_FAULTS += ["bowed_rotor", "broken_bars", "bearing"]

# Each stream has about 1,800 training windows. CWRU's healthy bearing is left out, since we have
# its original recording at one load only.
_CWRU = {"dataset": "cwru", "labels": _BEARING_FAULTS, "windows_per_class": 250}
_CWRU |= {"load_hp": [0, 2], "holdout": ["2hp"]}
_AT_1_HP = {"load_hp": [0, 1], "holdout": ["1hp"]}
_HIT_SM = {"dataset": "hit_sm", "rig": "self_built", "holdout": ["900rpm"]}
_OTHER_RIG = {"rig": "spectraquest"}

TRACKS = {
    "bearings": Track(_CWRU, _AT_1_HP),
    "motors": Track(
        {
            "dataset": "uoemd",
            "conditions": ["15Hz", "15Hz_loaded"],
            "holdout": ["15Hz_loaded"],
            "windows_per_class": 280,
        },
        {"conditions": ["15Hz"], "split": "blocked", "holdout": None},
    ),
    "brief": Track(_CWRU | {"new_seconds": 0.5}, _AT_1_HP),
    "speeds": Track(
        _HIT_SM | {"scenario": "condition", "label": "location", "windows_per_class": 215},
        _OTHER_RIG,
    ),
    "mixed": Track(
        _HIT_SM
        | {"scenario": "mixed", "initial_classes": 4, "phases": 3, "windows_per_class": 430},
        _OTHER_RIG,
    ),
    "machines": Track(
        {
            "dataset": "cwru,hit_sm,uoemd",
            "labels": ["inner", "ball", "outer", *_MOTOR_FAULTS],
            "load_hp": [0, 2],
            "rig": "self_built",
            "conditions": ["15Hz", "15Hz_loaded"],
            "holdout": ["2hp", "900rpm", "15Hz_loaded"],
            "windows_per_class": 110,
        },
        {
            "dataset": "cwru,hit_sm",
            "labels": ["inner", "ball", "outer"],
            "load_hp": [0, 1],
            "rig": "spectraquest",
            "conditions": None,
            "holdout": ["1hp", "900rpm"],
        },
    ),
}
