import json
import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pandas as pd
import pytest
from distributed import Client

from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments import sweeps
from faultcl_lib.experiments.ledger.published import published_runs
from faultcl_lib.experiments.plan import read_plan
from faultcl_lib.experiments.run import run
from faultcl_lib.experiments.settings import Settings
from faultcl_lib.experiments.sweep_files import given_and_used
from faultcl_lib.storage import book_sources

pytestmark = pytest.mark.usefixtures("fresh_cache")
SETTINGS = '[settings]\nmethod = "spectral"\ndataset = "simulated"\nprofile = "tiny"\n'


@pytest.fixture
def plan(tmp_path):
    def write(top="", bottom=""):
        (tmp_path / "study.toml").write_text(f"{top}\n{SETTINGS}{bottom}")
        return tmp_path / "study.toml"

    return write


def test_a_failed_run_spares_the_others(plan, cli, tmp_path):
    file = plan("seeds = [0, 1]\nsnr_db = [5]", "[grid]\nphases = [99, 2]")
    done = cli("sweep", file, "--jobs", 2)
    assert done.exit_code == 1
    assert "Estimate:" in done.stderr
    assert "2 runs failed" in done.stderr
    table = pd.read_csv(tmp_path / "study.csv")
    assert table["error"].notna().tolist() == [True, True, False, False]
    assert table["accuracy_at_5_db"].notna().tolist() == [False, False, True, True]
    runs = json.loads((tmp_path / "study.json").read_text())["runs"]
    assert {"commit", "versions", "hardware", "data_checksum", "settings"} <= runs[1].keys()


def test_a_stopped_sweep_redoes_no_finished_run(plan, monkeypatch):
    seeds = []

    def stopping(settings, snr_db):
        seeds.append(settings.seed)
        if seeds == [0, 1, 2]:
            raise KeyboardInterrupt
        return run(settings, snr_db)

    monkeypatch.setattr(sweeps, "run", stopping)
    with pytest.raises(KeyboardInterrupt):
        sweeps.sweep(file := plan("seeds = [0, 1, 2, 3]"), jobs=1)
    assert len(sweeps.sweep(file, jobs=1)) == 4
    assert seeds == [0, 1, 2, 2, 3]


def test_random_search_is_repeatable_and_within_its_bounds(plan):
    search = (
        "[random]\nbatch_size = [10, 50]\nlearning_rate = {low = 1e-4, high = 1e-2, log = true}"
    )
    file = plan('draws = 20\nvariants = [{method = "mcil"}]', search)
    jobs = read_plan(file)
    assert jobs == read_plan(file)
    assert {job.settings.batch_size for job in jobs} == {10, 50}
    rates = sorted(job.settings.learning_rate for job in jobs)
    assert 1e-4 <= rates[0] < 5e-4 < 2e-3 < rates[-1] <= 1e-2


@pytest.mark.parametrize(
    ("top", "bottom", "reason"),
    [
        ("seds = [1]", "", "Did you mean 'seeds'"),
        ("", "[grid]\nphase = [1]", "Did you mean 'phases'"),
        ("", "[grid]\nepochs = []", "0 runs"),
        ("draws = 99999", "", "99999 runs"),
        ("", "seed = 3", "List the seeds"),
        ("[", "", "study.toml"),
    ],
)
def test_a_bad_file_is_refused(plan, top, bottom, reason):
    with pytest.raises(FaultclError, match=reason):
        read_plan(plan(top, bottom))


def test_a_cluster_gives_the_local_results_and_survives_losing_a_worker(plan, tmp_path):
    file = plan('seeds = [0, 1, 2]\nvariants = [{method = "mcil", phases = 2}, {}]')
    address = tmp_path / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(name, *words):
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *common, "--scheduler-file", address],
                env=os.environ | {"FAULTCL_CACHE": str(tmp_path / name)},
                stderr=subprocess.DEVNULL,
            )
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        start("scheduler", "scheduler", "--port", "0")
        doomed, _ = (start(name, "worker", "--no-nanny", "--nthreads", "2") for name in "ab")
        with Client(scheduler_file=address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
            scheduler = client.scheduler.address

        def kill_once_it_works():
            while doomed.poll() is None and not list((tmp_path / "a").rglob("*.lock")):
                time.sleep(0.01)
            doomed.kill()

        threading.Thread(target=kill_once_it_works, daemon=True).start()
        outcomes = sweeps.sweep(file, scheduler=scheduler)
        assert doomed.poll() is not None
    assert len(outcomes) == 6
    for outcome in outcomes:
        local = run(outcome.job.settings, use_cache=False)
        assert outcome.result.accuracy_matrix == local.accuracy_matrix
        assert outcome.result.losses == local.losses


@pytest.mark.parametrize(
    "file", sorted(book_sources().glob("book/sweeps/*.toml")), ids=lambda p: p.stem
)
def test_published_runs_are_those_of_the_committed_files(file):
    planned = [job.given for job in read_plan(file)]
    for published in published_runs(file.stem):
        assert given_and_used(published) in planned
        assert len(published["commit"]) == 40


@pytest.mark.parametrize("number", range(3))
def test_the_code_has_not_drifted_from_the_published_runs(number):
    published = published_runs("drift")[number]
    again = run(Settings(**published["settings"]))
    assert again.mean_accuracy == pytest.approx(published["mean_accuracy"], abs=3)
    assert again.memory_bytes == published["memory_bytes"]
    for ours, theirs in zip(again.losses, published["losses"], strict=True):
        assert ours == pytest.approx(theirs, rel=0.002)
