"""The report's figures. They hold no text of the user's: a browser has fonts that we may lack."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from faultcl_lib.diagnosis.history import History
from faultcl_lib.diagnosis.verdicts import Details, Verdict
from faultcl_lib.features.levels import BANDS, EDGES, OVERALL, PEAKS
from faultcl_lib.features.screening import Evidence
from faultcl_lib.features.spectrum import frequencies
from faultcl_lib.plots.signals import fault_lines
from faultcl_lib.plots.style import COLOURS, figure

SOUND, ALARM = COLOURS[0], COLOURS[1]


def _panel() -> tuple[Figure, Axes]:
    """One small plot. Fixed margins draw in half the time that fitted ones take."""
    fig, ax = figure(height=2.5)
    fig.set_layout_engine(None)
    fig.subplots_adjust(left=0.14, right=0.97, bottom=0.2, top=0.87)
    return fig, ax


def _legend_above(ax: Axes, columns: int) -> None:
    ax.legend(loc="lower center", bbox_to_anchor=(0.45, 0.98), ncols=columns, borderaxespad=0)


def _times_scale(ax: Axes, values: np.ndarray) -> None:
    """A logarithmic axis of multiples, with plain numbers, around a line at one."""
    low = max(1e-3, min(0.7, 0.8 * np.nanmin(values)))
    high = max(2.2, 1.25 * np.nanmax(values))
    ax.set(yscale="log", ylim=(low, high), ylabel="RMS (x sound)")
    ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high / low < 100 else (1,)))
    ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    ax.yaxis.set_minor_formatter(NullFormatter())
    ax.axhline(1, color="0.5", ls=":", lw=1)


def trend_figure(history: History) -> Figure:
    """The worst band against its limit, and the overall level, by date."""
    fig, (bands, overall) = figure(2, 1, 4.2, sharex=True)
    verdicts = history.verdicts
    dates = np.array([verdict.date for verdict in verdicts])
    alarm = np.array([verdict.alarm for verdict in verdicts])
    excess = np.array([verdict.excess_db for verdict in verdicts], float)
    loudness = np.array([np.nanmax(v.details.loudness) if v.details else np.nan for v in verdicts])
    for ax, values in ((bands, excess), (overall, loudness)):
        ax.plot(dates[~alarm], values[~alarm], "o", ms=3, color=SOUND, label="sound")
        ax.plot(dates[alarm], values[alarm], "^", ms=4, color=ALARM, label="alarm")
        if start := history.onset or history.first_alarm:
            name = "onset" if history.onset else "first alarm"
            ax.axvline(start.date, color="k", ls="--", lw=1, label=name)
    bands.axhline(0, color="0.5", lw=1, label="limit")
    bands.set_ylabel("Worst band\nover limit (dB)")
    _legend_above(bands, 4)
    _times_scale(overall, np.append(loudness, 1))
    overall.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=6))
    overall.xaxis.set_major_formatter(ConciseDateFormatter(locator))
    return fig


def course_figure(verdict: Verdict, details: Details, sound: list[str]) -> Figure:
    """The level second by second, against the one level of the sound machine."""
    fig, ax = _panel()
    ax.stairs(np.maximum(details.loudness, 1e-3), details.times_s, baseline=None, color="k", lw=1.5)
    for name, colour, working in (("not sound", ALARM, True), ("sensor at fault", "0.5", False)):
        spans = [
            (s.start_s, s.end_s - s.start_s)
            for s in verdict.stretches
            if s.label not in sound and (s.sensor == "ok") == working
        ]
        if spans:
            height = ax.get_xaxis_transform()
            ax.broken_barh(spans, (0, 1), label=name, fc=colour, alpha=0.25, transform=height)
            _legend_above(ax, 2)
    _times_scale(ax, details.loudness)
    ax.set(xlabel="Time (s)", xlim=(0, details.times_s[-1]))
    return fig


def bands_figure(details: Details, rate_hz: float) -> Figure:
    """Each band of the worst second, as a rise over the sound machine, with its limits."""
    fig, ax = _panel()
    blocks, comparison = details.worst.blocks, details.comparison
    row = blocks.start + int(comparison.excess[blocks].max(axis=1).argmax())
    rise, beyond = comparison.rise[row], comparison.excess[row] > 0
    places = np.append(np.arange(BANDS) + 0.5, [BANDS + 1.2, BANDS + 2.6])
    ax.bar(places[~beyond], rise[~beyond], color=SOUND, label="within")
    ax.bar(places[beyond], rise[beyond], color=ALARM, label="beyond")
    ax.hlines(comparison.upper[row], places - 0.5, places + 0.5, "k", lw=1.2, label="limit")
    if rise.min() < -0.5 * comparison.lower[row].min():
        ax.hlines(-comparison.lower[row], places - 0.5, places + 0.5, "k", lw=1.2)
    ax.axhline(0, color="0.5", lw=0.8)
    edges = np.arange(0, BANDS + 1, 2)
    names = [f"{kilohertz:.2g}" for kilohertz in EDGES[edges] * rate_hz / 1000]
    ax.set_xticks([*edges, places[OVERALL], places[PEAKS]], [*names, "all", "peaks"])
    ax.set(xlabel="Band (kHz)", ylabel="Rise (dB)")
    _legend_above(ax, 3)
    return fig


def spectrum_figure(heard: np.ndarray, learned: np.ndarray, rate_hz: float) -> Figure:
    """Two fingerprints on one scale, so that a change of level shows too."""
    fig, ax = _panel()
    kilohertz = frequencies() * rate_hz / 1000
    ax.plot(kilohertz, learned, color=SOUND, lw=1, ls="--", label="learned")
    ax.plot(kilohertz, heard, color=ALARM, lw=1.2, label="this stretch")
    ax.set(xlabel="Frequency (kHz)", ylabel="Power (dB)")
    _legend_above(ax, 2)
    return fig


def lines_figure(evidence: Evidence) -> Figure:
    """The envelope spectrum, with the fault lines marked."""
    fig, ax = _panel()
    fault_lines(ax, evidence)
    _legend_above(ax, 3)
    return fig
