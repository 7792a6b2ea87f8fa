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


def held_out(recordings: Sequence[Recording], settings: DataSettings) -> set[Recording]:
    """The recordings that a split by recording, specimen, condition or rig keeps for the test."""
    kind = settings.split
    key = "name" if kind == "recording" else kind
    names = list(dict.fromkeys(getattr(recording, key) for recording in recordings))
    if "" in names:
        raise FaultclError(f"Cannot split by {kind}: the data does not name each one's {kind}.")
    # Whatever is held out, each of these groups must keep something to train on.
    groups: dict[str, set[str]] = defaultdict(set)
    for r in recordings:
        by_condition = kind == "recording" and settings.scenario != "class"
        groups[f"{r.label!r} at {r.condition}" if by_condition else repr(r.label)].add(
            getattr(r, key)
        )
    for group, members in groups.items():
        if len(members) < 2:
            raise FaultclError(
                f"Cannot split by {kind}: label {group} has only one {kind}, "
                "so it cannot be in both the training and the test data."
            )
    for name in settings.holdout:
        require(kind, name, names)
    chosen = set(settings.holdout)
    if not chosen:
        rng = np.random.default_rng([settings.seed, 1])
        pools = [set(names)] if kind in ("condition", "rig") else groups.values()
        for pool in pools:
            chosen.update(rng.choice(sorted(pool), max(1, round(len(pool) / 5)), replace=False))
    for group, members in groups.items():
        if members <= chosen:
            raise FaultclError(f"The holdout leaves no {kind} of label {group} to train on.")
    return {recording for recording in recordings if getattr(recording, key) in chosen}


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


def draw_windows(
    recordings: Sequence[Recording],
    length: int,
    settings: DataSettings,
    test: set[Recording] | None = None,
) -> dict[str, Windows]:
    """Random windows for each of `PARTS`. If ``test`` is given, it alone gives the test windows.

    Class streams draw 80% of ``windows_per_class`` for training and 20% for the test, as MCIL
    does, and a further 20% for validation. Other streams draw 6:2:2, as R-REMIND does.
    """
    rng = np.random.default_rng([settings.seed, 2])
    by_class = settings.scenario == "class"
    split = settings.split if test is None else "held out"
    cells: dict[tuple[str, ...], list[tuple[int, Span]]] = defaultdict(list)
    for i, r in enumerate(recordings):
        spans = {"test": _WHOLE} if test and r in test else _spans(r, length, split, rng)
        cell = (r.label,) if by_class else (r.label, r.specimen, r.condition)
        for part, span in spans.items():
            cells[part, *cell].append((i, span))
    shares = _BLOCKS | ({"train": 0.8} if by_class else {})
    drawn = {part: [np.empty((2, 0), int)] for part in PARTS}
    for (part, *_), members in cells.items():
        total = round(settings.windows_per_class * shares[part])
        counts = rng.permutation(np.bincount(np.arange(total) % len(members), None, len(members)))
        for (i, span), count in zip(members, counts, strict=True):
            starts = random_starts(recordings[i], span, length, count, rng)
            drawn[part].append(np.stack([np.full(count, i), starts]))
    found = {part: np.concatenate(pieces, axis=1) for part, pieces in drawn.items()}
    return {part: Windows(recordings, at[0], at[1], length) for part, at in found.items()}
