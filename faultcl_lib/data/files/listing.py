"""From what a user names, whether files, folders, manifests or arrays, to recordings."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from faultcl_lib.data.files.entries import Entry
from faultcl_lib.data.files.folders import MOST_FILES, list_folder, listed_in
from faultcl_lib.data.files.formats import READERS
from faultcl_lib.data.files.manifests import read_manifest, tidy
from faultcl_lib.data.recording import Recording
from faultcl_lib.errors import FaultclError

Source = str | os.PathLike[str] | Recording
Data = Source | Iterable[Source]


class Problems:
    """Collects what is wrong with each file, to report all of it at once."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def add(self, file: object, cause: object) -> None:
        self.lines.append(f"  {file}: {str(cause).removeprefix(f'{file}: ')}")

    def report(self, outcome: str) -> None:
        """Raise one error for all the problems, if there are any."""
        if self.lines:
            raise FaultclError("\n".join([f"{outcome} Bad input:", *self.lines]))


def _entries_of(source: Source) -> list[Entry]:
    if isinstance(source, Recording):
        return [Entry(Path(source.name), {"label": str(source.label)}, given=source)]
    if not isinstance(source, str | os.PathLike):
        raise FaultclError(
            f"Give paths or recordings, not {type(source).__name__}. "
            "An array becomes one with Recording(name, signal, rate_hz, label)."
        )
    path = Path(source)
    if path.is_dir():
        entries = list_folder(path)
    elif (rows := read_manifest(path)) is not None:
        if not (entries := listed_in(path, rows)):
            raise FaultclError(f"The manifest {path} lists no files.")
    else:
        entries = [Entry(path)]
    if not entries:
        raise FaultclError(f"{path} has no recordings. The types read are {', '.join(READERS)}.")
    if len(entries) > MOST_FILES:
        raise FaultclError(f"{path} has more than the limit of {MOST_FILES:,} files.")
    return entries


def _labelled(entries: list[Entry], label: str) -> list[Entry]:
    """Give ``label`` to the entries that have none. It must not contradict a subfolder's name."""
    folders = {tidy(entry.facts.get("folder", "")) for entry in entries} - {"", tidy(label)}
    if folders:
        raise FaultclError(
            f"--label says {label!r}, but the subfolders say {', '.join(sorted(folders)[:10])}. "
            "If those are the labels, leave --label out. If not, name the subfolders themselves."
        )
    labels = {tidy(entry.facts.get("label", "")) for entry in entries}
    if "" not in labels and labels != {tidy(label)}:
        raise FaultclError(
            f"--label says {label!r}, but every recording has a label already "
            f"({', '.join(sorted(labels)[:10])}). Leave --label out, or change those."
        )
    return [replace(e, facts=e.facts | {"label": e.facts.get("label") or label}) for e in entries]


def list_entries(data: Data, label: str | None = None) -> list[Entry]:
    """The entries of files, folders, manifests and recordings. ``label`` is for unlabelled ones."""
    several = isinstance(data, Iterable) and not isinstance(data, str)
    sources: Any = data if several else [data]
    entries = [entry for source in sources for entry in _entries_of(source)]
    if not entries:
        raise FaultclError("No recordings were given.")
    return entries if label is None else _labelled(entries, label)


def read_labelled(
    entries: Iterable[Entry], problems: Problems, rate_hz: float | None, channel: str | None
) -> list[Recording]:
    """The recordings that can be read and have a label. Copies of one count once."""
    distinct: dict[str, Recording] = {}
    for entry in entries:
        try:
            recording = entry.read(rate_hz, channel)
            if not recording.label:
                advice = "it has no label; use a folder for each, a manifest or --label"
                raise FaultclError("; ".join([advice, *entry.notes[:1]]))
            if recording.label == "unknown":
                raise FaultclError("the label 'unknown' is kept for verdicts; choose another")
            twin = distinct.setdefault(recording.checksum, recording)
            if twin.label != recording.label:
                raise FaultclError(f"it has the samples of {twin.name}, under another label")
            if twin is not recording:
                notes = (*twin.notes, f"{recording.name} has the same samples, and counts once")
                distinct[recording.checksum] = replace(twin, notes=notes + entry.notes)
        except (FaultclError, OSError) as error:
            problems.add(entry.path, error)
    return list(distinct.values())
