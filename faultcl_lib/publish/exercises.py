"""Checks of exercises. A check says "not answered yet", gives a hint or confirms."""

import dis
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import jupytext
import numpy as np

from faultcl_lib.storage import book_sources

UNANSWERED, WRONG, RIGHT = "Not answered yet", "Not right yet", "Correct"
_DOES_NOTHING = {"RESUME", "NOP", "LOAD_CONST", "RETURN_CONST", "RETURN_VALUE"}


def _blank(answer: Any) -> bool:
    """Whether this is still an exercise's placeholder: None, empty, or a function of ``...``."""
    if inspect.isfunction(answer):
        steps = list(dis.get_instructions(answer))
        constants = [step.argval for step in steps if step.opname.endswith("_CONST")]
        return constants == [None] and all(step.opname in _DOES_NOTHING for step in steps)
    if isinstance(answer, dict):
        return all(_blank(value) for value in answer.values())
    if isinstance(answer, list | tuple):
        return all(_blank(value) for value in answer)
    return answer is None or answer is Ellipsis


def _same(got: Any, wanted: Any, within: float) -> bool:
    if isinstance(wanted, Mapping):
        if not isinstance(got, Mapping) or got.keys() != wanted.keys():
            return False
        return all(_same(got[key], wanted[key], within) for key in wanted)
    got, wanted = (x.detach().cpu() if hasattr(x, "detach") else x for x in (got, wanted))
    got, wanted = np.asarray(got), np.asarray(wanted)
    if got.shape != wanted.shape:  # or a single 0 would pass for a whole array of them
        return False
    if got.dtype.kind in "biuf" and wanted.dtype.kind in "biuf":
        return np.allclose(got, wanted, rtol=1e-5, atol=within)
    return got.tolist() == wanted.tolist()


def expect(got: Any, wanted: Any, hint: str, within: float = 1e-6) -> None:
    """Inside a `check`: give ``hint`` unless ``got`` has the shape and the values of ``wanted``.

    Both may be numbers, text, lists, arrays, tensors or dictionaries of those.
    """
    if got is None:
        raise AssertionError(f"That gives None; is a `return` missing? {hint}")
    if not _same(got, wanted, within):
        raise AssertionError(hint)


def _verdict(names: tuple[str, ...], test: Callable[[], None]) -> str:
    for name in names:
        if _blank(test.__globals__.get(name)):
            return f"{UNANSWERED}: fill in `{name}` above, run that cell, and then this one."
    try:
        test()
    except AssertionError as hint:
        return f"{WRONG}. {hint}"
    except Exception as error:  # a student's code may raise anything
        return f"{WRONG}. Trying your answer gave {type(error).__name__}: {error}"
    return f"{RIGHT}."


def check(*names: str) -> Callable[[Callable[[], None]], None]:
    """Run the decorated function on the answers called ``names``, and print one verdict.

    >>> sides = 4
    >>> @check("sides")
    ... def _():
    ...     expect(sides, 3, "Count the corners.")
    Not right yet. Count the corners.
    """
    return lambda test: print(_verdict(names, test))


def check_exercise(chapter: str, number: int, answers: dict[str, Any]) -> None:
    """Run a chapter's check on ``answers``, from a notebook that must not show how it works."""
    cells = jupytext.read(book_sources() / "notebooks" / f"{chapter}.py").cells
    checks = [cell for cell in cells if "check" in cell.metadata.get("tags", [])]
    exec(checks[number - 1].source, answers | {"check": check, "expect": expect})
