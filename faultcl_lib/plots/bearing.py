"""A ball bearing, drawn with its parts named, and turning over a defect."""

import base64
import io

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patches import Annulus, Circle, Rectangle
from PIL import Image

from faultcl_lib.features.bearing import bearing_orders
from faultcl_lib.plots.style import COLOURS, figure

# The 6205 bearing, in units of its pitch radius. Angles run from the bottom, where the load is.
_BALLS, _BALL_RADIUS = 9, 7.94 / 39.04
_ORDERS = bearing_orders(_BALLS, _BALL_RADIUS, 1)
_RACES = {"outer": 1 + _BALL_RADIUS, "inner": 1 - _BALL_RADIUS}
_RING, _STEEL, _PIT = 0.17, "#b8c2cc", COLOURS[1]


def _point(radius: float, turns: float) -> tuple[float, float]:
    return radius * np.sin(2 * np.pi * turns), -radius * np.cos(2 * np.pi * turns)


def _draw(ax: Axes, turns: float, defect: str) -> tuple[float, float]:
    """The bearing after so many turns of the shaft. Returns where the defect is."""
    bore = _RACES["inner"] - _RING
    for radius in (_RACES["outer"] + _RING, _RACES["inner"]):
        ax.add_patch(Annulus((0, 0), radius, _RING, fc=_STEEL, ec="k", lw=0.7))
    ax.add_patch(Circle((0, 0), bore, fc="0.93", ec="k", lw=0.7))
    ax.plot(*np.transpose([(0, 0), _point(bore, turns)]), c="0.4")
    ax.add_patch(Annulus((0, 0), 1.04, 0.08, fc=COLOURS[4], lw=0))
    cage_turns = turns * _ORDERS["bpfo"] / _BALLS
    for ball in range(_BALLS):
        centre = _point(1, cage_turns + ball / _BALLS)
        ax.add_patch(Circle(centre, _BALL_RADIUS, fc=COLOURS[5], ec="k", lw=0.7))
    pit = _point(_RACES[defect], turns if defect == "inner" else 0)
    ax.add_patch(Circle(pit, 0.07, fc=_PIT, ec="k", lw=0.7))
    ax.set(xlim=(-1.45, 1.45), ylim=(-1.45, 1.45), aspect="equal")
    ax.set_axis_off()
    return pit


def labelled_bearing() -> Figure:
    """A bearing in its housing, seen along the shaft, with a pit in its outer race."""
    fig, ax = figure(height=3.6)
    ax.add_patch(Rectangle((-1.55, -1.55), 3.1, 3.1, fc="0.88", ec="0.5", hatch="//", lw=0.7))
    ax.add_patch(Circle((0, 0), 1.3, fc="white"))
    ax.add_patch(Rectangle((-0.17, 1.55), 0.34, 0.35, fc=COLOURS[2], ec="k", lw=0.7))
    pit = _draw(ax, 0, "outer")
    parts = {  # where each is, and where its name goes
        "accelerometer": ((0.17, 1.75), (0.9, 1.8)),
        "housing": ((-1.35, 1.3), (-1.7, 1.3)),
        "outer ring": (_point(1.3, 0.69), (-1.7, 0.5)),
        "inner ring": (_point(0.71, 0.78), (-1.7, -0.2)),
        "shaft": ((-0.25, -0.3), (-1.7, -0.9)),
        "ball": (_point(1, 3 / 9), (1.7, 0.9)),
        "cage": (_point(1, 2.5 / 9), (1.7, 0.25)),
        "inner race": (_point(_RACES["inner"], 1.5 / 9), (1.7, -0.45)),
        "outer race": (_point(_RACES["outer"], 0.55 / 9), (1.7, -1.1)),
        "pit": (pit, (-0.6, -1.85)),
    }
    line = {"arrowstyle": "-", "lw": 0.9, "shrinkB": 0, "color": "k"}
    for name, (place, text) in parts.items():
        side = "left" if text[0] > 0 else "right"
        ax.annotate(name, place, text, ha=side, va="center", arrowprops=line)
    ax.annotate(
        "load", (0, -0.55), (0, 0.15), ha="center", arrowprops={"arrowstyle": "-|>", "color": "k"}
    )
    ax.set(xlim=(-2.75, 2.75), ylim=(-2, 2))
    return fig


def _ringing(turns: np.ndarray, defect: str, order: float) -> np.ndarray:
    """A sketch of the signal: each impact rings and dies away, the louder the nearer the load."""
    since = turns % (1 / order)
    pit_at = turns - since if defect == "inner" else 0
    load = 0.2 + 0.8 * np.maximum(np.cos(2 * np.pi * pit_at), 0)
    return load * np.exp(-25 * since) * np.sin(2 * np.pi * 45 * since)


def striking_defects(turns: int = 2, frames: int = 100) -> str:
    """An animated GIF, as a data address: a pit in each race, and the signal that it makes."""
    fig, axes = figure(2, 2, 3.6, height_ratios=[2.2, 1])
    fig.set_dpi(100)
    orders = {"outer": _ORDERS["bpfo"], "inner": _ORDERS["bpfi"]}
    traces = [ax.plot([], lw=0.8)[0] for ax in axes[1]]
    for ax in axes[1]:
        ax.set(xlim=(0, turns), ylim=(-1, 1), yticks=[], xticks=range(turns + 1))
        ax.set_xlabel("Turns of the shaft")
    images = []
    for now in np.linspace(0, turns, frames, endpoint=False):
        past = np.linspace(0, now, 1500)
        for ax, trace, (defect, order) in zip(axes[0], traces, orders.items(), strict=True):
            ax.clear()
            pit = _draw(ax, now, defect)
            ax.set_title(f"Pit in the {defect} race")
            if now % (1 / order) < 2 * turns / frames:
                ax.plot(*pit, "*", c=_PIT, ms=20, mec="k", mew=0.5)
            trace.set_data(past, _ringing(past, defect, order))
        pixels, size = FigureCanvasAgg(fig).print_to_buffer()
        fig.set_layout_engine("none")  # laid out once, or the panels would jitter
        images.append(Image.frombytes("RGBA", size, pixels).convert("RGB"))
    palette = images[-1].quantize(48)
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    gif = io.BytesIO()
    first.save(gif, "GIF", save_all=True, append_images=rest, duration=100, loop=0)
    return f"data:image/gif;base64,{base64.b64encode(gif.getvalue()).decode()}"
