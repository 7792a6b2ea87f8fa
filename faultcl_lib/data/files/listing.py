"""Which files a path stands for, and what is said about each."""

import csv
import io
import os
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from faultcl_lib.data.files.formats import READERS, read_file
from faultcl_lib.data.files.tables import read_text, split_line
from faultcl_lib.data.recording import Recording
from faultcl_lib.errors import FaultclError, require

MOST_FILES = 100_000
_ORDERS = ("bpfo", "bpfi", "bsf")
COLUMNS = ("file", "label", "rate_hz", "condition", "specimen", "channel", "rpm", *_ORDERS)
# Notes and pictures may lie among recordings. Any other type is reported, never dropped unsaid.
_ASIDE = (".md", ".pdf", ".png", ".jpg", ".jpeg", ".html", ".json", ".ini", ".db", ".tdms_index")


def tidy(text: str) -> str:
    """One spelling for ``Inner``, ``inner`` and ``inner ``."""
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


@dataclass(frozen=True)
class Entry:
    """A file, and the manifest's or the folder's words about it."""

    path: Path
    facts: dict[str, str] = field(default_factory=dict)

    def _number(self, column: str) -> float | None:
        if not (text := self.facts.get(column, "")):
            return None
        try:
            value = float(text.replace(",", "."))
        except ValueError:
            value = 0
        thousands = column in ("rate_hz", "rpm") and text[-4:-3] in (",", ".") and value < 100
        if thousands or not 0 < value < 1e9:
            raise FaultclError(
                f"{column} is {text!r}; write a plain positive number, such as 12000"
            )
        return value

    def read(self, rate_hz: float | None = None, channel: str | None = None) -> Recording:
        """The recording. The arguments fill in what neither the manifest nor the file says."""
        samples, own = read_file(self.path, self.facts.get("channel") or channel)
        listed = self._number("rate_hz")
        if own and listed and abs(own / listed - 1) > 0.01:
            raise FaultclError(f"the file's rate is {own:g} Hz, but the manifest says {listed:g}")
        if not (rate := listed or own or rate_hz):
            raise FaultclError("it states no sample rate; give --rate, or rate_hz in a manifest")
        if not 1 <= rate < 1e9:
            raise FaultclError(f"a sample rate of {rate:g} Hz cannot be right")
        return Recording(
            str(self.path),
            samples.ravel(),
            rate,
            label=tidy(self.facts.get("label", "")),
            condition=tidy(self.facts.get("condition", "")),
            specimen=tidy(self.facts.get("specimen", "")),
            rpm=self._number("rpm"),
            orders={name: order for name in _ORDERS if (order := self._number(name))},
            cut=samples.shape[1] if samples.ndim == 2 else None,
        )


def _manifest(path: Path) -> list[Entry] | None:
    """The entries of a table with a ``file`` column; None for any other file."""
    if path.suffix.lower() not in (".csv", ".tsv", ".txt") or not path.is_file():
        return None
    with path.open("rb") as file:  # a recording may be huge: look before reading it all
        if b"file" not in file.read(4096).replace(b"\0", b"").lower():
            return None
    lines = io.StringIO(read_text(path), newline=None).readlines()
    for number, line in enumerate(lines[:20]):
        separator = max(",;\t|", key=line.count)
        header = [tidy(cell).replace(" ", "_") for cell in split_line(line, separator)]
        # A logger's "File, run7.csv" line is metadata: a manifest's header names two columns.
        if "file" in header and (len(set(header) & set(COLUMNS)) > 1 or not any(header[1:])):
            rows = list(csv.reader(lines[number + 1 :], delimiter=separator, skipinitialspace=True))
            break
    else:
        return None
    for column in header:  # other columns are the user's own, unless they look like a slip
        if header.count(column) > 1 and column in COLUMNS:
            raise FaultclError(f"{path} has two columns named {column}.")
        if column in ("rate", "labels", "channels", "conditions", "specimens"):
            require("manifest column", column, COLUMNS)
    entries = []
    for row in rows:
        facts = dict(zip(header, (cell.strip() for cell in row), strict=False))
        if any(row[len(header) :]) or (any(facts.values()) and not facts.get("file")):
            raise FaultclError(f"{path}: the row {row} does not fit the columns {header}.")
        if facts.get("file"):
            entries.append(Entry(path.parent / facts["file"].replace("\\", "/"), facts))
    return entries


def _folder(root: Path) -> list[Entry]:
    entries: list[Entry] = []
    for folder, subfolders, names in os.walk(root, followlinks=True):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__")))
        label = Path(folder).relative_to(root).parts[:1]
        for path in (Path(folder, name) for name in sorted(names)):
            aside = path.name.lower().startswith((".", "~$", "readme", "license", "notes"))
            if aside or path.suffix.lower() in (*_ASIDE, ".faultcl", ".lock"):
                continue
            if not label and (listed := _manifest(path)) is not None:
                return listed  # a manifest at the top speaks for the folder
            entries.append(Entry(path, {"label": label[0]} if label else {}))
        if len(entries) > MOST_FILES:
            break
    return entries


def list_entries(data: str | os.PathLike[str]) -> list[Entry]:
    """The files of a folder or a manifest, or one file."""
    path = Path(data)
    entries = _folder(path) if path.is_dir() else _manifest(path)
    if entries == []:
        raise FaultclError(f"{path} has no recordings. The types read are {', '.join(READERS)}.")
    if entries and len(entries) > MOST_FILES:
        raise FaultclError(f"{path} has more than the limit of {MOST_FILES:,} files.")
    return entries or [Entry(path)]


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


def read_labelled(
    entries: Iterable[Entry], problems: Problems, rate_hz: float | None, channel: str | None
) -> list[Recording]:
    """The recordings that can be read and have a label. Copies of one count once."""
    distinct: dict[str, Recording] = {}
    for entry in entries:
        try:
            recording = entry.read(rate_hz, channel)
            if not recording.label:
                raise FaultclError("it has no label; use a folder for each, a manifest or --label")
            if recording.label == "unknown":
                raise FaultclError("the label 'unknown' is kept for verdicts; choose another")
            twin = distinct.setdefault(recording.checksum, recording)
            if twin.label != recording.label:
                raise FaultclError(f"it has the samples of {twin.name}, under another label")
        except (FaultclError, OSError) as error:
            problems.add(entry.path, error)
    return list(distinct.values())
