"""Drawing random windows for training, validation and test."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from faultcl_lib.data.recording import Recording
from faultcl_lib.data.settings import DataSettings
from faultcl_lib.data.windows import Windows
from faultcl_lib.errors import FaultclError, require

Span = tuple[float, float]  # a part of a recording, as fractions of its length
PARTS = ("train", "validation", "test")
_BLOCKS = {"train": 0.6, "validation": 0.2, "test": 0.2}
_WHOLE = (0.0, 1.0)


class TooShort(FaultclError):
    """The split leaves no room for a window."""


def _unit(recording: Recording, kind: str) -> str:
    """The recording's name, specimen, condition or rig: whichever the split holds out."""
    return recording.name if kind == "recording" else getattr(recording, kind)


def _units_by_label(recordings: Sequence[Recording], settings: DataSettings) -> dict[str, set[str]]:
    """The units of each group that must keep something to train on, whatever is held out."""
    kind = settings.split
    groups: dict[str, set[str]] = defaultdict(set)
    for recording in recordings:
        group = repr(recording.label)
        if kind == "recording" and settings.scenario in ("condition", "mixed"):
            group += f" at {recording.condition}"
        if kind != "rig" and settings.scenario == "machine":
            group += f" on {recording.rig}"
        groups[group].add(_unit(recording, kind))
    return groups


def _held_out(recordings: Sequence[Recording], settings: DataSettings) -> set[Recording]:
    kind = settings.split
    units = {_unit(recording, kind) for recording in recordings}
    if "" in units:
        raise FaultclError(f"Cannot split by {kind}: the data does not name each one's {kind}.")
    groups = _units_by_label(recordings, settings)
    for group, members in groups.items():
        if len(members) < 2:
            raise FaultclError(
                f"Cannot split by {kind}: label {group} has only one {kind}, "
                "so it cannot be in both the training and the test data."
            )
    chosen = units & set(settings.holdout)
    if settings.holdout and not chosen:
        raise FaultclError(f"The holdout names no {kind} of the machine {recordings[0].rig}.")
    if not chosen:
        rng = np.random.default_rng([settings.seed, 1])
        pools = [units] if kind in ("condition", "rig") else groups.values()
        for pool in pools:
            fifth = max(1, round(len(pool) / 5))
            chosen.update(rng.choice(sorted(pool), fifth, replace=False))
    for group, members in groups.items():
        if members <= chosen:
            raise FaultclError(f"The holdout leaves no {kind} of label {group} to train on.")
    return {recording for recording in recordings if _unit(recording, kind) in chosen}


def held_out(recordings: Sequence[Recording], settings: DataSettings) -> set[Recording]:
    """The recordings that a split by recording, specimen, condition or rig keeps for the test."""
    units = dict.fromkeys(_unit(recording, settings.split) for recording in recordings)
    for name in settings.holdout:
        require(settings.split, name, units)
    if settings.scenario != "machine" or settings.split == "rig":
        return _held_out(recordings, settings)
    test = set()
    for rig in dict.fromkeys(recording.rig for recording in recordings):  # each has its own test
        test |= _held_out([r for r in recordings if r.rig == rig], settings)
    return test


def _spans(
    recording: Recording, length: int, split: str, rng: np.random.Generator
) -> dict[str, Span]:
    """The part of a training recording that each of train, validation and test may use."""
    if split == "random":
        return dict.fromkeys(PARTS, _WHOLE)
    if split == "blocked":
        order = rng.permutation(PARTS).tolist()
        edges = np.cumsum([0, *(_BLOCKS[part] for part in order)]).round(6).tolist()
        return {part: (edges[i], edges[i + 1]) for i, part in enumerate(order)}
    if len(recording.signal) // 4 <= length:  # no room for a validation block of its own
        return {"train": _WHOLE, "validation": _WHOLE}
    return {"train": (0.0, 0.75), "validation": (0.75, 1.0)}


def random_starts(
    recording: Recording, span: Span, length: int, count: int, rng: np.random.Generator
) -> np.ndarray:
    """The first samples of ``count`` random windows that lie wholly within ``span``."""
    unit = recording.cut or 1
    first, last = (round(edge * (len(recording.signal) // unit)) for edge in span)
    room = min(unit, (last - first) * unit) if recording.cut else last - first
    if room < length:
        raise TooShort(
            f"{recording.name}: the split leaves a block of {room} samples "
            f"({room / recording.rate_hz:.2f} s), shorter than the window of {length} "
            f"({length / recording.rate_hz:.2f} s). Use a shorter window or another split."
        )
    if recording.cut:
        return rng.integers(first, last, count) * unit + rng.integers(0, unit - length + 1, count)
    return rng.integers(first, last - length + 1, count)


class Split:
    """Which ``spans`` of each recording may give each of `PARTS`, and random ``windows`` of them.

    If ``test`` is given, those recordings alone give the test windows. Class streams draw 80% of
    ``windows_per_class`` for training and 20% for the test, as MCIL does, and a further 20% for
    validation. Other streams draw 6:2:2, as R-REMIND does.
    """

    def __init__(
        self,
        recordings: Sequence[Recording],
        length: int,
        settings: DataSettings,
        test: set[Recording] | None = None,
    ) -> None:
        self.recordings, self.length = recordings, length
        rng = np.random.default_rng([settings.seed, 2])
        kind = settings.split if test is None else "held out"
        self.spans = [
            {"test": _WHOLE} if test and r in test else _spans(r, length, kind, rng)
            for r in recordings
        ]
        self.windows = self._draw(settings, rng)

    def _cells(self, scenario: str) -> dict[tuple[str, ...], list[int]]:
        """The recordings that share one quota of windows, by the part and what they have alike."""
        cells = defaultdict(list)
        for i, recording in enumerate(self.recordings):
            alike = [recording.label]
            if scenario != "class":
                alike += [recording.specimen, recording.condition]
            if scenario == "machine":
                alike.append(recording.rig)
            for part in self.spans[i]:
                cells[part, *alike].append(i)
        return cells

    def _draw(self, settings: DataSettings, rng: np.random.Generator) -> dict[str, Windows]:
        shares = _BLOCKS | {"train": 0.8} if settings.scenario == "class" else _BLOCKS
        sources: dict[str, list[int]] = {part: [] for part in PARTS}
        starts: dict[str, list[int]] = {part: [] for part in PARTS}
        for (part, *_), members in self._cells(settings.scenario).items():
            total = round(settings.windows_per_class * shares[part])
            counts = np.full(len(members), total // len(members))
            counts[: total % len(members)] += 1  # what is left over goes to random recordings
            for i, count in zip(members, rng.permutation(counts).tolist(), strict=True):
                span = self.spans[i][part]
                drawn = random_starts(self.recordings[i], span, self.length, count, rng)
                sources[part] += [i] * count
                starts[part] += drawn.tolist()
        return {
            part: Windows(
                self.recordings,
                np.array(sources[part], int),
                np.array(starts[part], int),
                self.length,
            )
            for part in PARTS
        }
