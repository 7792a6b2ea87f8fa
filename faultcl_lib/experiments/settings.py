"""All settings of an experiment, and the profiles that fill them in."""

import os
import sys
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any, Literal, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from faultcl_lib.data.catalogue import check_selectors, dataset_defaults, source
from faultcl_lib.data.noise import Kind
from faultcl_lib.data.settings import DataSettings
from faultcl_lib.errors import FaultclError, require, unknown
from faultcl_lib.learners import METHODS, LearnerSettings


class Settings(LearnerSettings, DataSettings):
    """Everything that decides a result. Build one with `make_settings`."""

    profile: Literal["quick", "paper", "tiny"] = "quick"
    """Sizes and training settings: for two cores, the papers' own, or for a smoke test."""
    noise: Kind = "white"
    """The kind of noise that `--snr` adds to the test windows."""
    evaluate_on: Literal["test", "validation"] = "test"
    """Which windows are scored. Tune on `validation`."""


# Changing these needs no new training.
READOUT = ("classifier", "normalise_ncc", "noise", "evaluate_on")
AUGMENT_SNR_DB = (10.0, 3.0, -3.0)

_MCIL: dict[str, dict[str, Any]] = {
    "paper": {"epochs": 30, "first_learning_rate": 1e-4},
    "quick": {"epochs": 4, "schedule": "onecycle", "learning_rate": 3e-3, "balanced": True},
}
_RREMIND: dict[str, dict[str, Any]] = {
    "paper": {
        "epochs": 300,
        "batch_size": 128,
        "learning_rate": 0.01,
        "schedule": "constant",
        "weight_decay": 1e-5,
    },
    "quick": {"epochs": 5, "batch_size": 32, "learning_rate": 3e-3, "schedule": "onecycle"},
}
# windows_per_class in a class stream, and in the others
_WINDOWS = {"paper": (1000, 500), "quick": (500, 400), "tiny": (20, 10)}
_LONG_WINDOWS = (200, 25)
_METHODS: dict[str, dict[str, Any]] = {
    "mcil": {"network": "sincnet", "classifier": "ncc"},
    "rremind": {"network": "inception"},
    "remind": {"network": "inception"},
    "replay": {"selection": "random"},
    "spectral": {"augment_snr_db": AUGMENT_SNR_DB},
    "envelope": {"window_s": 1.0, "label": "location"},
}

Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], values: Mapping[str, Any]) -> Model:
    """``model(**values)``, refusing a mistyped name or value with the nearest valid one."""
    try:
        return model.model_validate(dict(values))
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            name, value = ".".join(map(str, problem["loc"])), problem["input"]
            field = model.model_fields.get(name)
            if problem["type"] == "extra_forbidden":
                problems.append(str(unknown("setting", name, model.model_fields)))
            elif problem["type"] == "literal_error" and field:
                problems.append(str(unknown(name, value, get_args(field.annotation))))
            else:
                problems.append(f"{name}={value!r}: {problem['msg']}.")
        raise FaultclError("\n".join(problems)) from None


def _recipe(method: str, chosen: Mapping[str, Any]) -> dict[str, Any]:
    """What a profile sets. A network is trained the way its own paper trains it."""
    profile, sincnet = chosen.get("profile", "quick"), chosen["network"] == "sincnet"
    recipe = dict((_MCIL if sincnet else _RREMIND)["paper" if profile == "paper" else "quick"])
    kind = 0 if chosen["scenario"] == "class" else 1
    recipe["windows_per_class"] = _WINDOWS[profile][kind]
    recipe["exemplars"] = (5, 50)[kind]
    if method == "envelope":  # a recording holds few of its long windows
        recipe["windows_per_class"] = min(recipe["windows_per_class"], _LONG_WINDOWS[kind])
    if profile == "paper":
        recipe["threads"] = min(8, os.cpu_count() or 1)
        if sincnet and chosen["dataset"] == "uoemd":  # as the paper's motors
            recipe |= {"epochs": 40, "step_at": 0.75}
    elif profile == "tiny":
        recipe |= {"epochs": 1, "codebook_size": 16}
    elif method == "mcil" and sincnet:  # the best of those tried, on CWRU's validation windows
        recipe |= {"learning_rate": 1e-3, "normalise_ncc": True}
    elif method == "remind":  # behind a frozen extractor, an epoch costs almost nothing
        recipe |= {"later_epochs": 3 * chosen.get("epochs", recipe["epochs"]), "replay_ratio": 1}
    return recipe


def present_device() -> str:
    """What ``device=auto`` stands for here."""
    if sys.platform == "darwin" or version("torch").endswith("+cpu"):
        return "cpu"  # known without the seconds that importing torch takes
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"


def make_settings(method: str, dataset: str | os.PathLike[str], **changes: Any) -> Settings:
    """Defaults from the dataset, the profile and the method, then ``changes``, all checked.

    >>> make_settings("mcil", "cwru", profile="paper", exemplars="1").epochs
    30
    """
    require("method", method, METHODS)
    given = validated(Settings, changes).model_dump(exclude_unset=True)
    data = dataset_defaults(os.fspath(dataset), given.get("scenario"))
    own = {"network": "sincnet" if data["scenario"] == "class" else "inception"}
    own |= _METHODS.get(method, {})
    values = data | _recipe(method, data | own | given) | own | given | {"method": method}
    if values.get("split") == "rig" and "rig" in data and "rig" not in given:
        values["rig"] = "both"
    if values.get("device", "auto") == "auto":
        values["device"] = "cpu" if method in ("spectral", "envelope") else present_device()
    settings = validated(Settings, values)
    check_selectors(settings)
    if settings.test_dataset is not None:
        source(settings.test_dataset)
    keeps_nothing = method in ("finetune", "joint") or (method == "mcil" and not settings.exemplars)
    if settings.classifier == "ncc" and keeps_nothing:
        raise FaultclError("classifier=ncc needs exemplars; with none, set classifier=head.")
    return settings
