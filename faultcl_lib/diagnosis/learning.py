"""Creating a model from recordings, or teaching one more."""

import os
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from faultcl_lib.data.files.listing import Problems, list_entries, read_labelled
from faultcl_lib.data.recording import Recording
from faultcl_lib.data.splits import random_starts
from faultcl_lib.data.windows import Windows
from faultcl_lib.diagnosis.methods import check_unchanged, new_learner
from faultcl_lib.diagnosis.model import Model
from faultcl_lib.diagnosis.sensor import sensor_fault
from faultcl_lib.errors import FaultclError

_HELD_OUT = 0.2
_FEWEST_WINDOWS = 5  # so that the held-out fifth is a window


@dataclass(frozen=True)
class Lesson:
    """What one call of `learn` did. ``known`` counts the model's recordings by label."""

    method: str
    rate_hz: float
    added: int
    skipped: int
    held_out_accuracy: float | None
    known: dict[str, int]
    conditions: list[str]

    def __str__(self) -> str:
        lines = [f"Learned {self.added} new recordings with {self.method} at {self.rate_hz:g} Hz."]
        if self.skipped:
            lines.append(f"Skipped {self.skipped} that the model already has.")
        if self.held_out_accuracy is not None:
            lines.append(f"Held-out accuracy (their last fifth): {self.held_out_accuracy:.1f}%")
        lines.append("The model knows, with the number of recordings:")
        lines += [f"  {label}: {count}" for label, count in self.known.items()]
        return "\n".join(
            lines + [f"Conditions: {', '.join(self.conditions)}"] * bool(self.conditions)
        )


def _new_model(
    data: Path, recordings: list[Recording], method: str, changes: dict[str, Any]
) -> Model:
    learner, sizes = new_learner(data, method, changes)
    rate_hz = sizes.resample_hz or min(recording.rate_hz for recording in recordings)
    # At a high rate, 1,024 samples would hold a small part of a revolution.
    window = sizes.window or (2560 if rate_hz > 25_000 else 1024)
    if sizes.window_s:
        window = round(sizes.window_s * rate_hz)
    shortest = min((int(r.cut * rate_hz / r.rate_hz) for r in recordings if r.cut), default=window)
    return Model(learner, rate_hz, min(window, max(shortest, 1024)), sizes.windows_per_class)


def _split(model: Model, recordings: list[Recording]) -> tuple[Windows, Windows]:
    """Random windows from the first four fifths of each recording, and from the last."""
    parts = []
    for span in ((0.0, 1 - _HELD_OUT), (1 - _HELD_OUT, 1.0)):
        starts = []
        for r in recordings:
            # Drawn from the samples' checksum: a recording gives the same windows in any company.
            rng = np.random.default_rng([model.learner.settings.seed, int(r.checksum[:8], 16)])
            count = min(model.windows_per_recording, 8 * len(r.signal) // model.window)
            count = max(1, round(count * (span[1] - span[0])))
            starts.append(random_starts(r, span, model.window, count, rng))
        source = np.repeat(np.arange(len(starts)), [len(each) for each in starts])
        parts.append(Windows(recordings, source, np.concatenate(starts), model.window))
    return parts[0], parts[1]


def _teach(model: Model, new: dict[str, Recording]) -> float:
    """Learn prepared recordings, given by checksum, and return the held-out accuracy."""
    learner, before = model.learner, model.learner.threshold
    train, held_out = _split(model, list(new.values()))
    learner.learn(train).calibrate(held_out)
    learner.threshold = max(before or -np.inf, learner.threshold or 0)  # the old ones stay known
    for checksum, recording in new.items():
        model.note(recording, checksum)
    return float(100 * np.mean(learner.predict(held_out).nearest == held_out.labels))


def learn(
    model: str | os.PathLike[str],
    data: str | os.PathLike[str],
    *,
    method: str | None = None,
    rate_hz: float | None = None,
    channel: str | None = None,
    label: str | None = None,
    **settings: Any,
) -> Lesson:
    """Teach the model in the file ``model`` the recordings in ``data``, creating it if need be.

    ``data`` is a folder by label, a manifest, or with ``label`` a file or a plain folder.
    ``method`` (``spectral`` by default) and ``settings`` shape a new model. If any recording
    is bad, the error lists every one and the file is left as it was.
    """
    path, problems, entries = Path(model).resolve(), Problems(), list_entries(data)
    if label is not None:
        entries = [
            e if e.facts.get("label") else replace(e, facts=e.facts | {"label": label})
            for e in entries
        ]
    recordings = read_labelled(entries, problems, rate_hz=rate_hz, channel=channel)
    if not recordings:
        problems.report("Nothing was learned.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name(f".{path.name}.lock")):
        if path.exists():
            current = Model.load(path)
            check_unchanged(current.learner, current.sizes, method, settings)
        else:
            current = _new_model(Path(data), recordings, method or "spectral", settings)
        known = {each.checksum: each.label for each in current.learned}
        new = {}
        for recording in recordings:
            try:
                if known.get(recording.checksum, recording.label) != recording.label:
                    raise FaultclError(f"the model has learned it as {known[recording.checksum]!r}")
                prepared = current.prepare(recording, _FEWEST_WINDOWS)
                if fault := sensor_fault(recording.signal):
                    raise FaultclError(f"the sensor is {fault}")
                current.learner.check(current.tiles(prepared)[:1])
                if recording.checksum not in known:
                    new[recording.checksum] = prepared
            except FaultclError as error:
                problems.add(recording.name, error)
        problems.report("Nothing was learned.")
        accuracy = _teach(current, new) if new else None
        if new:
            current.save(path)
    return Lesson(
        current.learner.settings.method,
        current.rate_hz,
        len(new),
        len(entries) - len(new),
        accuracy,
        dict(Counter(each.label for each in current.learned)),
        list(dict.fromkeys(each.condition for each in current.learned if each.condition)),
    )
