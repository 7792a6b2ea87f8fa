"""What a file holds, and the choice of one channel from it."""

import re
from dataclasses import dataclass, field

import numpy as np

from faultcl_lib.errors import FaultclError, require

MOST_SAMPLES = 1_000_000_000
_SECONDS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "\u00b5s": 1e-6, "\u03bcs": 1e-6, "ns": 1e-9}
_UNIT = r"(?:[\s_/]*[(\[]?\s*(?P<unit>[^\W\d_]+)\s*[)\]]?)??"
_TIME = re.compile(
    rf"(?:(?:elapsed|relative|rel|sample)[ _.]*)?"
    rf"(?:timestamp|date[ _/]?time|time|zeit|temps|tiempo|seconds|secs?|t(?![a-z])){_UNIT}"
)
_INDEX = re.compile(r"index|idx|row|no\.?|nr\.?|#|sample[ _]?(no\.?|nr\.?|number|index|#)")
_RATE_NAME = (
    r"(?:sampl(?:e|ing)[ _]?(?:rate|freq(?:uency)?)|abtastrate|fs|sr|(?<![a-z] )rate)"
    r"(?:[ _]?[(\[]?k?hz[)\]]?)?"
)
_RATE = re.compile(rf"(?<![a-z]){_RATE_NAME}[\s:=;,|\"]+(?P<value>\d[\d.,e+]*)[\s;,\"]*(?:khz)?")


@dataclass
class Contents:
    """A file's numeric series by name. A matrix stands for windows, one a row."""

    series: dict[str, np.ndarray] = field(default_factory=dict)
    rate_hz: float | dict[str, float] | None = None  # for the whole file, or by series


def stated_rate(text: str) -> float | None:
    """The rate in a line such as ``Sample rate: 12.8 kHz``."""
    if not (found := _RATE.search(text.lower())):
        return None
    value, kilo = found["value"].rstrip(".,"), "khz" in found[0]
    if not kilo and re.fullmatch(r"\d{1,3}[.,]\d{3}", value):  # 12,000 Hz: twelve, or 12 thousand?
        return None
    try:
        return float(value.replace(",", ".")) * (1000 if kilo else 1)
    except ValueError:
        return None


def _rate_of(name: str, times: np.ndarray, unit: str | None) -> float | None:
    """The rate of a time column, if it is precise enough to give one."""
    if (unit := (unit or "s").replace("seconds", "s").replace("sec", "s")) not in _SECONDS:
        return None
    if not (finite := np.isfinite(times)).all():
        raise FaultclError(f"the time column {name!r} has no value at sample {finite.argmin() + 1}")
    step = (times[-1] - times[0]) / (len(times) - 1)
    steps = np.diff(times)
    resolution = steps[steps > 0].min(initial=np.inf) if (steps == 0).any() else step
    drift = np.abs(times - times[0] - step * np.arange(len(times)))
    if not (step > 0 and drift.max() <= 1.5 * resolution):
        row = int(np.argmax(np.nan_to_num(np.abs(steps - step), nan=np.inf))) + 2
        raise FaultclError(f"the time column {name!r} is not evenly spaced (see sample {row})")
    if resolution > 0.01 * (times[-1] - times[0]):
        return None
    return float(f"{1 / (step * _SECONDS[unit]):.6g}")


def _is_ramp(values: np.ndarray) -> bool:
    return bool(values[-1] > values[0] and (values[1:] >= values[:-1]).all())


def choose(contents: Contents, channel: str | None) -> tuple[np.ndarray, float | None]:
    """One channel and the rate that the file gives it. Time and index columns are no channels."""
    signals, clock = {}, None
    for name, values in contents.series.items():
        short = name.rsplit(".", 1)[-1].strip().lower() if "(" not in name else name.lower()
        if len(values) < 2 or values.ndim > 1:
            signals[name] = values
        elif (
            (time := _TIME.fullmatch(short))
            and (values[0] < values[-1] or not np.isfinite(values).all())
            and (time["unit"] in (None, *_SECONDS) or _is_ramp(values))
        ):
            counts_rows = time["unit"] is None and (np.diff(values) == 1).all()
            clock = clock if counts_rows else (name, values, time["unit"])
        elif not _is_ramp(values) and not _INDEX.fullmatch(short):
            signals[name] = values
        elif short.isdigit() and clock is None and 0 < np.ptp(values) / len(values) < 0.01:
            clock = name, values, None  # no header, and steps too small for anything but seconds
    if not signals:
        raise FaultclError("it holds no signal, only time or index columns or nothing at all")
    if channel is None and len(signals) > 1:
        names = ", ".join(list(signals)[:40])
        raise FaultclError(f"it has several channels; choose one with --channel: {names}")
    if channel is not None and channel not in signals:
        # Letter case aside, a whole word of the name will do: DE finds X105_DE_time.
        word = re.compile(rf"(?<![^\W_]){re.escape(channel.strip())}(?![^\W_])", re.IGNORECASE)
        exact = [name for name in signals if word.fullmatch(name)]
        matches = exact or [name for name in signals if word.search(name)]
        if len(signals) == 1 and next(iter(signals)).isdigit():
            matches = list(signals)  # a file with one nameless channel leaves no choice
        if len(matches) > 1:
            raise FaultclError(f"channel {channel!r} could be any of: {', '.join(matches)}")
        require("channel", channel := (matches or [channel])[0], signals)
    chosen = channel or next(iter(signals))
    rate = contents.rate_hz.get(chosen) if isinstance(contents.rate_hz, dict) else contents.rate_hz
    if rate is None and clock and len(clock[1]) in signals[chosen].shape:
        rate = _rate_of(*clock)
    return signals[chosen], rate


def add_array(contents: Contents, name: str, array: np.ndarray) -> None:
    """File a numeric array as a series, as channels side by side, or as cut windows."""
    array = np.squeeze(array)
    if array.ndim > 2:
        raise FaultclError(f"{name or 'the array'} has shape {array.shape}; two axes are the most")
    if array.ndim == 2 and min(array.shape) <= 16:
        columns = array.T if array.shape[0] > array.shape[1] else array
        for number, column in enumerate(columns, start=1):
            contents.series[f"{name}.{number}".lstrip(".")] = column
    elif array.ndim and array.size > 1:
        contents.series[name or "1"] = array


def checked(samples: np.ndarray) -> np.ndarray:
    """The samples as float32, if a sensor could have given them."""
    samples = np.asarray(samples)
    if samples.dtype.kind not in "fiu" or samples.ndim != 1 or not np.isfinite(samples).all():
        raise FaultclError("its signal must be finite numbers along one axis")
    return samples.astype(np.float32, copy=False)
