"""Which labels mean that nothing is wrong."""

import re

_SOUND = {
    *("healthy", "health", "normal", "ok", "okay", "good", "baseline", "sound", "nominal"),
    *("intact", "undamaged", "faultless", "no fault", "nofault", "fault free", "no defect"),
    *("gesund", "gut", "sain", "sano", "正常", "健康", "정상"),
}
# Words that may stand beside one of those. Any other might be "not", or name a fault.
_NEUTRAL = {
    *("bearing", "bearings", "machine", "motor", "pump", "fan", "gearbox", "state", "condition"),
    *("data", "run", "day", "hp", "rpm", "hz", "load", "loaded", "unloaded", "idle", "speed"),
    *("low", "high", "full", "half", "operation"),
}


def means_sound(label: str) -> bool:
    """Whether a label's name says so by itself.

    >>> [means_sound(label) for label in ("OK", "healthy_1hp", "not ok", "outer, normal load")]
    [True, True, False, False]
    """
    words = re.findall(r"[^\W\d_]+", label.lower())
    if words[:1] == ["healthy"]:
        return True
    return " ".join(word for word in words if word not in _NEUTRAL) in _SOUND
