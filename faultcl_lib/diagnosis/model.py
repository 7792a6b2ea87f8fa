"""A model: a learner, and a profile of each recording that it has learned."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from faultcl_lib.data.recording import USABLE_BAND, Recording
from faultcl_lib.data.windows import Windows
from faultcl_lib.diagnosis.methods import Sizes
from faultcl_lib.diagnosis.sensor import sensor_fault
from faultcl_lib.diagnosis.sound import means_sound
from faultcl_lib.errors import FaultclError
from faultcl_lib.features.fingerprint import Spectra
from faultcl_lib.features.levels import Levels, block_levels
from faultcl_lib.learners import Learner

BLOCK_SECONDS = 1.0
_FRAME_SECONDS = 0.1
_MOST_CHANNELS = 8


@dataclass(frozen=True)
class Learned:
    """What a model keeps of a recording."""

    file: str
    checksum: str
    label: str
    condition: str
    rms: float
    spectra: Spectra
    levels: Levels
    channel: str = ""
    specimen: str = ""
    rig: str = ""
    rate_hz: float | None = None
    rpm: float | None = None
    orders: dict[str, float] = field(default_factory=dict)
    lines: str | None = None
    """What screening for fault lines found, if the speed and the orders were stated."""
    estimated: bool = False
    """True if the levels were not measured, but estimated from a version 1 file."""
    format: int = 2
    """The version under which the learner was given it."""


@dataclass(frozen=True)
class Blocks:
    """A recording in blocks of about a second. Block i has windows ``edges[i]:edges[i + 1]``."""

    windows: Windows
    edges: np.ndarray
    times_s: np.ndarray
    """The blocks' borders, shape (blocks + 1,)."""
    levels: Levels
    sensor: list[str | None]


@dataclass
class Holdings:
    """All of a model but its learner.

    Recordings are brought to ``rate_hz`` and cut into windows of ``window`` samples.
    """

    rate_hz: float
    window: int
    windows_per_recording: int
    learned: list[Learned] = field(default_factory=list)
    declared_sound: list[str] = field(default_factory=list)
    """Labels that mean sound although their names do not say so."""

    @property
    def known(self) -> dict[str, int]:
        """The number of recordings of each label."""
        return dict(Counter(each.label for each in self.learned))

    @property
    def sound(self) -> list[str]:
        """The labels that mean that nothing is wrong."""
        return [name for name in self.known if name in self.declared_sound or means_sound(name)]

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(each.condition for each in self.learned if each.condition))

    @property
    def channels(self) -> list[str]:
        """The channels to read when none is asked for; none, if every file named its own."""
        names = list(dict.fromkeys(each.channel for each in self.learned if each.channel))
        return names if len(names) <= _MOST_CHANNELS else []


@dataclass(kw_only=True)
class Model(Holdings):
    """The holdings and the learner."""

    learner: Learner

    @property
    def sizes(self) -> Sizes:
        seconds = self.window / self.rate_hz
        return Sizes(self.rate_hz, self.window, seconds, self.windows_per_recording)

    def prepare(self, recording: Recording) -> Recording:
        """The recording at the model's rate, if it has the band and room for a window."""
        if not self.learner.transfers and recording.rate_hz < 0.99 * self.rate_hz:
            raise FaultclError(
                f"its rate of {recording.rate_hz:g} Hz is too low: the model works at "
                f"{self.rate_hz:g} Hz and listens up to {USABLE_BAND * self.rate_hz:g} Hz "
                "(a new model can be given a lower rate with --set resample_hz=...)"
            )
        needed = self.window / self.rate_hz
        if recording.cut and recording.cut / recording.rate_hz < 0.9999 * needed:
            raise FaultclError(f"its windows are shorter than the model's {needed:.3g} s")
        prepared = recording.resampled(self.rate_hz)
        if len(prepared.signal) < self.window:
            raise FaultclError(
                f"it is too short: {recording.seconds:.3g} s of the {needed:.3g} s needed"
            )
        return prepared

    def tiles(self, prepared: Recording) -> Windows:
        """A prepared recording's windows side by side, and a last one to cover what is left."""
        windows = Windows.tiled([prepared], self.window)
        last = len(prepared.signal) - self.window
        if prepared.cut or last - windows.start[-1] < self.window / 4:
            return windows
        start = np.append(windows.start, last)
        return replace(windows, source=np.zeros_like(start), start=start)

    def blocks(self, recording: Recording, prepared: Recording) -> Blocks:
        """Measure a recording. The sensor is judged before resampling smooths its faults away."""
        windows = self.tiles(prepared)
        count = min(len(windows), max(1, round(prepared.seconds / BLOCK_SECONDS)))
        edges = np.linspace(0, len(windows), count + 1).round().astype(int)
        times_s = np.append(windows.start[edges[:-1]] / self.rate_hz, prepared.seconds)
        frame = self.window // max(1, round(self.window / max(_FRAME_SECONDS * self.rate_hz, 256)))
        whole_frames = self.window // frame * frame
        levels = [
            block_levels(windows[first:last].array()[:, :whole_frames].reshape(-1, frame))
            for first, last in pairwise(edges)
        ]
        borders = np.round(times_s * recording.rate_hz).astype(int)
        sensor = [sensor_fault(recording.signal[first:last]) for first, last in pairwise(borders)]
        return Blocks(windows, edges, times_s, Levels.joined(levels), sensor)
