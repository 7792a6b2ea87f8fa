"""The CUDA path. These run only where a card works."""

from contextlib import nullcontext

import numpy as np
import pytest
import torch

from faultcl_lib import experiment, make_learner, make_settings, make_stream
from faultcl_lib.learners import METHODS, cuda_graphs, training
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


@pytest.mark.parametrize(
    ("method", "changes"),
    [
        *((method, {}) for method in NETWORK_METHODS),
        ("finetune", {"network": "resnet18"}),
        ("finetune", {"network": "cnn", "precision": "bfloat16"}),
        ("rremind", {"network": "inception", "anchor": 30, "precision": "bfloat16"}),
        ("remind", {"network": "inception", "augment_snr_db": [5]}),
    ],
)
def test_graphs_learn_exactly_what_plain_passes_do(method, changes, monkeypatch):
    replays, replay = [], torch.cuda.CUDAGraph.replay
    monkeypatch.setattr(torch.cuda.CUDAGraph, "replay", lambda g: replays.append(replay(g)))
    graphed = experiment(method, "simulated", **SMALL, **changes)
    assert replays
    monkeypatch.setattr(training, "graphed", nullcontext)
    plain = experiment(method, "simulated", **SMALL, **changes)
    assert graphed.losses == plain.losses
    assert graphed.confusion == plain.confusion


def test_a_failed_training_leaves_the_module_as_it_was():
    module = torch.nn.Linear(4, 4).cuda()
    with pytest.raises(ZeroDivisionError), cuda_graphs.graphed(module):
        for _ in range(5):
            module(torch.ones(2, 4, device="cuda")).sum().backward()
        raise ZeroDivisionError
    first, second = (module(torch.full((2, 4), value, device="cuda")) for value in (1.0, 2.0))
    assert not torch.equal(first, second)
