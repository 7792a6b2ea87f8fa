"""book/results/speed.json: for each part, its rows, its method and what made it."""

import json
from typing import Any

from benchmarks.timing import Row
from faultcl_lib.experiments.provenance import provenance
from faultcl_lib.storage import book_sources, write_atomically

_PATH = book_sources() / "book/results/speed.json"


def recorded() -> dict[str, Any]:
    return json.loads(_PATH.read_text("utf-8")) if _PATH.exists() else {}


def record(part: str, method: str, rows: list[Row]) -> None:
    entry = {"method": " ".join(method.split()), **provenance(), "rows": rows}
    write_atomically(_PATH, json.dumps(recorded() | {part: entry}, indent=1).encode() + b"\n")
