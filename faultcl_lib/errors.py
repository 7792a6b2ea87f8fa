"""The one exception for a user's mistake, and the wording that goes with it."""

from collections.abc import Iterable
from difflib import get_close_matches


class FaultclError(ValueError):
    """A mistake in the settings or the data. The command line prints it without a traceback."""


def unknown(kind: str, name: object, valid: Iterable[object]) -> FaultclError:
    """The error for a mistyped name, with the nearest valid one."""
    names = {str(option).lower(): str(option) for option in valid}
    nearest = get_close_matches(str(name).lower(), names, n=1, cutoff=0.5)
    hint = f" Did you mean {names[nearest[0]]!r}?" if nearest else ""
    listing = f" Choose from: {', '.join(names.values())}." if 0 < len(names) <= 20 else ""
    return FaultclError(f"Unknown {kind} {name!r}.{hint}{listing}")


def require(kind: str, name: object, valid: Iterable[object]) -> None:
    """Refuse ``name`` unless it is among ``valid``."""
    options = list(valid)
    if name not in options:
        raise unknown(kind, name, options)
