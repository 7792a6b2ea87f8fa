"""Where a sweep's runs are made: in this process, in others on this machine, or on a cluster.

Each kind of workers has a ``count`` of runs that go at once, and gives the answers to numbered
calls as they finish. A call that could not be made, as when its worker dies again and again, is
answered with an exception.
"""

import itertools
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import contextmanager
from typing import Any

import joblib
from joblib.externals.loky import ProcessPoolExecutor
from tqdm import tqdm

from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.packing import packed

Calls = Iterable[tuple[int, Callable[[], Any]]]
Answers = Iterator[tuple[int, Any]]
_TRIES = 2
_THREAD_LIMITS = ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")


def _answer(future: Future, death: type[Exception]) -> Any:
    if isinstance(future.exception(), death):
        return FaultclError("Its worker was killed each time, most likely for lack of memory.")
    return future.exception() or future.result()


class Workers:
    """This process alone, which is the easiest to debug."""

    count = 1

    def answers(self, calls: Calls) -> Answers:
        for number, call in calls:
            yield number, call()

    def close(self) -> None:
        """Stop whatever still runs."""


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it, even if it is killed outright."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a kill would leave behind
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()


class Processes(Workers):
    """Each process is a pool of its own, since a pool ends with the death of any member."""

    def __init__(self, count: int, threads: int) -> None:
        self.count = count
        self._limits = {f"{name}_THREADS": str(threads) for name in _THREAD_LIMITS}
        self._pools: list[ProcessPoolExecutor] = []

    def _new_pool(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, initializer=_serve, initargs=[os.getpid()], env=self._limits)

    def answers(self, calls: Calls) -> Answers:
        calls = iter(calls)
        running: dict[Future, tuple[int, int, Callable[[], Any], int]] = {}

        def start(slot: int, number: int, call: Callable[[], Any], tries: int = 1) -> None:
            try:
                future = self._pools[slot].submit(packed(call))
            except BrokenExecutor:
                self._pools[slot] = self._new_pool()
                future = self._pools[slot].submit(packed(call))
            running[future] = slot, number, call, tries

        for slot, (number, call) in enumerate(itertools.islice(calls, self.count)):
            self._pools.append(self._new_pool())
            start(slot, number, call)
        while running:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                slot, number, call, tries = running.pop(future)
                if isinstance(future.exception(), BrokenExecutor) and tries < _TRIES:
                    start(slot, number, call, tries + 1)
                    continue
                if following := next(calls, None):
                    start(slot, *following)
                yield number, _answer(future, BrokenExecutor)

    def close(self) -> None:
        for pool in self._pools:
            pool.shutdown(kill_workers=True)


class Cluster(Workers):
    """A Dask cluster, whose scheduler gives a dead worker's call to another."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client

            self._client = Client(address, timeout=10, set_as_default=False)
        except ImportError:
            raise FaultclError('--scheduler needs Dask: pip install "dask[distributed]"') from None
        except (OSError, ValueError) as error:
            raise FaultclError(f"No Dask scheduler answers at {address}: {error}") from None
        self.count = max(1, len(self._client.nthreads()))

    def answers(self, calls: Calls) -> Answers:
        from distributed import KilledWorker

        calls, executor = iter(calls), self._client.get_executor(pure=False)
        running: dict[Future, int] = {}
        while True:
            if self._client.status != "running":
                raise FaultclError("The Dask scheduler is gone. Run the sweep again to continue.")
            # Only a few calls wait at a time, as each may hold recordings. Workers come and go.
            room = 2 * max(1, sum(self._client.nthreads().values())) - len(running)
            for number, call in itertools.islice(calls, max(0, room)):
                running[executor.submit(packed(call))] = number
            if not running:
                return
            for future in wait(running, timeout=5, return_when=FIRST_COMPLETED).done:
                if not future.cancelled():
                    yield running.pop(future), _answer(future, KilledWorker)

    def close(self) -> None:
        self._client.close()


def start_workers(jobs: int | None, scheduler: str | None, threads: int) -> Workers:
    """A cluster's workers, or ``jobs`` here: by default, one for each ``threads`` cores."""
    if scheduler:
        return Cluster(scheduler)
    count = joblib.effective_n_jobs(jobs) if jobs else max(1, joblib.cpu_count() // threads)
    return Processes(count, threads) if count > 1 else Workers()


@contextmanager
def orderly_termination() -> Iterator[None]:
    """Make SIGTERM, as from a batch system, unwind the program as Ctrl-C does."""

    def leave(number: int, _frame: object) -> None:
        raise SystemExit(128 + number)

    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, leave)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
