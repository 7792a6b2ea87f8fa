"""Creating a model from recordings, or teaching one more."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from faultcl_lib.data.files.listing import Data, Problems, list_entries
from faultcl_lib.data.files.manifests import tidy
from faultcl_lib.data.recording import Recording
from faultcl_lib.diagnosis.lesson import Lesson
from faultcl_lib.diagnosis.methods import Sizes, check_unchanged, new_learner
from faultcl_lib.diagnosis.model import Model
from faultcl_lib.diagnosis.reading import Channels, Source, read_each, screened
from faultcl_lib.diagnosis.sensor import sensor_fault
from faultcl_lib.diagnosis.stored import load_model, save_model, turn_to_write
from faultcl_lib.diagnosis.teaching import FEWEST_WINDOWS, Teacher, profile
from faultcl_lib.errors import FaultclError, require
from faultcl_lib.features.spectrum import SEGMENT
from faultcl_lib.learners import UNKNOWN, Learner

_KEPT_SAMPLES = 1 << 26  # recordings beyond this are read a second time
_SHORTEST_WINDOW = 1024
_NOTHING = "Nothing was learned."


@dataclass(frozen=True)
class _Found:
    """A recording that has been read once. ``kept`` holds it, if there was room."""

    source: Source
    checksum: str
    label: str
    rate_hz: float
    piece_s: float
    kept: Recording | None


def _survey(
    recordings: Iterator[tuple[Source, Recording]], problems: Problems, notes: list[str]
) -> tuple[list[_Found], int]:
    """The distinct, labelled recordings, and how many were read."""
    found: dict[str, _Found] = {}
    count = samples = 0
    for source, recording in recordings:
        count += 1
        samples += len(recording.signal)
        notes += recording.notes
        kept = recording if samples <= _KEPT_SAMPLES or count == 1 else None
        piece_s = (recording.cut or len(recording.signal)) / recording.rate_hz
        new = _Found(source, recording.checksum, recording.label, recording.rate_hz, piece_s, kept)
        if not new.label:
            cause = "it has no label; use a folder for each, a manifest or --label"
        elif new.label == UNKNOWN:
            cause = "the label 'unknown' is kept for verdicts; choose another"
        elif fault := sensor_fault(recording.signal):
            cause = f"the sensor is {fault}"
        elif (twin := found.setdefault(new.checksum, new)).label != new.label:
            cause = f"it has the samples of {twin.source.entry.path}, under another label"
        else:
            continue
        problems.add(recording.name, cause)
    return list(found.values()), count


def _new_model(learner: Learner, sizes: Sizes, found: list[_Found]) -> Model:
    rate_hz = sizes.resample_hz or min(each.rate_hz for each in found)
    # At a high rate, 1,024 samples would hold a small part of a revolution.
    window = sizes.window or (2560 if rate_hz > 25_000 else 1024)
    if sizes.window_s:
        window = round(sizes.window_s * rate_hz)
    shortest = int(min(each.piece_s for each in found) * rate_hz + 1e-6)
    window = min(window, max(shortest, _SHORTEST_WINDOW))
    if window < SEGMENT:
        raise FaultclError(f"A model's window needs {SEGMENT} samples or more, not {window}.")
    return Model(rate_hz, window, sizes.windows_per_class, learner=learner)


def _teach(
    model: Model, found: list[_Found], problems: Problems, notes: list[str]
) -> tuple[int, float | None]:
    """Learn what is new. Returns how many that is, and the held-out accuracy."""
    known = {each.checksum: i for i, each in enumerate(model.learned)}
    teacher, labels = Teacher(model, len(found)), set(model.known)
    windows: Counter[str] = Counter()
    for each in found:
        old = model.learned[known[each.checksum]] if each.checksum in known else None
        try:
            if old and old.label != each.label:
                raise FaultclError(
                    f"the model has learned it as {old.label!r}; if that was wrong, "
                    "take it out with faultcl forget"
                )
            if old and not old.estimated:
                continue
            recording = each.kept or each.source.read()
            prepared = model.prepare(recording)
            model.learner.check(model.tiles(prepared)[:1])
            evidence, remarks = screened(recording, model.learner.transfers)
            notes += remarks[len(recording.notes) :]
            learned = profile(model, recording, prepared, each.source.channel, evidence)
        except (FaultclError, OSError) as error:
            problems.add(each.source.entry.path, error)
            continue
        if old:
            model.learned[known[each.checksum]] = replace(
                learned, condition=old.condition, format=old.format
            )
            notes.append("recordings from a version 1 file have now been measured band by band")
        elif not problems.lines:
            windows[each.label] += len(prepared.signal) // model.window
            model.learned.append(learned)
            teacher.add(prepared)
    problems.report(_NOTHING)
    for label in sorted(windows.keys() - labels):
        if windows[label] < FEWEST_WINDOWS:
            needed_s = FEWEST_WINDOWS * model.window / model.rate_hz
            problems.add(label, f"it is too short: a new label needs {needed_s:.3g} s in all")
    problems.report(_NOTHING)
    return len(model.learned) - len(known), teacher.finish()


def learn(
    model: str | os.PathLike[str],
    data: Data | None = None,
    *,
    method: Any = None,
    rate_hz: float | None = None,
    channel: Channels = None,
    label: str | None = None,
    sound: str | Sequence[str] = (),
    **settings: Any,
) -> Lesson:
    """Teach the model in the file ``model`` the recordings in ``data``, creating it if need be.

    ``data`` is a folder by label, a manifest, a list of `Recording` or, with ``label``, a file or
    a plain folder. ``method`` (``spectral`` by default) and ``settings`` shape a new model.
    ``sound`` names labels that mean that nothing is wrong, if their names do not say so. If any
    recording is bad, the error lists every one and the file is left as it was.
    """
    path, problems = Path(model).resolve(), Problems()
    declared = [tidy(name) for name in ([sound] if isinstance(sound, str) else sound)]
    if data is None and not declared:
        raise FaultclError("Give the recordings to learn.")
    entries = [] if data is None else list_entries(data, label)
    notes: list[str] = []
    with turn_to_write(path):
        current = None
        if path.exists() or not entries:
            current = load_model(path, method, settings.get("network"))
            check_unchanged(current.learner, current.sizes, method, settings)
        else:
            learner, sizes = new_learner(method or "spectral", settings)
        remembered = current.channels if current else []
        recordings = read_each(entries, problems, rate_hz, channel, remembered)
        found, count = _survey(recordings, problems, notes)
        if not found:
            problems.report(_NOTHING)
        current = current or _new_model(learner, sizes, found)
        for name in declared:
            require("label", name, dict.fromkeys([*current.known, *(e.label for e in found)]))
        estimated = sum(each.estimated for each in current.learned)
        added, accuracy = _teach(current, found, problems, notes) if found else (0, None)
        current.declared_sound = list(dict.fromkeys(current.declared_sound + declared))
        if added or declared or estimated > sum(each.estimated for each in current.learned):
            save_model(current, path)
    return Lesson.of(current, added, count - added, accuracy, notes)
