"""The figures behind a slider."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from faultcl_lib.plots.style import figure, legend_below, looks

Points = tuple[np.ndarray, np.ndarray]


def slider(
    steps: Mapping[str, Mapping[str, Points]], prefix: str, x: str, y: str, mode: str = "markers"
) -> dict[str, Figure]:
    """A figure for each step, all on one scale, from the x and y values of each named series.

    ``mode`` is ``markers`` or ``lines+markers``.
    """
    styles = looks([name for series in steps.values() for name in series])
    every = [np.column_stack(points) for series in steps.values() for points in series.values()]
    frames = {}
    for step, series in steps.items():
        fig, ax = figure(height=3.8)
        for name, points in series.items():
            line = "-" if "lines" in mode else "none"
            ax.plot(*points, linestyle=line, markersize=4.5, label=name, **styles[name])
        ax.update_datalim(np.concatenate(every))
        ax.autoscale_view()
        ax.locator_params(integer=True)
        ax.set(xlabel=x, ylabel=y)
        legend_below(fig, ax, 2)
        frames[f"{prefix}{step}"] = fig
    return frames
