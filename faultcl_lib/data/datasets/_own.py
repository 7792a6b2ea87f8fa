"""A user's folder or manifest as a dataset."""

import logging
from dataclasses import replace

from faultcl_lib.data.files.listing import Problems, list_entries, read_labelled
from faultcl_lib.data.recording import Recording
from faultcl_lib.data.settings import DataSettings
from faultcl_lib.storage import digest, file_digest

CREDIT = "your own recordings"
DEFAULTS = {"scenario": "class", "channel": None, "rate_hz": None}


def fingerprint(path: str) -> str:
    entries = list_entries(path)
    return digest(
        [(str(e.path), e.facts, e.path.is_file() and file_digest(e.path)) for e in entries]
    )


def load(settings: DataSettings) -> list[Recording]:
    problems, entries = Problems(), list_entries(settings.dataset)
    found = read_labelled(entries, problems, rate_hz=settings.rate_hz, channel=settings.channel)
    problems.report("Nothing was run.")
    for recording in found:
        for note in recording.notes:
            logging.getLogger(__name__).warning("Note: %s: %s", recording.name, note)
    return [replace(recording, tags={"location": recording.label}) for recording in found]
