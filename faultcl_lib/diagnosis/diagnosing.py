"""A verdict for each recording that can be read."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from faultcl_lib.data.files.listing import Data, Problems
from faultcl_lib.diagnosis.page import report_file
from faultcl_lib.diagnosis.reading import Channels, entries_of, read_each
from faultcl_lib.diagnosis.references import References
from faultcl_lib.diagnosis.stored import load_model
from faultcl_lib.diagnosis.verdicts import Verdict, verdict_on
from faultcl_lib.errors import FaultclError


class BadRecordings(FaultclError):
    """Some recordings could not be diagnosed. ``verdicts`` has those of all the others."""

    def __init__(self, message: str, verdicts: Iterable[Any] = ()) -> None:
        super().__init__(message)
        self.verdicts = list(verdicts)


def diagnose(
    model: str | os.PathLike[str],
    data: Data,
    *,
    rate_hz: float | None = None,
    channel: Channels = None,
    report: str | os.PathLike[str] | None = None,
    method: Any = None,
    network: Any = None,
) -> list[Verdict]:
    """A verdict for each recording in ``data``: files, folders, manifests or `Recording` objects.

    ``channel`` may be several; by default it is the model's. With ``report``, also write a
    self-contained HTML page there. If any recording is bad, the others are still diagnosed and
    reported; then `BadRecordings` is raised, which lists every bad one and holds the verdicts.
    ``method`` and ``network`` are only for a model that was made with code of your own.
    """
    page = None if report is None else report_file(Path(report), "Diagnosis")
    stored, problems, verdicts = load_model(Path(model), method, network), Problems(), []
    references, entries = References(stored), entries_of(data, problems)
    for source, recording in read_each(entries, problems, rate_hz, channel, stored.channels):
        try:
            verdicts.append(verdict_on(stored, references, recording, source.channel))
        except FaultclError as error:
            problems.add(recording.name, error)
    if page and verdicts:
        from faultcl_lib.diagnosis.report import report_html  # matplotlib is slow to import

        page.write(report_html(stored, verdicts, problems.lines))
    if problems.lines:
        outcome = f"{len(verdicts)} were diagnosed." if verdicts else "Nothing was diagnosed."
        raise BadRecordings("\n".join([f"{outcome} Bad input:", *problems.lines]), verdicts)
    return verdicts
