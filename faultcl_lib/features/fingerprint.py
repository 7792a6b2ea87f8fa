"""A recording's fingerprint: the spectrum of its loudest moments.

Those moments are a defect's impacts, and their spectrum is the structure's ring. Speed and load
change how often and how hard it is struck, but hardly how it rings.
"""

from dataclasses import dataclass

import numpy as np

from faultcl_lib.features.spectrum import spectrogram

_LOUD_SHARE = 0.1
_FEWEST_SEGMENTS = 8
# A bin of one segment scatters by 5.57 dB, and a normal's median deviation is 0.6745 of that.
_SEGMENT_SCATTER_DB = 0.6745 * 5.57
_SPEEDS = np.linspace(0.95, 1.05, 41)  # what load does to an induction motor
_BELL = np.exp(-0.5 * (np.arange(-9, 10) / 3) ** 2)  # wider than a line, narrower than a resonance
_CLEAR_MATCH = 0.7  # among so many speeds, chance alone takes a fifth off any gap
_SNRS_DB = np.arange(-8, 20.5, 0.5)
_FEWEST_CLEAR_BINS = 4


@dataclass(frozen=True)
class Spectra:
    """Two spectra of some vibration, in dB, each of shape (bins,)."""

    fingerprint: np.ndarray
    segments: int
    """How many segments the fingerprint is the mean of."""
    mean: np.ndarray
    """The mean power of all segments."""


def spectra(windows: np.ndarray) -> Spectra:
    """The fingerprint of (n, samples) is the mean dB spectrum of the loudest tenth of segments."""
    power = np.concatenate(spectrogram(windows - windows.mean(axis=1, keepdims=True)))
    power += 1e-9 * power.mean() + 1e-30
    decibels = 10 * np.log10(power)
    count = min(len(power), max(_FEWEST_SEGMENTS, round(_LOUD_SHARE * len(power))))
    loudest = np.argsort(decibels.mean(axis=1))[-count:]
    return Spectra(decibels[loudest].mean(axis=0), count, 10 * np.log10(power.mean(axis=0)))


def distances_db(
    spectrum: np.ndarray, count: int, known: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """How far a fingerprint is from each of ``known`` (n, bins): the median gap, level aside.

    A median ignores the few bins that a speed-dependent tone moves. The gap that chance alone
    gives short recordings is taken off.
    """
    gaps = spectrum - known
    typical = np.median(np.abs(gaps - np.median(gaps, axis=1, keepdims=True)), axis=1)
    chance = _SEGMENT_SCATTER_DB**2 * (1 / count + 1 / counts)
    return np.sqrt(np.maximum(typical**2 - chance, 0))


def _ring(spectrum: np.ndarray) -> np.ndarray:
    """A spectrum with its lines smoothed away."""
    return np.convolve(np.pad(spectrum, len(_BELL) // 2, "symmetric"), _BELL / _BELL.sum(), "valid")


def distance_at_best_speed_db(
    spectrum: np.ndarray, count: int, known: np.ndarray, known_count: int
) -> float:
    """The gap to one known fingerprint, if the machine may run up to 5% faster or slower.

    Where a segment holds several impacts, the spectrum is a comb of lines on the ring. The lines
    move with the speed and the ring does not, so only the lines are stretched. Where no
    stretching fits, the rings alone may agree; then they must do so everywhere, so the gap is
    their RMS difference.
    """
    bins = np.arange(1, len(spectrum) + 1)
    ring = _ring(spectrum)
    moved = ring + np.interp(np.outer(_SPEEDS, bins), bins, spectrum - ring)
    gaps = distances_db(known, known_count, moved, np.array(count))
    unmoved = gaps[len(gaps) // 2]
    with_lines = gaps.min() if gaps.min() < _CLEAR_MATCH * unmoved else unmoved
    rings = ring - _ring(known)
    return float(min(with_lines, np.sqrt(np.mean((rings - np.median(rings)) ** 2))))


def distance_under_noise_db(heard: np.ndarray, known: np.ndarray) -> tuple[float, float]:
    """The gap between two mean spectra if white noise was added to ``known``, and that noise's
    signal-to-noise ratio.

    Noise fills a spectrum's valleys, and there any two spectra agree. So the gap is the RMS
    difference of only those bins in which either spectrum stands clear of the noise.
    """
    power = 10 ** (known / 10)
    floors = power.mean() * 10 ** (-_SNRS_DB[:, None] / 10)
    noisy = 10 * np.log10(power + floors)  # (ratios, bins)
    aligned = heard - np.median(heard - noisy, axis=1, keepdims=True)
    best = int(np.abs(aligned - noisy).mean(axis=1).argmin())
    clear = np.maximum(aligned[best], noisy[best]) > 10 * np.log10(2 * floors[best])
    if clear.sum() < _FEWEST_CLEAR_BINS:
        return np.inf, float(_SNRS_DB[best])
    gaps = (aligned[best] - noisy[best])[clear]
    return float(np.sqrt(np.mean(gaps**2))), float(_SNRS_DB[best])
