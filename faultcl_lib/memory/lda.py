"""Streaming linear discriminant analysis (Hayes and Kanan 2020), on fixed features."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from faultcl_lib.data.noise import Noise
from faultcl_lib.data.windows import Windows
from faultcl_lib.errors import FaultclError
from faultcl_lib.storage import Arrays, digest

_DISTANCES_AT_ONCE = 1 << 22


class Group(NamedTuple):
    """Windows of one label that share a mean."""

    target: int
    size: int
    mean: np.ndarray


Batch = tuple[int, int, np.ndarray]  # a group's key, its target, and features (n, d)


def grouped(
    windows: Windows,
    labels: list[str],
    kinds: Sequence[str],
    features: Callable[[Windows], np.ndarray],
    augment_snr_db: Sequence[float],
) -> Iterator[Batch]:
    """The features of the windows and of their noisy copies, by label, kind and noise level."""
    indices: dict[tuple[str, str], list[int]] = {}
    for i, group in enumerate(zip(windows.labels.tolist(), kinds, strict=True)):
        indices.setdefault(group, []).append(i)
    for snr_db in (None, *augment_snr_db):
        copies = windows if snr_db is None else windows.noisy(Noise(snr_db))
        for (label, kind), index in indices.items():
            if label not in labels:
                raise FaultclError(f"The label {label!r} has not been learned.")
            key = int(digest([label, kind, snr_db])[:15], 16)
            yield key, labels.index(label), features(copies[np.array(index)])


class StreamingLDA:
    """Keeps a mean for each group of windows, and one scatter matrix around those means.

    Both are sums over windows. So neither the order of the tasks nor their borders matter, and
    windows can be taken out again. ``ridge`` is added to each feature's variance, so that few or
    constant windows still give a metric.
    """

    def __init__(self, ridge: float) -> None:
        self.ridge = ridge
        self._set({}, np.zeros((0, 0)))

    def _set(self, groups: dict[int, Group], scatter: np.ndarray) -> None:
        self.groups, self.scatter = groups, scatter
        self._classifier: tuple[np.ndarray, ...] | None = None

    def _merged(self, batches: Iterable[Batch], sign: int) -> tuple[dict[int, Group], np.ndarray]:
        """Chan, Golub and LeVeque's update. With ``sign`` -1, it runs backwards."""
        groups, scatter = dict(self.groups), self.scatter
        for key, target, features in batches:
            mean = features.mean(axis=0, dtype=float)
            _, seen, old_mean = groups.get(key, Group(target, 0, mean))
            added = sign * len(features)
            size, centred, shift = seen + added, features - mean, mean - old_mean
            if size < 0:
                raise FaultclError("These windows have not been learned.")
            change = sign * (centred.T @ centred)
            if seen and size:
                change += seen * added / size * np.outer(shift, shift)
            scatter = scatter + change if scatter.size else change
            if size:
                merged = old_mean + shift * added / size
                groups[key] = Group(target, size, merged.astype(np.float32))
            else:
                del groups[key]
        return groups, scatter

    def add(self, batches: Iterable[Batch]) -> None:
        """Learn what `grouped` gives."""
        self._set(*self._merged(batches, 1))

    def remove(self, batches: Iterable[Batch]) -> list[int]:
        """Undo `add`. Returns the targets that are left, which are then numbered from 0."""
        groups, scatter = self._merged(batches, -1)
        left = sorted({group.target for group in groups.values()})
        groups = {key: g._replace(target=left.index(g.target)) for key, g in groups.items()}
        self._set(groups, scatter if groups else np.zeros((0, 0)))
        return left

    def _table(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        targets, sizes, means = zip(*self.groups.values(), strict=True)
        return np.array(targets), np.array(sizes), np.array(means)

    def _fitted(self) -> tuple[np.ndarray, ...]:
        """The metric; and, label after label, the means under it and their log-priors."""
        if self._classifier is None:
            targets, sizes, means = self._table()
            covariance = self.scatter / sizes.sum() + self.ridge * np.eye(len(self.scatter))
            metric = np.linalg.inv(np.linalg.cholesky(covariance)).T  # makes it the identity
            # Within a label, a group counts as often as it was seen; all labels count alike.
            priors = np.log(sizes / np.bincount(targets, sizes)[targets])
            order = np.argsort(targets, kind="stable")
            firsts = np.unique(targets[order], return_index=True)[1]
            self._classifier = metric, means[order] @ metric, priors[order], firsts
        return self._classifier

    def _squared_distances(self, features: np.ndarray) -> Iterator[np.ndarray]:
        """From a few rows at a time to every group's mean."""
        metric, centres, *_ = self._fitted()
        lengths, rows = (centres**2).sum(axis=1), max(1, _DISTANCES_AT_ONCE // len(centres))
        for i in range(0, len(features), rows):
            points = features[i : i + rows] @ metric
            yield (points**2).sum(axis=1)[:, None] - 2 * points @ centres.T + lengths

    def scores(self, features: np.ndarray) -> np.ndarray:
        """(n, d) -> (n, labels): the log-probability of each label's likeliest group."""
        *_, priors, firsts = self._fitted()
        parts = self._squared_distances(features)
        return np.concatenate([np.maximum.reduceat(priors - p / 2, firsts, axis=1) for p in parts])

    def distances(self, features: np.ndarray) -> np.ndarray:
        """(n, d) -> (n,): the Mahalanobis distance to the nearest mean."""
        nearest = np.concatenate([p.min(axis=1) for p in self._squared_distances(features)])
        return np.sqrt(np.maximum(nearest, 0))

    def arrays(self) -> Arrays:
        targets, sizes, means = self._table()
        return {
            "means/keys": np.array(list(self.groups), np.int64),
            "means/targets": targets,
            "means/counts": sizes,
            "means/values": means,
            "covariance/scatter": self.scatter[np.tril_indices_from(self.scatter)],
        }

    def restore(self, arrays: Arrays) -> None:
        means = arrays["means/values"]
        groups = map(
            Group, arrays["means/targets"].tolist(), arrays["means/counts"].tolist(), means
        )
        scatter = np.zeros((means.shape[1], means.shape[1]))
        lower = np.tril_indices_from(scatter)
        scatter[lower] = arrays["covariance/scatter"]
        scatter.T[lower] = arrays["covariance/scatter"]
        self._set(dict(zip(arrays["means/keys"].tolist(), groups, strict=True)), scatter)
