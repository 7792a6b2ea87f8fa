"""A sweep's two files, which a rerun adds to or replaces whole, but never makes smaller.

An earlier run is *stale* if its ``inputs_checksum`` (code, libraries and data) is not this sweep's.
Others stay beside the new runs. Stale ones do not share a file with new ones: until each has been
made again, the new ones go to ``NAME.partial.json`` and ``NAME.partial.csv``.
"""

import json
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.results_file import (
    Run,
    is_table_of,
    is_unsealed_results,
    read_runs,
    results_text,
    table_row,
)
from faultcl_lib.experiments.settings import unused_settings
from faultcl_lib.outputs import OutputFile
from faultcl_lib.tables import csv_text

PARTIAL = ".partial"
_SAVE_EVERY_S = 10
_SAVING_SHARE = 0.02  # of the time, at most, however large the files grow


class _Pair:
    """``STEM.json`` and ``STEM.csv``. The table is ours if it only repeats runs that we know."""

    def __init__(self, stem: Path, known: Iterable[Run]) -> None:
        self.json = OutputFile(Path(f"{stem}.json"), "sweep results", is_unsealed_results)
        self._known = [*known, *self.read()]
        self.csv = OutputFile(
            Path(f"{stem}.csv"), "sweep table", lambda text: is_table_of(text, self._known)
        )

    def read(self) -> list[Run]:
        path = self.json.path
        return read_runs(path) if path.exists() and path.stat().st_size else []

    def write(self, runs: list[Run]) -> None:
        finished = [run for run in runs if "error" not in run]
        self._known += self.read()  # another sweep may have added to both files
        self.json.write(results_text(finished))
        self._known += finished
        self.csv.write(csv_text([table_row(run) for run in runs]))
        self._known = finished

    def remove(self) -> None:
        for output in (self.csv, self.json):
            output.check()
            output.path.unlink(missing_ok=True)


def given_and_used(run: Run) -> dict[str, Any]:
    """What a run was given and used. Those of faultcl 0.1 also list what they did not use."""
    changes = dict(run["given"])
    if "inputs_checksum" in run:
        return changes
    unused: Iterable[str] = ()
    with suppress(FaultclError):  # its data or a setting is gone
        del changes["dataset"]
        unused = unused_settings(changes.pop("method"), run["settings"]["dataset"], changes)
    return {name: value for name, value in run["given"].items() if name not in unused}


def _identities(run: Run) -> list[str]:
    """What a run is known by, the surest first. Settings may be renamed by a later release, and
    two of a user's functions may have one name."""
    ways = ([run["settings"], run.get("inputs_checksum")], run["settings"], given_and_used(run))
    return [json.dumps([run["name"], way], sort_keys=True) for way in ways]


class SweepFiles:
    """Making one checks that the sweep may write there.

    ``planned`` has each run's ``name``, ``given``, ``settings``, ``inputs_checksum`` and
    ``noisy_accuracy``, whose values are not read. ``cached`` are done, by their place in that list.
    """

    def __init__(self, stem: Path, planned: list[Run], cached: Mapping[int, Run]) -> None:
        self._main = _Pair(stem, cached.values())
        self._partial = _Pair(Path(f"{stem}{PARTIAL}"), cached.values())
        self._done, self._next_save = dict(cached), 0.0
        self._inputs = {run["inputs_checksum"] for run in planned}
        self._numbers: dict[str, list[int]] = {}
        for number, run in enumerate(planned):
            for identity in _identities(run):
                self._numbers.setdefault(identity, []).append(number)
        self._planned = planned
        earlier = self._numbered(self._main.read())
        if lost := [run for number, run in earlier.items() if self._would_be_lost(number, run)]:
            raise FaultclError(
                f"{self._main.json.path} holds {len(lost)} runs of other code or data that this "
                f"sweep would not make again in full, such as {lost[0]['given']}. Move that file "
                "and its table away, or choose another place for the output."
            )

    def _numbered(self, runs: list[Run]) -> dict[int, Run]:
        """Runs by their place in the plan. Those that it does not list come after its end."""
        numbered: dict[int, Run] = {}
        for unlisted, run in enumerate(runs, len(self._planned)):
            matches = [n for identity in _identities(run) for n in self._numbers.get(identity, [])]
            numbered[next((n for n in matches if n not in numbered), unlisted)] = run
        return numbered

    def _is_stale(self, number: int, run: Run) -> bool:
        if number < len(self._planned):
            return run.get("inputs_checksum") != self._planned[number]["inputs_checksum"]
        return run.get("inputs_checksum") not in self._inputs

    def _current(self, numbered: dict[int, Run]) -> dict[str, Run]:
        """The runs that are not stale, each once."""
        runs = [run for number, run in numbered.items() if not self._is_stale(number, run)]
        return {_identities(run)[0]: run for run in runs}

    def _would_be_lost(self, number: int, run: Run) -> bool:
        if not self._is_stale(number, run):
            return False
        if number >= len(self._planned):
            return True
        return not run["noisy_accuracy"].keys() <= self._planned[number]["noisy_accuracy"].keys()

    def add(self, number: int, run: Run) -> None:
        """Note a run that is done or has failed, and save if it is time to."""
        self._done[number] = run
        began = time.monotonic()
        if began >= self._next_save:
            with suppress(FaultclError, PermissionError):  # open in Excel, perhaps: try again later
                self.save()
            self._next_save = began + max(_SAVE_EVERY_S, (time.monotonic() - began) / _SAVING_SHARE)

    def save(self) -> str:
        """Write the files. Returns what the user should know of earlier runs, if anything."""
        if not self._done:
            return ""
        fresh = {
            number: run | {"inputs_checksum": self._planned[number]["inputs_checksum"]}
            for number, run in self._done.items()
            if "error" not in run
        }
        earlier = self._numbered(self._main.read())
        waiting = [n for n, run in earlier.items() if self._is_stale(n, run) and n not in fresh]
        pair = self._partial if waiting else self._main
        current = self._current(self._numbered(self._partial.read()))
        if not waiting:
            current = self._current(earlier) | current
        kept = self._numbered(list(current.values()))
        for number in kept.keys() & fresh.keys():
            levels = kept[number]["noisy_accuracy"] | fresh[number]["noisy_accuracy"]
            fresh[number] = fresh[number] | {"noisy_accuracy": levels}
        runs = self._done | kept | fresh
        pair.write([runs[number] for number in sorted(runs)])
        if waiting:
            return (
                f"{self._main.json.path} and its table are as they were, from other code or data: "
                f"{len(waiting)} of their runs have not been made again. "
                f"The new runs are in {pair.csv.path}."
            )
        self._partial.remove()
        if others := kept.keys() - fresh.keys():
            return f"{pair.csv.path} also keeps {len(others)} earlier runs of this code and data."
        return ""
