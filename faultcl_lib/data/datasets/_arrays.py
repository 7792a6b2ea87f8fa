"""A list of a user's recordings, made from arrays, as a dataset."""

from faultcl_lib.data.recording import Recording
from faultcl_lib.data.recording_set import RecordingSet
from faultcl_lib.data.settings import DataSettings

CREDIT = "your own recordings"
DEFAULTS = {"scenario": "class"}


def fingerprint(dataset: RecordingSet) -> str:
    return dataset.fingerprint


def load(settings: DataSettings) -> list[Recording]:
    return settings.dataset.recordings
