"""What a short window sounds like: its spectrum, its peaks and its rhythm."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from faultcl_lib.data.recording import USABLE_BAND
from faultcl_lib.data.windows import standardise

SEGMENT = 512
_SHORT_SEGMENT = 32
_RHYTHM_LINES = 16
_FLOOR = 1e-6  # 60 dB under the mean power


def frequencies(segment: int = SEGMENT) -> np.ndarray:
    """The bins of `spectrogram`, in cycles per sample."""
    return np.arange(1, int(USABLE_BAND * segment) + 1) / segment


@cache
def _taper(segment: int) -> np.ndarray:
    hann = np.hanning(segment + 1)[:-1]
    return (hann / np.linalg.norm(hann)).astype(np.float32)


def spectrogram(signals: np.ndarray, segment: int = SEGMENT) -> np.ndarray:
    """Power in half-overlapping Hann segments: (..., samples) -> (..., segments, bins)."""
    segments = sliding_window_view(signals, segment, axis=-1)[..., :: segment // 2, :]
    spectra = fft.rfft(segments * _taper(segment))[..., 1 : len(frequencies(segment)) + 1]
    return np.abs(spectra) ** 2


def kurtosis(windows: np.ndarray) -> np.ndarray:
    """3 for Gaussian noise, and more for impacts: (n, samples) -> (n,)."""
    return np.mean(np.square(np.square(standardise(windows))), axis=1)


def spectral_features(windows: np.ndarray) -> np.ndarray:
    """(n, samples) -> (n, 279), whatever each window's offset and amplitude.

    230 bins of log Welch spectrum; the loudest moment in each of 14 bands; the first 16 lines
    of the envelope spectrum of a low and a middle band; kurtosis, skewness and crest factor.
    """
    x = standardise(windows)
    welch = spectrogram(x).mean(axis=1)
    brief = spectrogram(x, _SHORT_SEGMENT)  # (n, moments, 14)
    envelopes = np.sqrt(np.stack([brief[..., 1:3].sum(axis=2), brief[..., 5:8].sum(axis=2)], 1))
    lines = np.abs(fft.rfft(envelopes, norm="forward"))
    rhythm = (lines[..., 1 : _RHYTHM_LINES + 1] + 0.03 * lines[..., :1]).reshape(len(x), -1)
    squares = x * x
    peaks = [brief.max(axis=1), rhythm, (squares * squares).mean(axis=1), squares.max(axis=1)]
    logs = np.log(np.column_stack([welch, *peaks]) + _FLOOR)
    return np.column_stack([logs, (squares * x).mean(axis=1)])
