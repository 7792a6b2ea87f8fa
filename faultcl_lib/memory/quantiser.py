"""Product quantisation (Jégou, Douze and Schmid 2011)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from faultcl_lib.errors import FaultclError

_POINTS_PER_CENTROID = 64
_ITERATIONS = 12


def _nearest(points: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """The index of each point's nearest centroid."""
    # |p - c|^2 / 2 = |c|^2 / 2 - p.c + a constant: one product, in pieces that stay in cache
    table = np.vstack([-centroids.T, (centroids**2).sum(axis=1) / 2])
    points = np.column_stack([points, np.ones(len(points), points.dtype)])
    pieces = (points[i : i + 256] for i in range(0, len(points), 256))
    return np.concatenate([(piece @ table).argmin(axis=1) for piece in pieces])


def _kmeans(points: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Lloyd's algorithm. Centroids join over the first rounds, where the error is largest.

    On thousands of four-dimensional points this is several times faster than a general k-means.
    """
    centroids = points[:1]
    for step in range(1, _ITERATIONS + 1):
        nearest = _nearest(points, centroids)
        counts = np.bincount(nearest)
        sums = np.stack([np.bincount(nearest, column) for column in points.T], axis=1)
        previous, centroids = centroids, sums[counts > 0] / counts[counts > 0, None]
        if (missing := min(size, size * step // 4) - len(centroids)) > 0:
            error = ((points - previous[nearest]) ** 2).sum(axis=1, dtype=float) + 1e-30
            recruits = rng.choice(len(points), missing, p=error / error.sum())
            centroids = np.vstack([centroids, points[recruits]])
        centroids = centroids.astype(np.float32)
    return centroids


@dataclass(frozen=True)
class ProductQuantiser:
    """``centroids`` has shape (codebooks, codebook size, d / codebooks).

    >>> vectors = np.random.default_rng(0).normal(size=(500, 8))
    >>> quantiser = ProductQuantiser.fit(vectors, codebooks=4, size=16)
    >>> codes = quantiser.encode(vectors)
    >>> codes.shape, codes.dtype.name, quantiser.decode(codes).shape
    ((500, 4), 'uint8', (500, 8))
    """

    centroids: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray, codebooks: int, size: int, seed: int = 0) -> Self:
        """Learn ``codebooks`` codebooks of ``size`` centroids from vectors (..., d)."""
        vectors = vectors.reshape(-1, vectors.shape[-1])
        if vectors.shape[1] % codebooks or not 2 <= size <= 256:
            raise FaultclError(
                f"codebooks={codebooks} must divide the {vectors.shape[1]} features, "
                f"and the codebook size {size} must be from 2 to 256."
            )
        rng = np.random.default_rng(seed)
        sample = vectors[rng.permutation(len(vectors))[: _POINTS_PER_CENTROID * 256]]
        parts = np.split(sample.astype(np.float32), codebooks, axis=1)
        return cls(np.stack([_kmeans(np.ascontiguousarray(part), size, rng) for part in parts]))

    def encode(self, vectors: np.ndarray) -> np.ndarray:
        """(..., d) -> (..., codebooks), one byte a code."""
        flat = vectors.reshape(-1, vectors.shape[-1]).astype(np.float32, copy=False)
        parts = zip(np.split(flat, len(self.centroids), axis=1), self.centroids, strict=True)
        codes = np.stack([_nearest(part, book).astype(np.uint8) for part, book in parts], axis=1)
        return codes.reshape(*vectors.shape[:-1], -1)

    def decode(self, codes: np.ndarray) -> np.ndarray:
        """(..., codebooks) -> (..., d)."""
        codebooks, size, width = self.centroids.shape
        rows = self.centroids.reshape(-1, width).take(codes + size * np.arange(codebooks), axis=0)
        return rows.reshape(*codes.shape[:-1], codebooks * width)

    def distortion(self, vectors: np.ndarray) -> float:
        """Squared error of a round trip, as a share of the vectors' variance."""
        flat = vectors.reshape(-1, vectors.shape[-1])
        error = np.mean((self.decode(self.encode(flat)) - flat) ** 2)
        return float(error / max(flat.var(axis=0).mean(), 1e-30))
