"""Timing a function, or a command in a process of its own."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import psutil

Row = dict[str, Any]
FAULTCL = [sys.executable, "-m", "faultcl_lib"]


def processor_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def figure(what: str, value: float) -> Row:
    return {"What": what, "Measured": value}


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
