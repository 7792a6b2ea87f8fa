"""A model's learner: made from settings, held to them, stored and restored."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.settings import Settings, make_settings, validated
from faultcl_lib.learners import Learner, LearnerSettings, make_learner
from faultcl_lib.storage import Arrays

_SIZES = ("resample_hz", "window", "window_s", "windows_per_class", "profile")


@dataclass(frozen=True)
class Sizes:
    """How the settings ask for recordings to be cut. None leaves the choice to the model."""

    resample_hz: float | None
    window: int | None
    window_s: float | None
    windows_per_class: int


def new_learner(data: Path, method: str, changes: dict[str, Any]) -> tuple[Learner, Sizes]:
    """A continual learner that knows nothing yet."""
    for name in changes.keys() - {*LearnerSettings.model_fields, *_SIZES}:
        validated(LearnerSettings, {name: None})
    settings = make_settings(method, data.absolute(), **changes)
    learner = make_learner(settings)
    if not learner.continual:
        raise FaultclError(f"{method} needs the old recordings again; choose a continual learner.")
    window = settings.window if "window" in changes else None
    return learner, Sizes(
        settings.resample_hz, window, settings.window_s, settings.windows_per_class
    )


def check_unchanged(
    learner: Learner, sizes: Sizes, method: str | None, changes: dict[str, Any]
) -> None:
    """Refuse a method or a setting that differs from the model's own."""
    own = learner.settings.model_dump() | vars(sizes)
    asked = changes | ({"method": method} if method else {})
    typed = validated(Settings, asked).model_dump(exclude_unset=True, exclude={"device", "profile"})
    for name, value in typed.items():
        if own.get(name) != value:
            raise FaultclError(
                f"This model has {name}={own.get(name)}, not {value}. "
                "Settings are fixed when a model is made; learn into a new file to change them."
            )


def store_learner(learner: Learner) -> tuple[dict[str, Any], Arrays]:
    """The learner's entries of a model's header (``settings``, ``learner``), and its arrays."""
    state, arrays = learner.state()
    fields = set(LearnerSettings.model_fields) - {"device"}  # the next machine decides that
    settings = learner.settings.model_dump(mode="json", include=fields)
    return {"settings": settings, "learner": state}, arrays


def restore_learner(meta: dict[str, Any], arrays: Arrays) -> Learner:
    """The learner of a model's whole header, of any format version, and its arrays."""
    learner = make_learner(LearnerSettings(**meta["settings"]))
    return learner.load_state(meta["learner"], arrays)
