"""The cache. An entry is found only by the settings, data, code and versions behind it."""

import math
import os
import platform
import re
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from faultcl_lib.checksum import code_checksum
from faultcl_lib.data.catalogue import fingerprint
from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.settings import Settings
from faultcl_lib.learners.outside import Supplied
from faultcl_lib.storage import Arrays, cache_folder, digest, load_archive, save_archive

# The code that can change a number: a new plot style keeps the results.
_CODE = ("data", "features", "models", "memory", "learners", "experiments")
_DEPENDENCIES = ("numpy", "scipy", "torch", "scikit-learn", "soxr", "bearing-datasets")
KINDS = ("learners", "pages", "results")  # a folder each, in the order in which they are given up
_ENTRY = re.compile(r"[0-9a-f]{40,64}\.(safetensors|ipynb)")
_LIMIT_GB = 2
_unchecked_bytes = math.inf  # written since the size was last checked


@cache
def versions() -> dict[str, str]:
    """Python's version and those of the libraries that compute results."""
    return {"python": platform.python_version()} | {name: version(name) for name in _DEPENDENCIES}


def code_digest() -> str:
    """A checksum of the library code that computes results."""
    return code_checksum(*_CODE)


def supplied_sources(values: dict[str, Any]) -> dict[str, str]:
    """A checksum of each of the user's own classes and functions among these settings."""
    checksums = {}
    for name, value in values.items():
        if isinstance(value, Supplied):
            from faultcl_lib.experiments.sources import source_checksum

            checksums[name] = source_checksum(value.value)
    return checksums


def origin(settings: Settings) -> str:
    """A checksum of all that a result depends on besides its settings, as it is now."""
    data = [fingerprint(settings.dataset), fingerprint(settings.test_dataset)]
    return digest([data, code_digest(), versions(), supplied_sources(dict(settings))])


def entry(kind: str, *key: object) -> Path:
    """Where to keep something that depends on ``key`` alone."""
    return cache_folder(kind) / f"{digest(key)[:40]}.safetensors"


def read(path: Path) -> tuple[dict[str, Any], Arrays] | None:
    """An entry, or None if it is missing or damaged and so has to be computed."""
    try:
        found = load_archive(path)
    except FaultclError:
        return None
    with suppress(OSError):
        os.utime(path)  # the entries that were used last are kept longest
    return found


def write(path: Path, meta: dict[str, Any], arrays: Arrays) -> None:
    """Keep an entry, and keep the cache within its limit."""
    global _unchecked_bytes
    limit = limit_bytes()
    with suppress(PermissionError):  # on Windows, another process is reading the same entry
        save_archive(path, meta, arrays)
    _unchecked_bytes += 4096 + sum(array.nbytes for array in arrays.values())
    if _unchecked_bytes > limit / 100:
        _unchecked_bytes = 0
        shrink(limit)


def limit_bytes() -> float:
    """The most that the cache may take, downloads aside."""
    text = os.environ.get("FAULTCL_CACHE_GB") or _LIMIT_GB
    with suppress(ValueError):
        if float(text) >= 0:
            return 1e9 * float(text)
    raise FaultclError(f"FAULTCL_CACHE_GB is {text!r}; write a number of gigabytes, such as 5.")


def entries(kind: str) -> dict[Path, int]:
    """The bytes of each entry of one kind, least recently used first."""
    found = []
    for path in cache_folder(kind).iterdir():
        with suppress(FileNotFoundError):  # another process has just removed it
            if _ENTRY.fullmatch(path.name):
                status = path.stat()
                found.append((status.st_mtime, path, status.st_size))
    return {path: size for _, path, size in sorted(found)}


def shrink(limit: float) -> int:
    """Remove entries until the rest fit within ``limit`` bytes. Returns the bytes freed."""
    sizes = {path: size for kind in KINDS for path, size in entries(kind).items()}
    excess, freed = sum(sizes.values()) - limit, 0
    for path, size in sizes.items():
        if freed >= excess:
            break
        with suppress(OSError):  # in use
            path.unlink()
            freed += size
            path.with_suffix(".lock").unlink()
    return freed
