"""Windows, kept as offsets into recordings and cut out only when they are needed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from faultcl_lib.data.noise import Noise
from faultcl_lib.data.recording import Recording


def standardise(windows: np.ndarray) -> np.ndarray:
    """Give each window of (n, samples) mean 0 and variance 1. A flat window becomes zeros."""
    centred = windows - windows.mean(axis=1, keepdims=True)
    spread = np.sqrt(np.einsum("ij,ij->i", centred, centred) / windows.shape[1])
    centred /= np.where(spread > 0, spread, 1)[:, None]
    return centred


@dataclass(frozen=True, eq=False)
class Windows:
    """Window ``i`` is ``length`` samples of ``recordings[source[i]]``, from ``start[i]``."""

    recordings: Sequence[Recording]
    source: np.ndarray
    start: np.ndarray
    length: int
    noise: Noise | None = None

    @classmethod
    def tiled(cls, recordings: Sequence[Recording], length: int, hop: int | None = None) -> Self:
        """Every window that fits, one each ``hop`` samples: by default, side by side."""
        starts = [
            np.arange(0, len(r.signal) - length + 1, hop or length)
            if r.cut is None
            else np.add.outer(
                np.arange(0, len(r.signal), r.cut), np.arange(0, r.cut - length + 1, hop or length)
            ).ravel()
            for r in recordings
        ]
        source = np.repeat(np.arange(len(starts)), [len(s) for s in starts])
        return cls(recordings, source, np.concatenate(starts), length)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Several sets of windows over the same list of recordings, as one."""
        source = np.concatenate([part.source for part in parts])
        return replace(parts[0], source=source, start=np.concatenate([p.start for p in parts]))

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, index: np.ndarray | slice) -> Self:
        return replace(self, source=self.source[index], start=self.start[index])

    def column(self, name: str) -> np.ndarray:
        """A field of `Recording`, such as ``condition``, for each window."""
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

    def batches(self, samples: int = 1 << 17) -> Iterator[Self]:
        """Consecutive parts of about ``samples`` samples: small enough for the CPU's cache."""
        size = max(1, samples // self.length)
        return (self[i : i + size] for i in range(0, len(self), size))

    def independent(self) -> int:
        """The most windows that can be chosen among these so that no two share a sample."""
        count, last = 0, (-1, 0)
        for source, start in sorted(zip(self.source.tolist(), self.start.tolist(), strict=True)):
            if (source, start) >= last:
                count, last = count + 1, (source, start + self.length)
        return count
