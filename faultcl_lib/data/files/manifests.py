"""Manifests: tables that list files, with what is known about each."""

import csv
import io
import re
import unicodedata
from pathlib import Path

from faultcl_lib.data.files.text import first_lines, is_value, read_text, split_line
from faultcl_lib.errors import FaultclError, require

ORDERS = ("bpfo", "bpfi", "bsf")
DATES = ("date", "time", "taken", "datetime", "timestamp")
_WORDS = ("label", "condition", "specimen", "machine", "rig", "channel")
COLUMNS = ("file", *_WORDS, "rate_hz", "rpm", *ORDERS, *DATES)
_YEAR_LAST = re.compile(r"^(\d\d?)[-/](\d\d?)[-/](\d{4})")
_SLIPS = ("rate", "labels", "channels", "conditions", "specimens")


def tidy(text: str) -> str:
    """One spelling for ``Inner``, ``inner`` and ``inner ``."""
    return " ".join(unicodedata.normalize("NFC", text).lower().split())


def read_manifest(path: Path) -> list[dict[str, str]] | None:
    """The rows of a table with a ``file`` column; None for any other file."""
    if path.suffix.lower() not in (".csv", ".tsv", ".txt") or not path.is_file():
        return None
    with path.open("rb") as file:  # a recording may be huge: look before reading it all
        if b"file" not in file.read(4096).replace(b"\0", b"").lower():
            return None
    text = read_text(path)
    lines, starts = first_lines(text)
    for line, start in zip(lines[:20], starts, strict=False):
        separator = max(",;\t|", key=line.count)
        header = [tidy(cell).replace(" ", "_") for cell in split_line(line[:9999], separator)]
        # A logger's "File, run7.csv" line is metadata: a manifest's header names two columns.
        if "file" in header and (len(set(header) & set(COLUMNS)) > 1 or not any(header[1:])):
            if _mostly_samples(lines, separator, path.parent):
                return None
            stream = io.StringIO(text[start:], newline="")
            _, *rows = csv.reader(stream, delimiter=separator, skipinitialspace=True)
            return _facts(path, header, rows)
    return None


def _mostly_samples(lines: list[str], separator: str, folder: Path) -> bool:
    """Whether rows of numbers follow, as under a logger's "File, Date, Time", and name no files."""
    rows = [[cell for cell in split_line(line, separator) if cell] for line in lines]
    numbers = [cells for cells in rows if cells and all(map(is_value, cells))]
    return len(numbers) > len(rows) / 2 and not (folder / numbers[0][0]).exists()


def _facts(path: Path, header: list[str], rows: list[list[str]]) -> list[dict[str, str]]:
    for column in header:  # other columns are the user's own, unless they look like a slip
        if header.count(column) > 1 and column in COLUMNS:
            raise FaultclError(f"{path} has two columns named {column}.")
        if column in _SLIPS:
            require("manifest column", column, COLUMNS)
    listed = []
    for row in rows:
        facts = dict(zip(header, (cell.strip() for cell in row), strict=False))
        if any(row[len(header) :]) or (any(facts.values()) and not facts.get("file")):
            raise FaultclError(f"{path}: the row {row} does not fit the columns {header}.")
        if facts.get("file"):
            listed.append(facts)
    _put_year_first(listed)
    return listed


def _put_year_first(listed: list[dict[str, str]]) -> None:
    """03/11/2026 is ambiguous alone, but not in a column that also has 24/11/2026."""
    cells = [(facts, column) for facts in listed for column in DATES if column in facts]
    dates = [found for facts, column in cells if (found := _YEAR_LAST.match(facts[column]))]
    day_first, month_first = (any(int(found[part]) > 12 for found in dates) for part in (1, 2))
    if day_first != month_first:
        for facts, column in cells:
            facts[column] = _YEAR_LAST.sub(r"\3-\2-\1" if day_first else r"\3-\1-\2", facts[column])


def number(facts: dict[str, str], column: str) -> float | None:
    """The positive number in a cell, or None if the cell is empty."""
    if not (text := facts.get(column, "")):
        return None
    unit = {"rate_hz": "hz", "rpm": "rpm"}.get(column, "")
    digits = re.sub(r"\s(?=\d{3}\b)", "", text.lower().removesuffix(unit).strip())
    try:
        value = float(digits.replace(",", "."))
    except ValueError:
        value = 0
    thousands = unit and digits[-4:-3] in (",", ".") and value < 100
    if thousands or not 0 < value < 1e9:
        raise FaultclError(f"{column} is {text!r}; write a plain positive number, such as 12000")
    return value
