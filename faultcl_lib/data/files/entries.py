"""One recording to be read: a file or an array, and what the user has said about it."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from faultcl_lib.data.files.channels import Channels, checked
from faultcl_lib.data.files.dates import date_in_cell, date_in_name
from faultcl_lib.data.files.formats import read_file
from faultcl_lib.data.files.manifests import DATES, ORDERS, number, tidy
from faultcl_lib.data.files.rates import Rate, settle
from faultcl_lib.data.recording import Recording, as_rate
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
        """The recording. The manifest's channel comes first, then ``channel``, then the default."""
        if self.given is not None:
            signal = checked(self.given.signal)
            return replace(self.given, signal=signal, label=self._text("label"))
        channels = read_file(self.path)
        name, notes = self._choose(channels, channel, default_channel)
        samples, rate = channels.samples(name), self._rate(channels, name, rate_hz)
        if rate.hz is None:
            why = f" ({rate.source})" if rate.source else ""
            raise FaultclError(
                f"it states no sample rate{why}; give --rate, or rate_hz in a manifest"
            )
        taken, doubts = self._taken()
        return Recording(
            str(self.path),
            samples.ravel(),
            rate.hz,
            label=self._text("label"),
            condition=self._text("condition"),
            specimen=self._text("specimen"),
            rig=self._text("machine") or self._text("rig"),
            rpm=number(self.facts, "rpm"),
            orders={key: order for key in ORDERS if (order := number(self.facts, key))},
            cut=samples.shape[1] if samples.ndim == 2 else None,
            channel=name,
            taken=taken,
            notes=(*notes, *rate.notes, *channels.contents.notes, *doubts, *self.notes),
        )

    def rows(self, rate_hz: float | None, channel: str | None) -> list[dict[str, Any]]:
        """How the chosen channel is read, or each if none is chosen. It needs no rate."""
        if self.given is not None:
            own = self.read()
            return [self._row(own.channel, own.signal, Rate(own.rate_hz, "the array"), [])]
        channels, rows = read_file(self.path), list[dict[str, Any]]()
        names, notes = list(channels.signals), list[str]()
        if channel or self.facts.get("channel"):
            name, notes = self._choose(channels, channel, None)
            names = [name]
        notes += [*channels.contents.notes, *self._taken()[1]]
        for name in names:
            rate, faults = self._rate(channels, name, rate_hz), []
            try:
                channels.samples(name)
            except FaultclError as error:
                if len(names) == 1:
                    raise
                faults = [f"cannot be used: {error}"]  # the other channels may be sound
            about_folder = () if rows else self.notes
            rows.append(
                self._row(name, channels.signals[name], rate, [*faults, *notes, *about_folder])
            )
        return rows

    def _row(self, name: str, samples: np.ndarray, rate: Rate, notes: list[str]) -> dict[str, Any]:
        notes = [*rate.notes, *notes]
        if rate.hz is None:
            notes.insert(0, f"needs --rate: {rate.source}" if rate.source else "needs --rate")
        if samples.ndim == 2:
            notes.append(f"{len(samples)} windows of {samples.shape[1]} samples")
        return {
            "file": str(self.path),
            "channel": name,
            "rate_hz": rate.hz,
            "rate_from": rate.source if rate.hz else None,
            "samples": samples.size,
            "seconds": round(samples.size / rate.hz, 3) if rate.hz else None,
            "note": "; ".join(notes),
        }

    def _text(self, column: str) -> str:
        return tidy(self.facts.get(column, ""))

    def _choose(
        self, channels: Channels, asked: str | None, default: str | None
    ) -> tuple[str, list[str]]:
        listed = self.facts.get("channel")
        name, notes = channels.choose(listed or asked, default)
        if listed and asked and tidy(asked) not in (tidy(listed), tidy(name)):
            notes.append(f"the manifest's channel {listed!r} was read, not --channel {asked!r}")
        return name, notes

    def _rate(self, channels: Channels, name: str, given_hz: float | None) -> Rate:
        if given_hz is not None:
            given_hz = as_rate(given_hz, "--rate")
        rate = settle(channels.rates(name), number(self.facts, "rate_hz"), given_hz)
        if rate.hz is not None and not 1 <= rate.hz < 1e9:
            raise FaultclError(f"a sample rate of {rate.hz:g} Hz cannot be right")
        return rate

    def _taken(self) -> tuple[datetime | None, list[str]]:
        """The date in the manifest, else in the file's name or its folder's, and any doubt."""
        cells = [self.facts[column] for column in DATES if self.facts.get(column)]
        for text in (" ".join(cells), *cells):
            if taken := date_in_cell(text):
                return taken, []
        named = date_in_name(self.path.name) or date_in_name(self.path.parent.name)
        if cells and not named:
            return None, [f"its date {' '.join(cells)!r} is not clear; write it as 2026-11-03"]
        return named, []
