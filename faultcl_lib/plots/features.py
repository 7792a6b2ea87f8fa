"""Figures of what a network computes."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from faultcl_lib.plots.style import figure, legend_below, looks


def tsne(*sets: np.ndarray, seed: int = 0) -> list[np.ndarray]:
    """Embed sets of features (n, ...) in one plane, so that their positions can be compared."""
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE

    points = np.concatenate([each.reshape(len(each), -1) for each in sets])
    points = np.pad(points, ((0, 0), (0, max(0, 2 - points.shape[1]))))  # a head of one output
    perplexity = min(20, (len(points) - 1) / 3)
    with threadpool_limits(1):  # on so few points, threads cost more than they save
        points = PCA(min(20, *points.shape), random_state=seed).fit_transform(points)
        plane = TSNE(perplexity=perplexity, max_iter=350, random_state=seed).fit_transform(points)
    return np.split(plane, np.cumsum([len(each) for each in sets[:-1]], dtype=int))


def _grid(
    rows: Sequence[str], columns: Sequence[str], row_height: float
) -> tuple[Figure, np.ndarray]:
    fig, axes = figure(len(rows), len(columns), 0.8 + row_height * len(rows), squeeze=False)
    for ax in axes.flat:
        ax.set(xticks=[], yticks=[])
        ax.spines[:].set(visible=True, color="0.8")
    for ax, title in zip(axes[0], columns, strict=True):
        ax.set_title(title)
    for ax, name in zip(axes[:, 0], rows, strict=True):
        ax.set_ylabel(name)
    return fig, axes


def scatter_grid(
    panels: Mapping[str, Sequence[np.ndarray]],
    columns: Sequence[str],
    labels: np.ndarray,
    shared: bool = False,
    row_height: float = 1.5,
) -> Figure:
    """Rows of point clouds (n, 2), marked by label. ``shared`` gives all panels one scale."""
    fig, axes = _grid(list(panels), columns, row_height)
    for row, clouds in zip(axes, panels.values(), strict=True):
        for ax, points in zip(row, clouds, strict=True):
            if shared:
                ax.update_datalim(np.vstack([np.vstack(each) for each in panels.values()]))
            for label, look in looks(labels).items():
                ax.scatter(*points[labels == label].T, s=9, lw=0, alpha=0.8, label=label, **look)
    legend_below(fig, axes[0, 0], 4)
    return fig


def map_grid(
    panels: Mapping[str, Sequence[np.ndarray]], columns: Sequence[str], row_height: float = 0.85
) -> Figure:
    """Rows of feature maps (positions, channels), on one colour scale."""
    fig, axes = _grid(list(panels), columns, row_height)
    maps = [np.asarray(each) for row in panels.values() for each in row]
    top = np.quantile(maps, 0.99)
    for ax, feature_map in zip(axes.flat, maps, strict=True):
        image = ax.imshow(feature_map.T, aspect="auto", cmap="cividis", vmin=0, vmax=top)
    fig.colorbar(image, ax=axes, label="Activation", shrink=0.5)
    fig.supxlabel("In each map: time across, channels down")
    return fig


def codebook_cells(points: ArrayLike, codebooks: Mapping[str, ArrayLike]) -> Figure:
    """Points (n, 2) among the cells of each codebook's centroids (k, 2), on one square scale."""
    cloud = np.asarray(points)
    low, high = np.quantile(cloud, [0.002, 0.998])  # a few far points would crowd all the rest
    margin = 0.06 * (high - low)
    ticks = np.linspace(low - margin, high + margin, 300)
    plane = np.stack(np.meshgrid(ticks, ticks), axis=2)
    height = 4.2 if len(codebooks) == 1 else 2.9
    fig, axes = figure(1, len(codebooks), height, squeeze=False, sharey=True)
    for ax, (title, codebook) in zip(axes[0], codebooks.items(), strict=True):
        centroids = np.asarray(codebook)
        cells = np.linalg.norm(plane[:, :, None] - centroids, axis=3).argmin(axis=2)
        ax.imshow(cells, "tab20", alpha=0.4, origin="lower", extent=ticks[[0, -1, 0, -1]])
        ax.scatter(*cloud.T, s=3, lw=0, color="0.35")
        ax.scatter(*centroids.T, s=45, marker="X", color="black", edgecolors="white", lw=0.6)
        ax.set(title=title, xlabel="One channel", xlim=ticks[[0, -1]], ylim=ticks[[0, -1]])
    axes[0, 0].set_ylabel("Another channel")
    return fig
