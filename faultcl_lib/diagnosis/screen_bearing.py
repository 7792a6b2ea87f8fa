"""A bearing's orders or geometry, in the forms that people type."""

import math
import re
from collections.abc import Mapping, Sequence

from faultcl_lib.errors import FaultclError, unknown
from faultcl_lib.features.bearing import bearing_orders

Numbers = str | Sequence[float] | Mapping[str, float]

# Each number in its position, with the other names that it goes by
_ORDERS = {"bpfo": ("outer",), "bpfi": ("inner",), "bsf": ("ball",), "ftf": ("cage",)}
_GEOMETRY = {
    "balls": ("n", "z", "nb", "count", "rollers", "elements", "n_balls"),
    "ball": ("d", "bd", "dw", "roller", "ball_diameter", "roller_diameter", "ball_d", "ball_mm"),
    "pitch": ("D", "pd", "dm", "pitch_diameter", "pitch_d", "pitch_mm"),
    "angle": ("alpha", "phi", "contact_angle", "angle_deg", "contact_angle_deg"),
}
_ORDERS_FORM = "orders as BPFO,BPFI[,BSF], such as 3.58,5.42,2.36 or bpfo=3.58,bpfi=5.42"
_GEOMETRY_FORM = (
    "the geometry as BALLS,BALL,PITCH[,ANGLE], such as 9,7.94,39.04 "
    "or balls=9,ball=7.94,pitch=39.04,angle=0"
)


def _pairs(given: Numbers) -> list[tuple[str, object]]:
    """Each value with its name, which is empty if it has none."""
    if isinstance(given, Mapping):
        return list(given.items())
    if not isinstance(given, str):
        return [("", value) for value in given]
    text = re.sub(r"\s*[=:]\s*", "=", given)
    words = [word.rpartition("=") for word in re.findall(r"[^\s,;]+", text)]
    return [(name, value) for name, _, value in words]


def _named(given: Numbers, names: Mapping[str, tuple[str, ...]], form: str) -> dict[str, float]:
    known = {other: name for name, others in names.items() for other in (name, *others)}
    pairs, values = _pairs(given), {}
    if len(pairs) > len(names):
        raise FaultclError(f"{given!r} has too many numbers. Give {form}, with decimal points.")
    for (word, value), position in zip(pairs, names, strict=False):
        name = known.get(word or position) or known.get(word.lower().replace("-", "_"))
        if name is None:
            raise unknown("name", word, names)
        if name in values:
            raise FaultclError(f"{given!r} gives {name} twice. Give {form}.")
        try:
            values[name] = float(str(value))
        except ValueError:
            values[name] = math.nan
        if not math.isfinite(values[name]):
            raise FaultclError(f"{value!r} is not a plain number. Give {form}.")
    return values


def stated_orders(orders: Numbers | None, geometry: Numbers | None) -> dict[str, float]:
    """The orders from either, or none if neither is given.

    >>> stated_orders("BPFI = 5.42; BPFO = 3.58", None)
    {'bpfi': 5.42, 'bpfo': 3.58}
    """
    if orders is not None and geometry is not None:
        raise FaultclError("Give either the orders or the geometry, not both.")
    if geometry is not None:
        sizes = _named(geometry, _GEOMETRY, _GEOMETRY_FORM)
        if not {"balls", "ball", "pitch"} <= set(sizes):
            raise FaultclError(f"{geometry!r} is incomplete. Give {_GEOMETRY_FORM}.")
        return bearing_orders(**sizes)
    if orders is None:
        return {}
    values = _named(orders, _ORDERS, _ORDERS_FORM)
    if not {"bpfo", "bpfi"} <= set(values):
        raise FaultclError(f"{orders!r} lacks a race. Give {_ORDERS_FORM}.")
    if values.pop("ftf", 0) >= 1:  # catalogues list it; it follows from the others
        raise FaultclError(f"{orders!r} does not end in a cage order. Give {_ORDERS_FORM}.")
    return values
