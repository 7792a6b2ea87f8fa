"""A sweep file: which runs to make."""

import itertools
import math
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from faultcl_lib.data.catalogue import relative_to
from faultcl_lib.errors import FaultclError, validated
from faultcl_lib.experiments.run import ratios
from faultcl_lib.experiments.settings import (
    NOISE_SETTINGS,
    Settings,
    make_settings,
    unused_settings,
)
from faultcl_lib.learners.outside import Supplied
from faultcl_lib.storage import digest

MOST_RUNS = 20_000


@dataclass(frozen=True)
class Job:
    """One run of a sweep. ``name`` is its variant's, and ``given`` what the file says of it."""

    name: str
    given: dict[str, Any]
    settings: Settings
    snr_db: tuple[str, ...]


class Interval(BaseModel):
    """Numbers to draw at random: whole ones if both ends are whole."""

    model_config = ConfigDict(extra="forbid")

    low: int | float
    high: int | float
    log: bool = False

    def draw(self, rng: np.random.Generator) -> float:
        if self.low > self.high or (self.log and self.low <= 0):
            raise FaultclError(f"Cannot draw from {self}.")
        ends = np.log([self.low, self.high]) if self.log else (self.low, self.high)
        value = math.exp(rng.uniform(*ends)) if self.log else float(rng.uniform(*ends))
        return round(value) if isinstance(self.low + self.high, int) else float(f"{value:.3g}")


class Plan(BaseModel):
    """Each variant is run at each point of the grid, with each random draw and each seed."""

    model_config = ConfigDict(extra="forbid")

    seeds: list[int] = Field([0], min_length=1)
    snr_db: Any = ()
    settings: dict[str, Any] = {}
    variants: list[dict[str, Any]] = Field([{}], min_length=1)
    grid: dict[str, list[Any]] = {}
    draws: int = Field(1, ge=1)
    random: dict[str, list[Any] | Interval] = {}

    def _combinations(self) -> Iterator[dict[str, Any]]:
        """What the file gives each run."""
        points_count = math.prod(map(len, self.grid.values()))
        count = len(self.seeds) * len(self.variants) * points_count * self.draws
        if not 0 < count <= MOST_RUNS or [] in self.random.values():
            raise FaultclError(
                f"A sweep has 1 to {MOST_RUNS} runs and no empty list: {count} runs."
            )
        if any("seed" in part for part in (self.settings, self.grid, self.random, *self.variants)):
            raise FaultclError("List the seeds at the top of the file: seeds = [0, 1, 2].")
        rng = np.random.default_rng(0)
        draws = []
        for _ in range(self.draws):
            draws.append({name: draw(among, rng) for name, among in self.random.items()})
        points = []
        for values in itertools.product(*self.grid.values()):
            points.append(dict(zip(self.grid, values, strict=True)))
        for variant, point, drawn in itertools.product(self.variants, points, draws):
            yield self.settings | point | drawn | variant

    def jobs(self, folder: Path) -> list[Job]:
        """Every run, checked. Paths of datasets are relative to ``folder``.

        A setting reaches the runs that use it, and one that no run uses is refused.
        """
        levels = tuple(ratios(self.snr_db))
        jobs = {}  # runs that differ only in settings that they do not use are made once
        used: set[str] = set()
        refusals: dict[str, str] = {}
        for given in self._combinations():
            name = str(given.pop("name", ""))
            if not {"method", "dataset"} <= given.keys():
                raise FaultclError(
                    "Each run needs a method and a dataset, such as under [settings]."
                )
            changes = dict(given)
            for key in changes.keys() & {"dataset", "test_dataset"}:
                changes[key] = relative_to(changes[key], folder)
            method, dataset = changes.pop("method"), changes.pop("dataset")
            unused = unused_settings(method, dataset, changes)
            for key in () if levels else changes.keys() & NOISE_SETTINGS:
                unused[key] = f"The setting {key} would have no effect without snr_db."
            refusals |= unused
            changes = {key: value for key, value in changes.items() if key not in unused}
            used.update(changes)
            # Seeds vary fastest: runs side by side then do not wait for each other's first task.
            for seed in self.seeds:
                settings = make_settings(method, dataset, **changes, seed=seed)
                stored = settings.model_dump(mode="json")
                said = {k: _as_text(v, stored[k]) for k, v in given.items() if k not in unused}
                key = digest([name, stored, _objects(settings)])
                jobs[key] = Job(name, said | {"seed": seed}, settings, levels)
        if refused := [message for key, message in refusals.items() if key not in used]:
            raise FaultclError("\n".join(refused))
        return list(jobs.values())


def draw(among: list[Any] | Interval, rng: np.random.Generator) -> Any:
    return among.draw(rng) if isinstance(among, Interval) else among[rng.integers(len(among))]


def _objects(settings: Settings) -> list[int]:
    """Tells apart two of the user's functions that have one name, as all lambdas do."""
    return [id(value.value) for _, value in settings if isinstance(value, Supplied)]


def _as_text(given: Any, stored: Any) -> Any:
    """A value as the user gave it if JSON can hold that, and otherwise as results store it."""
    items = given if isinstance(given, list) else [given]
    return given if all(type(item) in (str, int, float, bool) for item in items) else stored


def read_plan(plan: Path | Mapping[str, Any]) -> list[Job]:
    """The runs of a sweep file, or of a mapping with the same keys."""
    if isinstance(plan, Mapping):
        return validated(Plan, plan).jobs(Path())
    try:
        return validated(Plan, tomllib.loads(plan.read_text("utf-8-sig"))).jobs(plan.parent)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, FaultclError) as error:
        raise FaultclError(f"{plan}: {error}") from None
