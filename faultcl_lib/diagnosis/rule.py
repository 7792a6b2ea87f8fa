"""The one rule: the learner names a label, and a measurement must bear it out.

A sound label has to be earned, second by second: every band within its limits, the fingerprint
near a learned one, and no fault lines. A fault needs its fingerprint, or its fault lines. Each
function here gives its reason for doubt in words, or an empty text if it has none.
"""

import numpy as np

from faultcl_lib.diagnosis.limits import Comparison
from faultcl_lib.diagnosis.references import Match
from faultcl_lib.features.levels import OVERALL, PEAKS, Levels, column_name
from faultcl_lib.features.screening import FAULTS, NONE, Evidence

TOLERANCE_DB = 2.0  # between a fingerprint and the nearest learned one of its label
TOLERANCE_UNDER_NOISE_DB = 1.25
LOUDEST = 5.0  # times the learned level of a fault
_MOST_KURTOSIS = 8.0  # of a machine that is sound, as far as one can tell without knowing it


def beyond_limits(comparison: Comparison, rate_hz: float) -> str:
    """The level that lies furthest beyond its limit."""
    excess = comparison.excess
    row, column = map(int, np.unravel_index(excess.argmax(), excess.shape))
    if excess[row, column] <= 0:
        return ""
    if excess[row, OVERALL] > 0 and comparison.rise[row, OVERALL] < 0:
        column = OVERALL  # a machine that stops is quieter in every band
    rise = comparison.rise[row, column]
    way, limits = ("up", comparison.upper) if rise > 0 else ("down", comparison.lower)
    name = column_name(column, rate_hz)
    return f"{name} is {abs(rise):.1f} dB {way} (limit {limits[row, column]:.1f})"


def other_spectrum(match: Match) -> str:
    """A fingerprint too far from the learned one."""
    if match.gap_db <= TOLERANCE_DB:
        return ""
    return f"its spectrum is {match.gap_db:.1f} dB from the learned {match.learned.label}"


def too_loud(match: Match, level: float) -> str:
    """A known fault that has grown into something else."""
    if level <= LOUDEST:
        return ""
    return f"sounds like {match.learned.label}, but at {level:.1f} times the learned level"


def impacts(levels: Levels) -> str:
    """Strong impacts, which no sound machine has, whether it was learned or not."""
    kurtosis = 10 ** (np.median(levels.db[:, PEAKS] - levels.db[:, OVERALL]) / 5)
    return f"it has impacts (kurtosis {kurtosis:.0f})" if kurtosis > _MOST_KURTOSIS else ""


def lines_against_sound(evidence: Evidence, learned: set[str], new_machine: bool) -> str:
    """Fault lines that the sound machine did not have. With no limits to go by, even faint ones."""
    doubtful = evidence.suspect or (new_machine and evidence.label != NONE)
    if not doubtful or evidence.label in learned:
        return ""
    return evidence.note or f"it has {evidence.label} fault lines"


def lines_against_fault(evidence: Evidence, learned: set[str], label: str) -> str:
    """The lines of another bearing fault than the one that was learned under this label."""
    if not learned or evidence.label in learned or evidence.label not in FAULTS:
        return ""
    return f"sounds like {label}, but has other fault lines"
