"""The one exception for a user's mistake, and the wording that goes with it."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, get_args

if TYPE_CHECKING:
    from pydantic import BaseModel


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


def validated[Model: BaseModel](model: type[Model], values: Mapping[str, Any]) -> Model:
    """``model(**values)``, refusing a mistyped name or value with the nearest valid one."""
    from pydantic import ValidationError

    try:
        return model.model_validate(dict(values))
    except ValidationError as error:
        problems = []
        for problem in error.errors():
            name, value = ".".join(map(str, problem["loc"])), problem["input"]
            field = model.model_fields.get(name)
            if problem["type"] == "extra_forbidden":
                problems.append(str(unknown("setting", name, model.model_fields)))
            elif problem["type"] == "literal_error" and field:
                problems.append(str(unknown(name, value, get_args(field.annotation))))
            elif problem["type"] == "value_error":  # one of our own messages
                problems.append(str(problem["ctx"]["error"]))
            else:
                problems.append(f"{name}={value!r}: {problem['msg']}.")
        raise FaultclError("\n".join(problems)) from None


def require_memory(size_bytes: float, cause: str) -> None:
    """Refuse what cannot fit in memory, before the system kills the process for trying."""
    import psutil

    free = psutil.virtual_memory().available
    if size_bytes > free:
        raise FaultclError(
            f"{cause} would take about {size_bytes / 1e9:,.1f} GB of memory, and "
            f"{free / 1e9:,.1f} GB is free."
        )
