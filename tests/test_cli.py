import json
import re
import shutil
import subprocess
import sys
from importlib.metadata import version

import pytest

from faultcl_lib.storage import PACKAGE, book_sources

TINY = ["experiment", "--method", "spectral", "--dataset", "simulated", "--profile", "tiny"]


def test_json_is_one_value_with_the_promised_fields(cli):
    result = json.loads(
        cli(*TINY, "--json", "--snr", "5", "--snr", "-2.50", "--set", "phases=2").stdout
    )
    assert result["data"] == "simulated"
    assert result["settings"]["phases"] == 2
    assert list(result["noisy_accuracy"]) == ["5", "-2.50"]
    assert len(result["accuracy_matrix"]) == 3
    assert {"mean_accuracy", "bwt", "train_seconds", "train_steps", "memory_bytes"} <= result.keys()


def test_a_folder_is_a_dataset(cli, plant):
    assert "(real data)" in cli(*TINY, "--dataset", plant).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([*TINY, "--method", "mcl"], "Did you mean 'mcil'"),
        ([*TINY, "--dataset", "crwu"], "Did you mean 'cwru'"),
        ([*TINY, "--split", "block"], "Did you mean 'blocked'"),
        ([*TINY, "--method", "mcil", "--set", "epoch=3"], "Did you mean 'epochs'"),
        ([*TINY, "--method", "mcil", "--set", "epochs=0"], "greater than or equal to 1"),
        ([*TINY, "--set", "epochs"], "not NAME=VALUE"),
        ([*TINY, "--snr", "loud"], "not 'loud'"),
        ([*TINY, "--method", "finetune", "--set", "classifier=ncc"], "not one of finetune's"),
        ([*TINY, "--method", "finetune", "--set", "device=cuda:99"], "no such CUDA device"),
        ([*TINY, "--method", "nolab:Mine"], "Cannot find nolab:Mine"),
        ([*TINY, "--method", "json:loads"], "subclass of Learner"),
        (["run", "05_mcli"], "Did you mean '05_mcil'"),
        (["run", "5", "-p", "exemplar", "1"], "Did you mean 'exemplars'"),
        (["run", "mcil", "-p", "exemplars", "few"], "valid integer"),
        (["run", "mcil", "-p", "dataset", "crwu"], "Did you mean 'cwru'"),
        (["run", "noise", "-p", "snr_db", "5,x"], "not 'x'"),
        (["book", "--data", "rael"], "Did you mean 'real'"),
        (["book", "--profile", "quik"], "Did you mean 'quick'"),
        (["sweep", "missing.toml"], "missing.toml"),
        (["diagnose", "missing.faultcl", "a.wav"], "no model file"),
    ],
)
def test_a_mistake_ends_with_its_cause(cli, words, message):
    done = cli(*words)
    assert done.exit_code
    assert message in done.stderr
    assert not done.stdout


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "faultcl_lib", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "diagnose" in done.stdout
    assert "numpy" not in done.stderr


def test_the_contributors_guide_adds_a_dataset_in_one_file(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "faultcl_lib")
    guide = (book_sources() / "book/contributing.md").read_text("utf-8")
    for path, code in re.findall(r"Save this as `(.*?)`.*?```python\n(.*?)```", guide, re.S):
        (tmp_path / path).write_text(code)
    words = "-m faultcl_lib experiment --method spectral --dataset two_bearings --json"
    result = json.loads(subprocess.check_output([sys.executable, *words.split()], cwd=tmp_path))
    assert result["data"] == "simulated"
    assert result["mean_accuracy"] > 90


def test_a_cached_experiment_does_not_wait_for_torch(fresh_cache):
    words = "-X importtime -m faultcl_lib experiment --method mcil --dataset simulated"
    command = [sys.executable, *words.split(), "--profile", "tiny", "--set", "phases=1"]
    first, second = (subprocess.run(command, capture_output=True, text=True) for _ in "12")
    assert "Mean accuracy" in first.stdout
    assert first.stdout == second.stdout
    if version("torch").endswith("+cpu"):  # any other build is asked whether it has a card
        assert "torch" not in second.stderr
