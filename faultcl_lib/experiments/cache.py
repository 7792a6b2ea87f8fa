"""The result cache. An entry is found only by the settings, data, code and versions behind it."""

import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from faultcl_lib.data.catalogue import fingerprint
from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.settings import Settings
from faultcl_lib.storage import (
    PACKAGE,
    Arrays,
    cache_folder,
    digest,
    files_digest,
    load_archive,
)

# The code that can change a number: a new plot style keeps the results.
_CODE = ("data/**", "features", "models", "memory", "learners", "experiments")
_DEPENDENCIES = ("numpy", "scipy", "torch", "scikit-learn", "soxr", "bearing-datasets")


@cache
def versions() -> dict[str, str]:
    """Python's version and those of the libraries that compute results."""
    return {"python": platform.python_version()} | {name: version(name) for name in _DEPENDENCIES}


@cache
def code_digest() -> str:
    """A checksum of the library code that computes results."""
    return files_digest(path for folder in _CODE for path in PACKAGE.glob(f"{folder}/*.py"))


def entry(settings: Settings, *more: object, without: tuple[str, ...] = ()) -> Path:
    """Where to keep something that depends on ``more`` and on the settings not in ``without``."""
    data = [fingerprint(settings.dataset), fingerprint(settings.test_dataset)]
    values = settings.model_dump(mode="json", exclude={"profile", *without})
    key = digest([values, more, data, code_digest(), versions()])
    return cache_folder("results") / f"{key[:40]}.safetensors"


def read(path: Path) -> tuple[dict[str, Any], Arrays] | None:
    """An entry, or None if it is missing or damaged and so has to be computed."""
    try:
        return load_archive(path)
    except FaultclError:
        return None
