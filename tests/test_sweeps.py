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

from faultcl_lib import Recording, simulate
from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments import sweeps
from faultcl_lib.experiments.ledger.published import published_runs
from faultcl_lib.experiments.plan import read_plan
from faultcl_lib.experiments.results_file import read_runs
from faultcl_lib.experiments.run import run
from faultcl_lib.experiments.settings import Settings
from faultcl_lib.experiments.sweep_files import given_and_used
from faultcl_lib.learners.outside import resolve
from faultcl_lib.storage import book_sources

pytestmark = pytest.mark.usefixtures("fresh_cache")
SETTINGS = '[settings]\nmethod = "spectral"\ndataset = "simulated"\nprofile = "tiny"\n'


@pytest.fixture
def plan(tmp_path):
    def write(top="", bottom=""):
        (tmp_path / "study.toml").write_text(f"{top}\n{SETTINGS}{bottom}")
        return tmp_path / "study.toml"

    return write


MYLAB = """
import numpy as np
import torch
from faultcl_lib import Learner
from myhelpers import bands

class Mine(Learner):
    class Settings(Learner.Settings):
        bins: int = 64
        "Bands of the spectrum."

    def learn_task(self, windows):
        x, labels = bands(windows.array(), self.settings.bins), np.array(windows.labels)
        self.means = getattr(self, "means", {})
        self.means |= {label: x[labels == label].mean(0) for label in set(labels)}

    def score(self, windows):
        x = bands(windows.array(), self.settings.bins)
        return np.stack([-((x - self.means[label]) ** 2).sum(1) for label in self.labels], 1)

class Net(torch.nn.Module):
    def __init__(self, width=8):
        super().__init__()
        self.layer = torch.nn.Linear(1024, width)

    def forward(self, x):
        return self.layer(x)
"""
MYHELPERS = """
import numpy as np

def bands(x, count):
    return np.log(abs(np.fft.rfft(x))[:, 1:].reshape(len(x), count, -1).mean(2))
"""


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """A working folder with the user's two modules."""
    (folder := tmp_path / "lab").mkdir()
    (folder / "mylab.py").write_text(MYLAB)
    (folder / "myhelpers.py").write_text(MYHELPERS)
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield folder
    del sys.modules["mylab"], sys.modules["myhelpers"]


@pytest.fixture
def own_study(lab):
    """The user's learner, two networks of one name, and arrays. No worker can import the module."""
    mine, net = resolve("mylab:Mine"), resolve("mylab:Net")
    for module in lab.glob("*.py"):
        module.unlink()
    recordings = [
        Recording(name, simulate(name, seconds=2).signal, 12000, name)
        for name in ("healthy", "inner", "outer")
    ]
    networks = [{"method": "finetune", "network": n} for n in (lambda: net(4), lambda: net(16))]
    return {
        "settings": {"dataset": recordings, "profile": "tiny", "window": 1024},
        "variants": [{"method": mine, "bins": 32}, *networks],
    }


def test_a_mapping_with_the_users_own_objects(own_study, lab, capsys):
    first = sweeps.sweep(own_study, jobs=2)
    assert [outcome.error for outcome in first] == [""] * 3
    assert first[0].result.mean_accuracy > 90
    assert first[1].result.memory_bytes < first[2].result.memory_bytes
    assert not list(lab.glob("*.*"))
    for _ in range(2):
        again = sweeps.sweep(own_study, out="tables", name="own")
        assert "3 of them cached" in capsys.readouterr().err
        assert [o.row() for o in again] == [o.row() for o in first]
        table = pd.read_csv(lab / "tables" / "own.csv")
        assert table["method"].tolist() == ["mylab:Mine", "finetune", "finetune"]
        assert table["memory_bytes"].tolist() == [o.result.memory_bytes for o in first]


def test_a_sweep_file_names_the_users_own_objects(lab, plan, cli, tmp_path):
    own = '{method = "mylab:Mine", bins = 16}, {method = "finetune", network = "mylab:Net"}'
    assert "2 runs are in" in cli("sweep", plan(f"variants = [{own}]"), "--jobs", 1).stdout
    assert read_runs(tmp_path / "study.json")[0]["settings"]["bins"] == 16


def test_a_run_on_recordings_that_changed_meanwhile_is_not_recorded(plant, record, monkeypatch):
    def adding_a_label(settings, snr_db):
        record("plant/ball/a.wav", "ball")
        return run(settings, snr_db)

    monkeypatch.setattr(sweeps, "run", adding_a_label)
    settings = {"method": "spectral", "dataset": plant, "profile": "tiny"}
    assert "recordings changed" in sweeps.sweep({"settings": settings}, jobs=1)[0].error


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


def test_a_cluster_gives_the_local_results_and_survives_losing_a_worker(plan, tmp_path, own_study):
    file = plan('seeds = [0, 1, 2]\nvariants = [{method = "mcil", phases = 2}, {}]')
    address = tmp_path / "scheduler.json"
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(name, *words):
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *words, *common, "--scheduler-file", address],
                env=os.environ | {"FAULTCL_CACHE": str(tmp_path / name)},
                cwd=tmp_path,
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
        outcomes += sweeps.sweep(own_study, scheduler=scheduler)
    assert [outcome.error for outcome in outcomes] == [""] * 9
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
