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


def as_name(value: Any) -> str:
    """A label or another name as text. None and NaN, a table's empty cells, give no text."""
    missing = value is None or (isinstance(value, float) and np.isnan(value))
    return "" if missing else str(value)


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

    def checked(self) -> Self:
        """A copy with float32 samples and text for names, or an error that says what is wrong."""
        signal = as_samples(self.signal, f"The signal of {self.name}").squeeze()
        if signal.ndim != 1 or len(signal) < 2:
            raise FaultclError(
                f"The signal of {self.name} has the shape {np.shape(self.signal)}, not (samples,). "
                "Choose one channel; for windows x that are already cut, pass x.ravel() "
                "with cut=x.shape[1]."
            )
        if signal.min() == signal.max():
            raise FaultclError(f"The signal of {self.name} is flat: every sample is {signal[0]:g}.")
        if self.cut is not None and (self.cut < 1 or len(signal) % self.cut):
            raise FaultclError(
                f"{self.name}: cut={self.cut} does not divide its {len(signal)} samples."
            )
        return replace(
            self,
            name=as_name(self.name),
            signal=signal.copy(),
            rate_hz=as_rate(self.rate_hz, f"The rate_hz of {self.name}"),
            label=as_name(self.label),
            condition=as_name(self.condition),
            specimen=as_name(self.specimen),
            rig=as_name(self.rig),
            rpm=None if self.rpm is None else as_rate(self.rpm, f"The rpm of {self.name}"),
            orders={k: as_rate(v, f"The {k} of {self.name}") for k, v in self.orders.items()},
            tags={kind: as_name(value) for kind, value in self.tags.items()},
        )

    def resampled(self, rate_hz: float) -> Self:
        """The recording at another rate, without its offset."""
        if np.isclose(rate_hz, self.rate_hz, rtol=1e-4):
            return self
        columns = self.signal.reshape(-1, self.cut or len(self.signal)).T
        new = soxr.resample(columns - columns.mean(axis=0), self.rate_hz, rate_hz)
        cut = len(new) if self.cut else None
        return replace(self, signal=new.T.ravel(), rate_hz=rate_hz, cut=cut)
