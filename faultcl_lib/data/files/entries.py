"""One recording to be read: a file or an array, and what the user has said about it."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from faultcl_lib.data.files.channels import checked
from faultcl_lib.data.files.dates import date_in_cell, date_in_name
from faultcl_lib.data.files.formats import read_file
from faultcl_lib.data.files.manifests import DATES, ORDERS, number, tidy
from faultcl_lib.data.recording import Recording
from faultcl_lib.errors import FaultclError


@dataclass(frozen=True)
class Entry:
    """A file, and the manifest's or the folder's words about it.

    With ``given``, it is a recording made from an array, and ``path`` is only its name.
    """

    path: Path
    facts: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    given: Recording | None = None

    def read(
        self,
        rate_hz: float | None = None,
        channel: str | None = None,
        default_channel: str | None = None,
    ) -> Recording:
        if self.given is not None:
            signal = checked(self.given.signal)
            return replace(self.given, signal=signal, label=tidy(self.facts.get("label", "")))
        channel = self.facts.get("channel") or channel or default_channel
        samples, own = read_file(self.path, channel)
        if not (rate := number(self.facts, "rate_hz") or own or rate_hz):
            raise FaultclError("it states no sample rate; give --rate, or rate_hz in a manifest")
        return Recording(
            str(self.path),
            samples.ravel(),
            rate,
            label=tidy(self.facts.get("label", "")),
            condition=tidy(self.facts.get("condition", "")),
            specimen=tidy(self.facts.get("specimen", "")),
            rpm=number(self.facts, "rpm"),
            orders={name: order for name in ORDERS if (order := number(self.facts, name))},
            cut=samples.shape[1] if samples.ndim == 2 else None,
            channel=channel or "",
            taken=self._taken(),
            notes=self.notes,
        )

    def _taken(self) -> datetime | None:
        written = " ".join(self.facts[name] for name in DATES if self.facts.get(name))
        return date_in_cell(written) or date_in_name(self.path.name)

    def rows(self, rate_hz: float | None, channel: str | None) -> list[dict[str, Any]]:
        r = self.read(rate_hz, channel)
        row = {"file": r.name, "channel": r.channel, "rate_hz": r.rate_hz, "rate_from": "the file"}
        return [row | {"samples": len(r.signal), "seconds": r.seconds, "note": "; ".join(r.notes)}]
