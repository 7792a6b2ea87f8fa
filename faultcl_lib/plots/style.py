"""One colour-blind-safe style, and a figure as an HTML element."""

import base64
import io
from html import escape
from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette, with Tol's indigo and wine for the ninth and tenth label
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
COLOURS += ["#332288", "#882255"]
MARKERS = "osD^vPX*<>d"
WIDTH_INCHES = 6.4  # narrow enough for the text to be legible on a phone
STYLE: dict[Any, Any] = {
    **sns.axes_style("ticks"),
    "axes.prop_cycle": cycler("color", COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "font.family": "DejaVu Sans",
    "font.size": 10.5,
    "legend.fontsize": 9.5,
    "legend.frameon": False,
    "text.parse_math": False,  # a label such as "$5 bearing$" is text
}


def figure(
    rows: int = 1, columns: int = 1, height: float = 3.2, **sharing: Any
) -> tuple[Figure, Any]:
    """A figure of the book's width and its axes, as `matplotlib.pyplot.subplots` gives them."""
    mpl.rcParams.update(STYLE)
    fig = Figure((WIDTH_INCHES, height), layout="constrained")
    return fig, fig.subplots(rows, columns, **sharing)


def looks(names: Any) -> dict[Any, dict[str, Any]]:
    """A colour and a marker for each distinct name, so that colour is never the only cue."""
    styles = zip(dict.fromkeys(np.asarray(names).tolist()), cycle(COLOURS), cycle(MARKERS))
    return {name: {"color": colour, "marker": marker} for name, colour, marker in styles}


def legend_below(fig: Figure, ax: Any, columns: int = 3) -> None:
    """One legend under the whole figure, from one of its axes."""
    fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=columns)


def as_html(fig: Figure, caption: str, alt: str) -> str:
    """A self-contained ``<figure>``. Its white ground keeps it legible in a dark theme."""
    png = io.BytesIO()
    fig.savefig(png, format="png", dpi=130, facecolor="white")
    source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    return (
        f'<figure class="plot"><img src="{source}" alt="{escape(alt)}" style="max-width:100%">'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )
