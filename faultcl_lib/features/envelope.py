"""Envelope spectra: at which multiples of the shaft speed does a signal's loudness repeat?"""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from faultcl_lib.data.recording import USABLE_BAND

PADDING = 4  # points to a bin, so that a line between two bins keeps its height
# The resonance that a defect rings may lie anywhere. Each pair cuts the usable band into so many
# equal bands, and says how many of them to keep, from the lowest up.
BANDS = ((1, 1), (2, 2), (4, 4), (8, 8), (16, 4))
_LOUDEST_TONE = 8  # times the spectrum around it
# A sound bearing has faint fault lines too, which enough revolutions lift out of any noise. So
# the floor is not let sink below both that of so many revolutions and this share of the envelope.
_FLOOR_TURNS = 32
_FLOOR_DEPTH = 0.016


@dataclass(frozen=True, eq=False)
class Spectra:
    """Amplitudes as multiples of their noise floor, at orders 0, ``step``, 2 ``step``, ..."""

    envelopes: np.ndarray
    """Shape (bands, points)."""
    plain: np.ndarray
    """The signal's own spectrum, shape (points,)."""
    turns: float
    """Revolutions in the signal. Lines closer than 1 / ``turns`` orders run together."""

    @property
    def step(self) -> float:
        return 1 / (PADDING * self.turns)

    def index(self, orders: np.ndarray) -> np.ndarray:
        """The points nearest to ``orders``."""
        return np.minimum(np.rint(orders / self.step).astype(int), len(self.plain) - 1)


def _local_median(amplitudes: np.ndarray, width: float) -> np.ndarray:
    """Medians of blocks of about ``width`` points, joined by straight lines: (n, points)."""
    points = amplitudes.shape[1]
    blocks = max(1, int(points / width))
    size = points // blocks
    medians = np.median(amplitudes[:, : blocks * size].reshape(-1, blocks, size), axis=2)
    centres = (np.arange(blocks) + 0.5) * size
    joined = [np.interp(np.arange(points), centres, row) for row in medians]
    return np.array(joined, np.float32) + 1e-20


def _finer(bins: np.ndarray) -> np.ndarray:
    """The amplitudes of a complex spectrum, with `PADDING` points to each of its bins."""
    return np.abs(fft.fft(fft.ifft(bins), PADDING * bins.shape[-1]))


def _envelope_bins(bands: np.ndarray, bins: int) -> np.ndarray:
    """The first bins of each band's envelope spectrum, as shares of the mean envelope."""
    # The inverse transform of positive frequencies alone is the analytic signal.
    size = fft.next_fast_len(max(bands.shape[1], 3 * bins), real=True)
    envelopes = np.abs(fft.ifft(bands, size))
    means = envelopes.mean(axis=1, keepdims=True)
    envelopes = (envelopes - means) / (means + 1e-20)
    # Fading both ends keeps a tall line from leaking into its neighbours.
    fade = np.hanning(2 * (size // 8)).astype(np.float32).reshape(2, -1)
    envelopes[:, : size // 8] *= fade[0]
    envelopes[:, -(size // 8) :] *= fade[1]
    return fft.rfft(envelopes)[:, :bins] * (2 / (size - size // 8))


def envelope_spectra(
    signal: np.ndarray, turns: float, highest: float, bands: tuple[tuple[int, int], ...] = BANDS
) -> Spectra:
    """The spectra, up to order ``highest``, of a signal that lasts ``turns`` revolutions."""
    centred = signal - signal.mean()
    scaled = (centred / (np.abs(centred).max() or 1)).astype(np.float32)
    spectrum = fft.rfft(scaled)[: int(USABLE_BAND * len(signal))]
    bins = fft.next_fast_len(int(highest * turns) + 2)
    plain = _finer(spectrum[:bins])[None]

    # Steady tones from gears, shafts and drives would drown the impacts: cut them down.
    amplitudes = np.abs(spectrum) + 1e-20
    around = _local_median(amplitudes[None], max(4 * turns, 64))[0]
    spectrum *= np.minimum(1, _LOUDEST_TONE * around / amplitudes)

    parts: list[np.ndarray] = []
    for count, kept in bands:
        width = len(spectrum) // count
        if width >= bins or not parts:  # a narrower band could not carry the highest line
            parts.append(_envelope_bins(spectrum[: kept * width].reshape(kept, width), bins))
    envelopes = _finer(np.concatenate(parts))

    block = PADDING * max(3 * turns, 64)
    noise = _local_median(envelopes, block)
    lowest = np.minimum(noise * (turns / _FLOOR_TURNS) ** 0.5, _FLOOR_DEPTH)
    envelopes /= np.maximum(noise, lowest)
    return Spectra(envelopes, (plain / _local_median(plain, block / 3))[0], turns)
