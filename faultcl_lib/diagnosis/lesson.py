"""What a model holds, and what a command changed, in words."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

from faultcl_lib.diagnosis.model import Holdings, Model
from faultcl_lib.tables import plain_text

NO_SOUND_LABEL = (
    "No label is known to mean sound, so every verdict is an alarm. "
    "If one does: faultcl learn MODEL --sound LABEL"
)
_MOST_NOTES = 20


def _holdings(known: dict[str, int], sound: list[str], conditions: list[str]) -> list[str]:
    lines = ["The model knows, with the number of recordings:"]
    lines += [f"  {label}: {count}" for label, count in known.items()]
    if conditions:
        lines.append(f"Conditions: {', '.join(conditions)}")
    lines.append(f"Sound: {', '.join(sound)}" if sound else NO_SOUND_LABEL)
    return lines


@dataclass(frozen=True)
class Lesson:
    """What one call of `learn` or `forget` did. ``known`` counts the recordings by label."""

    method: str
    rate_hz: float
    added: int
    skipped: int
    held_out_accuracy: float | None
    known: dict[str, int]
    conditions: list[str]
    sound: list[str]
    """The labels that mean that nothing is wrong."""
    notes: list[str]
    """How files were read, and what was passed over."""
    removed: int = 0

    @classmethod
    def of(
        cls,
        model: Model,
        added: int,
        skipped: int,
        accuracy: float | None,
        notes: list[str],
        removed: int = 0,
    ) -> Self:
        counted = [note if n == 1 else f"{note} ({n} times)" for note, n in Counter(notes).items()]
        return cls(
            model.learner.name,
            model.rate_hz,
            added,
            skipped,
            accuracy,
            model.known,
            model.conditions,
            model.sound,
            counted,
            removed,
        )

    def __str__(self) -> str:
        lines = [f"Learned {self.added} new recordings with {self.method} at {self.rate_hz:g} Hz."]
        if self.removed:
            lines = [f"Forgot {self.removed} of its recordings."]
        if self.skipped:
            lines.append(f"Skipped {self.skipped} that the model already has.")
        if self.held_out_accuracy is not None:
            lines.append(f"Held-out accuracy (their last fifth): {self.held_out_accuracy:.1f}%")
        lines += _holdings(self.known, self.sound, self.conditions)
        lines += [f"Note: {note}" for note in self.notes[:_MOST_NOTES]]
        if len(self.notes) > _MOST_NOTES:
            lines.append(f"And {len(self.notes) - _MOST_NOTES} more notes: see faultcl show DATA.")
        return "\n".join(lines)


def contents(method: str, model: Holdings) -> dict[str, Any]:
    """What `faultcl show` says of a model, as JSON."""
    names = ("file", "label", "condition", "channel", "rms", "checksum", "estimated")
    return {
        "method": method,
        "rate_hz": model.rate_hz,
        "window": model.window,
        "channels": model.channels,
        "labels": model.known,
        "sound": model.sound,
        "conditions": model.conditions,
        "recordings": [{name: getattr(each, name) for name in names} for each in model.learned],
    }


def contents_text(held: dict[str, Any]) -> str:
    """`contents` for a terminal."""
    lines = [f"{held['method']} at {held['rate_hz']:g} Hz, in windows of {held['window']} samples"]
    if held["channels"]:
        lines.append(f"Channel: {', '.join(held['channels'])}")
    lines += _holdings(held["labels"], held["sound"], held["conditions"])
    if old := sum(each["estimated"] for each in held["recordings"]):
        lines.append(f"{old} recordings have estimated levels: learn them again to measure these.")
    rows = [
        {name: each[name] or None for name in ("file", "label", "condition", "channel")}
        | {"rms": f"{each['rms']:.3g}", "checksum": each["checksum"][:8]}
        for each in held["recordings"]
    ]
    return "\n".join([*lines, "", plain_text(rows)])
