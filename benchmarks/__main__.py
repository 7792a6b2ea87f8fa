"""``python -m benchmarks [PART]...`` measures those parts, or all, into book/results/speed.json."""

import json
import sys

import pandas as pd

from benchmarks import commands, networks, streams
from faultcl_lib.errors import require
from faultcl_lib.experiments.provenance import provenance
from faultcl_lib.storage import book_sources, write_atomically

PARTS = {
    "steps": ("Against plain PyTorch", networks.steps),
    "table": ("A whole table", streams.table),
    "avalanche": ("Against Avalanche", streams.avalanche),
    "quantiser": ("The quantiser", networks.quantiser),
    "commands": ("Commands", commands.commands),
    "scaling": ("Ten times the data", commands.scaling),
    "book": ("The book", commands.book),
}


def main(names: list[str]) -> None:
    for name in names:
        require("part", name, PARTS)
    path = book_sources() / "book/results/speed.json"
    measured = json.loads(path.read_text("utf-8")) if path.exists() else {}
    for title, measure in (PARTS[name] for name in names):
        rows = measure()
        print(f"\n{title}\n{pd.DataFrame(rows).to_string(index=False)}", flush=True)
        measured[title] = {
            "method": " ".join(str(measure.__doc__).split()),
            **provenance(),
            "rows": rows,
        }
        ordered = {each: measured[each] for each, _ in PARTS.values() if each in measured}
        write_atomically(path, json.dumps(ordered, indent=1).encode() + b"\n")


if __name__ == "__main__":
    main(sys.argv[1:] or list(PARTS))
