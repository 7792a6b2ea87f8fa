"""Many runs, on this machine's cores or on a Dask cluster, to one table."""

import os
import sys
import threading
import time
from collections.abc import Generator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from faultcl_lib.data.catalogue import fingerprint
from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.cache import code_digest, versions
from faultcl_lib.experiments.estimate import estimate_seconds
from faultcl_lib.experiments.failures import explained
from faultcl_lib.experiments.plan import Job, read_plan
from faultcl_lib.experiments.provenance import provenance
from faultcl_lib.experiments.results_file import FORMAT, Run, table_row  # noqa: F401
from faultcl_lib.experiments.run import Result, cached_result, keep_result, run
from faultcl_lib.experiments.sweep_files import SweepFiles
from faultcl_lib.experiments.workers import Died, orderly_termination, start_workers
from faultcl_lib.storage import digest

_ONE_AT_A_TIME = threading.Lock()  # a worker's threads would share PyTorch's random state
_SAVE_EVERY_S = 10
_SAVING_SHARE = 0.02  # of the time, at most, however large the files grow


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


def _planned(job: Job) -> Run:
    """What is known of a run before it is made."""
    data = [fingerprint(job.settings.dataset), fingerprint(job.settings.test_dataset)]
    return {
        "name": job.name,
        "given": job.given,
        "settings": job.settings.model_dump(mode="json"),
        "inputs_checksum": digest([code_digest(), versions(), data]),
        "noisy_accuracy": dict.fromkeys(job.snr_db),
    }


def _attempt(job: Job, code: str) -> Outcome:
    try:
        if code != code_digest():
            raise FaultclError("This worker's faultcl differs from the sweep's. Install the same.")
        with _ONE_AT_A_TIME:
            return Outcome(job, run(job.settings, job.snr_db), provenance())
    except Exception as error:  # one failed run must spare the others
        return Outcome(job, None, {}, explained(error) or repr(error))


def _make(
    todo: dict[int, Job], jobs: int | None, scheduler: str | None
) -> Generator[tuple[int, Outcome], None, None]:
    """Make the runs, and give each as it finishes."""
    threads = max(job.settings.threads for job in todo.values())
    with closing(start_workers(jobs, scheduler, threads)) as workers:
        seconds = estimate_seconds(job.settings for job in todo.values())
        at_once = min(workers.count, len(todo))
        print(
            f"Estimate: {tqdm.format_interval(seconds / at_once)} of training, {at_once} at a "
            "time; less where runs share work.",
            file=sys.stderr,
        )
        calls = ((i, partial(_attempt, job, code_digest())) for i, job in todo.items())
        for i, answer in tqdm(workers.answers(calls), total=len(todo), unit="run"):
            if isinstance(answer, Died):
                answer = Outcome(todo[i], None, {}, str(answer))
            if answer.result:
                keep_result(answer.result)  # a worker's cache need not be ours
            yield i, answer


def sweep(
    file: str | os.PathLike[str],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
) -> list[Outcome]:
    """Make the runs of a sweep file that the cache does not have.

    The results go to ``<name>.csv`` and ``<name>.json`` in ``out``: by default, beside the file.
    """
    if jobs and scheduler:
        raise FaultclError("Give either jobs or a scheduler, not both.")
    path = Path(file)
    plan = read_plan(path)
    planned = [_planned(job) for job in plan]
    outcomes: dict[int, Outcome] = {}
    records: dict[int, Run] = {}

    def note(i: int, outcome: Outcome) -> None:
        outcomes[i] = outcome
        records[i] = outcome.record() | {"inputs_checksum": planned[i]["inputs_checksum"]}

    for i, job in enumerate(plan):
        if result := cached_result(job.settings, job.snr_db):
            note(i, Outcome(job, result, provenance()))
    files = SweepFiles(Path(out or path.parent, path.stem), planned, list(records.values()))
    todo = {i: job for i, job in enumerate(plan) if i not in outcomes}
    print(f"{len(plan)} runs, {len(outcomes)} of them cached.", file=sys.stderr)
    next_save = 0.0
    try:
        if todo:
            with orderly_termination(), closing(_make(todo, jobs, scheduler)) as finished:
                for i, outcome in finished:
                    note(i, outcome)
                    if (began := time.monotonic()) >= next_save:
                        with suppress(FaultclError, PermissionError):  # open in Excel, for now
                            files.save(records)
                        cost = time.monotonic() - began
                        next_save = began + max(_SAVE_EVERY_S, cost / _SAVING_SHARE)
    finally:
        if records and (remark := files.save(records)):
            print(remark, file=sys.stderr)
    return [outcomes[i] for i in sorted(outcomes)]
