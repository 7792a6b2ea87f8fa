"""Verdicts in order of their dates: since when has a machine been in trouble?"""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath

from faultcl_lib.diagnosis.verdicts import Verdict

_MOST_MACHINES = 12
# A date with its time, as file and folder names have them
_DATE = re.compile(
    r"(?<!\d)(19|20)\d\d(\D?\d\d){1,2}([T_. -]{0,2}\d\d([-_.:h]?\d\d){1,2})?Z?(?!\d)"
)


@dataclass(frozen=True)
class History:
    """The dated verdicts of one channel of one machine, the earliest first."""

    name: str
    verdicts: list[Verdict]

    @property
    def first_alarm(self) -> Verdict | None:
        return next((verdict for verdict in self.verdicts if verdict.alarm), None)

    @property
    def onset(self) -> Verdict | None:
        """The alarm after which the machine is never sound again."""
        onset = None
        for verdict in reversed(self.verdicts):
            if not verdict.alarm:
                break
            onset = verdict
        return onset

    def __str__(self) -> str:
        first, onset = self.first_alarm, self.onset
        if first is None:
            text = f"no alarm up to {when(self.verdicts[-1].date)}"
        elif onset is None:
            text = f"first alarm {when(first.date)}, but sound at {when(self.verdicts[-1].date)}"
        else:
            text = f"never sound since {when(onset.date)}"
            if first is not onset:
                text += f"; first alarm {when(first.date)}"
        return f"{self.name}: {text}." if self.name else f"{text[0].upper()}{text[1:]}."


def when(date: datetime | None) -> str:
    """A date to the minute, or to the day if it has no time."""
    return f"{date:%Y-%m-%d %H:%M}".removesuffix(" 00:00") if date else ""


def _machine(verdict: Verdict) -> str:
    """As stated, or else what is left of its folder's and its own name without their dates."""
    path = PurePath(verdict.file)
    parts = (path.parent.name, _DATE.sub("", path.name).rsplit(".", 1)[0])
    undated = (_DATE.sub("", part).strip("_-. ") for part in parts)
    return verdict.machine or "/".join(filter(None, undated))


def histories(verdicts: list[Verdict]) -> list[History]:
    """A history for each channel, and for each machine if the names tell a few machines apart."""
    dated = sorted((v for v in verdicts if v.date), key=lambda v: v.date or datetime.min)
    machines = {_machine(verdict) for verdict in dated}
    named = all(verdict.machine for verdict in dated) or len(machines) <= _MOST_MACHINES
    by_machine = named and 1 < len(machines) <= len(dated) / 2
    by_channel = 1 < len({verdict.channel for verdict in dated}) <= len(dated) / 2
    groups: dict[str, list[Verdict]] = {}
    for verdict in dated:
        names = [_machine(verdict)] if by_machine else []
        if by_channel:
            names.append(f"channel {verdict.channel}")
        groups.setdefault(", ".join(names), []).append(verdict)
    return [
        History(name, group) for name, group in groups.items() if group[0].date != group[-1].date
    ]


def count_text(verdicts: list[Verdict]) -> str:
    """Such as ``9 of 200 recordings need attention.``"""
    alarms = sum(verdict.alarm for verdict in verdicts)
    if len(verdicts) == 1:
        return "The recording needs attention." if alarms else "The recording is sound."
    if not alarms:
        return f"All {len(verdicts)} recordings are sound."
    return f"{alarms} of {len(verdicts)} recordings {'needs' if alarms == 1 else 'need'} attention."
