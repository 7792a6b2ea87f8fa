"""The mean features of groups of windows, which can be added to and taken from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from faultcl_lib.data.noise import Noise
from faultcl_lib.data.windows import Windows
from faultcl_lib.errors import FaultclError
from faultcl_lib.storage import Arrays, digest

_DISTANCES_AT_ONCE = 1 << 22
Batch = tuple[int, int, np.ndarray]  # a group's key, its target, and features (n, d)


class Group(NamedTuple):
    """Windows of one label that share a mean."""

    target: int
    size: int
    mean: np.ndarray


def grouped(
    windows: Windows,
    labels: list[str],
    kinds: Sequence[str],
    features: Callable[[Windows], np.ndarray],
    noises: Sequence[Noise | None],
) -> Iterator[Batch]:
    """The features of the windows under each of ``noises``, by label, kind and noise."""
    indices: dict[tuple[str, str], list[int]] = {}
    for i, group in enumerate(zip(windows.labels.tolist(), kinds, strict=True)):
        indices.setdefault(group, []).append(i)
    for noise in noises:
        copies = windows.noisy(noise) if noise else windows
        for (label, kind), index in indices.items():
            if label not in labels:
                raise FaultclError(f"The label {label!r} has not been learned.")
            name = [label, kind, noise and noise.snr_db]
            if noise and noise.kind != "white":
                name.append(noise.kind)
            yield int(digest(name)[:15], 16), labels.index(label), features(copies[np.array(index)])


def sources(windows: Windows) -> list[str]:
    """Each window's specimen and condition; its recording, if the specimen is not known."""
    recordings = [windows.recordings[source] for source in windows.source.tolist()]
    return [f"{each.specimen or each.checksum}/{each.condition}" for each in recordings]


@dataclass
class Means:
    """``groups`` by their keys."""

    groups: dict[int, Group] = field(default_factory=dict)

    def copy(self) -> Means:
        return Means(dict(self.groups))

    def merge(self, key: int, target: int, features: np.ndarray, sign: int) -> None:
        """Add the rows of (n, d) to a group or, with ``sign`` -1, take them out."""
        mean = features.mean(axis=0, dtype=float)
        _, seen, old_mean = self.groups.get(key, Group(target, 0, mean))
        added = sign * len(features)
        if (size := seen + added) < 0:
            raise FaultclError("These windows have not been learned.")
        if size:
            merged = old_mean + (mean - old_mean) * added / size
            self.groups[key] = Group(target, size, merged.astype(np.float32))
        else:
            del self.groups[key]

    def renumber(self) -> list[int]:
        """Number the targets that are left from 0, and return their old numbers."""
        left = sorted({group.target for group in self.groups.values()})
        self.groups = {k: g._replace(target=left.index(g.target)) for k, g in self.groups.items()}
        return left

    def table(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The groups' targets, sizes and means."""
        targets, sizes, means = zip(*self.groups.values(), strict=True)
        return np.array(targets), np.array(sizes), np.array(means)

    def arrays(self, part: str = "means") -> Arrays:
        names = [f"{part}/{name}" for name in ("keys", "targets", "counts", "values")]
        return dict(zip(names, (np.array(list(self.groups), np.int64), *self.table()), strict=True))

    @classmethod
    def restored(cls, arrays: Arrays, part: str = "means") -> Self:
        targets, counts = arrays[f"{part}/targets"].tolist(), arrays[f"{part}/counts"].tolist()
        groups = map(Group, targets, counts, arrays[f"{part}/values"], strict=True)
        return cls(dict(zip(arrays[f"{part}/keys"].tolist(), groups, strict=True)))


class Centres:
    """Means as seen through a ``metric`` (d, d), ready to measure distances to."""

    def __init__(self, means: Means, metric: np.ndarray) -> None:
        targets, sizes, values = means.table()
        order = np.argsort(targets, kind="stable")
        self._metric, self._centres = metric, values[order] @ metric
        self._firsts = np.unique(targets[order], return_index=True)[1]
        # Within a label, a group counts as often as it was seen; all labels count alike.
        self._log_priors = np.log(sizes / np.bincount(targets, sizes)[targets])[order]

    def nearest(self, features: np.ndarray, priors: bool = False) -> np.ndarray:
        """(n, d) -> (n, labels): the squared distance to each label's nearest mean.

        With ``priors``, a rare group lies further off by twice its minus log-probability.
        """
        offsets = (self._centres**2).sum(axis=1) - 2 * self._log_priors * priors
        rows, parts = max(1, _DISTANCES_AT_ONCE // len(offsets)), []
        for i in range(0, len(features), rows):
            points = features[i : i + rows] @ self._metric
            squares = (points**2).sum(axis=1)[:, None] - 2 * points @ self._centres.T + offsets
            parts.append(np.minimum.reduceat(squares, self._firsts, axis=1))
        return np.maximum(np.concatenate(parts), 0)
