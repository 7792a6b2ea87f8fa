"""Timing alternatives in turn, so that a change in the machine's load hits all of them."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import Any

import psutil

Row = dict[str, Any]
FAULTCL = [sys.executable, "-m", "faultcl_lib"]


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def processor_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def interleaved(*works: Callable[[], object], rounds: int) -> list[float]:
    """The median seconds of each, after one round to warm up."""
    times = [[seconds(work) for work in works] for _ in range(rounds + 1)]
    return [median(column) for column in zip(*times[1:], strict=True)]


def ratio_row(what: str, theirs: float, ours: float, target: float) -> Row:
    return {
        "What": what,
        "Baseline (s)": f"{theirs:.3g}",
        "Ours (s)": f"{ours:.3g}",
        "Ratio": theirs / ours,
        "Target": f"{target:g}",
        "Met": "yes" if theirs / ours >= target else "no",
    }


def limit_row(what: str, value: float, limit: float) -> Row:
    met = "yes" if value <= limit else "no"
    return {"What": what, "Measured": value, "At most": f"{limit:g}", "Met": met}


def command(*words: object, **environment: str) -> tuple[float, float]:
    """Seconds and peak megabytes of a faultcl command, in a new process."""
    began = time.perf_counter()
    process = subprocess.Popen(
        [*FAULTCL, *map(str, words)],
        env=os.environ | environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    peak = 0
    while process.poll() is None:
        peak = max(peak, _resident(process.pid))
        time.sleep(min(0.5, 0.005 + (time.perf_counter() - began) / 100))
    if process.returncode:
        raise RuntimeError(f"faultcl {words} failed")
    return time.perf_counter() - began, peak / 1e6


def _resident(pid: int) -> int:
    """Resident bytes of a process and all its descendants."""
    try:
        parent = psutil.Process(pid)
        return sum(each.memory_info().rss for each in (parent, *parent.children(recursive=True)))
    except psutil.NoSuchProcess:
        return 0
