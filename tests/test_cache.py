import shutil
import subprocess
import sys
from itertools import islice

import pytest

from faultcl_lib.data.streams import make_stream
from faultcl_lib.experiments import cache, evaluation
from faultcl_lib.experiments import run as runs
from faultcl_lib.experiments.run import experiment, result_entry
from faultcl_lib.experiments.settings import make_settings
from faultcl_lib.experiments.training import train
from faultcl_lib.learners import Learner
from faultcl_lib.storage import PACKAGE

pytestmark = pytest.mark.usefixtures("fresh_cache")
SMALL = {"profile": "tiny", "phases": 2}


@pytest.fixture
def trainings(monkeypatch):
    """The number of each task that is really trained."""
    numbers, original = [], Learner.learn

    def spy(self, *arguments):
        numbers.append(self.task + 1)
        return original(self, *arguments)

    monkeypatch.setattr(Learner, "learn", spy)
    return numbers


def test_work_is_shared(trainings):
    first = experiment("mcil", "simulated", **SMALL)
    assert experiment("mcil", "simulated", **SMALL) == first
    experiment("mcil", "simulated", classifier="head", snr_db=[5], noise="pink", **SMALL)
    assert trainings == [1, 2, 3]
    experiment("replay", "simulated", exemplars=2, **SMALL | {"phases": 1})
    assert trainings == [1, 2, 3, 2]
    experiment("replay", "simulated", epochs=2, **SMALL | {"phases": 1})
    assert trainings == [1, 2, 3, 2, 1, 2]


def test_an_interrupted_run_resumes_with_the_same_result(trainings):
    settings = make_settings("mcil", "simulated", **SMALL)
    list(islice(train(settings, make_stream(settings), cache.origin(settings)), 2))
    resumed = experiment("mcil", "simulated", **SMALL)
    assert trainings == [1, 2, 3]
    whole = experiment("mcil", "simulated", use_cache=False, **SMALL)
    assert (resumed.losses, resumed.accuracy_matrix) == (whole.losses, whole.accuracy_matrix)


@pytest.mark.parametrize("damage", [lambda b: b[: len(b) // 2], lambda b: b.replace(b"1", b"2")])
def test_a_damaged_entry_is_computed_again(damage, fresh_cache, trainings):
    first = experiment("mcil", "simulated", **SMALL)
    for path in fresh_cache.rglob("*.safetensors"):
        path.write_bytes(damage(path.read_bytes()))
    assert experiment("mcil", "simulated", **SMALL).losses == first.losses
    assert trainings == [1, 2, 3] * 2


def test_no_cache_writes_nothing(fresh_cache):
    experiment("mcil", "simulated", use_cache=False, **SMALL)
    assert not list(fresh_cache.rglob("*.safetensors"))


def test_the_key_follows_settings_data_versions_and_device(plant, record, monkeypatch):
    def key(**changes):
        return result_entry(make_settings("mcil", plant, **{"device": "cpu"} | changes), [])

    keys = [key(), key(seed=1), key(device="cuda"), key(threads=2)]
    record("plant/inner/a.wav", "inner", seed=5)
    keys.append(key())
    monkeypatch.setattr(cache, "versions", lambda: {"torch": "0"})
    assert len({*keys, key()}) == 6


EDIT_AFTER_IMPORT = """
import pathlib, sys, faultcl_lib
from faultcl_lib.experiments.cache import code_digest
for name in sys.argv[1:]:
    with open(pathlib.Path(faultcl_lib.__file__).parent / name, "a") as file:
        file.write("# edited\\n")
print(code_digest())
"""


def test_the_key_follows_the_librarys_code_as_it_was_imported(tmp_path):
    def key(*edited):
        command = [sys.executable, "-c", EDIT_AFTER_IMPORT, *edited]
        return subprocess.check_output(command, cwd=tmp_path)

    shutil.copytree(PACKAGE, tmp_path / "faultcl_lib")
    before = key()
    assert key("plots/style.py") == before
    # The process that saw the edit shares its results with neither the old code nor the new.
    assert len({before, key("data/datasets/cwru.py"), key()}) == 3


@pytest.mark.parametrize("moment", ["make_stream", "evaluate"])
def test_data_that_changes_during_a_run_gets_no_stale_result(moment, plant, record, monkeypatch):
    module = runs if moment == "make_stream" else evaluation
    original = getattr(module, moment)

    def then_add_a_label(*arguments):
        answer = original(*arguments)
        record("plant/ball/a.wav", "ball")
        return answer

    with monkeypatch.context() as patch:
        patch.setattr(module, moment, then_add_a_label)
        assert len(experiment("mcil", plant, profile="tiny").labels) == 3
    assert len(experiment("mcil", plant, profile="tiny").labels) == 4


def test_the_cache_keeps_to_its_limit_and_gives_up_results_last(
    fresh_cache, trainings, monkeypatch
):
    monkeypatch.setenv("FAULTCL_CACHE_GB", "0.001")
    for seed in (0, 1, 2, 0):
        experiment("mcil", "simulated", seed=seed, **SMALL)
    assert 0 < sum(path.stat().st_size for path in fresh_cache.rglob("*.safetensors")) <= 1.02e6
    assert trainings == [1, 2, 3] * 3


def test_clearing_removes_entries_and_nothing_else(fresh_cache, cli):
    experiment("mcil", "simulated", **SMALL)
    (mine := fresh_cache / "results" / "mine.safetensors").write_text("a user's file")
    assert "learners: 4 entries" in cli("cache").stdout
    assert "learners: 0 entries" in cli("cache", "--clear").stdout
    assert list(fresh_cache.rglob("*.safetensors")) == [mine]


def test_two_processes_share_a_cache():
    words = (
        "-m faultcl_lib experiment --method mcil --dataset simulated --profile tiny --set phases=1"
    )
    both = [
        subprocess.Popen([sys.executable, *words.split()], stdout=subprocess.PIPE) for _ in "ab"
    ]
    first, second = (process.communicate()[0] for process in both)
    assert b"Mean accuracy" in first
    assert first == second  # down to the training time: only one of them trained
