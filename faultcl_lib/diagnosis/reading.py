"""Reading recordings one at a time, in each channel that was asked for or is remembered."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from faultcl_lib.data.files.entries import Entry
from faultcl_lib.data.files.listing import Data, Problems, list_entries
from faultcl_lib.data.recording import Recording
from faultcl_lib.errors import FaultclError
from faultcl_lib.features.screening import Evidence, can_screen, find_fault

Channels = str | Sequence[str] | None


@dataclass(frozen=True)
class Source:
    """One channel of one entry. It can be read again, so its samples need not be kept."""

    entry: Entry
    rate_hz: float | None
    asked: str | None = None
    remembered: str | None = None

    @property
    def channel(self) -> str:
        """The word that chose the channel, such as ``DE``. In other files it finds its like."""
        given = self.entry.given.channel if self.entry.given else ""
        return given or self.entry.facts.get("channel") or self.asked or self.remembered or ""

    def read(self) -> Recording:
        return self.entry.read(self.rate_hz, self.asked, self.remembered)


def entries_of(data: Data, problems: Problems) -> list[Entry]:
    """The entries of all the data. A path that cannot be listed spares the others."""
    several = isinstance(data, Iterable) and not isinstance(data, str)
    sources: Any = data if several else [data]
    entries = []
    for source in sources:
        try:
            entries += list_entries([source])
        except (FaultclError, OSError) as error:
            problems.add(source, error)
    return entries


def _channels_of(sources: list[Source], problems: Problems) -> list[tuple[Source, Recording]]:
    """Every asked channel must be there. Of those that a model remembers, one is enough."""
    found: list[tuple[Source, Recording]] = []
    errors = []
    for source in sources:
        try:
            recording = source.read()
        except (FaultclError, OSError) as error:
            errors.append(str(error))
            continue
        twins = [i for i, (_, other) in enumerate(found) if other.checksum == recording.checksum]
        if not twins:
            found.append((source, recording))
        elif source.asked:
            first, twin = found[twins[0]]
            note = f"--channel {first.asked} and {source.asked} give the same samples here"
            found[twins[0]] = first, replace(twin, notes=(*twin.notes, note))
    if sources[0].asked or not found:
        for cause in dict.fromkeys(errors):
            problems.add(sources[0].entry.path, cause)
    return found


def read_each(
    entries: Iterable[Entry],
    problems: Problems,
    rate_hz: float | None,
    channel: Channels,
    remembered: Sequence[str] = (),
) -> Iterator[tuple[Source, Recording]]:
    """The recordings that can be read. The others go to ``problems``."""
    asked = [channel] if isinstance(channel, str) else list(dict.fromkeys(channel or ()))
    for entry in entries:
        sources = [Source(entry, rate_hz, asked=name) for name in asked]
        sources = sources or [Source(entry, rate_hz, remembered=name) for name in remembered]
        yield from _channels_of(sources or [Source(entry, rate_hz)], problems)


def screened(recording: Recording, needed: bool) -> tuple[Evidence | None, tuple[str, ...]]:
    """The evidence of fault lines if the speed and orders are known, and the recording's notes.

    Impossible orders are an error if the learner ``needed`` them, and else a note.
    """
    if not can_screen(recording):
        return None, recording.notes
    try:
        return find_fault(recording), recording.notes
    except FaultclError as error:
        if needed:
            raise
        cause = str(error).removeprefix(f"{recording.name}: ")
        return None, (*recording.notes, f"not screened for fault lines: {cause}")
