"""Envelope analysis: how strongly a window repeats at a bearing's fault frequencies."""

from collections.abc import Iterator

import numpy as np
from scipy import fft

from faultcl_lib.data.recording import USABLE_BAND, Recording
from faultcl_lib.errors import FaultclError

HARMONICS = np.arange(1, 4)
_SLIPS = 1 + np.linspace(-0.015, 0.015, 31)
# Shares of the usable band. The resonance that a defect rings may lie in any of them.
_BANDS = ((0, 1), (0, 0.5), (0.5, 1), (0, 0.25), (0.25, 0.5), (0.5, 0.75), (0.75, 1))
_PADDING = 4  # so that a line between two bins keeps its height
_FEWEST_TURNS = 5


def fault_orders(recording: Recording) -> dict[str, float]:
    """Impacts a revolution by fault location. A ball's defect strikes both races in a spin."""
    missing = [name for name in ("bpfo", "bpfi") if not recording.orders.get(name)]
    if missing := ["rpm"] * (not recording.rpm) + missing:
        raise FaultclError(
            f"{recording.name}: envelope analysis needs {', '.join(missing)}. For your own "
            "files, give the manifest columns rpm, bpfo, bpfi and, for ball faults, bsf."
        )
    orders = {"outer": recording.orders["bpfo"], "inner": recording.orders["bpfi"]}
    return orders | ({"ball": 2 * bsf} if (bsf := recording.orders.get("bsf")) else {})


def envelope_spectra(
    window: np.ndarray, rate_hz: float, rpm: float, highest: float
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each band: orders of shaft speed up to ``highest``, and the envelope's amplitude at
    them as a multiple of its local median."""
    turns = len(window) / rate_hz * rpm / 60
    if turns < _FEWEST_TURNS:
        raise FaultclError(
            f"A window holds {turns:.1f} revolutions at {rpm:g} rpm, and envelope analysis "
            f"needs {_FEWEST_TURNS}. Raise window_s."
        )
    # Keeping only the phases whitens the signal: resonances and steady tones lose their weight.
    spectrum = fft.rfft(window - window.mean())[: int(USABLE_BAND * len(window))]
    spectrum /= np.abs(spectrum) + 1e-30
    for low, high in _BANDS:
        band = spectrum[int(low * len(spectrum)) : int(high * len(spectrum))]
        size = fft.next_fast_len(int(8 * highest * turns))  # all the envelope's rate needs to be
        step = fft.next_fast_len(-(-len(band) // size))
        envelope = np.abs(fft.ifft(band, size * step)).reshape(size, step).mean(axis=1)
        lines = np.abs(fft.rfft(envelope - envelope.mean(), _PADDING * size))
        lines = lines[: int(highest * turns * _PADDING)]
        orders = np.arange(len(lines)) / (_PADDING * turns)
        parts = np.array_split(np.arange(len(lines)), 4)
        floor = [(orders[part].mean(), np.median(lines[part])) for part in parts]
        yield orders, lines / (np.interp(orders, *np.transpose(floor)) + 1e-30)


def line_strength(orders: np.ndarray, amplitudes: np.ndarray, order: float) -> float:
    """The mean log amplitude of a fault's first three harmonics, at the slip that suits best."""
    heights = np.interp(order * np.outer(_SLIPS, HARMONICS), orders, amplitudes)
    return float(np.log(np.maximum(heights, 1)).mean(axis=1).max())


def fault_strengths(window: np.ndarray, recording: Recording) -> np.ndarray:
    """`line_strength` of outer race, inner race and ball, each in its best band."""
    faults = list(fault_orders(recording).values())
    highest = 1.1 * HARMONICS[-1] * max(faults)
    bands = envelope_spectra(window, recording.rate_hz, float(recording.rpm or 0), highest)
    best = np.max([[line_strength(*band, order) for order in faults] for band in bands], axis=0)
    return np.pad(best, (0, 3 - len(best)))
