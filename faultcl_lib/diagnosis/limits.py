"""How far each band of a sound machine may stray, from the spread of what was learned."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from faultcl_lib.features.levels import BANDS, COLUMNS, Levels

DEVIATIONS = 5.0
LEAST_RISE_DB = 1.5  # however steady the machine has been, a smaller rise is no news
LEAST_FALL_DB = 6.0  # bearings run in and get quieter; half the vibration is something else
_WAY = 2.0  # times the chance scatter
_MOST_WAYS = 4
_ALIKE = 3.0  # a factor: a tone that moves along a resonance also changes in strength
_FEW_FRAMES = 5  # the scatter of so few frames could well be twice what they show
_STEADY_DB = 0.5  # the least that chance is taken to be, so that no steady tone outweighs the rest


@dataclass(frozen=True)
class Comparison:
    """Blocks beside the limits. Each array is (blocks, columns), in dB."""

    expected: np.ndarray
    """The levels of the sound machine, at the learned condition nearest to each block."""
    rise: np.ndarray
    upper: np.ndarray
    lower: np.ndarray
    """The largest rise and the largest fall that are still sound; both are positive."""

    def __getitem__(self, rows: slice) -> Self:
        return type(self)(self.expected[rows], self.rise[rows], self.upper[rows], self.lower[rows])

    @property
    def excess(self) -> np.ndarray:
        """How far each level lies beyond its limits: negative within them."""
        return np.maximum(self.rise - self.upper, -self.rise - self.lower)


class Limits:
    """The levels of one sound label.

    A machine that was learned at several speeds or loads has no single normal level. Its bands
    move together, along a few *ways*. A block may lie anywhere along those, as far as the learned
    blocks went. What is left over is the spread that sets the limits.
    """

    def __init__(self, learned: Levels, recordings: int) -> None:
        # Columns that were never measured (NaN) get no weight and no limit.
        self._measured = np.isfinite(learned.db).all(axis=0)
        db = np.where(self._measured, learned.db, 0).astype(float)
        self._scatter = np.average(learned.scatter, axis=0, weights=learned.frames)
        self._scatter *= (1 + _FEW_FRAMES / learned.frames.sum()) ** 2
        chance = self._scatter * np.mean(1 / learned.frames)
        self._scale = np.sqrt(chance + _STEADY_DB**2)
        self._centre = db.mean(axis=0)

        scaled = (db - self._centre) / self._scale
        variances, ways = np.linalg.eigh(scaled.T @ scaled / len(db))
        self._ways = ways[:, variances > _WAY**2][:, -_MOST_WAYS:]  # (columns, ways)
        along = scaled @ self._ways
        self._reach = along.min(axis=0), along.max(axis=0)

        left_over = db - self._expected(db)
        self._seen = left_over.max(axis=0), -left_over.min(axis=0)
        # What varies from block to block beyond chance, and the doubt in the centre itself
        self._variance = np.maximum(left_over.var(axis=0) - chance, 0) + chance / len(db)
        # One recording says nothing about another day: its least rise is doubled.
        spare = max(1, recordings - self._ways.shape[1])
        self._least_rise = LEAST_RISE_DB * (1 + 1 / spare)

    def _expected(self, db: np.ndarray) -> np.ndarray:
        scaled = np.where(self._measured, db - self._centre, 0) / self._scale
        along = np.clip(scaled @ self._ways, *self._reach)
        return self._centre + along @ self._ways.T * self._scale

    def compare(self, blocks: Levels) -> Comparison:
        """Shorter blocks scatter more, and so get wider limits."""
        spread = DEVIATIONS * np.sqrt(self._variance + self._scatter / blocks.frames[:, None])
        highest, lowest = (1.1 * seen for seen in self._seen)  # what was taught is never an alarm
        upper = np.maximum(spread, np.maximum(highest, self._least_rise))
        lower = np.maximum(2 * spread, np.maximum(lowest, LEAST_FALL_DB))
        if not self._measured.all():  # such bands are estimates, which err on the high side
            lower[:, :BANDS] = np.inf
        upper[:, ~self._measured] = lower[:, ~self._measured] = np.inf
        expected = np.where(self._measured, self._expected(blocks.db), blocks.db)
        return Comparison(expected, _tones_put_back(blocks.db, expected) - expected, upper, lower)


def _tones_put_back(db: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """A slight change of speed can carry a tone over a band's edge, which is no news.

    Where one band has lost about as much power as its neighbour has gained, move that back.
    """
    power, usual = 10 ** (db.astype(float) / 10), 10 ** (expected / 10)
    for low in range(BANDS - 1):
        pair = power[:, low : low + 2]
        change = pair - usual[:, low : low + 2]
        gain, loss = change.max(axis=1), -change.min(axis=1)
        crossed = (gain < _ALIKE * loss) & (loss < _ALIKE * gain)
        shares = usual[:, low : low + 2] / usual[:, low : low + 2].sum(axis=1, keepdims=True)
        pair[crossed] = (shares * pair.sum(axis=1, keepdims=True))[crossed]
    return 10 * np.log10(power)


def compare_with_itself(blocks: Levels) -> Comparison:
    """For a machine that was never learned: whether a recording at least stays as it mostly is."""
    expected = np.broadcast_to(np.median(blocks.db, axis=0), blocks.db.shape)
    chance = np.sqrt(np.median(blocks.scatter, axis=0) / blocks.frames[:, None])
    margin = np.maximum(2 * DEVIATIONS * chance, np.full(COLUMNS, LEAST_FALL_DB))
    return Comparison(expected, blocks.db - expected, margin, margin)


def closest(comparisons: list[Comparison]) -> Comparison:
    """For each block, the comparison in which it does best."""
    best = np.argmin([each.excess.max(axis=1) for each in comparisons], axis=0)
    parts = np.array([[c.expected, c.rise, c.upper, c.lower] for c in comparisons])
    return Comparison(*parts[best, :, np.arange(len(best))].swapaxes(0, 1))
