"""Saying what a model holds, or how recordings are read."""

import os
from pathlib import Path
from typing import Any

from faultcl_lib.data.files.listing import Data, Problems, list_entries
from faultcl_lib.diagnosis.lesson import contents
from faultcl_lib.diagnosis.reading import Channels
from faultcl_lib.diagnosis.stored import load_holdings
from faultcl_lib.errors import FaultclError


def is_model(path: Path) -> bool:
    """A model may have any name. Its file opens with a length, and then a JSON header."""
    if path.suffix == ".faultcl":
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(24)[8:] == b'{"__metadata__":'


def recording_rows(
    data: Data, rate_hz: float | None, channel: Channels, problems: Problems
) -> list[dict[str, Any]]:
    """A row for each channel of each recording that can be read."""
    names = [channel] if isinstance(channel, str) else list(channel or [""])
    rows = []
    for entry in list_entries(data):
        for name in names:
            try:
                rows += entry.rows(rate_hz, name or None)
            except (FaultclError, OSError) as error:
                problems.add(entry.path, error)
    return rows


def show(data: Data, *, rate_hz: float | None = None, channel: Channels = None) -> Any:
    """For a model's file, a dictionary of its method, rate, channels, labels and recordings.

    For recordings, a list that says how each channel is read: its rate, from where, and its length.
    """
    if isinstance(data, str | os.PathLike) and is_model(Path(data)):
        return contents(*load_holdings(Path(data)))
    problems = Problems()
    rows = recording_rows(data, rate_hz, channel, problems)
    problems.report("Some files cannot be read.")
    return rows
