"""One colour-blind-safe style, and a figure as an HTML element."""

import base64
import io
import re
from html import escape
from itertools import cycle
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette, with Tol's indigo and wine for the ninth and tenth label
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
COLOURS += ["#332288", "#882255"]
MARKERS = "osD^vPX*<>d"
# A method looks the same in every figure. The bounds are grey and black.
METHOD_LOOKS = {
    "finetune": ("#999999", "X"),
    "joint": ("#000000", "*"),
    "mcil": ("#0072B2", "o"),
    "rremind": ("#D55E00", "s"),
    "remind": ("#E69F00", "D"),
    "replay": ("#CC79A7", "^"),
    "spectral": ("#009E73", "v"),
    "timbre": ("#117733", "8"),
    "envelope": ("#332288", "P"),
    "icarl": ("#56B4E9", "d"),
    "ewc": ("#882255", "<"),
    "lwf": ("#999933", ">"),
    "derpp": ("#AA4499", "p"),
    "er_ace": ("#44AA99", "h"),
    "gdumb": ("#8C510A", "H"),
}
_SPELLINGS = {"finetuning": "finetune", "der": "derpp", "erace": "er_ace"}
# A phone shows a figure 370 pixels wide, so a point of text is about a pixel.
WIDTH_INCHES, SMALLEST_POINTS = 5.0, 10
_DPI = 160
STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler("color", COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "font.family": "DejaVu Sans",
    "font.size": SMALLEST_POINTS,
    "figure.labelsize": SMALLEST_POINTS,
    "figure.titlesize": 11,
    "legend.columnspacing": 1.0,
    "legend.handletextpad": 0.4,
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


def method_named(name: object) -> str | None:
    """The method that a series' name begins with.

    >>> method_named("R-REMIND, no buffer"), method_named("outer_007")
    ('rremind', None)
    """
    word = re.split(r"[^\w-]", str(name).lower())[0].replace("-", "")
    word = _SPELLINGS.get(word, word)
    return word if word in METHOD_LOOKS else None


def looks(names: Any) -> dict[Any, dict[str, Any]]:
    """A colour and a marker for each distinct name, so that colour is never the only cue.

    A name that begins with a method's has that method's colour, and variants differ by marker.
    """
    methods = {name: method_named(name) for name in np.asarray(names).tolist()}
    taken = [METHOD_LOOKS[method][0] for method in methods.values() if method]
    colours = cycle([colour for colour in COLOURS if colour not in taken] or COLOURS)
    found: dict[Any, dict[str, Any]] = {}
    for (name, method), marker in zip(methods.items(), cycle(MARKERS)):
        colour, marker = METHOD_LOOKS[method] if method else (next(colours), marker)
        used = [look["marker"] for look in found.values() if look["color"] == colour]
        if marker in used:
            marker = next((other for other in MARKERS if other not in used), marker)
        found[name] = {"color": colour, "marker": marker}
    return found


def legend_below(fig: Figure, ax: Any, columns: int = 3) -> None:
    """One legend under the whole figure, from one of its axes, in as many columns as fit."""
    entries = ax.get_legend_handles_labels()
    legend = fig.legend(*entries, loc="outside lower center", ncols=columns)
    if columns > 1 and legend.get_window_extent().width > fig.bbox.width:
        legend.remove()
        legend_below(fig, ax, columns - 1)


def as_image(fig: Figure, alt: str, dpi: int = _DPI) -> str:
    """A self-contained ``<img>``. Its white ground keeps it legible in a dark theme."""
    png = io.BytesIO()
    fig.savefig(png, format="png", dpi=dpi, facecolor="white")
    source = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    return f'<img src="{source}" alt="{escape(alt)}" style="width:100%;max-width:560px">'


def as_html(fig: Figure, caption: str, alt: str, dpi: int = _DPI) -> str:
    """A self-contained ``<figure>``."""
    foot = f"<figcaption>{escape(caption)}</figcaption>"
    return f'<figure class="plot">{as_image(fig, alt, dpi)}{foot}</figure>'
