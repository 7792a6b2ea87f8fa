"""The learners: one file a method, and a few files of pieces that they call."""

import pkgutil
from typing import Any

from faultcl_lib.data.settings import Options
from faultcl_lib.errors import FaultclError, require, validated
from faultcl_lib.learners.base import UNKNOWN, Learner, Prediction
from faultcl_lib.learners.outside import Supplied, resolve

__all__ = ["METHODS", "UNKNOWN", "Learner", "Prediction", "find_method", "make_learner"]

METHODS = {
    "rremind": "RRemind",
    "remind": "Remind",
    "mcil": "MCIL",
    "finetune": "Finetune",
    "joint": "Joint",
    "replay": "Replay",
    "ewc": "EWC",
    "lwf": "LwF",
    "icarl": "ICaRL",
    "derpp": "DERpp",
    "er_ace": "ErAce",
    "gdumb": "GDumb",
    "spectral": "Spectral",
    "envelope": "Envelope",
}
"""Each method's file in this folder, and its class."""


def find_method(method: str | type[Learner]) -> type[Learner]:
    """The class of a method, given by its name, as ``module:attribute`` or as the class."""
    if isinstance(method, str) and ":" not in method:
        require("method", method, METHODS)
        return pkgutil.resolve_name(f"{__name__}.{method}:{METHODS[method]}")
    found = resolve(method)
    if not (isinstance(found, type) and issubclass(found, Learner)):
        raise FaultclError(f"A method is a name or a subclass of Learner, not {found!r}.")
    return found


def make_learner(settings: Options | str | type[Learner], **changes: Any) -> Learner:
    """A learner that knows nothing yet, from an experiment's settings or from a method.

    >>> make_learner("spectral", augment_snr_db=[5]).settings.augment_snr_db
    (5.0,)
    """
    if not isinstance(settings, Options):
        return find_method(settings)(**changes)
    values = dict(settings)
    method = find_method(values["method"])
    own = {name: values[name] for name in method.Settings.model_fields if name in values}
    for name, value in own.items():
        if isinstance(value, Supplied) and name != "network":  # such as a user's loss function
            own[name] = value.value
    return method(validated(method.Settings, own | changes))
