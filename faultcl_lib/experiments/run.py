"""One experiment: a method on a dataset."""

import copy
import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from faultcl_lib.data.streams import make_stream
from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments import cache
from faultcl_lib.experiments.result import Result
from faultcl_lib.experiments.settings import Settings, make_settings
from faultcl_lib.learners import Learner
from faultcl_lib.storage import save_archive


def ratios(snr_db: Iterable[float | str]) -> dict[str, float]:
    """Signal-to-noise ratios by the way they were typed."""
    found = {}
    for typed in snr_db:
        try:
            found[str(typed)] = value = float(typed)
        except (TypeError, ValueError):
            value = math.nan
        if not -100 <= value <= 200:
            raise FaultclError(f"An SNR is a number of dB from -100 to 200, not {typed!r}.")
    return found


def result_entry(settings: Settings, snr_db: Iterable[float | str]) -> Path:
    """Where the cache keeps this result."""
    return cache.entry(settings, "result", ratios(snr_db))


def cached_result(settings: Settings, snr_db: Iterable[float | str]) -> Result | None:
    """The result, if the cache has it."""
    found = cache.read(result_entry(settings, snr_db))
    return found and Result(**found[0], settings=settings)


def keep_result(result: Result) -> None:
    """Put a result in the cache."""
    fields = result.model_dump(mode="json", exclude={"settings"})
    save_archive(result_entry(result.settings, result.noisy_accuracy), fields, {})


def run(
    settings: Settings,
    snr_db: Iterable[float | str] = (),
    use_cache: bool = True,
    progress: bool = False,
) -> Result:
    """Train and evaluate, or read the result from the cache."""
    levels = ratios(snr_db)
    if use_cache and (result := cached_result(settings, levels)):
        return result
    from threadpoolctl import threadpool_limits
    from tqdm import tqdm

    from faultcl_lib.experiments.evaluation import evaluate
    from faultcl_lib.experiments.training import train

    stream = make_stream(settings)
    stages = train(settings, stream, use_cache)
    shown = tqdm(stages, settings.method, len(stream.tasks), unit="task", disable=not progress)
    with threadpool_limits(settings.threads, "blas"):
        result = Result(**evaluate(settings, stream, shown, levels), settings=settings)
    if use_cache:
        keep_result(result)
    return result


def experiment(
    method: str,
    dataset: str | os.PathLike[str],
    *,
    snr_db: Iterable[float | str] = (),
    use_cache: bool = True,
    progress: bool = False,
    **settings: Any,
) -> Result:
    """Run ``method`` on ``dataset``, also under noise at each of ``snr_db``.

    >>> experiment("spectral", "simulated", profile="tiny", phases=2).tasks[0].count(",")
    1
    """
    return run(make_settings(method, dataset, **settings), snr_db, use_cache, progress)


def snapshots(settings: Settings) -> list[Learner]:
    """A copy of the learner after each task, from the cache where it has been trained before."""
    from faultcl_lib.experiments.training import train

    return [copy.deepcopy(learner) for learner, _ in train(settings, make_stream(settings))]
