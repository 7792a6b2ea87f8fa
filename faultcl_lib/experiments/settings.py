"""All settings of an experiment: the data's, the evaluation's and the learner's own."""

import sys
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any, Literal

from pydantic import ConfigDict, model_validator
from pydantic.fields import FieldInfo

from faultcl_lib.data.catalogue import dataset_defaults, ignored_settings, source
from faultcl_lib.data.noise import Kind
from faultcl_lib.data.settings import DataSettings, Options
from faultcl_lib.errors import FaultclError, unknown, validated
from faultcl_lib.learners import METHODS, Learner, find_method
from faultcl_lib.learners.outside import supplied

Method = str | type[Learner]


class EvaluationSettings(Options):
    """How a learner is tested."""

    evaluate_on: Literal["test", "validation"] = "test"
    """Which windows are scored. Tune on `validation`."""
    noise: Kind = "white"
    """The kind of noise that `--snr` adds to the test windows."""
    noise_reference: Literal["window", "test_set"] = "window"
    """Whose power that noise is scaled to: each window's, or the mean of all test windows."""


class CommonSettings(EvaluationSettings, DataSettings):
    """What every experiment has, whatever its method."""

    profile: Literal["quick", "paper", "tiny"] = "quick"
    """Sizes and training settings: for two cores, the papers' own, or for a smoke test."""


class Settings(CommonSettings):
    """Everything that decides a result. Build one with `make_settings`.

    The learner's own settings, such as ``epochs``, are attributes too, if the method has them.
    """

    model_config = ConfigDict(extra="allow")

    method: Any = "spectral"
    threads: int = 1

    @model_validator(mode="before")
    @classmethod
    def _storable(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Lists, which JSON makes of tuples, become tuples. Functions get their names."""
        values = dict(values)
        for name, value in values.items():
            if isinstance(value, list):
                values[name] = tuple(value)
            elif callable(value):
                values[name] = supplied(value)
        return values


NOISE_SETTINGS = ("noise", "noise_reference")  # of no use without a noise level
# windows_per_class in a class stream, and in the others
_WINDOWS = {"paper": (1000, 500), "quick": (500, 400), "tiny": (20, 10)}


def present_device() -> str:
    """What ``device=auto`` stands for here."""
    if sys.platform == "darwin" or version("torch").endswith("+cpu"):
        return "cpu"  # known without the seconds that importing torch takes
    from faultcl_lib.learners.hardware import find_device

    return find_device("auto")


def setting_names(method: Method) -> set[str]:
    """The names of all the settings that an experiment with this method has."""
    return {*CommonSettings.model_fields, *find_method(method).Settings.model_fields}


def learner_fields() -> dict[str, dict[str, FieldInfo]]:
    """Each setting of a built-in learner, with its description in every method that has it."""
    found: dict[str, dict[str, FieldInfo]] = {}
    for method in METHODS:
        for name, field in find_method(method).Settings.model_fields.items():
            found.setdefault(name, {})[method] = field
    return found


def typed(values: Mapping[str, Any]) -> dict[str, Any]:
    """Settings of any built-in method, checked one by one and given their types, as for JSON."""
    checked = {}
    for name, value in values.items():
        owner: Any = CommonSettings
        if name not in CommonSettings.model_fields:
            methods = learner_fields().get(name)
            if methods is None:
                raise unknown("setting", name, [*CommonSettings.model_fields, *learner_fields()])
            owner = find_method(next(iter(methods))).Settings
        checked[name] = validated(owner, {name: value}).model_dump(mode="json")[name]
    return checked


def _settle(
    method: Method, dataset: Any, changes: Mapping[str, Any]
) -> tuple[Settings, dict[str, str]]:
    """The settings, and those of the ``changes`` that have no effect, each with the reason."""
    own_type, common = find_method(method).Settings, CommonSettings.model_fields.keys()
    name = method if isinstance(method, str) and method in METHODS else supplied(method)
    for clash in own_type.model_fields.keys() & ({*common, "method", "snr_db"} - {"seed"}):
        raise FaultclError(f"{name} has a setting {clash}, as every experiment has. Rename it.")

    def part(values: Mapping[str, Any], names: Any) -> dict[str, Any]:
        return {key: value for key, value in values.items() if key in names}

    given = validated(CommonSettings, part(changes, common)).given()
    given |= validated(own_type, part(changes, own_type.model_fields)).given()
    data = dataset_defaults(dataset, given.get("scenario"))
    run = {"profile": "quick"} | data | given
    in_class_stream, in_others = _WINDOWS[run["profile"]]
    sizes = {"windows_per_class": in_class_stream if run["scenario"] == "class" else in_others}
    values = data | sizes | own_type.defaults(run) | given
    if values.get("split") == "rig" and "rig" in data and "rig" not in given:
        values["rig"] = "both"

    own = validated(own_type, part(values, own_type.model_fields)).for_this_machine()
    shared = validated(CommonSettings, part(values, common))
    if shared.test_dataset is not None:
        source(shared.test_dataset)
    reasons = {key: f"would have no effect: {why}" for key, why in own.unused().items()}
    unused = part(reasons, changes) | ignored_settings(shared)
    for key in changes.keys() - common - own_type.model_fields.keys():
        owners = learner_fields().get(key)
        unused[key] = f"is not one of {name}'s. It is for {', '.join(owners)}" if owners else ""
    return Settings(**dict(own) | dict(shared), method=name), unused


def unused_settings(method: Method, dataset: Any, changes: Mapping[str, Any]) -> dict[str, str]:
    """Those of the ``changes`` that this run would not use, each with the refusal's words."""
    messages = {}
    for name, reason in _settle(method, dataset, changes)[1].items():
        mistyped = unknown("setting", name, sorted(setting_names(method)))
        messages[name] = f"The setting {name} {reason}." if reason else str(mistyped)
    return messages


def make_settings(method: Method, dataset: Any, **changes: Any) -> Settings:
    """Defaults from the dataset, the profile and the method, then ``changes``, all checked.

    A setting that the run would not use is refused.

    >>> make_settings("mcil", "cwru", profile="paper", exemplars="1").epochs
    30
    """
    settings, unused = _settle(method, dataset, changes)
    if unused:
        raise FaultclError("\n".join(unused_settings(method, dataset, changes).values()))
    return settings
