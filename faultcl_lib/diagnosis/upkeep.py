"""Taking recordings out of a model."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from faultcl_lib.data.files.listing import Data, Problems, list_entries
from faultcl_lib.data.recording import Recording
from faultcl_lib.diagnosis.lesson import Lesson
from faultcl_lib.diagnosis.model import Learned, Model
from faultcl_lib.diagnosis.reading import Channels, read_each
from faultcl_lib.diagnosis.stored import load_model, save_model, turn_to_write
from faultcl_lib.diagnosis.teaching import training_windows
from faultcl_lib.errors import FaultclError

_START_AGAIN = "Learn the recordings that you want to keep into a new model file."


def _as_taught(model: Model, recording: Recording, learned: Learned) -> Recording:
    """The recording as the learner was given it, wherever it lies and whatever is said now."""
    if learned.format == 1 and model.learner.transfers:
        raise FaultclError(f"it was learned with the features of version 1. {_START_AGAIN}")
    recording = replace(recording, label=learned.label, condition=learned.condition)
    if learned.rate_hz is not None:  # version 1 kept none of these
        kept = ("rate_hz", "specimen", "rig", "rpm", "orders")
        recording = replace(recording, **{name: getattr(learned, name) for name in kept})
    return model.prepare(recording)


def forget(
    model: str | os.PathLike[str],
    data: Data,
    *,
    rate_hz: float | None = None,
    channel: Channels = None,
    method: Any = None,
    network: Any = None,
) -> Lesson:
    """Take the recordings in ``data`` out of a model, as if it had never learned them.

    They are known by their samples, whatever their names or labels are now. Only the closed-form
    learners can do this. If the model lacks any of them, the file is left as it was.
    """
    path, problems, entries = Path(model).resolve(), Problems(), list_entries(data)
    with turn_to_write(path):
        current = load_model(path, method, network)
        if not current.learner.can_forget:
            raise FaultclError(
                f"{current.learner.name} cannot forget: each recording has changed all that it "
                f"knows. {_START_AGAIN} With --method spectral, it will be able to forget."
            )
        learned = {each.checksum: each for each in current.learned}
        left = dict(learned)
        rate_hz = rate_hz or current.rate_hz  # only to read the samples, which are known again
        for _, recording in read_each(entries, problems, rate_hz, channel, current.channels):
            try:
                if recording.checksum not in learned:
                    raise FaultclError(
                        "the model has not learned it; faultcl show lists what it has"
                    )
                if left.keys() == {recording.checksum}:
                    raise FaultclError("the model would be empty; delete its file instead")
                if old := left.pop(recording.checksum, None):
                    taught = _as_taught(current, recording, old)
                    current.learner.forget(training_windows(current, [taught]))
            except FaultclError as error:
                problems.add(recording.name, error)
        problems.report("Nothing was forgotten.")
        current.learned = list(left.values())
        current.declared_sound = [name for name in current.declared_sound if name in current.known]
        save_model(current, path)
    return Lesson.of(current, 0, 0, None, [], removed=len(learned) - len(left))
