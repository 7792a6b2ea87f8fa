"""What a model takes from a recording: windows for the learner, and a profile for itself."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from faultcl_lib.data.recording import Recording
from faultcl_lib.data.splits import random_starts
from faultcl_lib.data.windows import Windows
from faultcl_lib.diagnosis.model import Learned, Model
from faultcl_lib.errors import FaultclError
from faultcl_lib.features.fingerprint import spectra
from faultcl_lib.features.screening import Evidence

FEWEST_WINDOWS = 5  # so that the held-out fifth is a window
_HELD_OUT = 0.2
_BATCH_SAMPLES = 1 << 24
_SCORED_SAMPLES = 1 << 21
_FEWEST_SCORED = 100


def profile(
    model: Model, recording: Recording, prepared: Recording, channel: str, evidence: Evidence | None
) -> Learned:
    """All that the rule will want to know of a recording."""
    blocks = model.blocks(recording, prepared)
    working = np.array([fault is None for fault in blocks.sensor])
    if not working.any():
        raise FaultclError(f"the sensor is {blocks.sensor[0]}")
    return Learned(
        Path(recording.name).name,
        recording.checksum,
        recording.label,
        recording.condition,
        float(prepared.signal.std()),
        spectra(blocks.windows.array()),
        blocks.levels[working],
        channel,
        recording.specimen,
        recording.rig,
        recording.rate_hz,
        recording.rpm,
        dict(recording.orders),
        evidence.label if evidence else None,
    )


def _starts(model: Model, prepared: Recording, span: tuple[float, float]) -> np.ndarray:
    # Drawn from the samples' checksum: a recording gives the same windows in any company.
    rng = np.random.default_rng([model.learner.settings.seed, int(prepared.checksum[:8], 16)])
    count = min(model.windows_per_recording, 8 * len(prepared.signal) // model.window)
    count = max(1, round(count * (span[1] - span[0])))
    return random_starts(prepared, span, model.window, count, rng)


def _has_held_out(model: Model, prepared: Recording) -> bool:
    pieces = len(prepared.signal) // (prepared.cut or model.window)
    return pieces >= (3 if prepared.cut else FEWEST_WINDOWS)


def training_windows(model: Model, prepared: list[Recording]) -> Windows:
    """Random windows from the first four fifths of each recording, or from all of a short one."""
    starts = [
        _starts(model, each, (0.0, 1 - _HELD_OUT if _has_held_out(model, each) else 1.0))
        for each in prepared
    ]
    source = np.repeat(np.arange(len(starts)), [len(each) for each in starts])
    return Windows(prepared, source, np.concatenate(starts), model.window)


class Teacher:
    """Gives a learner ``count`` prepared recordings, holding few of them at a time.

    A network must see them all as one task. For a closed-form learner, borders do not matter.
    """

    def __init__(self, model: Model, count: int) -> None:
        self._model = model
        self._waiting: list[Recording] = []
        self._held_out: list[Recording] = []
        self._added = self._samples = 0
        scored = max(_FEWEST_SCORED, _SCORED_SAMPLES // model.window)
        self._stride, self._quota = -(-count // scored), max(1, scored // count)

    def add(self, prepared: Recording) -> None:
        model = self._model
        if self._added % self._stride == 0 and _has_held_out(model, prepared):
            starts = _starts(model, prepared, (1 - _HELD_OUT, 1.0))[: self._quota]
            samples = np.concatenate([prepared.signal[i : i + model.window] for i in starts])
            self._held_out.append(replace(prepared, signal=samples, cut=model.window))
        self._waiting.append(prepared)
        self._added += 1
        self._samples += len(prepared.signal)
        if model.learner.can_forget and self._samples > _BATCH_SAMPLES:
            self._teach()

    def _teach(self) -> None:
        if self._waiting:
            self._model.learner.learn(training_windows(self._model, self._waiting))
        self._waiting, self._samples = [], 0

    def finish(self) -> float | None:
        """Teach what is waiting, and return the accuracy on a sample of the held-out windows."""
        self._teach()
        if not self._held_out:
            return None
        windows = Windows.tiled(self._held_out, self._model.window)
        return float(100 * np.mean(self._model.learner.classify(windows) == windows.labels))
