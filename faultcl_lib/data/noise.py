"""Noise at a stated signal-to-noise ratio."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

Kind = Literal["white", "pink", "tonal", "impulsive"]
_STARTS = 1 << 20


def kind_and_level(typed: str) -> tuple[str, str]:
    """The parts of a ratio as it is typed, such as ``impulsive:-2.5``. The kind may be empty."""
    kind, _, level = typed.rpartition(":")
    return kind, level


@lru_cache(maxsize=8)
def _tape(kind: Kind, seed: int, length: int) -> np.ndarray:
    """A long stretch of noise, from which each window takes a piece."""
    rng = np.random.default_rng(seed)
    if kind == "tonal":  # a neighbouring machine: three steady tones
        cycles = np.outer(rng.uniform(0.01, 0.4, 3), np.arange(length))
        return np.sin(2 * np.pi * cycles).sum(axis=0).astype(np.float32)
    if kind == "impulsive":  # knocks and electrical spikes: heavy tails
        return rng.standard_t(1.5, length).astype(np.float32)
    white = rng.standard_normal(length, dtype=np.float32)
    if kind == "pink":  # power falls as 1/f above a thousandth of the sample rate
        gain = np.maximum(np.fft.rfftfreq(length), 1e-3) ** -0.5
        return np.fft.irfft(np.fft.rfft(white) * gain, length).astype(np.float32)
    return white


@dataclass(frozen=True)
class Noise:
    """Noise whose power is ``snr_db`` below each window's own, offsets aside.

    With ``reference_power``, such as a whole test set's `Windows.power`, it is that far below
    this power instead: quiet windows get as much noise as loud ones.
    """

    snr_db: float
    kind: Kind = "white"
    seed: int = 0
    reference_power: float | None = None

    def added_to(self, windows: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """Noisy copies of windows (n, samples). A window's integer key chooses its noise."""
        length = windows.shape[1]
        pieces = sliding_window_view(_tape(self.kind, self.seed, _STARTS + length), length)
        # Multiplying by a large prime scatters neighbouring keys over the tape.
        noise = pieces[keys.astype(np.uint64) * np.uint64(2654435761) % np.uint64(_STARTS)]
        level = windows.std(axis=1) if self.reference_power is None else self.reference_power**0.5
        gain = level / noise.std(axis=1) * 10 ** (-self.snr_db / 20)
        noise *= gain[:, None]
        return noise + windows
