"""Naming a bearing fault from its lines in the envelope spectrum, with no training."""

from dataclasses import dataclass, field

import numpy as np

from faultcl_lib.data.recording import Recording
from faultcl_lib.features.envelope import HARMONICS, envelope_spectra, fault_orders, line_strength

FAULTS = ("outer", "inner", "ball")
NONE, UNKNOWN = "none", "unknown"


@dataclass(frozen=True, eq=False)
class Evidence:
    """What the envelope spectrum of a recording says about its bearing."""

    label: str
    """``outer``, ``inner``, ``ball``, ``none`` (no fault line; not "healthy") or ``unknown``."""
    rpm: float
    """The refined speed, or the stated one where the recording does not show it."""
    strengths: dict[str, float]
    """How far each fault's lines stand above the noise floor."""
    note: str
    start_s: float = 0.0
    end_s: float = 0.0
    """The stretch that decided."""
    orders: np.ndarray = field(default_factory=lambda: np.zeros(0), repr=False)
    amplitudes: np.ndarray = field(default_factory=lambda: np.zeros(0), repr=False)
    """Its envelope spectrum, as a multiple of the noise floor. Empty if it was too short."""
    lines: dict[str, float] = field(default_factory=dict)
    """The order of each fault's first line."""


def can_screen(recording: Recording) -> bool:
    """Whether the recording states its speed and both races' orders."""
    return all([recording.rpm, recording.orders.get("bpfo"), recording.orders.get("bpfi")])


def find_fault(recording: Recording) -> Evidence:
    """Screen a recording that has ``rpm`` and ``orders``."""
    faults, rpm = fault_orders(recording), float(recording.rpm or 0)
    if recording.seconds * rpm / 60 < 10:
        return Evidence(UNKNOWN, rpm, {}, "too few revolutions to show fault lines")
    signal = recording.signal[: round(5 * recording.rate_hz)]
    highest = 1.1 * HARMONICS[-1] * max(faults.values())
    bands = list(envelope_spectra(signal, recording.rate_hz, rpm, highest))
    table = np.array([[line_strength(*band, order) for order in faults.values()] for band in bands])
    strengths = dict(zip(faults, table.max(axis=0).tolist(), strict=True))
    best = max(strengths, key=lambda fault: strengths[fault])
    label = best if strengths[best] > 2 else NONE
    spectrum = bands[int(table.max(axis=1).argmax())]
    return Evidence(
        label, rpm, strengths, "", 0, len(signal) / recording.rate_hz, *spectrum, faults
    )
