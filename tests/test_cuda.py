"""The CUDA path. These run only where a card works."""

import numpy as np
import pytest

from faultcl_lib import experiment, make_learner, make_settings, make_stream
from faultcl_lib.learners import METHODS
from faultcl_lib.learners.hardware import find_device

pytestmark = pytest.mark.skipif(find_device("auto") == "cpu", reason="needs a CUDA card")
NETWORK_METHODS = [m for m in METHODS if m not in ("spectral", "timbre", "envelope")]
SMALL = {"phases": 2, "windows_per_class": 70, "epochs": 4, "use_cache": False}


@pytest.mark.parametrize("method", NETWORK_METHODS)
def test_a_seed_gives_the_same_run_twice(method):
    first, second = (experiment(method, "simulated", **SMALL) for _ in range(2))
    assert first.losses == second.losses
    assert first.accuracy_matrix == second.accuracy_matrix


@pytest.mark.parametrize("method", ["mcil", "rremind"])
def test_what_a_card_has_learned_gives_the_same_answers_on_a_processor(method):
    settings = make_settings(method, "simulated", phases=2, windows_per_class=100)
    task = make_stream(settings).tasks[0]
    on_card = make_learner(settings).learn(task.train)
    on_cpu = make_learner(settings, device="cpu").load_state(*on_card.state())
    assert np.mean(on_card.classify(task.test) == on_cpu.classify(task.test)) > 0.97
