"""Streaming linear discriminant analysis (Hayes and Kanan 2020), on fixed features."""

from collections.abc import Iterable

import numpy as np
from scipy.linalg import solve_triangular

from faultcl_lib.memory.means import Batch, Centres, Means
from faultcl_lib.storage import Arrays


class StreamingLDA:
    """Keeps a mean for each group of windows, and one scatter matrix around those means.

    Both are sums over windows. So neither the order of the tasks nor their borders matter, and
    windows can be taken out again. ``ridge`` is added to each feature's variance, so that few or
    constant windows still give a metric; as a matrix, it is added to the whole covariance.
    """

    def __init__(self, ridge: float | np.ndarray) -> None:
        self.ridge = ridge
        self._set(Means(), np.zeros((0, 0)))

    def _set(self, means: Means, scatter: np.ndarray) -> None:
        self.means, self.scatter = means, scatter
        self._metric: np.ndarray | None = None
        self._centres: Centres | None = None

    def _merged(self, batches: Iterable[Batch], sign: int) -> tuple[Means, np.ndarray]:
        """Chan, Golub and LeVeque's update. With ``sign`` -1, it runs backwards."""
        means, scatter = self.means.copy(), self.scatter
        for key, target, features in batches:
            old = means.groups.get(key)
            means.merge(key, target, features, sign)
            mean = features.mean(axis=0, dtype=float)
            centred = features - mean
            change = sign * (centred.T @ centred)
            if old and (new := means.groups.get(key)):
                shift = mean - old.mean
                change += old.size * sign * len(features) / new.size * np.outer(shift, shift)
            scatter = scatter + change if scatter.size else change
        return means, scatter

    def add(self, batches: Iterable[Batch]) -> None:
        """Learn what `grouped` gives."""
        self._set(*self._merged(batches, 1))

    def remove(self, batches: Iterable[Batch]) -> list[int]:
        """Undo `add`. Returns the targets that are left, which are then numbered from 0."""
        means, scatter = self._merged(batches, -1)
        left = means.renumber()
        self._set(means, scatter if left else np.zeros((0, 0)))
        return left

    @property
    def metric(self) -> np.ndarray:
        """(d, d): features times this have the identity for their covariance."""
        if self._metric is None:
            identity = np.eye(len(self.scatter))
            ridge = self.ridge if np.ndim(self.ridge) else self.ridge * identity
            covariance = self.scatter / self.means.table()[1].sum() + ridge
            self._metric = solve_triangular(np.linalg.cholesky(covariance), identity, lower=True).T
        return self._metric

    @property
    def centres(self) -> Centres:
        if self._centres is None:
            self._centres = Centres(self.means, self.metric)
        return self._centres

    def scores(self, features: np.ndarray) -> np.ndarray:
        """(n, d) -> (n, labels): the log-probability of each label's likeliest group."""
        return -self.centres.nearest(features, priors=True) / 2

    def distances(self, features: np.ndarray) -> np.ndarray:
        """(n, d) -> (n,): the Mahalanobis distance to the nearest mean."""
        return np.sqrt(self.centres.nearest(features).min(axis=1))

    def arrays(self) -> Arrays:
        lower = self.scatter[np.tril_indices_from(self.scatter)]
        return self.means.arrays() | {"covariance/scatter": lower}

    def restore(self, arrays: Arrays) -> None:
        size = arrays["means/values"].shape[1]
        scatter = np.zeros((size, size))
        lower = np.tril_indices_from(scatter)
        scatter[lower] = arrays["covariance/scatter"]
        scatter.T[lower] = arrays["covariance/scatter"]
        self._set(Means.restored(arrays), scatter)
