"""Figures with a slider, which work in a web page with no kernel and no network."""

from collections.abc import Mapping
from html import escape

import numpy as np
import plotly.graph_objects as go

from faultcl_lib.plots.style import COLOURS

Points = tuple[np.ndarray, np.ndarray]
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x", "star")


def slider(
    steps: Mapping[str, Mapping[str, Points]], prefix: str, x: str, y: str, mode: str = "markers"
) -> go.Figure:
    """At each step, the x and y values of each named series."""
    names = list(dict.fromkeys(name for step in steps.values() for name in step))
    fig, owners = go.Figure(), []
    for step, series in steps.items():
        for name, (xs, ys) in series.items():
            i = names.index(name)
            owners.append(step)
            fig.add_scatter(
                x=np.round(xs, 2).tolist(),
                y=np.round(ys, 2).tolist(),
                name=escape(name),
                mode=mode,
                visible=step == owners[0],
                marker={"color": COLOURS[i % len(COLOURS)], "symbol": _SYMBOLS[i % len(_SYMBOLS)]},
            )
    moves = [
        {"label": step, "method": "restyle", "args": ["visible", [o == step for o in owners]]}
        for step in steps
    ]
    every = [points for series in steps.values() for points in series.values()]
    for axis, title, values in zip(
        ("xaxis", "yaxis"), (x, y), zip(*every, strict=True), strict=True
    ):
        low, high = np.concatenate(values).min(), np.concatenate(values).max()
        margin = 0.05 * (high - low) or 1
        fig.layout[axis].update(title=title, range=[low - margin, high + margin])
    return fig.update_layout(
        template="simple_white",
        height=470,
        margin={"l": 55, "r": 15, "t": 10, "b": 10},
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        sliders=[{"steps": moves, "currentvalue": {"prefix": prefix}, "pad": {"t": 55}}],
    )
