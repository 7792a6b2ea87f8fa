"""Combs in an envelope spectrum, and what made each one.

Anything that repeats shows as a *comb*: lines at one, two and three times its rate. A bearing's
defect is only one cause. Orders are multiples of the *stated* speed unless said otherwise.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import maximum_filter1d

from faultcl_lib.features.envelope import PADDING, Spectra

HARMONICS = np.arange(1, 4)
SPEED_ERROR = 0.045  # of the stated speed: 3% is promised, and a nominal speed is itself rough
SLIP = 0.02  # of a fault's order: balls skid, and the contact angle changes with the load
# Causes besides the faults. A knock is sure to be the shaft's; the others only coincide.
KNOCK, SHAFT, SUPPLY = "knock", "shaft", "supply"
_MAINS_HZ = np.outer([50, 60], [1, 2, 4, 6]).ravel()  # magnetic forces and rectifier ripple
_MOTOR_SLIP = 0.05
_LOWEST_ORDER = 1.2
_WEAKEST = 3.0  # noise alone makes combs of up to about this strength
_CLEAR_SHAFT_LINE = 5.0


@dataclass(frozen=True, eq=False)
class Comb:
    """Lines at ``order`` and its multiples, seen best in the envelope of ``band``."""

    order: float
    strength: float
    band: int
    causes: tuple[str, ...] = ()

    @property
    def faults(self) -> tuple[str, ...]:
        """The faults among its possible causes."""
        return tuple(cause for cause in self.causes if cause not in (KNOCK, SHAFT, SUPPLY))

    @property
    def only_faults(self) -> bool:
        """Whether a fault explains it, and nothing else does."""
        return bool(self.causes) and self.faults == self.causes


def highest_order(faults: Mapping[str, float]) -> float:
    """How far a spectrum must reach to hold every fault's comb, even at a speed well off."""
    return 1.35 * float(HARMONICS[-1]) * max(faults.values())


def _comb_strengths(spectra: Spectra) -> np.ndarray:
    """The strength of the comb that starts at each point: (bands, points / 3).

    It is the geometric mean of the three lines' heights. One tall line alone, or a comb without
    its first line, is an accident and must not score.
    """
    first = np.arange(spectra.envelopes.shape[1] // HARMONICS[-1])
    heights = spectra.envelopes[:, np.outer(HARMONICS, first)]
    low, middle, high = np.sort(heights, axis=1).transpose(1, 0, 2)
    mean = np.cbrt(low * middle * np.minimum(high, 3 * middle))
    return np.minimum(mean, 2 * heights[:, 0])


def shaft_speed(spectra: Spectra, faults: Mapping[str, float]) -> float | None:
    """The true speed over the stated one, from the shaft's own lines; None if none is clear."""
    fault_lines = np.outer(HARMONICS, list(faults.values()))
    # A harmonic beside a fault line would pull the speed towards making that line a harmonic.
    apart = [k for k in range(1, 7) if np.abs(fault_lines / k - 1).min() > 0.07]
    harmonics = np.array(apart or [1])
    speeds = 1 + np.linspace(-SPEED_ERROR, SPEED_ERROR, 361)
    orders = np.arange(len(spectra.plain)) * spectra.step
    heights = np.array(
        [
            np.interp(np.outer(speeds, harmonics), orders, spectrum)
            for spectrum in (spectra.plain, spectra.envelopes.max(axis=0))
        ]
    )  # (2, speeds, harmonics)
    support = (np.log(np.maximum(heights, 3) / 3) / np.sqrt(harmonics)).sum(axis=(0, 2))
    best = int(support.argmax())
    # Higher harmonics alone could be any comb. Trust a tall first line, or a low one with support.
    lines = heights[:, best]  # (2, harmonics)
    clear = lines >= _CLEAR_SHAFT_LINE
    tall_first = (lines[:, harmonics == 1] >= 2 * _CLEAR_SHAFT_LINE).any()
    supported = clear[:, harmonics <= 2].any() and clear.sum() >= 2
    if best in (0, len(speeds) - 1) or not (tall_first or supported):
        return None
    return float(speeds[best])


def _part_of_finer_comb(spectra: Spectra, comb: Comb, every: int) -> bool:
    """Whether the comb is one line in ``every`` of a finer one, with as much in between."""
    multiples = np.arange(1, HARMONICS[-1] * every)
    between = multiples[multiples % every > 0] * comb.order / every
    heights = spectra.envelopes[comb.band, spectra.index(between)]
    return bool(np.median(heights) > 0.5 * comb.strength)


def _is_knock(spectra: Spectra, comb: Comb) -> bool:
    """Whether the comb is part of the shaft's own, whatever the exact speed.

    A knock once a revolution fills every whole order, and a loose part every half order.
    """
    for spacing in (1, 2, 0.5):
        every = round(comb.order / spacing)
        near = every > 1 and abs(comb.order / (every * spacing) - 1) < SPEED_ERROR
        if near and _part_of_finer_comb(spectra, comb, every):
            return True
    return False


def _doubt(spectra: Spectra, speed: float | None) -> float:
    """The share by which the speed may be off, measured or not."""
    if speed is None:
        return SPEED_ERROR
    return max(0.004, 0.2 / spectra.turns)


def _is_electrical(spectra: Spectra, comb: Comb, speed: float | None, shaft_hz: float) -> bool:
    """Whether the mains or an inverter may have made a comb."""
    if np.abs(comb.order - _MAINS_HZ / shaft_hz).min() < max(0.001 * comb.order, spectra.step):
        return True
    # An induction motor lags its field, so an inverter's lines lie just above whole orders.
    order, doubt = comb.order / (speed or 1), _doubt(spectra, speed)
    if not -doubt < order / round(order) - 1 < _MOTOR_SLIP + doubt:
        return False
    # Its tallest is at six times the supply, where the lines of impacts fall from the first.
    first, *higher = spectra.envelopes[comb.band, spectra.index(comb.order * HARMONICS)]
    if max(higher) > 1.6 * first:
        return True
    # And lines at three times the supply come with lines at two and four times.
    beside = spectra.envelopes[:, spectra.index(comb.order * np.array([2, 4]) / 3)]
    return round(order) % 3 == 0 and bool(beside.min(axis=1).max() > 0.4 * comb.strength)


def _swells(spectra: Spectra, comb: Comb, rate: float) -> bool:
    """Whether the impacts swell ``rate`` times a revolution, which puts a line on either side."""
    heights = maximum_filter1d(spectra.envelopes[comb.band], PADDING + 1)
    own, *sides = heights[spectra.index(np.array([rate, comb.order - rate, comb.order + rate]))]
    return bool(min(own, max(sides)) > max(3, 0.15 * comb.strength))


def _by_load_zone(
    spectra: Spectra, comb: Comb, faults: Mapping[str, float], found: list[str]
) -> list[str]:
    """Those of ``found`` that the sidebands bear out, when a ball is among them.

    A ball passes through the load zone with the cage, and the inner race with the shaft.
    """
    cage = faults["outer"] / (faults["outer"] + faults["inner"]) * comb.order / faults["ball"]
    with_cage = _swells(spectra, comb, cage)
    if "inner" in found and with_cage == _swells(spectra, comb, comb.order / faults["inner"]):
        return found
    ruled_out = "inner" if with_cage else "ball"
    return [fault for fault in found if fault != ruled_out]


def _causes(
    spectra: Spectra, comb: Comb, faults: Mapping[str, float], speed: float | None, shaft_hz: float
) -> tuple[str, ...]:
    """Everything that may have made a comb. ``speed`` is what `shaft_speed` found."""
    order = comb.order / (speed or 1)
    reach = SLIP + _doubt(spectra, speed)
    found = [name for name, own in faults.items() if abs(order / own - 1) < reach]
    if _is_knock(spectra, comb):
        return (*found, KNOCK)
    if speed and abs(order / round(order) - 1) < _doubt(spectra, speed):
        return (*found, SHAFT)
    if _is_electrical(spectra, comb, speed, shaft_hz):
        return (*found, SUPPLY)
    return tuple(_by_load_zone(spectra, comb, faults, found) if "ball" in found else found)


def find_combs(
    spectra: Spectra, faults: Mapping[str, float], speed: float | None, shaft_hz: float
) -> list[Comb]:
    """The combs that stand above the noise, each with its possible causes."""
    strengths = _comb_strengths(spectra)
    best = strengths.max(axis=0)
    peaks = (best >= _WEAKEST) & (best == maximum_filter1d(best, 3 * PADDING + 1))
    peaks[: int(_LOWEST_ORDER / spectra.step)] = False
    combs = []
    for i in np.flatnonzero(peaks).tolist():
        comb = Comb(i * spectra.step, float(best[i]), int(strengths[:, i].argmax()))
        combs.append(replace(comb, causes=_causes(spectra, comb, faults, speed, shaft_hz)))
    return combs
