"""Users' own learners and networks, given as objects or as ``module:attribute``."""

import importlib
import pkgutil
import sys
from pathlib import Path
from typing import Any

from faultcl_lib.errors import FaultclError


class Supplied(str):
    """The name of a user's class or function, which carries the object with it.

    Settings hold and store it as text. Text read back from a file is a plain `str`.
    """

    value: Any


def resolve(reference: Any) -> Any:
    """The object itself. ``module:attribute`` is imported, with the working folder on the path."""
    if isinstance(reference, Supplied):
        return reference.value
    if not isinstance(reference, str):
        return reference
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    importlib.invalidate_caches()
    try:
        return pkgutil.resolve_name(reference)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise FaultclError(
            f"Cannot find {reference}: {error}. Write module:attribute, such as mylab:Mine for "
            "the class Mine in the file mylab.py of the working folder."
        ) from error


def supplied(reference: Any) -> Supplied:
    """An object, or the one that ``module:attribute`` names, under its name."""
    value = resolve(reference)
    named = value if hasattr(value, "__qualname__") else type(value)
    text = reference if isinstance(reference, str) else f"{named.__module__}:{named.__qualname__}"
    name = Supplied(text)
    name.value = value
    return name
