"""Faults of the sensor, which must not be taken for faults of the machine."""

import numpy as np

_BLOCK = 256
_MOST_FLAT = 0.1  # share of the blocks
_MOST_CLIPPED = 0.002  # share of the samples


def sensor_fault(signal: np.ndarray) -> str | None:
    """``dead``, ``constant`` or ``clipped``; None for a sound signal."""
    low, high = signal.min(), signal.max()
    if low == high:
        return "constant" if high else "dead"
    blocks = signal[: len(signal) // _BLOCK * _BLOCK].reshape(-1, _BLOCK)
    if len(blocks) and np.mean(np.ptp(blocks, axis=1) == 0) > _MOST_FLAT:
        return "dead"  # for part of the time
    levels = np.unique(signal[:: max(1, len(signal) // 200_000)])
    for rail, inside in ((low, levels[1:4]), (high, levels[-4:-1])):
        # Samples pile up at a rail. A coarse converter's top step is no fuller than the next.
        count = np.count_nonzero(signal == rail)
        if count > max(8, _MOST_CLIPPED * len(signal)):
            if len(levels) <= 3:
                return "dead" if abs(low + high) > 0.1 * (high - low) else "clipped"
            if count > np.isin(signal, inside).sum():
                return "clipped"
    return "dead" if len(levels) <= 3 else None
