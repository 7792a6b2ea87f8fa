"""Workers that are killed, and a sweep that is."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import psutil
import pytest

from faultcl_lib.experiments.results_file import read_runs
from faultcl_lib.experiments.workers import Processes

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals")


def test_a_killed_worker_costs_one_more_try_and_spares_the_other_runs(tmp_path):
    def call(number):
        with (tmp_path / str(number)).open("a") as tries:
            tries.write("x")
            first = tries.tell() == 1
        if number == 1 or (number == 2 and first):
            os._exit(9)
        return number

    with closing(Processes(2, threads=1)) as workers:
        answers = dict(workers.answers((n, partial(call, n)) for n in range(5)))
    assert "killed each time" in str(answers.pop(1))
    assert answers == {0: 0, 2: 2, 3: 3, 4: 4}
    assert [(tmp_path / str(n)).read_text() for n in range(5)] == ["x", "xx", "xx", "x", "x"]


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_sweep_that_is_killed_leaves_its_results_and_no_process(tmp_path, fresh_cache, name):
    settings = '[settings]\nmethod = "spectral"\ndataset = "simulated"\nprofile = "tiny"'
    (file := tmp_path / "study.toml").write_text(f"seeds = {list(range(200))}\n{settings}")
    command = [sys.executable, "-m", "faultcl_lib", "sweep", file, "--jobs", "2"]
    with (tmp_path / "log").open("w") as log:
        sweep = subprocess.Popen(command, stderr=log)
    try:
        while sweep.poll() is None and not (tmp_path / "study.csv").exists():
            time.sleep(0.05)
        children = psutil.Process(sweep.pid).children(recursive=True)
        sweep.send_signal(getattr(signal, name))
        assert sweep.wait(60) in (128 + signal.SIGTERM, -signal.SIGKILL)
    finally:
        sweep.kill()

    def alive(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 60
    while any(map(alive, children)) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert len(children) >= 2 and not any(map(alive, children))
    assert read_runs(tmp_path / "study.json")
    assert "Traceback" not in (tmp_path / "log").read_text()
