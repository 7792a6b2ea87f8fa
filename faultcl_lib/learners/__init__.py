"""The learners: one file a method, and a few files of pieces that they call."""

import pkgutil
from typing import Any

from faultcl_lib.data.settings import Options
from faultcl_lib.errors import FaultclError, require, validated
from faultcl_lib.learners.base import UNKNOWN, Learner, Prediction
from faultcl_lib.learners.outside import resolve
from faultcl_lib.learners.settings import LearnerSettings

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
    "timbre": "Timbre",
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
    """A learner that knows nothing yet, from a method, or from a run's or a learner's settings.

    >>> make_learner("spectral", augment_snr_db=[5]).settings.augment_snr_db
    (5.0,)
    """
    if not isinstance(settings, Options):
        return find_method(settings)(**changes)
    known: Any = settings
    method = known._method if isinstance(settings, LearnerSettings) else find_method(known.method)
    return method(validated(method.Settings, method.Settings.among(settings) | changes))
