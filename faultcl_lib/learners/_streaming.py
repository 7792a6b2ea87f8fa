"""Streaming linear discriminant analysis (Hayes and Kanan 2020), on fixed features."""

from abc import abstractmethod
from typing import ClassVar

import numpy as np

from faultcl_lib.data.noise import Noise
from faultcl_lib.data.windows import Windows
from faultcl_lib.learners._base import Learner
from faultcl_lib.learners._settings import LearnerSettings
from faultcl_lib.storage import Arrays, digest


class StreamingLearner(Learner):
    """Keeps a mean for each group of windows, and one scatter matrix around those means.

    Both are sums over windows, so neither the order of the tasks nor their borders matter.
    """

    ridge: ClassVar[float]
    """Added to each feature's variance, so that few or constant windows still give a metric."""

    def __init__(self, settings: LearnerSettings) -> None:
        super().__init__(settings)
        self.groups: dict[int, tuple[int, int, np.ndarray]] = {}  # key: target, count, mean
        self.scatter = np.zeros((0, 0))
        self._metric: np.ndarray | None = None

    @abstractmethod
    def _features(self, windows: Windows) -> np.ndarray:
        """Shape (n, d)."""

    def _kinds(self, windows: Windows) -> list[str]:
        """Windows of one label share a mean if they are of one kind and one noise level."""
        return [""] * len(windows)

    def features(self, windows: Windows) -> np.ndarray:
        """Shape (n, d), computed a few windows at a time."""
        return np.concatenate([self._features(batch) for batch in windows.batches()])

    def _add(self, key: int, target: int, features: np.ndarray) -> None:
        """Merge new windows into a group (Chan, Golub and LeVeque's update)."""
        mean = features.mean(axis=0, dtype=float)
        centred = features - mean
        _, seen, old_mean = self.groups.get(key, (target, 0, mean))
        count, shift = seen + len(features), mean - old_mean
        rows = np.vstack([centred, np.sqrt(seen * len(features) / count) * shift])
        self.scatter = rows.T @ rows + (self.scatter if self.scatter.size else 0)
        merged = old_mean + shift * len(features) / count
        self.groups[key] = target, count, merged.astype(np.float32)

    def _learn(self, windows: Windows) -> None:
        self._metric = None
        kinds = [kind for batch in windows.batches() for kind in self._kinds(batch)]
        members: dict[tuple[str, str], list[int]] = {}
        for i, group in enumerate(zip(windows.labels.tolist(), kinds, strict=True)):
            members.setdefault(group, []).append(i)
        for snr_db in (None, *self.settings.augment_snr_db):
            features = self.features(windows if snr_db is None else windows.noisy(Noise(snr_db)))
            for (label, kind), index in members.items():
                key = int(digest([label, kind, snr_db])[:15], 16)
                self._add(key, self.labels.index(label), features[index])

    def _table(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        targets, counts, means = zip(*self.groups.values(), strict=True)
        return np.array(targets), np.array(counts), np.array(means)

    def _score(self, windows: Windows) -> tuple[np.ndarray, np.ndarray]:
        targets, counts, means = self._table()
        if self._metric is None:  # the map under which the shared covariance is the identity
            covariance = self.scatter / counts.sum() + self.ridge * np.eye(len(self.scatter))
            self._metric = np.linalg.inv(np.linalg.cholesky(covariance)).T
        centres, points = means @ self._metric, self.features(windows) @ self._metric
        squared = (
            (points**2).sum(axis=1)[:, None] - 2 * points @ centres.T + (centres**2).sum(axis=1)
        )
        # Within a label, a group counts as often as it was seen; all labels count alike.
        scores = np.log(counts / np.bincount(targets, counts)[targets]) - squared / 2
        by_label = [scores[:, targets == i].max(axis=1) for i in range(len(self.labels))]
        return np.stack(by_label, axis=1), np.sqrt(np.maximum(squared.min(axis=1), 0))

    def _arrays(self) -> Arrays:
        targets, counts, means = self._table()
        return {
            "means/keys": np.array(list(self.groups), np.int64),
            "means/targets": targets,
            "means/counts": counts,
            "means/values": means,
            "covariance/scatter": self.scatter[np.tril_indices_from(self.scatter)],
        }

    def _restore(self, arrays: Arrays) -> None:
        keys, targets, counts = (
            arrays[f"means/{n}"].tolist() for n in ("keys", "targets", "counts")
        )
        means = arrays["means/values"]
        self.groups = dict(zip(keys, zip(targets, counts, means, strict=True), strict=True))
        self.scatter, self._metric = np.zeros((means.shape[1],) * 2), None
        lower = np.tril_indices_from(self.scatter)
        self.scatter[lower] = self.scatter.T[lower] = arrays["covariance/scatter"]
