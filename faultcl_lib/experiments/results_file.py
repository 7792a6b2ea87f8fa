"""A sweep's results file: ``{"format": 1, "runs": [...]}``."""

import json
from pathlib import Path
from typing import Any

from faultcl_lib.errors import FaultclError

FORMAT = 1
Run = dict[str, Any]
_IN_EVERY_RUN = {"name", "given", "settings", "mean_accuracy"}


def read_runs(path: Path) -> list[Run]:
    """The runs in a results file, as they were written: each has its variant's ``name``, what the
    sweep file had ``given``, what made it, and the fields that `Result` had at the time."""
    try:
        content = json.loads(path.read_bytes())
        version, runs = content["format"], content["runs"]
        newer = version > FORMAT
        whole = newer or all(run.keys() >= _IN_EVERY_RUN for run in runs)
    except (ValueError, TypeError, KeyError, AttributeError):
        whole = False
    if not whole:
        raise FaultclError(f"{path} is not the .json file of a sweep's results, or is damaged.")
    if newer:
        raise FaultclError(f"{path} has format {version}, from a newer faultcl: upgrade this one.")
    return runs
