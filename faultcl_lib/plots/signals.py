"""Figures of recordings and windows."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from faultcl_lib.data.recording import Recording
from faultcl_lib.data.splits import PARTS
from faultcl_lib.data.streams import Stream
from faultcl_lib.features.combs import HARMONICS
from faultcl_lib.features.screening import Evidence, find_fault
from faultcl_lib.features.spectrum import frequencies, spectrogram
from faultcl_lib.plots.style import COLOURS, figure, legend_below

FAULT_LOOKS = {"outer": (COLOURS[1], "--"), "inner": (COLOURS[2], ":"), "ball": (COLOURS[3], "-.")}


def waveforms(signals: Mapping[str, np.ndarray], rate_hz: float) -> Figure:
    """Each signal against time, beside its spectrum."""
    fig, axes = figure(len(signals), 2, 0.7 + 1.1 * len(signals), sharex="col", squeeze=False)
    for (left, right), (name, x) in zip(axes, signals.items(), strict=True):
        left.plot(1000 * np.arange(len(x)) / rate_hz, x, lw=0.6)
        left.set_title(name, loc="left")
        power = spectrogram(x - x.mean(), 256).mean(axis=0)
        right.plot(
            frequencies(256) * rate_hz / 1000, 10 * np.log10(power + 1e-20), lw=1, c=COLOURS[1]
        )
        right.set_ylabel("Power (dB)")
        right.sharey(axes[0, 1])
    axes[-1, 0].set_xlabel("Time (ms)")
    axes[-1, 1].set_xlabel("Frequency (kHz)")
    fig.supylabel("Acceleration (as recorded)")
    return fig


def window_positions(streams: Mapping[str, Stream], most: int = 25) -> Figure:
    """Where some windows of the first recording lie, under each way of splitting."""
    fig, axes = figure(len(streams), 1, 0.6 + 1.3 * len(streams), sharex=True, squeeze=False)
    for ax, (name, stream) in zip(axes[:, 0], streams.items(), strict=True):
        for row, part in enumerate(PARTS):
            windows = stream.windows(part)
            rate_hz, starts = windows.recordings[0].rate_hz, windows.start[windows.source == 0]
            bars = [(start / rate_hz, windows.length / rate_hz) for start in starts[: 4 * most]]
            ax.broken_barh(bars, (row - 0.35, 0.7), color=COLOURS[row], alpha=0.5, lw=0)
        ax.set_yticks(range(len(PARTS)), PARTS)
        ax.set_title(name, loc="left")
        ax.invert_yaxis()
    axes[-1, 0].set_xlabel("Time in the recording (s)")
    return fig


def fault_lines(ax: Axes, evidence: Evidence) -> None:
    """Draw the envelope spectrum that decided, with each fault's lines marked and labelled."""
    for name, order in evidence.lines.items():
        colour, dash = FAULT_LOOKS[name]
        marks = [ax.axvline(at, c=colour, ls=dash, lw=1.2) for at in order * HARMONICS]
        marks[0].set_label(f"{name} fault")
    ax.plot(evidence.orders, evidence.amplitudes, "k", lw=0.8, zorder=3)
    ax.set_ylim(0, 1.05 * evidence.amplitudes.max(initial=20))
    ax.locator_params("x", integer=True)
    ax.set(xlabel="Order (multiples of shaft speed)", ylabel="Envelope / floor")


def envelope_evidence(recordings: Sequence[Recording]) -> Figure:
    """Each recording's envelope spectrum in its most telling band, with the fault lines marked."""
    fig, axes = figure(len(recordings), 1, 0.9 + 1.3 * len(recordings), sharex=True, squeeze=False)
    for ax, recording in zip(axes[:, 0], recordings, strict=True):
        fault_lines(ax, find_fault(recording))
        ax.set_title(recording.name, loc="left")
        ax.label_outer()
    legend_below(fig, axes[0, 0])
    return fig
