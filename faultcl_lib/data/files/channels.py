"""Which of a file's series are signals, which rates belong to each, and the choice of one."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import accumulate

import numpy as np

from faultcl_lib.data.files.clocks import clock_rate, is_surely_time, may_be_time, ramp_rate, rises
from faultcl_lib.data.files.contents import Contents
from faultcl_lib.data.files.rates import Rate, rates_in
from faultcl_lib.errors import FaultclError, unknown

SPECTRUM = "it holds a spectrum, not a waveform; export the time signal instead"
_INDEX = re.compile(r"index|idx|row|no\.?|nr\.?|#|sample[ _]?(no\.?|nr\.?|number|index|#)", re.I)
_FREQUENCY = re.compile(r"freq.*|f|.*(?<![a-z])k?hz\W*", re.IGNORECASE)
_FEWEST = 32  # a shorter array beside a long one is a setting, not a signal


class Channels:
    """The signals in a file. A clock, an index, or any series that only rises is none."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.signals: dict[str, np.ndarray] = {}
        self._clocks: list[tuple[int, Rate]] = []  # each with its number of samples
        longest = max((values.size for values in contents.series.values()), default=0)
        frequency_axis = False
        for name, values in contents.series.items():
            scope, _, last = name.rpartition(".")
            if values.size < _FEWEST <= longest and name not in contents.faults:
                continue
            rising = values.ndim == 1 and rises(values)
            if values.ndim == 1 and (is_surely_time(name) or (rising and may_be_time(name))):
                self._clocks.append((len(values), replace(clock_rate(name, values), scope=scope)))
            elif rising and _FREQUENCY.fullmatch(last.strip()):
                frequency_axis = True
            elif rising:
                if (last.isdigit() or last.lower() == "x") and (rate := ramp_rate(name, values)):
                    self._clocks.append((len(values), replace(rate, scope=scope)))
            elif rates_in(f"{last}=1") and values.min() == values.max():
                contents.add_property(scope, last, values.flat[0])  # a column of the rate
            elif not _INDEX.fullmatch(last.strip()):
                self.signals[name] = values
        if frequency_axis and not self._clocks:
            raise FaultclError(SPECTRUM)
        if not self.signals:
            raise FaultclError("it holds no signal, only time or index columns or nothing at all")

    def rates(self, name: str) -> list[Rate]:
        """What the file says of this channel's rate. In a file with groups, the nearest speaks."""
        clocks = [rate for length, rate in self._clocks if length in self.signals[name].shape]
        return self._nearest(self.contents.rates, name) + self._nearest(clocks, name)

    def _nearest(self, rates: list[Rate], name: str) -> list[Rate]:
        """The rates whose scope has the most groups in common with the name."""
        rates = [rate for rate in rates if not self._is_foreign(rate.scope, name)]
        groups = list(accumulate(part + "." for part in name.split(".")))
        depths = [sum(map(f"{rate.scope}.".startswith, groups)) for rate in rates]
        deepest = max(depths, default=0)
        return [rate for rate, depth in zip(rates, depths, strict=True) if depth == deepest]

    def _is_foreign(self, scope: str, name: str) -> bool:
        """Whether a group holds signals, but not this one."""
        inside = [other for other in self.signals if f"{other}.".startswith(f"{scope}.")]
        return bool(inside) and name not in inside

    def choose(self, asked: str | None, default: str | None = None) -> tuple[str, list[str]]:
        """The name of the channel to read, and a note if it is not the one that was named."""
        names, word = list(self.signals), asked or default
        listing = ", ".join(names[:40])
        matches = _matches(word, names) if word else names
        if len(matches) == 1:
            return matches[0], []
        if not word:
            raise FaultclError(f"it has several channels; choose one with --channel: {listing}")
        if matches:
            raise FaultclError(f"channel {word!r} could be any of: {', '.join(matches[:40])}")
        if len(names) == 1 and asked == "1":
            return names[0], []
        if len(names) == 1 and (not asked or names[0].isdigit()):
            return names[0], [f"it has no channel {word!r}, so its only one was read"]
        if not asked:
            raise FaultclError(
                f"it lacks the model's channel {word!r}; choose one with --channel: {listing}"
            )
        raise FaultclError(" ".join([str(unknown("channel", word, names)), *self.contents.notes]))

    def samples(self, name: str) -> np.ndarray:
        """The channel as float32, of shape (samples,) or (windows, samples)."""
        if name in self.contents.faults:
            raise FaultclError(self.contents.faults[name])
        return checked(self.signals[name])


def _matches(asked: str, names: Collection[str]) -> list[str]:
    """Letter case aside, a whole word of the name will do: DE finds X105_DE_time."""
    if asked in names:
        return [asked]
    text = re.escape(asked.strip())
    without_unit = re.escape(re.sub(r"\s*\(.*\)$", "", asked.strip()))
    for pattern in (text, rf".*\.{text}", rf".*(?<![^\W_]){text}(?![^\W_]).*", without_unit):
        if found := [name for name in names if re.fullmatch(pattern, name, re.IGNORECASE)]:
            return found
    return []


def checked(samples: np.ndarray) -> np.ndarray:
    """The samples as float32, if a sensor could have given them."""
    if samples.size == 0:
        raise FaultclError("it holds no samples")
    if not (finite := np.isfinite(samples)).all():
        bad, first = finite.size - finite.sum(), finite.argmin() + 1
        raise FaultclError(
            f"{bad} samples are missing, NaN or infinite; the first is sample {first}"
        )
    if max(float(samples.max()), -float(samples.min())) > 1e15:
        raise FaultclError("it holds values beyond 1e15, which no sensor gives")
    return np.ascontiguousarray(samples, np.float32)
