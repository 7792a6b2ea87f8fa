"""Less to train on: few windows, little signal, unequal classes."""

from dataclasses import replace

import numpy as np

from faultcl_lib.data.settings import DataSettings
from faultcl_lib.data.splits import Span, Split, random_starts
from faultcl_lib.data.windows import Windows
from faultcl_lib.errors import FaultclError


def _stretch(split: Split, source: int, seconds: float, rng: np.random.Generator) -> Span:
    """At most ``seconds`` in one piece, somewhere in the training part of a recording."""
    recording = split.recordings[source]
    unit = recording.cut or 1  # a recording of cut windows is counted in those
    units = len(recording.signal) // unit
    size = round(seconds * recording.rate_hz) // unit
    if size * unit < split.length:
        shortest = max(unit, split.length) / recording.rate_hz
        raise FaultclError(f"new_seconds={seconds:g} is less than one window, {shortest:.3g} s.")
    first, last = (round(edge * units) for edge in split.spans[source]["train"])
    size = min(size, last - first)
    start = int(rng.integers(first, last - size + 1))
    return start / units, (start + size) / units


def _redrawn(windows: Windows, split: Split, seconds: float, rng: np.random.Generator) -> Windows:
    """As many windows, but all from one stretch of one of their recordings."""
    source = int(rng.choice(windows.source))
    span = _stretch(split, source, seconds, rng)
    start = random_starts(split.recordings[source], span, windows.length, len(windows), rng)
    return replace(windows, source=np.full(len(windows), source), start=start)


def scarce(
    train: Windows, task: int, labels: list[str], split: Split, settings: DataSettings
) -> Windows:
    """What the settings leave of the training windows of task number ``task``.

    ``labels`` are all the stream's, in the order along which `imbalance` thins them.
    """
    most = settings.new_windows if task > 0 else None
    seconds = settings.new_seconds if task > 0 else None
    if most is None and seconds is None and settings.imbalance == 1:
        return train
    kept = []
    for rank, label in enumerate(labels):
        windows = train[train.labels == label]
        if not len(windows):
            continue
        rng = np.random.default_rng([settings.seed, 4, task, rank])
        if seconds:
            windows = _redrawn(windows, split, seconds, rng)
        share = settings.imbalance ** -(rank / max(1, len(labels) - 1))
        count = max(1, round(share * len(windows)))
        if most:
            count = min(count, most)
        kept.append(windows[np.sort(rng.permutation(len(windows))[:count])])
    return Windows.joined(kept)
