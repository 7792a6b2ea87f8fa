"""A sweep's results as text: ``{"format": 1, "runs": [...]}``, and a table of one row a run."""

import csv
import io
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from faultcl_lib.errors import FaultclError
from faultcl_lib.outputs import SEAL
from faultcl_lib.tables import csv_text

FORMAT = 1
Run = dict[str, Any]
_IN_EVERY_RUN = {"name", "given", "settings", "mean_accuracy"}
_FIRST_COLUMNS = (
    "data",
    "mean_accuracy",
    "bwt",
    "balanced_accuracy",
    "train_seconds",
    "train_steps",
    "memory_bytes",
)
_IN_EVERY_TABLE = {"name", "method", "dataset", "seed", "error"}


def read_runs(path: Path) -> list[Run]:
    """The runs in a results file, as they were written: each has its variant's ``name``, what the
    sweep file had ``given``, what made it, and the fields that `Result` had at the time."""
    try:
        content = json.loads(path.read_bytes())
        version, runs = content["format"], content["runs"]
        newer = version > FORMAT
        whole = newer or all(run.keys() >= _IN_EVERY_RUN for run in runs)
    except ValueError, TypeError, KeyError, AttributeError:
        whole = False
    if not whole:
        raise FaultclError(f"{path} is not the .json file of a sweep's results, or is damaged.")
    if newer:
        raise FaultclError(f"{path} has format {version}, from a newer faultcl: upgrade this one.")
    return runs


def _five_digits(text: str) -> float:
    return float(f"{float(text):.5g}")


def _lines(runs: Iterable[Run]) -> str:
    """One run a line, its measures to five digits: files stay small, and their diffs readable."""
    lines = []
    for run in runs:
        short = json.loads(json.dumps(run), parse_float=_five_digits)
        short |= {"given": run["given"], "settings": run["settings"]}
        lines.append(json.dumps(short, separators=(",", ":")))
    return ",\n".join(lines)


def results_text(runs: Iterable[Run]) -> str:
    """The content of a results file, for an `OutputFile` to seal."""
    return f'{{"format":{FORMAT},"seal":"{SEAL}","runs":[\n{_lines(runs)}\n]}}\n'


def is_unsealed_results(text: str) -> bool:
    """Whether this is a results file of faultcl 0.1, in the very layout that it wrote."""
    try:
        return text == f'{{"format":1,"runs":[\n{_lines(json.loads(text)["runs"])}\n]}}\n'
    except ValueError, TypeError, KeyError:
        return False


def table_row(run: Run) -> dict[str, Any]:
    """A run's line in the table. A failed run has an ``error`` in place of its measures."""
    row = {"name": run["name"]} | run["given"]
    if "error" in run:
        return row | {"error": run["error"]}
    row |= {name: run[name] for name in _FIRST_COLUMNS}
    row |= {name: value for name, value in run.items() if isinstance(value, int | float)}
    row |= run["novelty"]
    row |= {f"accuracy_at_{snr}_db": value for snr, value in run["noisy_accuracy"].items()}
    return row | {"error": ""}


def _cells(row: Mapping[str, str], columns: list[str]) -> tuple[str, ...]:
    """A row's cells, with numbers to the digits that the results file keeps."""
    cells = []
    for column in columns:
        try:
            cells.append(str(_five_digits(row.get(column, ""))))
        except ValueError, TypeError:
            cells.append(row.get(column, ""))
    return tuple(cells)


def is_table_of(text: str, runs: Iterable[Run]) -> bool:
    """Whether this is a sweep's table that holds nothing but failures and some of ``runs``."""
    reader = csv.DictReader(io.StringIO(text))
    try:
        header, rows = reader.fieldnames or [], list(reader)
    except csv.Error:
        return False
    if not set(header) >= _IN_EVERY_TABLE or any(None in row for row in rows):
        return False
    columns = [name for name in header if name != "train_seconds"]  # it differs at each rerun
    ours = csv.DictReader(io.StringIO(csv_text([table_row(run) for run in runs])))
    known = {_cells(row, columns) for row in ours}
    finished = [row for row in rows if row.get("mean_accuracy") or not row["error"]]
    return all(_cells(row, columns) in known for row in finished)
