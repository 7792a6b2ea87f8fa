"""How loud a second of vibration is, band by band.

A young defect rings one resonance and adds little to the overall level. In the band of that
resonance it shows much sooner.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import fft

from faultcl_lib.data.recording import USABLE_BAND

# In cycles per sample: eight equal bands, of which the lowest, with the shaft's tones, is split.
EDGES = USABLE_BAND / 8 * np.array([0, 1 / 16, 1 / 4, *range(1, 9)])
BANDS = len(EDGES) - 1
OVERALL, PEAKS = BANDS, BANDS + 1
COLUMNS = BANDS + 2
_EMPTY = 1e-5  # a band with less than this share of the power holds only rounding errors
_DB = 10 / np.log(10)  # decibels for a small relative change of power


@dataclass(frozen=True)
class Levels:
    """One row a block of about a second, and a column for each band, `OVERALL` and `PEAKS`."""

    db: np.ndarray
    scatter: np.ndarray
    """The variance of one frame's level within the block, in dB²."""
    frames: np.ndarray
    """How many frames each block has, shape (n,)."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([part.db for part in parts]),
            np.concatenate([part.scatter for part in parts]),
            np.concatenate([part.frames for part in parts]),
        )

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(self.db[rows], self.scatter[rows], self.frames[rows])


def block_levels(frames: np.ndarray) -> Levels:
    """The levels of one block, given as (frames, samples).

    `PEAKS` is the fourth root of the mean fourth power, which rare impacts raise before they
    raise the RMS.

    >>> tone = np.sin(np.arange(12288.0)).reshape(12, 1024)
    >>> round(float(block_levels(tone).db[0, OVERALL]))
    -3
    """
    count, length = frames.shape
    centred = frames - frames.mean()
    scale = float(np.abs(centred).max()) or 1.0
    centred /= scale  # or the fourth powers of large numbers would overflow
    # A cosine transform needs no taper, so it hears an impact at a frame's edge like any other.
    power = np.square(fft.dct(centred, norm="ortho")) / length
    bins = np.maximum(1, np.round(2 * length * EDGES).astype(int))
    power = power[:, : bins[-1]]
    overall = power.sum(axis=1) + 1e-12
    bands = np.add.reduceat(power, bins[:-1], axis=1) + _EMPTY * overall.mean()
    fourth = np.square(np.square(centred)).mean(axis=1) + 1e-24
    by_frame = np.column_stack([bands, overall, fourth])
    mean = by_frame.mean(axis=0)

    variance = np.var(by_frame / mean, axis=0, ddof=min(1, count - 1))
    variance[:BANDS] = np.maximum(variance[:BANDS], 2 / np.maximum(np.diff(bins), 1))  # of noise
    root = np.where(np.arange(COLUMNS) == PEAKS, 0.5, 1)
    db = 10 * root * np.log10(mean) + 20 * np.log10(scale)
    scatter = (_DB * root) ** 2 * variance
    return Levels(db[None].astype(np.float32), scatter[None].astype(np.float32), np.array([count]))


def column_name(column: int, rate_hz: float) -> str:
    """A column of `Levels` in words.

    >>> column_name(3, 12000)
    'the band 675 to 1,350 Hz'
    """
    if column >= BANDS:
        return "the overall level" if column == OVERALL else "the level of the peaks"
    low, high = EDGES[column : column + 2] * rate_hz
    return f"the band {low:,.0f} to {high:,.0f} Hz"
