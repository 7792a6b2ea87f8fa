"""Figures of accuracies."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullFormatter

from faultcl_lib.experiments.result import Result
from faultcl_lib.plots.style import figure, legend_below, looks


def _heatmap(ax: Any, table: np.ndarray, columns: Sequence[Any], rows: Sequence[Any]) -> None:
    sns.heatmap(
        pd.DataFrame(table, rows, columns),
        ax=ax,
        vmin=0,
        vmax=100,
        cmap="Blues",
        cbar=False,
        square=True,
        annot=len(table) <= 16,
        fmt=".0f",
        linewidths=0.5,
    )
    ax.tick_params(axis="y", rotation=0)


def accuracy_matrices(results: Mapping[str, Result]) -> Figure:
    """Accuracy matrices side by side: a row for each stage of the model, a column for each task."""
    count = len(next(iter(results.values())).tasks)
    fig, axes = figure(1, len(results), min(3.6, 1.8 + 0.35 * count), squeeze=False)
    for ax, (name, result) in zip(axes[0], results.items(), strict=True):
        numbers = range(1, len(result.tasks) + 1)
        _heatmap(ax, np.array(result.accuracy_matrix, float), numbers, numbers)
        ax.set(title=name, xlabel="Tested on task")
    axes[0, 0].set_ylabel("After learning task")
    return fig


def confusions(results: Mapping[str, Result]) -> Figure:
    """For each true label, the percentage given each answer; labels in the order learned."""
    fig, axes = figure(1, len(results), 3.6, squeeze=False)
    for ax, (name, result) in zip(axes[0], results.items(), strict=True):
        counts, numbers = np.array(result.confusion), range(1, len(result.labels) + 1)
        _heatmap(
            ax, 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1), numbers, numbers
        )
        ax.set(title=name, xlabel="Answer (last = newest)")
    axes[0, 0].set_ylabel("True label")
    return fig


def lines(
    series: Mapping[str, Mapping[Any, float] | Sequence[float]], x: str, y: str, **axis: Any
) -> Figure:
    """One line a series: values by x, or a list counted from 1. ``axis`` goes to ``set``."""
    fig, ax = figure(height=3.2 + 0.22 * (len(series) // 2))
    for name, look in looks(list(series)).items():
        values = series[name]
        points = values if isinstance(values, Mapping) else dict(enumerate(values, start=1))
        ax.plot(
            list(points),
            list(points.values()),
            label=name,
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
