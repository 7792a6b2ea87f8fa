"""A model's learner: made from settings, held to them, stored and restored."""

from dataclasses import dataclass
from typing import Any

from faultcl_lib.errors import FaultclError, validated
from faultcl_lib.experiments.settings import CommonSettings, Method, make_settings
from faultcl_lib.learners import Learner, find_method, make_learner
from faultcl_lib.learners.outside import supplied
from faultcl_lib.storage import Arrays

_SIZES = ("resample_hz", "window", "window_s", "windows_per_class", "profile")


@dataclass(frozen=True)
class Sizes:
    """How the settings ask for recordings to be cut. None leaves the choice to the model."""

    resample_hz: float | None
    window: int | None
    window_s: float | None
    windows_per_class: int


def _refuse_experiment_settings(changes: dict[str, Any]) -> None:
    for name in changes:
        if name in CommonSettings.model_fields and name not in (*_SIZES, "seed"):
            raise FaultclError(f"The setting {name} belongs to experiments, not to a model.")


def new_learner(method: Method, changes: dict[str, Any]) -> tuple[Learner, Sizes]:
    """A continual learner that knows nothing yet."""
    _refuse_experiment_settings(changes)
    # A model learns as in a class stream, and the simulator's asks for no rate or window.
    settings = make_settings(method, "simulated", **changes)
    learner, name = make_learner(settings), settings.method
    if not learner.continual:
        raise FaultclError(f"{name} needs the old recordings again; choose a continual learner.")
    if type(learner).arrays is Learner.arrays or type(learner).restore is Learner.restore:
        raise FaultclError(f"To be kept in a model file, {name} needs arrays() and restore().")
    window = settings.window if "window" in changes else None
    sizes = Sizes(settings.resample_hz, window, settings.window_s, settings.windows_per_class)
    return learner, sizes


def check_unchanged(
    learner: Learner, sizes: Sizes, method: Method | None, changes: dict[str, Any]
) -> None:
    """Refuse a method or a setting that differs from the model's own."""
    _refuse_experiment_settings(changes)
    own = dict(learner.settings) | vars(sizes) | {"method": learner.name}
    of_data = {name: value for name, value in changes.items() if name in _SIZES}
    of_learner = {name: value for name, value in changes.items() if name not in _SIZES}
    asked = validated(CommonSettings, of_data).given()
    asked |= validated(learner.Settings, of_learner).given()
    if method is not None and find_method(method) is not type(learner):
        asked["method"] = method
    for name, value in asked.items():
        if name not in ("device", "precision", "profile") and own[name] != value:
            raise FaultclError(
                f"This model has {name}={own[name]}, not {value}. "
                "Settings are fixed when a model is made; learn into a new file to change them."
            )


def store_learner(learner: Learner) -> tuple[dict[str, Any], Arrays]:
    """The learner's entries of a model's header (``settings``, ``learner``), and its arrays."""
    state, arrays = learner.state()
    # The next machine decides on its device.
    settings = learner.settings.model_dump(mode="json", exclude={"device"})
    return {"settings": settings | {"method": learner.name}, "learner": state}, arrays


def restore_learner(
    meta: dict[str, Any], arrays: Arrays, method: Method | None = None, network: Any = None
) -> Learner:
    """The learner of a model's whole header, of any format version, and its arrays.

    Code that the file names is never imported: the user gives ``method`` and ``network`` again.
    """
    values = dict(meta["settings"])
    for name, given in (("method", method), ("network", network)):
        stored = str(values.get(name, ""))
        if ":" not in stored:
            continue
        if given is None:
            raise FaultclError(
                f"This model's {name} is {stored}, and a model file never imports code. "
                f"If you trust that code, name it with --{name}, or in Python with {name}=."
            )
        if supplied(given).rpartition(":")[2] != stored.rpartition(":")[2]:
            raise FaultclError(f"This model's {name} is {stored}, not {supplied(given)}.")
        values[name] = given
    kind = find_method(values["method"])
    # Format 1 holds the settings of every method.
    own = {name: value for name, value in values.items() if name in kind.Settings.model_fields}
    return kind(validated(kind.Settings, own)).load_state(meta["learner"], arrays)
