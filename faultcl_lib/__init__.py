"""Continual learning for machine fault diagnosis: the library under the faultcl book.

Each public name is imported when it is first used, so that ``faultcl --help`` is instant.
"""

import importlib
from typing import Any

from faultcl_lib import checksum  # noqa: F401  (notes the code as it is at import)

__version__ = "0.4.0"

_PUBLIC = {
    "data.catalogue": ["fetch"],
    "data.recording": ["Recording"],
    "data.simulator": ["simulate"],
    "data.streams": ["make_stream"],
    "data.windows": ["Windows"],
    "diagnosis": ["BadRecordings", "diagnose", "forget", "learn", "screen", "show"],
    "errors": ["FaultclError"],
    "experiments.benchmark.compare": ["compare", "tune"],
    "experiments.run": ["experiment", "snapshots"],
    "experiments.settings": ["make_settings"],
    "experiments.sweeps": ["sweep"],
    "experiments.table": ["table"],
    "learners": ["Learner", "make_learner"],
    "learners.estimator": ["Classifier"],
    "learners.losses": ["cross_entropy", "distillation"],
    "learners.networks": ["apply", "grow", "inputs", "load_weights", "make_network", "weights"],
    "learners.settings": ["TrainingSettings"],
    "learners.training": ["Batches", "train"],
    "memory.exemplars": ["Exemplars"],
}
_MODULES = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = sorted(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
