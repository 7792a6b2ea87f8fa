import shutil
import subprocess
import sys
from itertools import islice

import pytest

from faultcl_lib.data.streams import make_stream
from faultcl_lib.experiments import cache
from faultcl_lib.experiments.run import experiment, result_entry
from faultcl_lib.experiments.settings import make_settings
from faultcl_lib.experiments.training import train
from faultcl_lib.learners._neural import NeuralLearner
from faultcl_lib.storage import PACKAGE

pytestmark = pytest.mark.usefixtures("fresh_cache")
SMALL = {"profile": "tiny", "phases": 2}


@pytest.fixture
def trainings(monkeypatch):
    """The number of each task that is really trained."""
    numbers, original = [], NeuralLearner._train

    def spy(self, *arguments):
        numbers.append(len(self.losses))
        original(self, *arguments)

    monkeypatch.setattr(NeuralLearner, "_train", spy)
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
    list(islice(train(settings, make_stream(settings)), 2))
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


def test_the_key_follows_the_librarys_code(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "PACKAGE", copy := shutil.copytree(PACKAGE, tmp_path / "copy"))
    digests = [cache.code_digest.__wrapped__()]
    for name in ("memory/herding.py", "data/windows.py", "data/datasets/cwru.py"):
        (copy / name).write_text("changed")
        digests.append(cache.code_digest.__wrapped__())
    assert len(set(digests)) == 4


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
