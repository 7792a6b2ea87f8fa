"""Each method's loss against an answer worked out another way."""

import copy

import numpy as np
import pytest
import torch
from scipy.special import expit, log_softmax, rel_entr, softmax
from sklearn.metrics import log_loss
from sklearn.neighbors import NearestCentroid
from sklearn.preprocessing import normalize
from torch import nn

from faultcl_lib import Windows, distillation, make_learner
from faultcl_lib.learners import ewc
from faultcl_lib.learners.derpp import logit_error
from faultcl_lib.memory.reservoir import Reservoir
from faultcl_lib.models.network import around

RNG = np.random.default_rng(0)
# Three tasks of two labels each
X = (RNG.normal(size=(3, 12, 6)) + np.arange(3)[:, None, None]).astype(np.float32)
Y = np.array([[0, 1] * 6, [2, 3] * 6, [4, 5] * 6])


def linear():
    return nn.Linear(6, 4)


def plain(method, **settings):
    """A learner on a linear network that takes each task in one batch."""
    options = {"network": linear, "standardise": False, "batch_size": 99, "schedule": "constant"}
    return make_learner(method, **options | {"epochs": 5, "learning_rate": 0.05} | settings)


def logits(network, x):
    return network(torch.from_numpy(x)).detach().numpy().astype(float)


def entropy(scores, targets):
    return -log_softmax(scores, axis=1)[np.arange(len(scores)), targets].mean()


@pytest.fixture
def next_loss(monkeypatch):
    """The loss of a task's whole batch, once the weights have been moved at random; and a copy
    of the network that gave it."""

    def measure(learner, x, y):
        found = []

        def one_look(network, batches, loss, *_):
            with torch.no_grad():
                for parameter in network.parameters():
                    parameter += 0.3 * torch.randn_like(parameter)
            found.extend([loss(np.arange(batches.examples)).item(), copy.deepcopy(network)])

        monkeypatch.setattr(f"{type(learner).__module__}.train", one_look)
        learner.learn(x, y)
        return found

    return measure


def test_distillation_is_the_divergence_of_the_softened_old_labels():
    now, old = RNG.normal(size=(5, 4)), RNG.normal(size=(5, 3))
    expected = rel_entr(softmax(old / 3, axis=1), softmax(now[:, :3] / 3, axis=1)).sum(1).mean()
    assert distillation(torch.tensor(now), old, 3).item() == pytest.approx(expected, rel=1e-4)
    assert distillation(torch.tensor(now), now[:, :3] + 7).item() == pytest.approx(0, abs=1e-6)
    assert distillation(torch.tensor(now), np.empty((5, 0))).item() == 0


def test_lwf(next_loss):
    learner = plain("lwf", strength=3, temperature=2).learn(X[0], Y[0])
    before = softmax(logits(learner.network, X[1]) / 2, axis=1)
    loss, network = next_loss(learner, X[1], Y[1])
    now = logits(network, X[1])
    moved = rel_entr(before, softmax(now[:, :2] / 2, axis=1)).sum(axis=1).mean()
    assert loss == pytest.approx(entropy(now, Y[1]) + 3 * moved, rel=1e-4)


def test_fisher_information_is_that_of_logistic_regression():
    torch.manual_seed(0)
    network = around(nn.Identity())
    network.head = nn.Linear(6, 3)
    p = softmax(logits(network, X[0]), axis=1)
    expected = (p * (1 - p)).T @ X[0] ** 2 / len(p)
    found = ewc.fisher_information(network, torch.from_numpy(np.tile(X[0], (250, 1))))
    assert found["head.weight"] == pytest.approx(expected.ravel(), rel=0.2)


def test_ewcs_one_spring_pulls_as_a_spring_for_each_task_would(monkeypatch):
    springs, original = [], ewc.fisher_information

    def noted(network, x):
        fisher = original(network, x)
        flat = {name: p.detach().flatten().clone() for name, p in network.named_parameters()}
        springs.append((fisher, flat))
        return fisher

    def compare(network, batches, loss, *_):
        ours = loss(np.arange(12))
        theirs = nn.functional.cross_entropy(network(torch.from_numpy(X[2])), torch.tensor(Y[2]))
        for fisher, anchors in springs:
            for name, parameter in network.named_parameters():
                moved = parameter.flatten()[: len(anchors[name])] - anchors[name]
                theirs = theirs + 50 / 2 * (torch.from_numpy(fisher[name]) * moved**2).sum()
        gradients.extend(torch.autograd.grad(v, [*network.parameters()]) for v in (ours, theirs))

    monkeypatch.setattr(ewc, "fisher_information", noted)
    learner, gradients = plain("ewc", strength=50).learn(X[0], Y[0]).learn(X[1], Y[1]), []
    monkeypatch.setattr(ewc, "train", compare)
    learner.learn(X[2], Y[2])
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-5)


def test_icarl(next_loss):
    learner = plain("icarl", buffer_size=8).learn(X[0], Y[0])
    x = np.concatenate([X[1], learner.exemplars.windows])
    truth = np.eye(4)[np.append(Y[1], learner.exemplars.targets)]
    wanted = np.column_stack([expit(logits(learner.network, x)), truth[:, 2:]])
    loss, network = next_loss(learner, X[1], Y[1])
    p = expit(logits(network, x))
    assert loss == pytest.approx(-np.mean(wanted * np.log(p) + (1 - wanted) * np.log(1 - p)), 1e-4)


def test_icarl_keeps_the_first_of_each_herd_and_answers_by_the_nearest_mean():
    learner = plain("icarl", buffer_size=8).learn(X[0], Y[0])
    first = learner.exemplars.windows.copy()
    learner.learn(X[1], Y[1])
    assert np.array_equal(learner.exemplars.windows[:4], first[[0, 1, 4, 5]])
    kept = normalize(logits(learner.network.embeddings, learner.exemplars.windows))
    oracle = NearestCentroid().fit(kept, learner.exemplars.targets)
    oracle.centroids_ = normalize(oracle.centroids_)
    expected = oracle.predict(normalize(logits(learner.network.embeddings, X[2])))
    assert learner.classify(X[2]).tolist() == expected.astype(str).tolist()


def test_derpp(next_loss):
    learner = plain("derpp", alpha=0.3, beta=0.7, buffer_size=6).learn(X[0], Y[0])
    kept, targets = learner.buffer.windows, learner.buffer.targets  # each draw is all six
    before = logits(learner.network, kept)
    loss, network = next_loss(learner, X[1], Y[1])
    dark = np.mean((logits(network, kept)[:, :2] - before) ** 2)
    true = entropy(logits(network, kept), targets)
    assert loss == pytest.approx(
        entropy(logits(network, X[1]), Y[1]) + 0.3 * dark + 0.7 * true, 1e-4
    )


def test_derpp_holds_no_window_to_a_label_that_came_after_it():
    stored = np.array([[1, np.nan], [1, 1]], np.float32)
    assert logit_error(torch.tensor([[2.0, 50, 50], [3, 3, 50]]), stored).item() == 3


def test_er_ace(next_loss):
    learner = plain("er_ace", buffer_size=12).learn(X[0], Y[0])
    loss, network = next_loss(learner, X[1], Y[1])
    among_new = log_loss(Y[1], softmax(logits(network, X[1])[:, 2:], axis=1))
    replayed = entropy(logits(network, learner.buffer.windows), learner.buffer.targets)
    assert loss == pytest.approx(among_new + replayed, rel=1e-4)


def test_gdumb_trains_a_new_network_on_a_balanced_memory_alone(next_loss):
    learner = plain("gdumb", buffer_size=8).learn(X[0], Y[0])
    earlier = learner.network
    loss, network = next_loss(learner, X[1], Y[1])
    assert learner.network is not earlier
    assert np.bincount(learner.buffer.labels).tolist() == [2, 2, 2, 2]
    expected = entropy(logits(network, learner.buffer.items), learner.buffer.labels)
    assert loss == pytest.approx(expected, rel=1e-4)


def test_rreminds_anchor(next_loss):
    learner = plain("rremind", anchor=30, buffer_size=0, quantise="none").learn(X[0], Y[0])
    before = logits(learner.network.extractor, X[1])
    loss, network = next_loss(learner, X[1], Y[1])
    drift = np.sum((logits(network.extractor, X[1]) - before) ** 2) / np.sum(before**2)
    assert loss == pytest.approx(entropy(logits(network, X[1]), Y[1]) + 30 * drift, rel=1e-4)


def test_the_reservoir_gives_every_window_the_same_chance():
    rng, kept = np.random.default_rng(0), []
    tasks = [Windows.from_array(np.zeros((size, 2))) for size in (10, 30, 60)]
    for _ in range(300):
        reservoir = Reservoir()
        for number, windows in enumerate(tasks):
            reservoir.admit(windows, np.full(len(windows), number), 20, rng)
        kept.append(np.bincount(reservoir.targets, minlength=3))
    assert np.mean(kept, axis=0) == pytest.approx([2, 6, 12], abs=0.3)
