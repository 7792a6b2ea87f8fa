"""Boxes and arrows."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from matplotlib.figure import Figure

from faultcl_lib.plots.style import figure

_FILLS = {"data": "#F2F2F2", "trained": "#CFE6F5", "memory": "#FBE3C0", "fixed": "#D3F0E4"}


def diagram(
    boxes: Mapping[str, tuple[float, float, str]], arrows: Sequence[Sequence[str]], height: float
) -> Figure:
    """``boxes`` maps a text to its column, its row and its kind: data, trained, memory or fixed.

    Each of ``arrows`` is a path through boxes, named by the start of their text.
    """
    fig, ax = figure(height=height)
    drawn = {}
    for text, (column, row, kind) in boxes.items():
        box = {"boxstyle": "round,pad=0.4", "facecolor": _FILLS[kind], "edgecolor": "0.35"}
        drawn[text] = ax.text(column, row, text, ha="center", va="center", bbox=box)
    for path in arrows:
        stops = [next(box for text, box in drawn.items() if text.startswith(name)) for name in path]
        for a, b in pairwise(stops):
            ends = {"patchA": a.get_bbox_patch(), "patchB": b.get_bbox_patch()}
            style = {"arrowstyle": "-|>", "color": "0.2", **ends}
            ax.annotate("", b.get_position(), a.get_position(), arrowprops=style, zorder=4)
    columns, rows, _ = zip(*boxes.values(), strict=True)
    ax.set(xlim=(min(columns) - 0.55, max(columns) + 0.55), ylim=(max(rows) + 0.5, min(rows) - 0.5))
    ax.set_axis_off()
    return fig
