"""Figures of accuracies."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter

from faultcl_lib.experiments.result import Result
from faultcl_lib.plots.style import WIDTH_INCHES, figure, legend_below, looks

_CELL_INCHES = 0.36  # room for "100"
_MOST_NUMBERED = 12


def _heatmaps(tables: Mapping[str, np.ndarray], x: str, y: str) -> Figure:
    """Square tables of percentages, side by side while their numbers fit, and else stacked."""
    size = max(map(len, tables.values()))
    side = 0.25 + _CELL_INCHES * min(size, _MOST_NUMBERED)
    across = min(len(tables), max(1, int((WIDTH_INCHES - 0.4) / side)))
    down = math.ceil(len(tables) / across)
    fig, axes = figure(down, across, 0.4 + down * (max(side, 1.4) + 0.3), squeeze=False)
    for ax in axes.flat[len(tables) :]:
        ax.remove()
    for ax, (name, table) in zip(axes.flat, tables.items(), strict=False):
        numbers = range(1, len(table) + 1)
        sns.heatmap(
            pd.DataFrame(table, numbers, numbers),
            ax=ax,
            vmin=0,
            vmax=100,
            cmap="Blues",
            square=True,
            annot=size <= _MOST_NUMBERED,
            cbar=size > _MOST_NUMBERED,
            fmt=".0f",
            linewidths=0.5,
        )
        ax.tick_params(axis="y", rotation=0)
        ax.set_title(name)
    fig.supxlabel(x)
    for ax in axes[:, 0]:
        ax.set_ylabel(y)
    return fig


def accuracy_matrices(results: Mapping[str, Result]) -> Figure:
    """Accuracy matrices: a row for each stage of the model, and a column for each task."""
    tables = {name: np.array(result.accuracy_matrix, float) for name, result in results.items()}
    return _heatmaps(tables, "Tested on task", "After task")


def confusions(results: Mapping[str, Result]) -> Figure:
    """For each true label, the percentage given each answer; labels in the order learned."""
    tables = {}
    for name, result in results.items():
        counts = np.array(result.confusion)
        tables[name] = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    return _heatmaps(tables, "Answer (last = newest)", "True label")


def lines(
    series: Mapping[str, Mapping[Any, float] | Sequence[float]], x: str, y: str, **axis: Any
) -> Figure:
    """One line a series: values by x, or a list counted from 1. ``axis`` goes to ``set``."""
    fig, ax = figure(height=3.2 + 0.22 * (len(series) // 2))
    dashes: dict[str, Any] = defaultdict(lambda: cycle(["-", "--", ":", "-."]))  # by colour
    for name, look in looks(list(series)).items():
        values = series[name]
        points = values if isinstance(values, Mapping) else dict(enumerate(values, start=1))
        ax.plot(
            list(points),
            list(points.values()),
            label=name,
            linestyle=next(dashes[look["color"]]),
            ms=5,
            markevery=1 + len(points) // 25,
            **look,
        )
    ax.locator_params(axis="x", integer=True)
    ax.set(xlabel=x, ylabel=y, **axis)
    if ax.get_yscale() == "log":  # the default labels are mathematics, which the style turns off
        ax.yaxis.set_major_formatter("{x:g}")
    ax.grid(axis="y", color="0.9")
    legend_below(fig, ax, 2)
    return fig


def accuracy_by_task(results: Mapping[str, Result]) -> Figure:
    """Accuracy on everything seen so far, after each task."""
    series = {name: result.seen_accuracy for name, result in results.items()}
    return lines(series, "Tasks learned", "Accuracy on all tasks so far (%)", ylim=(0, 103))


def spread(runs: pd.DataFrame, x: str, y: str, hue: str, labels: tuple[str, str]) -> Figure:
    """The mean of column ``x`` for each ``y`` and ``hue``, with a bar across the runs."""
    styles = looks(runs[hue])
    fig, ax = figure(height=1.4 + runs[y].nunique() * (0.16 + 0.09 * len(styles)))
    sns.pointplot(
        runs,
        x=x,
        y=y,
        hue=hue,
        ax=ax,
        orient="y",
        errorbar=("pi", 100),
        dodge=0.55 if len(styles) > 1 else False,
        linestyle="none",
        markersize=4.5,
        err_kws={"linewidth": 1.3},
        palette=[style["color"] for style in styles.values()],
        markers=[style["marker"] for style in styles.values()],
    )
    ax.set(xlabel=labels[0], ylabel=labels[1])
    ax.grid(axis="x", color="0.9")
    for row in range(0, runs[y].nunique(), 2):
        ax.axhspan(row - 0.5, row + 0.5, color="0.96", zorder=0)
    ax.get_legend().remove()
    if len(styles) > 1:
        legend_below(fig, ax, 4)
    return fig


def accuracy_against_bytes(runs: pd.DataFrame) -> Figure:
    """``mean_accuracy`` against ``memory_bytes`` for each ``name``, with the range over runs."""
    fig, ax = figure(height=4.4)
    for name, look in looks(runs["name"]).items():
        group = runs[runs["name"] == name]
        accuracy, size = group["mean_accuracy"], group["memory_bytes"].mean()
        ax.vlines(size, accuracy.min(), accuracy.max(), look["color"], lw=1)
        ax.plot(size, accuracy.mean(), ls="none", label=name, **look)
    ax.set(xscale="log", xlabel="Bytes kept between tasks", ylabel="Mean accuracy (%)")
    ax.xaxis.set_major_formatter(EngFormatter("B"))
    ax.xaxis.set_minor_formatter(NullFormatter())
    ax.grid(color="0.9")
    legend_below(fig, ax, 2)
    return fig
