"""One experiment: a method on a dataset."""

import copy
import math
import os
import platform
from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args

from faultcl_lib.data.catalogue import DATASETS
from faultcl_lib.data.noise import Kind, kind_and_level
from faultcl_lib.data.streams import Stream, make_stream
from faultcl_lib.errors import FaultclError, require
from faultcl_lib.experiments import cache
from faultcl_lib.experiments.failures import is_out_of_memory
from faultcl_lib.experiments.result import Result
from faultcl_lib.experiments.settings import (
    NOISE_SETTINGS,
    Method,
    Settings,
    make_settings,
    present_device,
)
from faultcl_lib.learners import METHODS, Learner

Ratios = Iterable[float | str] | float | str
_SIZES = ("windows_per_class", "window", "window_s", "batch_size", "buffer_size", "exemplars")


def ratios(snr_db: Ratios) -> dict[str, float]:
    """Signal-to-noise ratios by the way they were typed: one, a list, or text such as ``5,10``.

    One may name a kind of noise of its own, in place of the setting ``noise``.

    >>> ratios("10"), ratios([0, "impulsive:-2.5"])
    ({'10': 10.0}, {'0': 0.0, 'impulsive:-2.5': -2.5})
    """
    if isinstance(snr_db, str):
        snr_db = [item.strip() for item in snr_db.strip("[]()").split(",") if item.strip()]
    found = {}
    for typed in snr_db if isinstance(snr_db, Iterable) else [snr_db]:
        kind, number = kind_and_level(str(typed))
        if kind:
            require("noise", kind, get_args(Kind))
        try:
            value = float(number)
        except ValueError:
            value = math.nan
        if not -100 <= value <= 200:
            raise FaultclError(f"An SNR is a number of dB from -100 to 200, not {typed!r}.")
        found[str(typed)] = value
    return found


def result_entry(settings: Settings, snr_db: Ratios, origin: str | None = None) -> Path:
    """Where the cache keeps this result, for the data and the code as they are now."""
    values = settings.model_dump(mode="json", exclude={"profile"})
    return cache.entry("results", origin or cache.origin(settings), values, ratios(snr_db))


def cached_result(settings: Settings, entry: Path) -> Result | None:
    """The result at its `result_entry`, if the cache has it."""
    found = cache.read(entry)
    return Result(**found[0], settings=settings) if found else None


def keep_result(result: Result, entry: Path) -> None:
    """Put a result at the `result_entry` taken before its run, unless that has changed since."""
    if entry == result_entry(result.settings, result.noisy_accuracy):
        cache.write(entry, result.model_dump(mode="json", exclude={"settings"}), {})


def _stream(settings: Settings, origin: str | None) -> tuple[Stream, str | None]:
    """The stream, and its origin: none, if the files changed while they were being read."""
    stream = make_stream(settings)
    return stream, origin if origin and origin == cache.origin(settings) else None


def run(
    settings: Settings, snr_db: Ratios = (), use_cache: bool = True, progress: bool = False
) -> Result:
    """Train and evaluate, or read the result from the cache."""
    levels = ratios(snr_db)
    origin = cache.origin(settings) if use_cache else None
    if origin and (result := cached_result(settings, result_entry(settings, levels, origin))):
        return result
    from threadpoolctl import threadpool_limits
    from tqdm import tqdm

    from faultcl_lib.experiments.evaluation import evaluate
    from faultcl_lib.experiments.training import train

    try:
        stream, origin = _stream(settings, origin)
        stages = train(settings, stream, origin)
        shown = tqdm(stages, settings.method, len(stream.tasks), unit="task", disable=not progress)
        with threadpool_limits(settings.threads, "blas"):
            result = Result(**evaluate(settings, stream, shown, levels), settings=settings)
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        sizes = [f"{name}={value}" for name, value in settings if name in _SIZES and value]
        raise FaultclError(
            f"There is not enough memory. Lower one of {', '.join(sizes)}."
        ) from None
    if origin:
        keep_result(result, result_entry(settings, levels, origin))
    return result


def _remembered_settings(method: Method, dataset: Any, changes: dict[str, Any]) -> Settings:
    """`make_settings`, through the cache where all is built in and given as text or numbers.

    Making them imports the learner and PyTorch, which a cached result should not wait for.
    """
    names_only = method in list(METHODS) and isinstance(dataset, str) and dataset in DATASETS
    plain = all(isinstance(v, str | int | float) and ":" not in str(v) for v in changes.values())
    if not names_only or not plain:
        return make_settings(method, dataset, **changes)
    machine = [platform.node(), os.cpu_count(), present_device()]
    entry = cache.entry("results", method, dataset, changes, machine, cache.code_digest())
    if found := cache.read(entry):
        return Settings(**found[0])
    settings = make_settings(method, dataset, **changes)
    cache.write(entry, settings.model_dump(mode="json"), {})
    return settings


def experiment(
    method: Method,
    dataset: Any,
    *,
    snr_db: Ratios = (),
    use_cache: bool = True,
    progress: bool = False,
    **settings: Any,
) -> Result:
    """Run ``method`` on ``dataset``, also under noise at each of ``snr_db``.

    ``method`` is a name, ``module:attribute`` or a `Learner` class. ``dataset`` is a name, a
    path or a list of recordings.

    >>> experiment("spectral", "simulated", profile="tiny", phases=2).tasks[0].count(",")
    1
    """
    levels = ratios(snr_db)
    for name in NOISE_SETTINGS:
        if name in settings and not levels:
            raise FaultclError(f"The setting {name} would have no effect without --snr or snr_db.")
    if use_cache:
        return run(_remembered_settings(method, dataset, settings), levels, True, progress)
    return run(make_settings(method, dataset, **settings), levels, False, progress)


def snapshots(settings: Settings) -> list[Learner]:
    """A copy of the learner after each task, from the cache where it has been trained before."""
    from faultcl_lib.experiments.training import train

    stream, origin = _stream(settings, cache.origin(settings))
    return [copy.deepcopy(learner) for learner, _ in train(settings, stream, origin)]
