"""A recording's fingerprint: the spectrum of its loudest moments.

Those moments are a defect's impacts, and their spectrum is the structure's ring. Speed and load
change how often and how hard it is struck, but hardly how it rings.
"""

import numpy as np

from faultcl_lib.features.spectrum import spectrogram

_LOUD_SHARE = 0.1
_FEWEST_SEGMENTS = 8
# A bin of one segment scatters by 5.57 dB, and a normal's median deviation is 0.6745 of that.
_SEGMENT_SCATTER_DB = 0.6745 * 5.57
_SPEEDS = np.linspace(0.95, 1.05, 41)  # what load does to an induction motor
_BELL = np.exp(-0.5 * (np.arange(-9, 10) / 3) ** 2)  # wider than a line, narrower than a resonance
_CLEAR_MATCH = 0.7  # among so many speeds, chance alone takes a fifth off any gap


def fingerprint(windows: np.ndarray) -> tuple[np.ndarray, int]:
    """The mean dB spectrum of the loudest tenth of the segments in (n, samples), and how many
    segments those are."""
    power = np.concatenate(spectrogram(windows - windows.mean(axis=1, keepdims=True)))
    decibels = 10 * np.log10(power + 1e-9 * power.mean() + 1e-30)
    count = min(len(power), max(_FEWEST_SEGMENTS, round(_LOUD_SHARE * len(power))))
    return decibels[np.argsort(decibels.mean(axis=1))[-count:]].mean(axis=0), count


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


def distance_at_best_speed_db(
    spectrum: np.ndarray, count: int, known: np.ndarray, known_count: int
) -> float:
    """The gap to one known fingerprint, if the machine may run up to 5% faster or slower.

    Where a segment holds several impacts, the spectrum is a comb of lines on the ring. The lines
    move with the speed and the ring does not, so only the lines are stretched.
    """
    bins = np.arange(1, len(spectrum) + 1)
    ring = np.convolve(np.pad(spectrum, len(_BELL) // 2, "symmetric"), _BELL / _BELL.sum(), "valid")
    moved = ring + np.interp(np.outer(_SPEEDS, bins), bins, spectrum - ring)
    gaps = distances_db(known, known_count, moved, np.array(count))
    unmoved = gaps[len(gaps) // 2]
    return float(gaps.min() if gaps.min() < _CLEAR_MATCH * unmoved else unmoved)
