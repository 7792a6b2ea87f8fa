"""Figures of MCIL's parts: Sinc filters, herding and centroids."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist

from faultcl_lib.plots.style import figure, legend_below, looks

_PICKS_DRAWN = 5


def plane(points: np.ndarray) -> np.ndarray:
    """The two directions in which points (n, d) vary most, as columns (d, 2)."""
    return np.linalg.svd(points - points.mean(axis=0), full_matrices=False).Vh[:2].T


def filter_and_response(taps: np.ndarray, band: tuple[float, float], rate_hz: float) -> Figure:
    """A filter's taps, above its gain. ``band`` is in cycles per sample."""
    fig, (top, bottom) = figure(2, 1, 4.2)
    top.plot(np.arange(len(taps)) - len(taps) // 2, taps, ".-", lw=0.8, ms=4)
    top.set(xlabel="Tap, n", ylabel="g[n]")
    khz = rate_hz / 1000
    bottom.axvspan(khz * band[0], khz * band[1], color="0.88")
    bottom.plot(khz * np.fft.rfftfreq(2048), np.abs(np.fft.rfft(taps, 2048)))
    bottom.set(xlabel="Frequency (kHz)", ylabel="Gain")
    return fig


def bands(start: np.ndarray, learned: np.ndarray, rate_hz: float) -> Figure:
    """Each filter's band before and after training, from cut-offs (2, filters)."""
    fig, ax = figure()
    numbers = np.arange(1, start.shape[1] + 1)
    ax.vlines(numbers, *(start * rate_hz / 1000), "0.8", lw=7, label="at the start")
    ax.vlines(numbers, *(learned * rate_hz / 1000), "C0", lw=2.5, label="learned")
    ax.set(xlabel="Filter", ylabel="Pass band (kHz)")
    legend_below(fig, ax)
    return fig


def herding(points: np.ndarray, picks: Sequence[int], draws: Sequence[np.ndarray]) -> Figure:
    """The running mean of the rows ``picks``, beside those of random ``draws`` of as many rows."""
    centred = points - points.mean(axis=0)
    flat, counts = centred @ plane(points), np.arange(1, len(picks) + 1)

    def running_mean(rows: np.ndarray) -> np.ndarray:
        return rows.cumsum(axis=0) / counts[:, None]

    fig, (top, bottom) = figure(2, 1, 6.2, height_ratios=[2, 1])
    chosen = flat[picks[:_PICKS_DRAWN]]
    lucky = np.array([flat[draw[:_PICKS_DRAWN]].mean(axis=0) for draw in draws])
    top.plot(*flat.T, ".", color="C5", ms=4, alpha=0.6, label="a window")
    top.plot(*lucky.T, "x", color="0.4", label="mean of a random five")
    top.plot(*chosen.T, "o", color="C0", ms=13, label="herding's picks")
    for number, point in enumerate(chosen, start=1):
        top.text(*point, str(number), color="white", ha="center", va="center_baseline")
    top.plot(0, 0, "k*", ms=12, label="mean of all")
    top.plot(*running_mean(flat[picks])[:_PICKS_DRAWN].T, ".-", color="C1", label="running mean")
    reach = 1.25 * np.abs(np.concatenate([chosen, lucky])).max(axis=0)
    top.set(xlim=(-reach[0], reach[0]), ylim=(-reach[1], reach[1]), xticks=[], yticks=[])
    top.set_title("The middle of the cloud", loc="left")

    for draw in draws:
        gaps = np.linalg.norm(running_mean(centred[draw]), axis=1)
        bottom.plot(counts, gaps, color="0.7", lw=0.7)
    bottom.plot(counts, np.linalg.norm(running_mean(centred[picks]), axis=1), ".-", color="C1")
    bottom.set(xlabel="Windows chosen", ylabel="Distance from\nthe mean of all", ylim=(0, None))
    legend_below(fig, top, 2)
    return fig


def centroid_borders(clouds: Mapping[str, np.ndarray], centroids: np.ndarray) -> Figure:
    """Embeddings by label, in the plane through their two or three centroids."""
    axes, styles = plane(centroids), looks(list(clouds))
    fig, ax = figure(height=4.4)
    for name, cloud in clouds.items():
        ax.plot(*(cloud @ axes).T, ls="none", ms=3.5, alpha=0.7, label=name, **styles[name])
    ax.plot(*(centroids @ axes).T, "*", color="white", mec="k", ms=15, label="centroid")
    ax.set_aspect("equal")
    ax.margins(0.12)

    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    x, y = np.meshgrid(np.linspace(left, right, 400), np.linspace(bottom, top, 400))
    nearest = cdist(np.column_stack([x.ravel(), y.ravel()]), centroids @ axes).argmin(axis=1)
    tints = ListedColormap([style["color"] for style in styles.values()])
    regions = nearest.reshape(x.shape)
    ax.contourf(x, y, regions, np.arange(len(clouds) + 1) - 0.5, cmap=tints, alpha=0.13)
    ax.set(xticks=[], yticks=[])
    legend_below(fig, ax, 4)
    return fig
