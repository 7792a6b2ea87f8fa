"""Running a method on the tracks, and tuning it on their twins."""

import os
from collections.abc import Mapping
from typing import Any

from faultcl_lib.data.settings import DataSettings
from faultcl_lib.data.streams import make_stream
from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.benchmark import tuning
from faultcl_lib.experiments.benchmark.plans import scored, terms, tracks_of, variants
from faultcl_lib.experiments.benchmark.standings import Standings
from faultcl_lib.experiments.benchmark.tracks import MOST_BYTES, TRACKS
from faultcl_lib.experiments.benchmark.variations import SPECTRAL_DEFAULTS, published_variations
from faultcl_lib.experiments.ledger.papers import Changes
from faultcl_lib.experiments.ledger.published import published_runs
from faultcl_lib.experiments.plan import read_plan
from faultcl_lib.experiments.results_file import Run
from faultcl_lib.experiments.settings import Method, make_settings
from faultcl_lib.experiments.sweeps import sweep
from faultcl_lib.learners import METHODS
from faultcl_lib.learners.outside import supplied

Folder = str | os.PathLike[str] | None
_TOLD_MORE = {"envelope": "told the speed and the bearing; 1 s windows; one track"}


def published_standings() -> dict[str, list[Run]]:
    """Each built-in method's published runs on the tracks."""
    found = {method: published_runs(f"tracks_{method}") for method in METHODS}
    found[SPECTRAL_DEFAULTS] = published_variations()[SPECTRAL_DEFAULTS]  # as `learn` has it
    return {method: runs for method, runs in found.items() if runs}


def tuned_settings(method: Method) -> Changes:
    """What the published tuning chose for a built-in method; nothing for any other."""
    runs = published_runs(f"tuning_{method}") if method in list(METHODS) else []
    return tuning.best(runs) if runs else {}


def _name(method: Method) -> str:
    return method if isinstance(method, str) else str(supplied(method)).removeprefix("__main__:")


def _run(plan: dict[str, Any], stem: str, jobs: int | None, out: Folder) -> list[Run]:
    """The records of a sweep, each failed one with its ``error``."""
    for job in {job.name: job for job in read_plan(plan)}.values():
        make_stream(job.settings)  # missing recordings are fetched, or reported, once
    stem = "".join(letter if letter.isalnum() else "_" for letter in stem)
    outcomes = sweep(plan, jobs=jobs, out=out, name=stem if out else None)
    return [outcome.record() for outcome in outcomes]


def _refuse_failures(runs: list[Run]) -> None:
    if failed := [run for run in runs if "error" in run]:
        raise FaultclError(
            f"{len(failed)} of {len(runs)} runs failed, the first on the track "
            f"{failed[0]['name']}: {failed[0]['error']}"
        )


def _other_terms(method: Method, runs: list[Run], development: bool) -> str:
    """Why these runs cannot be ranked with the published ones; empty if they can."""
    if reason := _TOLD_MORE.get(_name(method)):
        return reason
    other = set()
    for run in runs:
        data = TRACKS[run["name"]].data(development)
        usual = make_settings("spectral", data.pop("dataset"), **data).model_dump(mode="json")
        wanted = {name: usual[name] for name in DataSettings.model_fields if name != "seed"}
        for name, value in (wanted | terms(method)).items():
            if run["settings"][name] != value:
                other.add(f"{name}={run['settings'][name]}")
        if run["memory_bytes"] > MOST_BYTES and "budget_bytes" in terms(method):
            other.add("it keeps over 1 MiB")
    return ", ".join(sorted(other))


def tracks_plan(method: Method, changes: Changes, development: bool = False) -> dict[str, Any]:
    """The sweep of a method over the tracks, at its tuned settings with these ``changes``."""
    runs = variants(method, tuned_settings(method) | changes, tracks_of(method), development)
    return scored(runs)


def compare(
    method: Method | None = None,
    *,
    development: bool = False,
    jobs: int | None = None,
    out: Folder = None,
    **settings: Any,
) -> Standings:
    """Run a method on the book's six tracks, and rank it among the published ones.

    With no method, the published ones alone. With ``development``, the method runs by itself on
    the tracks' twins, where its ``settings`` may be tuned. ``out`` is a folder for its results.
    """
    runs = {} if development else published_standings()
    apart = {name: reason for name, reason in _TOLD_MORE.items() if name in runs}
    if method is None:
        if development or settings or out:
            raise FaultclError("Name the method to run.")
        return Standings.of(runs, apart)
    stem = f"{'development' if development else 'tracks'}_{_name(method)}"
    own = _run(tracks_plan(method, settings, development), stem, jobs, out)
    _refuse_failures(own)
    name = f"* {_name(method)}"
    if reason := _other_terms(method, own, development):
        apart[name] = reason
    return Standings.of(runs | {name: own}, apart, development)


def tune(
    method: Method,
    space: Mapping[str, Any] | None = None,
    *,
    jobs: int | None = None,
    out: Folder = None,
) -> Changes:
    """The best settings of eight, on the development streams: the defaults and seven draws.

    ``space`` gives each setting a list of values, or ``{"low": ..., "high": ..., "log": ...}``.
    A built-in method has one of its own.
    """
    if space is None and method not in list(tuning.SPACES):
        raise FaultclError("Give the space to draw from, such as {'bins': [32, 64, 128]}.")
    plan = tuning.tuning_plan(method, tuning.SPACES[str(method)] if space is None else space)
    runs = _run(plan, f"tuning_{_name(method)}", jobs, out)
    finished = [run for run in runs if "error" not in run]  # a draw may diverge
    if not finished:
        _refuse_failures(runs)
    return tuning.best(finished)
