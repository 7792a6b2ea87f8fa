"""``python -m benchmarks [PART]...`` measures those parts, or all, into book/results/speed.json.

A part is a function that returns rows. Its docstring is the method that the speed page prints.
"""

import sys

import pandas as pd
from threadpoolctl import threadpool_limits

from benchmarks import commands, networks, race, standard, watch
from benchmarks.record import record
from faultcl_lib.errors import require

PARTS = {
    "commands": commands.commands,
    "watching": watch.watching,
    "steps": networks.steps,
    "table": networks.table,
    "quantiser": networks.quantiser,
    "standard": standard.standard,
    "causes": standard.causes,
    "tuning": race.tuning,
    "race": race.race,
    "book": commands.book,
}


def main(names: list[str]) -> None:
    for name in names:
        require("part", name, PARTS)
    for name in names:
        with threadpool_limits(1):
            rows = PARTS[name]()
        print(f"\n{name}\n{pd.DataFrame(rows).round(3).to_string(index=False)}", flush=True)
        record(name, str(PARTS[name].__doc__), rows)


if __name__ == "__main__":
    main(sys.argv[1:] or list(PARTS))
