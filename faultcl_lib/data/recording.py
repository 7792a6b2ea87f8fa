"""A recording: one channel of vibration, with what is known about it."""

import hashlib
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
import soxr

from faultcl_lib.errors import FaultclError

# Fault frequencies of the 6205 bearing in orders of shaft speed (CWRU Bearing Data Center).
ORDERS_6205 = {"bpfo": 3.5848, "bpfi": 5.4152, "bsf": 2.3568}
# Resampling leaves this share of the sample rate untouched; above it, the filter rolls off.
USABLE_BAND = 0.45


def as_samples(values: Any, what: str) -> np.ndarray:
    """An array, or nested lists, of finite real numbers as float32. ``what`` names it in errors."""
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "iufO":
            raise TypeError(f"its type is {array.dtype.name}")
        with np.errstate(over="ignore"):  # too large a value becomes infinite, and is refused below
            array = array.astype(np.float32, copy=False)
    except (TypeError, ValueError) as error:
        raise FaultclError(f"{what} must be an array of real numbers: {error}") from None
    if np.ma.is_masked(values) or not np.isfinite(array).all():
        raise FaultclError(f"{what} has missing (NaN) or infinite values.")
    return array


def as_rate(value: Any, what: str) -> float:
    """A sample rate or a speed as a float above zero."""
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise FaultclError(f"{what} must be a number above zero, not {value!r}.")
    return float(value)


@dataclass(frozen=True, eq=False)
class Recording:
    """One signal of shape (samples,).

    ``tags`` holds other ways to label it, such as ``location``. With ``cut``, the signal is
    windows of that length laid end to end, and no window may straddle two of them. ``channel``
    and ``taken`` say which sensor recorded it and when, and ``notes`` what its reader should know.
    """

    name: str
    signal: np.ndarray = field(repr=False)
    rate_hz: float
    label: str = ""
    condition: str = ""
    specimen: str = ""
    rig: str = ""
    rpm: float | None = None
    orders: dict[str, float] = field(default_factory=dict)
    tags: dict[str, str] = field(default_factory=dict)
    cut: int | None = None
    channel: str = ""
    taken: datetime | None = None
    notes: tuple[str, ...] = ()
    simulated: bool = False

    @property
    def seconds(self) -> float:
        return len(self.signal) / self.rate_hz

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the samples."""
        return hashlib.sha256(np.ascontiguousarray(self.signal, np.float32).data).hexdigest()

    def resampled(self, rate_hz: float) -> Self:
        """The recording at another rate, without its offset."""
        if np.isclose(rate_hz, self.rate_hz, rtol=1e-4):
            return self
        columns = self.signal.reshape(-1, self.cut or len(self.signal)).T
        new = soxr.resample(columns - columns.mean(axis=0), self.rate_hz, rate_hz)
        return replace(self, signal=new.T.ravel(), rate_hz=rate_hz, cut=self.cut and len(new))
