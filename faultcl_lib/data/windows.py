"""Windows, kept as offsets into recordings and cut out only when they are needed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from faultcl_lib.data.noise import Noise
from faultcl_lib.data.recording import Recording, as_name, as_rate, as_samples
from faultcl_lib.errors import FaultclError


def standardise(windows: np.ndarray) -> np.ndarray:
    """Give each window of (n, samples) mean 0 and variance 1. A flat window becomes zeros."""
    centred = windows - windows.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.einsum("ij,ij->i", centred, centred) / windows.shape[1])
    centred /= np.where(spread > 0, spread, 1)[:, None]
    return centred


def _label_names(labels: Any, count: int) -> list[str]:
    values = np.asarray(labels, dtype=object)
    if values.shape != (count,):
        raise FaultclError(f"{count} windows need {count} labels, not the shape {values.shape}.")
    names = [as_name(value) for value in values]
    if "" in names:
        raise FaultclError("Some of the labels are missing (empty, None or NaN).")
    return names


@dataclass(frozen=True, eq=False)
class Windows:
    """Window ``i`` is ``length`` samples of ``recordings[source[i]]``, from ``start[i]``."""

    recordings: Sequence[Recording]
    source: np.ndarray
    start: np.ndarray
    length: int
    noise: Noise | None = None

    @classmethod
    def from_array(cls, x: Any, labels: Any = None, rate_hz: float = 12000) -> Self:
        """The rows of ``x`` (n, samples) as windows. ``labels`` (n,) are turned into text.

        >>> Windows.from_array(np.ones((2, 512)), [0, 1]).labels.tolist()
        ['0', '1']
        """
        rows, rate_hz = as_samples(x, "The array of windows"), as_rate(rate_hz, "rate_hz")
        if rows.ndim != 2 or not rows.size:
            raise FaultclError(
                f"Windows come as an array of shape (n, samples), not {rows.shape}. "
                "For a single window x, pass [x]."
            )
        names = [""] * len(rows) if labels is None else _label_names(labels, len(rows))
        # A recording a row, so that a row gets the same noise in any array. They count as one
        # specimen: a learner that keeps statistics for each must not keep them for each row.
        recordings = [
            Recording(f"row {i}", row, rate_hz, names[i], specimen="array")
            for i, row in enumerate(rows)
        ]
        return cls(recordings, np.arange(len(rows)), np.zeros(len(rows), int), rows.shape[1])

    @classmethod
    def tiled(cls, recordings: Sequence[Recording], length: int, hop: int | None = None) -> Self:
        """Every window that fits, one each ``hop`` samples: by default, side by side."""
        starts = []
        for recording in recordings:
            piece = recording.cut or len(recording.signal)  # no window straddles two pieces
            pieces = np.arange(0, len(recording.signal), max(piece, 1))
            within = np.arange(0, piece - length + 1, hop or length)
            starts.append(np.add.outer(pieces, within).ravel())
        source = np.repeat(np.arange(len(starts)), [len(each) for each in starts])
        return cls(recordings, source, np.concatenate(starts), length)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Several sets of windows as one, in order. They may come from different recordings."""
        if len({(part.length, part.noise) for part in parts}) != 1:
            raise FaultclError("To be joined, sets of windows need one length and the same noise.")
        first = parts[0]
        start = np.concatenate([part.start for part in parts])
        if all(part.recordings is first.recordings for part in parts):
            return replace(first, source=np.concatenate([p.source for p in parts]), start=start)
        position: dict[Recording, int] = {}  # in the joined list, which has each recording once
        sources = []
        for part in parts:
            used, index = np.unique(part.source, return_inverse=True)
            moved = [position.setdefault(part.recordings[i], len(position)) for i in used]
            sources.append(np.array(moved, int)[index])
        return cls(list(position), np.concatenate(sources), start, first.length, first.noise)

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, index: np.ndarray | slice) -> Self:
        return replace(self, source=self.source[index], start=self.start[index])

    def column(self, name: str) -> np.ndarray:
        """A field of `Recording`, such as ``condition``, for each window."""
        if not len(self):
            return np.array([], str)
        if len(self) < len(self.recordings):  # a small batch does not visit every recording
            return np.array([getattr(self.recordings[i], name) for i in self.source.tolist()])
        return np.array([getattr(recording, name) for recording in self.recordings])[self.source]

    @property
    def labels(self) -> np.ndarray:
        return self.column("label")

    def noisy(self, noise: Noise | None) -> Self:
        """The same windows with noise. A window gets the same noise in any batch or order."""
        return replace(self, noise=noise)

    def array(self) -> np.ndarray:
        """The samples, shape (n, length), float32."""
        out = np.empty((len(self), self.length), np.float32)
        sources = self.source.tolist()
        for row, source, start in zip(out, sources, self.start.tolist(), strict=True):
            row[:] = self.recordings[source].signal[start : start + self.length]
        if self.noise is None:
            return out
        salt = np.array([int(self.recordings[source].checksum[:8], 16) for source in sources])
        return self.noise.added_to(out, salt + self.start)

    def power(self) -> float:
        """The mean of the windows' variances."""
        variances = [batch.array().var(axis=1) for batch in self.batches()]
        return float(np.concatenate(variances).mean(dtype=float))

    def batches(self, samples: int = 1 << 17) -> Iterator[Self]:
        """Consecutive parts of about ``samples`` samples: small enough for the CPU's cache."""
        size = max(1, samples // self.length)
        return (self[i : i + size] for i in range(0, len(self), size))

    def independent(self) -> int:
        """The most windows that can be chosen among these so that no two share a sample."""
        count = 0
        free_from: dict[int, int] = {}  # by recording, the end of the last window chosen
        for source, start in sorted(zip(self.source.tolist(), self.start.tolist(), strict=True)):
            if start >= free_from.get(source, 0):
                count += 1
                free_from[source] = start + self.length
        return count
