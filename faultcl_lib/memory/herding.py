"""Herding (Welling 2009): a few examples whose mean stays close to the mean of all."""

import numpy as np


def unit_length(features: np.ndarray) -> np.ndarray:
    """Scale each row of (n, d) to length 1."""
    return features / np.maximum(np.linalg.norm(features, axis=1, keepdims=True), 1e-12)


def herd(features: np.ndarray, count: int) -> np.ndarray:
    """Indices of ``count`` rows of (n, d), best first; all of them, if there are fewer.

    >>> herd(np.array([[1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]), 1).tolist()
    [1]
    """
    features = unit_length(features)
    target = features.mean(axis=0)
    chosen: list[int] = []
    for k in range(1, min(count, len(features)) + 1):
        means = (features + features[chosen].sum(axis=0)) / k
        distance = np.linalg.norm(means - target, axis=1)
        distance[chosen] = np.inf
        chosen.append(int(distance.argmin()))
    return np.array(chosen, dtype=int)
