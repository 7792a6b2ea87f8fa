"""A bearing's fault orders: from its geometry, and checked against what a bearing can have."""

import math
from collections.abc import Mapping

from faultcl_lib.data.recording import Recording
from faultcl_lib.errors import FaultclError

# bpfi - bpfo is at most the balls' summed diameters over the pitch diameter, and the balls must
# fit around the pitch circle. So it stays under pi; the rest allows for rounding.
_WIDEST_GAP = 4.0
_FEWEST_BALLS = 3


def bearing_orders(balls: float, ball: float, pitch: float, angle: float = 0) -> dict[str, float]:
    """``bpfo``, ``bpfi`` and ``bsf`` in multiples of shaft speed.

    ``balls`` counts the rolling elements of one row. ``ball`` and ``pitch`` are diameters in any
    one unit, and ``angle`` is the contact angle in degrees.

    >>> {name: round(order, 2) for name, order in bearing_orders(9, 7.94, 39.04).items()}
    {'bpfo': 3.58, 'bpfi': 5.42, 'bsf': 2.36}
    """
    if balls < _FEWEST_BALLS or balls % 1:
        raise FaultclError(f"A bearing has a whole number of balls, 3 or more, not {balls:g}.")
    if not 0 <= angle <= 90:
        raise FaultclError(f"The contact angle is 0 to 90 degrees, not {angle:g}.")
    if not 0 < balls * ball <= math.pi * pitch:
        raise FaultclError(
            f"{balls:g} balls of diameter {ball:g} do not fit on a pitch diameter of {pitch:g}. "
            "Give the count, the ball diameter and the pitch diameter, the last two in one unit."
        )
    ratio = ball / pitch * math.cos(math.radians(angle))
    return {
        "bpfo": balls / 2 * (1 - ratio),
        "bpfi": balls / 2 * (1 + ratio),
        "bsf": pitch / (2 * ball) * (1 - ratio**2),
    }


def check_orders(orders: Mapping[str, float], rpm: float | None = None) -> None:
    """Refuse orders that no bearing has, such as frequencies in hertz."""
    outer, inner, spin = orders["bpfo"], orders["bpfi"], orders.get("bsf")
    if not all(0 < order < math.inf for order in orders.values()):
        raise FaultclError("bpfo, bpfi and bsf must be positive numbers.")
    if inner < outer:
        raise FaultclError(f"bpfo {outer:g} is above bpfi {inner:g}: are they swapped?")
    if inner - outer > _WIDEST_GAP or inner + outer < _FEWEST_BALLS:
        advice = "Divide them by the shaft's revolutions a second"
        if rpm:
            advice += f": at {rpm:g} rpm, {60 * outer / rpm:.4g} and {60 * inner / rpm:.4g}"
        raise FaultclError(
            f"No bearing has the orders bpfo {outer:g} and bpfi {inner:g}. They look like "
            f"frequencies in hertz, and orders are multiples of the shaft speed. {advice}."
        )
    ratio = (inner - outer) / (inner + outer)
    if spin and 2 * ratio * spin > 1.7 * (1 - ratio**2):  # geometry allows a factor of 1
        raise FaultclError(
            f"bsf {spin:g} is too high for these races, which allow {(1 / ratio - ratio) / 2:.3g}. "
            "Give orders and not hertz, and halve a ball defect frequency, which is twice bsf."
        )


def can_screen(recording: Recording) -> bool:
    """Whether the recording states its speed and both races' orders."""
    return all([recording.rpm, recording.orders.get("bpfo"), recording.orders.get("bpfi")])


def fault_orders(recording: Recording) -> dict[str, float]:
    """Impacts a revolution by fault location. A ball's defect strikes both races in a spin."""
    stated = {"rpm": recording.rpm, **recording.orders}
    if missing := [name for name in ("rpm", "bpfo", "bpfi") if not stated.get(name)]:
        raise FaultclError(
            f"{recording.name}: envelope analysis needs {', '.join(missing)}. For your own "
            "files, give the manifest columns rpm, bpfo, bpfi and, for ball faults, bsf."
        )
    check_orders(recording.orders, recording.rpm)
    orders = {"outer": recording.orders["bpfo"], "inner": recording.orders["bpfi"]}
    if "bsf" in recording.orders:
        orders["ball"] = 2 * recording.orders["bsf"]
    return orders
