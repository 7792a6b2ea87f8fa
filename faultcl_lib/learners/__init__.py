"""One module a method, found by its file name. Each names its class ``LEARNER``."""

import importlib
import pkgutil

from faultcl_lib.errors import require
from faultcl_lib.learners._base import UNKNOWN, Learner, Prediction
from faultcl_lib.learners._settings import LearnerSettings

__all__ = ["METHODS", "UNKNOWN", "Learner", "LearnerSettings", "Prediction", "make_learner"]

METHODS = [module.name for module in pkgutil.iter_modules(__path__) if module.name[0] != "_"]


def make_learner(settings: LearnerSettings) -> Learner:
    """A learner that knows nothing yet. Only the methods with a network import torch."""
    require("method", settings.method, METHODS)
    return importlib.import_module(f"{__name__}.{settings.method}").LEARNER(settings)
