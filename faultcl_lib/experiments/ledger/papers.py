"""Each paper's data and schedule, what may stand in for its data, and what it leaves unsaid."""

from dataclasses import dataclass
from typing import Any

Changes = dict[str, Any]


@dataclass(frozen=True)
class Data:
    """Recordings, as the ``settings`` of a named dataset select them.

    A manifest may list them instead. Its runs are known by ``listed_as``, the checksum of the
    samples that they read, and captions add the ``remark``.
    """

    name: str
    settings: Changes
    labels: int
    listed_as: str = ""
    remark: str = ""


CWRU_0HP = Data("CWRU at 0 hp", {"dataset": "cwru", "load_hp": [0]}, 10)
CWRU_1HP = Data(
    "CWRU at 1 hp",
    {"dataset": "cwru", "load_hp": [1]},
    10,
    listed_as="0e83d95b918e02df57dd92b830cc567bdac17327db833d6c49d510d2fca314b3",
    remark="the healthy recording is a 12 kHz copy",
)
CWRU_LOADS = Data(
    "CWRU at 0, 1 and 2 hp",
    {"dataset": "cwru", "load_hp": [0, 1, 2], "label": "location"},
    4,
    listed_as="d1b567d5cf8575f7a05d80fc8a24ce82f72b3ee7dbf6c4a5cec7a4e1e6edc664",
    remark="two healthy recordings are 12 kHz copies",
)
HIT_SM = Data("HIT-SM", {"dataset": "hit_sm"}, 3)
PADERBORN = Data("Paderborn", {"dataset": "paderborn"}, 3)
UOEMD = Data("UOEMD", {"dataset": "uoemd"}, 8)
LISTED = {data.listed_as: data for data in (CWRU_1HP, CWRU_LOADS)}


@dataclass(frozen=True)
class Paper:
    """An experiment of a paper.

    A run must have its ``method``, to count at all. With another ``schedule``, or on
    ``stand_ins`` (the nearest first), it gives no verdict. ``unsaid`` has the settings that the
    paper leaves open, each with words for every value that it could mean.
    """

    own_data: Data | None
    stand_ins: tuple[Data, ...]
    method: Changes
    schedule: Changes
    unsaid: dict[str, dict[Any, str]]


_STANDARDISE = {True: "standardised", False: "not standardised"}
_MCIL = {"method": "mcil", "scenario": "class", "split": "random", "window": 1024}
_MCIL |= {"exemplars": 5, "selection": "herding", "classifier": "ncc", "balanced": False}
_MCIL_SCHEDULE = {
    "windows_per_class": 1000,
    "batch_size": 30,
    "first_learning_rate": 0.0001,
    "learning_rate": 0.001,
    "schedule": "step",
    "weight_decay": 0,
    "later_epochs": None,
}
_MCIL_UNSAID: dict[str, dict[Any, str]] = {
    "standardise": _STANDARDISE,
    "normalise_ncc": {False: "plain embeddings", True: "unit embeddings"},
    "sinc_bands": {"equal": "equal bands", "mel": "mel bands"},
}

MCIL_CWRU = Paper(
    own_data=CWRU_1HP,
    stand_ins=(CWRU_0HP,),
    method=_MCIL | {"phases": 8},
    schedule=_MCIL_SCHEDULE | {"epochs": 30, "step_at": 20 / 30},
    unsaid=_MCIL_UNSAID,
)
MCIL_MOTORS = Paper(
    own_data=None,  # we have found no source for AMCF
    stand_ins=(UOEMD,),
    method=_MCIL | {"phases": 6},
    schedule=_MCIL_SCHEDULE | {"epochs": 40, "step_at": 30 / 40},
    unsaid=_MCIL_UNSAID,
)
RREMIND = Paper(
    own_data=PADERBORN,
    stand_ins=(CWRU_LOADS, HIT_SM),
    method={"method": "rremind", "scenario": "condition", "split": "random", "window": 2560},
    schedule={
        "windows_per_class": 500,
        "epochs": 300,
        "batch_size": 128,
        "first_learning_rate": None,
        "learning_rate": 0.01,
        "schedule": "constant",
        "weight_decay": 1e-5,
        "later_epochs": None,
    },
    unsaid={
        "standardise": _STANDARDISE,
        "replay_ratio": {0.5: "replay ratio of Table 3", 1: "replay ratio of the text"},
    },
)
