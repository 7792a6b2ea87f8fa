"""Many runs, on this machine's cores or on a Dask cluster, to one table."""

import json
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib
from tqdm import tqdm

from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.cache import code_digest
from faultcl_lib.experiments.estimate import estimate_seconds
from faultcl_lib.experiments.plan import Job, read_plan
from faultcl_lib.experiments.provenance import provenance
from faultcl_lib.experiments.run import Result, cached_result, keep_result, run
from faultcl_lib.storage import write_atomically
from faultcl_lib.tables import csv_text

FORMAT = 1
_ONE_AT_A_TIME = threading.Lock()  # a worker's threads would share PyTorch's random state
_MEASURES = (
    "data",
    "mean_accuracy",
    "bwt",
    "balanced_accuracy",
    "train_seconds",
    "train_steps",
    "memory_bytes",
)


@dataclass(frozen=True)
class Outcome:
    """A job with its result and what made it, or with the reason why it failed."""

    job: Job
    result: Result | None
    made_by: dict[str, Any]
    error: str = ""

    def row(self) -> dict[str, Any]:
        """One line of the tidy table."""
        row = {"name": self.job.name} | self.job.given
        if self.result:
            row |= {name: getattr(self.result, name) for name in _MEASURES} | self.result.novelty
            row |= {f"accuracy_at_{k}_db": v for k, v in self.result.noisy_accuracy.items()}
        return row | {"error": self.error}


def _attempt(number: int, job: Job, code: str) -> tuple[int, Outcome]:
    try:
        if code != code_digest():
            raise FaultclError("This worker's faultcl differs from the sweep's. Install the same.")
        with _ONE_AT_A_TIME:
            return number, Outcome(job, run(job.settings, job.snr_db), provenance())
    except Exception as error:  # one failed run must spare the others
        reason = str(error) if isinstance(error, FaultclError) else repr(error)
        return number, Outcome(job, None, {}, reason)


@contextmanager
def _workers(jobs: int | None, scheduler: str | None, threads: int) -> Iterator[int]:
    """Set joblib's back end, and yield how many runs go at once."""
    if scheduler is None:
        jobs = jobs or max(1, joblib.cpu_count() // threads)
        with joblib.parallel_config("loky", n_jobs=jobs, inner_max_num_threads=threads):
            yield jobs
        return
    try:
        from distributed import Client

        client = Client(scheduler, timeout=10)
    except ImportError:
        raise FaultclError('--scheduler needs Dask: pip install "dask[distributed]"') from None
    except (OSError, ValueError) as error:
        raise FaultclError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with client, joblib.parallel_config("dask", n_jobs=-1):
        yield max(1, len(client.nthreads()))


def _write(outcomes: list[Outcome], stem: Path) -> None:
    runs = [
        {"name": o.job.name, "given": o.job.given, **o.made_by, **o.result.model_dump(mode="json")}
        for o in outcomes
        if o.result
    ]
    # One run a line, to five digits: the files stay small, and their diffs readable.
    rounded = json.loads(json.dumps(runs), parse_float=lambda text: float(f"{float(text):.5g}"))
    lines = ",\n".join(
        json.dumps(
            short | {key: whole[key] for key in ("given", "settings")}, separators=(",", ":")
        )
        for short, whole in zip(rounded, runs, strict=True)
    )
    write_atomically(Path(f"{stem}.json"), f'{{"format":{FORMAT},"runs":[\n{lines}\n]}}\n'.encode())
    write_atomically(Path(f"{stem}.csv"), csv_text([o.row() for o in outcomes]).encode())


def sweep(
    file: str | os.PathLike[str],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | os.PathLike[str] | None = None,
) -> list[Outcome]:
    """Make the runs of a sweep file that the cache does not have.

    After each run, ``<name>.csv`` and ``<name>.json`` are rewritten in ``out``: by default,
    beside the file.
    """
    if jobs and scheduler:
        raise FaultclError("Give either jobs or a scheduler, not both.")
    path = Path(file)
    plan, stem = read_plan(path), Path(out or path.parent, path.stem)
    done = {
        i: Outcome(job, result, provenance())
        for i, job in enumerate(plan)
        if (result := cached_result(job.settings, job.snr_db))
    }
    todo = {i: job for i, job in enumerate(plan) if i not in done}
    print(f"{len(plan)} runs, {len(done)} of them cached.", file=sys.stderr)
    if todo:
        with _workers(jobs, scheduler, max(j.settings.threads for j in todo.values())) as count:
            seconds = estimate_seconds(job.settings for job in todo.values()) / min(
                count, len(todo)
            )
            print(
                f"Estimate: {tqdm.format_interval(seconds)} of training, {count} at a time; "
                "less where runs share work.",
                file=sys.stderr,
            )
            calls = (joblib.delayed(_attempt)(i, job, code_digest()) for i, job in todo.items())
            finished = joblib.Parallel(return_as="generator_unordered", batch_size=1)(calls)
            for i, outcome in tqdm(finished, path.stem, len(plan), initial=len(done), unit="run"):
                done[i] = outcome
                if outcome.result:
                    keep_result(outcome.result)  # a worker's cache need not be ours
                _write([done[i] for i in sorted(done)], stem)
    outcomes = [done[i] for i in sorted(done)]
    _write(outcomes, stem)
    return outcomes
