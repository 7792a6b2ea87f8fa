"""A sweep file: which runs to make."""

import itertools
import math
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.run import ratios
from faultcl_lib.experiments.settings import Settings, make_settings, validated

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
    snr_db: list[int | float] = []
    settings: dict[str, Any] = {}
    variants: list[dict[str, Any]] = Field([{}], min_length=1)
    grid: dict[str, list[Any]] = {}
    draws: int = Field(1, ge=1)
    random: dict[str, list[Any] | Interval] = {}

    def jobs(self, folder: Path) -> list[Job]:
        """Every run, checked. Paths of datasets are relative to ``folder``."""
        points_count = math.prod(map(len, self.grid.values()))
        count = len(self.seeds) * len(self.variants) * points_count * self.draws
        if not 0 < count <= MOST_RUNS or [] in self.random.values():
            raise FaultclError(
                f"A sweep has 1 to {MOST_RUNS} runs and no empty list: {count} runs."
            )
        if any("seed" in part for part in (self.settings, self.grid, self.random, *self.variants)):
            raise FaultclError("List the seeds at the top of the file: seeds = [0, 1, 2].")
        rng = np.random.default_rng(0)
        draws = [
            {
                name: among.draw(rng)
                if isinstance(among, Interval)
                else among[rng.integers(len(among))]
                for name, among in self.random.items()
            }
            for _ in range(self.draws)
        ]
        points = [
            dict(zip(self.grid, p, strict=True)) for p in itertools.product(*self.grid.values())
        ]
        jobs = {}  # a variant that overrides the grid is run once
        # Seeds vary fastest: runs side by side then do not wait for each other's first task.
        for variant, point, draw, seed in itertools.product(
            self.variants, points, draws, self.seeds
        ):
            given = self.settings | point | draw | variant | {"seed": seed}
            name = str(given.pop("name", ""))
            if not {"method", "dataset"} <= given.keys():
                raise FaultclError(
                    "Each run needs a method and a dataset, such as under [settings]."
                )
            paths = {
                key: str(folder / str(given[key]))
                for key in ("dataset", "test_dataset")
                if key in given and (folder / str(given[key])).exists()
            }
            settings = make_settings(**given | paths)
            job = Job(name, given, settings, tuple(ratios(self.snr_db)))
            jobs[name, settings.model_dump_json()] = job
        return list(jobs.values())


def read_plan(path: Path) -> list[Job]:
    """The runs of a sweep file."""
    try:
        return validated(Plan, tomllib.loads(path.read_text("utf-8-sig"))).jobs(path.parent)
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, FaultclError) as error:
        raise FaultclError(f"{path}: {error}") from None
