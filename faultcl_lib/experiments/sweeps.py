"""Many runs, on this machine's cores or on a Dask cluster, to one table."""

import os
import sys
import threading
from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from faultcl_lib.data.catalogue import DATASETS, fingerprint, members
from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.cache import code_digest, origin
from faultcl_lib.experiments.estimate import estimate_seconds
from faultcl_lib.experiments.failures import explained
from faultcl_lib.experiments.plan import Job, read_plan
from faultcl_lib.experiments.provenance import provenance
from faultcl_lib.experiments.results_file import Run, table_row
from faultcl_lib.experiments.run import Result, cached_result, keep_result, result_entry, run
from faultcl_lib.experiments.sweep_files import SweepFiles
from faultcl_lib.experiments.workers import orderly_termination, start_workers
from faultcl_lib.learners.outside import Supplied

_ONE_AT_A_TIME = threading.Lock()  # a worker's threads would share PyTorch's random state
_Answer = tuple[dict[str, Any], dict[str, Any]]


@dataclass(frozen=True)
class Outcome:
    """A job with its result and what made it, or with the reason why it failed."""

    job: Job
    result: Result | None
    made_by: dict[str, Any]
    error: str = ""

    def record(self) -> Run:
        """The run as the results file holds it."""
        head = {"name": self.job.name, "given": self.job.given}
        if self.result is None:
            return head | {"error": self.error}
        return head | self.made_by | self.result.model_dump(mode="json")

    def row(self) -> dict[str, Any]:
        """One line of the tidy table."""
        return table_row(self.record())


def _datasets(job: Job) -> tuple[Any, Any]:
    return job.settings.dataset, job.settings.test_dataset


def _fingerprints(datasets: tuple[Any, Any]) -> list[str]:
    return [fingerprint(dataset) for dataset in datasets]


def _check_outside_the_data(folder: Path, plan: list[Job]) -> None:
    """Among the recordings, a table would be taken for one."""
    for dataset in {each for job in plan for each in _datasets(job) if isinstance(each, str)}:
        for name in map(str, members(dataset)):
            is_folder = name not in DATASETS and Path(name).is_dir()
            if is_folder and folder.resolve().is_relative_to(Path(name).resolve()):
                raise FaultclError(
                    f"The results would land among the recordings in {Path(name).resolve()}. "
                    "Choose another place for the output."
                )


def _planned(plan: list[Job]) -> list[Run]:
    """What is known of each run before it is made."""
    origins, planned = {}, []  # an origin reads the code and the data, and most runs share theirs
    for job in plan:
        own = [(name, id(v.value)) for name, v in job.settings if isinstance(v, Supplied)]
        if (inputs := (*_datasets(job), *own)) not in origins:
            origins[inputs] = origin(job.settings)
        planned.append(
            {
                "name": job.name,
                "given": job.given,
                "settings": job.settings.model_dump(mode="json"),
                "inputs_checksum": origins[inputs],
                "noisy_accuracy": dict.fromkeys(job.snr_db),
            }
        )
    return planned


def _attempt(job: Job, code: str) -> _Answer | FaultclError:
    """The result's fields and what made it, or why there is none. A worker sends back nothing of
    the user's classes, which could not be found again by their names."""
    if code != code_digest():
        return FaultclError(
            "The faultcl that would make this run differs from the sweep's. Install the same on "
            "every worker, and restart Python after editing it."
        )
    try:
        with _ONE_AT_A_TIME:
            return run(job.settings, job.snr_db).model_dump(exclude={"settings"}), provenance()
    except Exception as error:  # one failed run must spare the others
        return FaultclError(explained(error) or repr(error))


def _make(
    todo: dict[int, Job], jobs: int | None, scheduler: str | None
) -> Generator[tuple[int, Outcome]]:
    """Make the runs, and give each as it finishes."""
    code = code_digest()
    data = {datasets: _fingerprints(datasets) for datasets in set(map(_datasets, todo.values()))}
    threads = max(job.settings.threads for job in todo.values())
    with orderly_termination(), closing(start_workers(jobs, scheduler, threads)) as workers:
        seconds = estimate_seconds(job.settings for job in todo.values())
        at_once = min(workers.count, len(todo))
        print(
            f"Estimate: {tqdm.format_interval(seconds / at_once)} of training, {at_once} at a "
            "time; less where runs share work.",
            file=sys.stderr,
        )
        calls = ((i, partial(_attempt, job, code)) for i, job in todo.items())
        for i, answer in tqdm(workers.answers(calls), total=len(todo), unit="run"):
            job = todo[i]
            if isinstance(answer, BaseException):
                yield i, Outcome(job, None, {}, explained(answer) or repr(answer))
            elif _fingerprints(_datasets(job)) != data[_datasets(job)]:
                yield i, Outcome(job, None, {}, "Its recordings changed during the sweep.")
            else:
                fields, made_by = answer
                yield i, Outcome(job, Result(**fields, settings=job.settings), made_by)


def sweep(
    file: str | os.PathLike[str] | Mapping[str, Any],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
    name: str | None = None,
) -> list[Outcome]:
    """Make the runs of a sweep file that the cache does not have.

    In place of the file, give a mapping with its keys. That may hold your own learner class,
    network function or list of recordings.

    The results go to ``<name>.csv`` and ``<name>.json`` in the folder ``out``: by default, beside
    the file and under its name. A mapping's are written only if ``out`` or ``name`` is given.

    >>> settings = {"method": "spectral", "dataset": "simulated", "profile": "tiny"}
    >>> outcomes = sweep({"seeds": [3, 4], "settings": settings}, jobs=1)
    >>> [outcome.row()["seed"] for outcome in outcomes]
    [3, 4]
    """
    if jobs and scheduler:
        raise FaultclError("Give either jobs or a scheduler, not both.")
    if isinstance(file, Mapping):
        plan = read_plan(file)
        stem = Path(out or ".", name or "sweep") if out or name else None
    else:
        plan = read_plan(Path(file))
        stem = Path(out or Path(file).parent, name or Path(file).stem)
    if stem:
        _check_outside_the_data(stem.parent, plan)
    planned = _planned(plan)
    entries, outcomes, made_by = [], {}, provenance()
    for i, job in enumerate(plan):
        entries.append(result_entry(job.settings, job.snr_db, planned[i]["inputs_checksum"]))
        if result := cached_result(job.settings, entries[i]):
            outcomes[i] = Outcome(job, result, made_by)
    cached = {i: outcome.record() for i, outcome in outcomes.items()}
    files = SweepFiles(stem, planned, cached) if stem else None
    print(f"{len(plan)} runs, {len(cached)} of them cached.", file=sys.stderr)
    try:
        if todo := {i: job for i, job in enumerate(plan) if i not in cached}:
            with closing(_make(todo, jobs, scheduler)) as finished:
                for i, outcome in finished:
                    outcomes[i] = outcome
                    if files:
                        files.add(i, outcome.record())
                    if outcome.result:
                        keep_result(outcome.result, entries[i])  # a worker's cache need not be ours
    finally:
        if files and (remark := files.save()):
            print(remark, file=sys.stderr)
    return [outcomes[i] for i in sorted(outcomes)]
