"""Naming a bearing fault from its lines in the envelope spectrum, with no training."""

from dataclasses import dataclass, field

import numpy as np

from faultcl_lib.data.recording import Recording
from faultcl_lib.features import combs
from faultcl_lib.features.bearing import can_screen, fault_orders
from faultcl_lib.features.stretches import (
    FEWEST_TURNS,
    Stretch,
    closer_look,
    obstacle,
    read_stretches,
)

__all__ = ["FAULTS", "Evidence", "can_screen", "find_fault"]

FAULTS = ("outer", "inner", "ball")
NONE, UNKNOWN = "none", "unknown"
CLEAR = 9.0  # the strength at which a comb is named
FAINT = 6.0  # sound bearings reach a little more than this
_NOISE = 2.7
_LEAD = 1.5  # over any other fault's comb
_LEAST_SHARE = 0.5  # of a comb that fits no fault; a fault's sidebands come close to it
_WORDS = {
    "outer": "the outer race",
    "inner": "the inner race",
    "ball": "a ball",
    combs.KNOCK: "a shaft harmonic",
    combs.SHAFT: "a shaft harmonic",
    combs.SUPPLY: "the electrical supply",
}


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the envelope spectrum of a recording says about its bearing."""

    label: str
    """``outer``, ``inner``, ``ball``, ``none`` (no fault line; not "healthy") or ``unknown``."""
    rpm: float
    """The refined speed, or the stated one where the recording does not show it."""
    strengths: dict[str, float]
    """How many times the floor each fault's lines stand; 9 is clear. Empty if not examined."""
    note: str
    suspect: bool = False
    """Whether there are clear lines that only a fault explains, even if it is unknown which."""
    start_s: float = 0.0
    end_s: float = 0.0
    """The stretch that decided."""
    orders: np.ndarray = field(default_factory=lambda: np.zeros(0), repr=False)
    amplitudes: np.ndarray = field(default_factory=lambda: np.zeros(0), repr=False)
    """Its envelope spectrum, as a multiple of the floor. Empty if it was not examined."""
    lines: dict[str, float] = field(default_factory=dict)
    """The order of each fault's first line."""


def _either(causes: tuple[str, ...]) -> str:
    return " or ".join(_WORDS[cause] for cause in causes)


def _decide(found: list[combs.Comb]) -> tuple[str, str, combs.Comb | None]:
    """The label, its reason and the comb that decided, from combs sorted strongest first."""
    possible = [comb for comb in found if comb.faults]
    certain = [comb for comb in possible if comb.only_faults]
    foreign = [comb for comb in found if not comb.causes]
    if certain and certain[0].strength >= CLEAR:
        best = certain[0]
        if len(best.causes) > 1:
            return UNKNOWN, f"clear lines that fit {_either(best.causes)}", best
        for other in possible:
            rival = other.faults != best.faults and combs.KNOCK not in other.causes
            if rival and _LEAD * other.strength > best.strength:
                both = f"{_either(best.causes)}, and others that fit {_either(other.causes)}"
                return UNKNOWN, f"clear lines that fit {both}", best
        if not foreign or best.strength >= _LEAST_SHARE * foreign[0].strength:
            return best.causes[0], f"clear lines that fit {_either(best.causes)}", best
    if foreign and foreign[0].strength >= CLEAR:
        reason = f"clear lines at {foreign[0].order:.2f} times the stated speed fit no fault"
        return UNKNOWN, f"{reason}: check the speed and the orders", foreign[0]
    if possible and possible[0].strength >= CLEAR:
        return UNKNOWN, f"clear lines that fit {_either(possible[0].causes)}", possible[0]
    if certain and certain[0].strength >= FAINT:
        reason = f"faint lines that fit {_either(certain[0].causes)}"
        return UNKNOWN, f"{reason}; a sound bearing can show as much", certain[0]
    return NONE, "no fault lines", None


def _remarks(stretches: list[Stretch], strengths: dict[str, float], label: str) -> str:
    """When the named fault shows, unless it always does, and whether another shows too."""
    remarks = ""
    showing = [stretch for stretch in stretches if stretch.strengths[label] >= FAINT]
    if len(showing) < len(stretches):
        start_s, end_s = min(s.start_s for s in showing), max(s.end_s for s in showing)
        remarks += f", between {start_s:.1f} and {end_s:.1f} s"
    for other, strength in strengths.items():
        # A fault's own sidebands can pass for another fault of a quarter of its strength.
        if other != label and strength >= max(CLEAR, strengths[label] / 3):
            remarks += f"; weaker ones fit {_WORDS[other]}"
    return remarks


def find_fault(recording: Recording) -> Evidence:
    """Screen a recording that has ``rpm``, to within 3%, and ``orders``.

    >>> from faultcl_lib.data.simulator import simulate
    >>> find_fault(simulate("inner", seconds=2)).label
    'inner'
    """
    faults, stated_rpm = fault_orders(recording), float(recording.rpm or 0)
    if reason := obstacle(recording, recording.cut or len(recording.signal), FEWEST_TURNS):
        return Evidence(UNKNOWN, stated_rpm, {}, reason)
    if recording.signal.min() == recording.signal.max():
        return Evidence(UNKNOWN, stated_rpm, {}, "the signal never changes")
    stretches = read_stretches(recording, faults)
    shown = max(stretches, key=lambda stretch: stretch.strongest)
    usual = max(_NOISE, min(stretch.strongest for stretch in stretches))
    if _LEAD * usual < shown.strongest < CLEAR:  # one stretch stands out, but not clearly
        stretches += closer_look(recording, faults, shown)
    where = {comb: stretch for stretch in stretches for comb in stretch.combs}
    label, note, comb = _decide(sorted(where, key=lambda comb: -comb.strength))
    if comb:
        shown = where[comb]
    strengths = {fault: max(stretch.strengths[fault] for stretch in stretches) for fault in faults}
    speed = shown.speed
    if comb and label in FAULTS:
        note += _remarks(stretches, strengths, label)
        if speed is None:
            speed = comb.order / faults[label]
            note += "; speed from those lines"
    elif speed is None:
        note += "; speed not confirmed"
    amplitudes = shown.spectra.envelopes[comb.band if comb else 0]
    return Evidence(
        label,
        stated_rpm * (speed or 1),
        strengths,
        note,
        suspect=bool(comb and comb.only_faults and comb.strength >= CLEAR),
        start_s=shown.start_s,
        end_s=shown.end_s,
        orders=np.arange(len(amplitudes)) * shown.spectra.step / (speed or 1),
        amplitudes=amplitudes,
        lines=faults,
    )
