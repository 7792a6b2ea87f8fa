"""Time columns: telling them from signals, and the rate that they give."""

import re
from dataclasses import replace

import numpy as np

from faultcl_lib.data.files.rates import LOWEST_INFERRED_HZ, SECONDS, Rate, Trust, rounded

_TIME = re.compile(
    r".*(time|timestamps?)|zeit.*|temps|tiempo|tempo|czas|时间|時間|elapsed|epoch|ticks?|ts?"
)
_UNITS = SECONDS | {"min": 60.0, "minutes": 60.0}
_SAMPLE = 100_000  # points enough to judge a clock by


def _words(name: str) -> list[str]:
    """The words of a name's last part: ``run.timeMs`` has time and ms."""
    last = name if "(" in name else name.rsplit(".", 1)[-1]
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", last).casefold())


def rises(values: np.ndarray) -> bool:
    """Whether values climb as a clock or a counter does, which may start again now and then."""
    later, earlier = values[1:], values[:-1]
    return bool(np.count_nonzero(later > earlier) > 20 * np.count_nonzero(later < earlier))


def may_be_time(name: str) -> bool:
    """True for ``time_us`` and ``millis``, but also for ``DE_time``: the values must rise too."""
    words = _words(name)
    if re.search(rf"[(\[]({'|'.join(_UNITS)})[)\]]$", name.casefold()):
        return True
    return any(map(_TIME.fullmatch, words)) or (bool(words) and set(words) <= _UNITS.keys())


def is_surely_time(name: str) -> bool:
    """True for ``Time (s)``, whatever its values. ``T`` may be a temperature."""
    words = [word for word in _words(name) if word not in _UNITS]
    return words in (["time"], ["timestamp"], ["datetime"], ["date", "time"])


def _unit(name: str, first: float) -> tuple[float, Trust]:
    """Seconds in one count of the clock: by its name, else by the size of a date, else one."""
    if named := [word for word in _words(name) if word in _UNITS]:
        return _UNITS[named[-1]], Trust.STATED
    since_1970 = [unit for unit in (1e-3, 1e-6, 1e-9) if 1e9 < first * unit < 4e9]
    return since_1970[0] if since_1970 else 1.0, Trust.INFERRED


def _wander(rows: np.ndarray, times: np.ndarray) -> float:
    """How far the times stray from the straight line between the first and the last."""
    line = np.interp(rows, rows[[0, -1]], times[[0, -1]])
    return float(np.abs(times - line).max())


def _breaks(rows: np.ndarray, steps: np.ndarray, usual: float, unit: float | None) -> list[str]:
    """In words, the steps that are too long or run backwards."""
    notes, gaps = [], steps > 0
    if gaps.any():
        lost = (steps[gaps] - usual).sum()
        amount = f"{lost * unit:.3g} s" if unit else f"about {lost / usual:.0f} samples"
        where = f"in {gaps.sum()} gaps, the first" if gaps.sum() > 1 else "in a gap"
        notes.append(f"samples were lost: {amount} {where} after sample {rows[gaps][0]}")
    if not gaps.all():
        notes.append(f"its clock starts again after sample {rows[~gaps][0]}")
    return notes


def clock_rate(name: str, times: np.ndarray) -> Rate:
    """The rate of a clock that may be coarse, may jitter, and may have gaps or start again."""
    source = f"the time column {name!r}"
    if not (finite := np.isfinite(times)).all():
        return Rate(None, f"{source} has no value at sample {finite.argmin() + 1}")
    times = times.astype(float, copy=False)
    unit, trust = _unit(name, times[0])

    # A coarse clock shows one time for many samples. Only the moments when it ticks are exact.
    ticked = times[1:] != times[:-1]
    ticks = None if ticked.all() else np.flatnonzero(ticked) + 1
    if ticks is not None:
        times = times[ticks]
    if len(times) < 2:
        return Rate(None, f"{source} is too short or too coarse")
    steps = np.diff(times)
    picks = np.linspace(0, len(steps), min(len(times), _SAMPLE)).astype(int)
    rows = picks if ticks is None else ticks[picks]
    count, span, wander = rows[-1] - rows[0], times[-1] - times[0], _wander(rows, times[picks])

    usual, long = np.quantile(steps[picks[:-1]], [0.5, 0.95], method="lower")
    if not usual > 0:
        return Rate(None, f"{source} does not run forwards")
    jitter = 3 * (long - usual)
    odd = np.flatnonzero((steps < -jitter) | (steps > 1.8 * usual + jitter))
    # Rounding makes many steps uneven, but never takes the clock a whole step off its line.
    only_rounded = len(odd) > len(steps) / 200 + 5 and wander < 1.01 * long
    notes: list[str] = []
    if len(odd) and not only_rounded:
        if len(odd) > 5 and np.abs(steps[odd]).sum() > 0.1 * abs(span):
            doubt = f"{source} is not evenly spaced: samples came in bursts, or many were lost"
            return Rate(None, doubt, notes=(doubt,))
        after = odd + 1 if ticks is None else ticks[odd + 1]
        unit_known = trust == Trust.STATED or usual * unit < 1 / LOWEST_INFERRED_HZ
        notes = _breaks(after, steps[odd], usual, unit if unit_known else None)
        # Measure the clock again without its breaks.
        count -= len(odd) if ticks is None else (ticks[odd + 1] - ticks[odd]).sum()
        span -= steps[odd].sum()
        steps[odd] = span / (len(steps) - len(odd))
        elapsed = np.cumsum(steps, out=steps)
        wander = _wander(rows[1:], elapsed[picks[1:] - 1])
    if long > 1.9 * usual and wander > 3 * long:
        notes.append(f"{source} is uneven, and samples may have been lost")
        trust = Trust.INFERRED

    error = 3 * wander / span + (0 if ticks is None else 1 / count) + 1e-7
    if not 0 < error < 0.15:
        doubt = f"{source} is not evenly spaced"
        return Rate(None, doubt, notes=(*notes, doubt))
    hz = rounded(count / (span * unit), min(error, 0.005))
    return Rate(hz, source, trust, slack=float(error), notes=tuple(notes))


def ramp_rate(name: str, values: np.ndarray) -> Rate | None:
    """The rate of a nameless rising column, if it passes for time."""
    rate = clock_rate(name, values)
    if rate.hz is None or rate.hz <= 1:  # a counter, or a slow drift
        return None
    return replace(rate, source=f"the rising column {name!r}", trust=Trust.HINT)
