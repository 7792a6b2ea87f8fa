"""What a machine sounds like, whatever its speed: four descriptions of a window.

All take standardised windows (n, samples). The structure's resonances stay where they are when
the speed changes. What changes is how hard and how often it is struck.
"""

from functools import cache

import numpy as np
from scipy import fft
from scipy.ndimage import uniform_filter1d

from faultcl_lib.data.windows import standardise
from faultcl_lib.features.spectrum import spectrogram

_FLOOR = 1e-6  # 60 dB under the mean power
_SPIKE = 3.5  # times the largest of its eight neighbours
_MOMENT = 20  # samples over which loudness is measured
_LINES = 85  # the lowest third of the spectrum, at twice the resolution
_LOWEST_CARRIER = 0.08  # cycles per sample; below lie the shaft's own harmonics
_STEP = 4  # samples in a point of the envelope
_LAGS = 128
_SHARES = np.array([0.1, 0.3, 0.5, 0.7, 0.85, 0.93, 0.97, 0.999])


def without_spikes(x: np.ndarray) -> np.ndarray:
    """Set to zero each sample that stands alone. A real blow rings on, and so is kept."""
    size = np.abs(np.pad(x, ((0, 0), (4, 4))))
    pairs = np.maximum(size[:, :-1], size[:, 1:])
    fours = np.maximum(pairs[:, :-2], pairs[:, 2:])
    neighbours = np.maximum(fours[:, :-5], fours[:, 5:])  # the four before and the four after
    return standardise(np.where(np.abs(x) > _SPIKE * neighbours, 0, x))


def levelled(x: np.ndarray) -> np.ndarray:
    """Divide each sample by the loudness around it, so that a blow's tail counts as its start."""
    power = uniform_filter1d(uniform_filter1d(x * x, _MOMENT), _MOMENT)
    return standardise(x / (np.sqrt(np.abs(power)) + 0.02))


def ring(x: np.ndarray) -> np.ndarray:
    """(n, 115): a log spectrum, fine enough for resonances and too coarse for most lines."""
    return np.log(spectrogram(x, 256).mean(axis=1) + _FLOOR)


def lines(x: np.ndarray) -> np.ndarray:
    """(n, 85): a finer log spectrum of the low frequencies, where a motor has its lines."""
    return np.log(spectrogram(x, 512).mean(axis=1)[:, :_LINES] + _FLOOR)


def peaks(x: np.ndarray) -> np.ndarray:
    """(n, 24): in three bands, eight quantiles of the power over time, relative to its mean."""
    bands = np.add.reduceat(spectrogram(x, 32), [0, 3, 8], axis=2).mT  # (n, 3, moments)
    quantiles = np.sort(bands)[..., (_SHARES * bands.shape[2]).astype(int)]
    relative = quantiles / (bands.mean(axis=2, keepdims=True) + _FLOOR)
    return np.log(relative + _FLOOR).reshape(len(x), -1)


@cache
def _to_log_lags(points: int) -> np.ndarray:
    """(points, 128): averages an autocorrelation around lags that grow by a constant factor."""
    lags = np.geomspace(2, points / 2, _LAGS)
    widths = np.maximum(lags * np.log(lags[1] / lags[0]), 0.4)
    weights = np.exp(-0.5 * ((np.arange(points)[:, None] - lags) / widths) ** 2)
    weights[weights < _FLOOR] = 0
    overlap = 1 - np.arange(points) / points  # a long lag is measured on fewer products
    return (weights / weights.sum(axis=0) / overlap[:, None]).astype(np.float32)


def envelope(x: np.ndarray) -> np.ndarray:
    """(n, samples): the amplitude of what lies above the shaft's harmonics."""
    spectra = fft.rfft(x)
    spectra[:, : int(_LOWEST_CARRIER * x.shape[1])] = 0
    return np.abs(fft.ifft(spectra, x.shape[1]))


def repetition(envelopes: np.ndarray) -> np.ndarray:
    """(n, 128): an envelope's autocorrelation over the logarithm of the lag.

    At another speed every lag is longer by one factor, so on this axis the curve only shifts.
    """
    points = envelopes.shape[1] // _STEP
    coarse = sum(envelopes[:, i : points * _STEP : _STEP] for i in range(_STEP))
    power = np.abs(fft.rfft(standardise(np.asarray(coarse)), 2 * points)) ** 2
    return fft.irfft(power)[:, :points] / points @ _to_log_lags(points)


def rhythm(x: np.ndarray) -> np.ndarray:
    """(n, 96): the pattern of the blows, without their tempo.

    The size of a Fourier transform ignores a shift, and so that of `repetition` ignores the speed
    (a Mellin transform). The envelope gives half the values, and its square the others.
    """
    amplitude, taper = envelope(x), np.sqrt(np.hanning(_LAGS), dtype=np.float32)
    curves = [repetition(amplitude), repetition(amplitude**2)]
    return np.hstack([np.abs(fft.rfft(curve * taper))[:, :48] / 8 for curve in curves])
