"""What a file holds, before anything is chosen from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from faultcl_lib.data.files.rates import Rate, rates_in

MOST_SAMPLES = 1_000_000_000
MOST_MATRIX_CHANNELS = 16  # a matrix with a longer short side holds windows


def joined(group: str, name: object) -> str:
    return f"{group}.{name}" if group else str(name)


@dataclass
class Contents:
    """A file's numeric series by name, and all that it says about their rate.

    A series that is a matrix stands for windows, one a row. ``faults`` says why a series cannot
    be used, which matters only if it is chosen.
    """

    series: dict[str, np.ndarray] = field(default_factory=dict)
    rates: list[Rate] = field(default_factory=list)
    faults: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def add_array(self, name: str, array: np.ndarray) -> None:
        """File a numeric array as a series, as channels side by side, or as cut windows."""
        array = np.squeeze(array)
        if array.ndim == 2 and min(array.shape) <= MOST_MATRIX_CHANNELS:
            columns = array.T if array.shape[0] > array.shape[1] else array
            for number, column in enumerate(columns, start=1):
                self.series[joined(name, number)] = column
        elif array.size > 1:
            self.series[name or "1"] = array
            if array.ndim > 2:
                self.faults[name or "1"] = f"its shape is {array.shape}; two axes are the most"

    def add_property(self, scope: str, key: str, value: Any) -> None:
        """Take note of a named number or text, if it is a sample rate."""
        if isinstance(value, bytes):
            value = value.decode(errors="replace")
        text = value if isinstance(value, str) else f"{value:.12e}"
        for rate in rates_in(f"{key}={text}"):
            source = rate.source if isinstance(value, str) else f"{key}={value:g}"
            self.rates.append(replace(rate, scope=scope, source=source))

    def add_tree(self, tree: Any, name: str = "") -> None:
        """File the arrays and the numbers in nested structs."""
        if isinstance(tree, Mapping):
            tree = _named(tree)
            for key, branch in tree.items():
                if not key.startswith("__"):
                    # The samples of a struct with a name go by that name.
                    is_body = key.lower() in ("data", "values") and "name" in map(str.lower, tree)
                    self.add_tree(branch, name if is_body and name else joined(name, key))
        elif isinstance(tree, list):
            for number, branch in enumerate(tree, start=1):
                self.add_tree(branch, joined(name, number))
        elif fields := (array := np.asarray(tree)).dtype.names:
            self.add_tree({key: array[key] for key in fields}, name)
        elif array.size == 1 and array.dtype.kind in "fiuUS":
            scope, _, key = name.rpartition(".")
            self.add_property(scope, key, array.item())
        elif array.dtype.kind in "fiu":
            self.add_array(name, array)
        elif array.dtype.kind in "mM" and array.ndim == 1 and array.size:
            self.series[f"{name} time (s)".strip()] = (array - array[0]) / np.timedelta64(1, "s")


def _named(struct: Mapping[str, Any]) -> Mapping[str, Any]:
    """An array of structs comes as a list for each field. Regroup it by its ``name`` field."""
    names = next((struct[key] for key in struct if key.lower() == "name"), None)
    if not isinstance(names, list):
        return struct
    if not all(isinstance(each, list) and len(each) == len(names) for each in struct.values()):
        return struct
    names = [name if isinstance(name, str) else "" for name in names]
    members = {}
    for i, name in enumerate(names):
        key = name if name and names.count(name) == 1 else f"{name} {i + 1}".strip()
        members[key] = {field_name: values[i] for field_name, values in struct.items()}
    return members
