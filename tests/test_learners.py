from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import NearestCentroid
from torch.optim.optimizer import register_optimizer_step_pre_hook

from faultcl_lib.data.simulator import simulate
from faultcl_lib.data.streams import make_stream
from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.run import experiment, snapshots
from faultcl_lib.experiments.settings import make_settings
from faultcl_lib.features.envelope import fault_strengths
from faultcl_lib.learners import METHODS, make_learner
from faultcl_lib.storage import load_archive, save_archive

SMALL = {"profile": "tiny", "blocks": "011", "phases": 2, "device": "cpu"}


def set_up(method, **changes):
    settings = make_settings(method, "simulated", **SMALL | changes)
    return make_learner(settings), make_stream(settings)


@pytest.fixture
def losses_seen(monkeypatch):
    """The targets of every batch that reaches the loss."""
    seen, loss = [], torch.nn.functional.cross_entropy

    def spy(logits, targets):
        assert logits.requires_grad
        seen.append(targets.tolist())
        return loss(logits, targets)

    monkeypatch.setattr(torch.nn.functional, "cross_entropy", spy)
    return seen


@pytest.mark.parametrize("scenario", ["class", "condition", "mixed"])
@pytest.mark.parametrize("method", METHODS)
def test_any_learner_runs_on_any_stream_and_scores_novelty(method, scenario):
    fewer = {"label": "location", "unknown": "ball", "windows_per_class": 10, "window": 1024}
    result = experiment(method, "simulated", scenario=scenario, **SMALL | fewer | {"phases": None})
    assert sorted(result.labels) == ["healthy", "inner", "outer"]
    assert result.accuracy_matrix[0][1] is None
    assert 0 <= result.novelty["auroc"] <= 1
    assert result.memory_bytes == sum(result.memory_parts.values()) > 0


@pytest.mark.parametrize("method", METHODS)
def test_saving_and_loading_equals_never_having_stopped(method, tmp_path):
    learner, stream = set_up(method, phases=1)
    first, second = stream.tasks
    save_archive(
        tmp_path / "state", *learner.learn(first.train).calibrate(first.validation).state()
    )
    resumed = make_learner(learner.settings).load_state(*load_archive(tmp_path / "state"))
    ours, theirs = (each.learn(second.train).predict(second.test) for each in (learner, resumed))
    assert np.array_equal(ours.probabilities, theirs.probabilities)
    assert np.array_equal(ours.answer, theirs.answer)


@pytest.mark.parametrize("method", ["mcil", "replay", "rremind", "remind"])
def test_a_shared_first_task_changes_nothing(method):
    shared, alone = (
        experiment(method, "simulated", use_cache=use, **SMALL) for use in (True, False)
    )
    assert shared.losses == alone.losses
    assert shared.accuracy_matrix == alone.accuracy_matrix


def test_the_seed_draws_the_weights_and_leaves_torchs_own_alone():
    before = torch.get_rng_state()
    a, b, c = (set_up("finetune", seed=s)[0].network.extractor[1][0].weight for s in (1, 1, 2))
    assert torch.equal(a, b)
    assert not torch.equal(a, c)
    assert torch.equal(before, torch.get_rng_state())


def test_the_learning_rate_starts_afresh_with_each_task():
    learner, stream = set_up("mcil", profile="paper", epochs=3, windows_per_class=10, threads=1)
    rates = []
    with register_optimizer_step_pre_hook(
        lambda adam, *_: rates.append(adam.param_groups[0]["lr"])
    ):
        for task in stream.tasks:
            learner.learn(task.train[:10])
    assert rates == pytest.approx([1e-4, 1e-4, 1e-5] + [1e-3, 1e-3, 1e-4] * 2)


@pytest.mark.parametrize(
    ("method", "changes", "replayed"),
    [
        ("mcil", {"balanced": False}, 10),  # each exemplar once
        ("mcil", {"balanced": True}, 2),  # one of each old class
        ("replay", {}, 6),  # two of four equal shares
        ("rremind", {}, 6),
        ("remind", {"replay_ratio": 1}, 12),
        ("finetune", {}, 0),
    ],
)
def test_replayed_items_reach_the_loss(method, changes, replayed, losses_seen):
    learner, stream = set_up(method, phases=4, **changes)
    learner.learn(stream.tasks[0].train).learn(stream.tasks[1].train[::2][:12])
    assert sum(target < 2 for target in losses_seen[-1]) == replayed


def test_no_batch_has_one_window(losses_seen):
    learner, stream = set_up("rremind", batch_size=30)
    learner.learn(stream.tasks[0].train[:31])
    assert sorted(map(len, losses_seen)) == [15, 16]


@pytest.mark.parametrize("selection", ["herding", "random"])
def test_a_class_smaller_than_its_quota_keeps_every_window(selection):
    learner, stream = set_up("mcil", exemplars=50, selection=selection)
    train = stream.tasks[0].train
    assert sorted(learner.learn(train).exemplars.tolist()) == sorted(train.array().tolist())


def test_ncc_agrees_with_scikit_learn():
    learner, stream = set_up("mcil")
    learner.learn(stream.windows("train"))
    oracle = NearestCentroid().fit(learner.embeddings(learner.exemplars), learner.exemplar_targets)
    expected = oracle.predict(learner.embeddings(test := stream.windows("test")))
    assert np.array_equal(learner.predict(test).probabilities.argmax(axis=1), expected)


@pytest.mark.parametrize(("method", "moves"), [("rremind", True), ("remind", False)])
@pytest.mark.parametrize("augment_snr_db", [(), (5,)])
def test_only_rremind_moves_its_extractor_and_neither_its_codebooks(method, moves, augment_snr_db):
    settings = make_settings(
        method, "simulated", buffer_size=40, augment_snr_db=augment_snr_db, **SMALL
    )
    first, *_, last = snapshots(settings)
    test = make_stream(settings).tasks[0].test
    assert np.array_equal(first.features(test), last.features(test)) != moves
    assert np.array_equal(first.quantiser.centroids, last.quantiser.centroids)
    assert last.buffer.items.shape == (40, 16, 32)


def test_joint_trains_on_everything_so_far(losses_seen):
    experiment("joint", "simulated", use_cache=False, batch_size=999, **SMALL)
    assert [len(set(targets)) for targets in losses_seen] == [2, 6, 10]


def test_fine_tuning_forgets_simulated_conditions():
    sizes = {"network": "cnn", "windows_per_class": 100}
    assert experiment("finetune", "simulated", scenario="condition", **sizes).bwt < -10


def test_fine_tuning_forgets_simulated_classes_and_mcil_does_not():
    sizes = {
        "windows_per_class": 100,
        "epochs": 6,
        "labels": "inner_large,outer_large,ball_large,healthy",
    }
    finetune, mcil = (experiment(method, "simulated", **sizes) for method in ("finetune", "mcil"))
    assert finetune.bwt < -50
    assert mcil.mean_accuracy > 90


@pytest.mark.parametrize("method", ["spectral", "envelope"])
def test_streaming_equals_learning_at_once_in_any_order_and_any_pieces(method):
    learner, stream = set_up(method, scenario="mixed", label="location")
    train, test = stream.windows("train"), stream.windows("test")
    at_once = make_learner(learner.settings).learn(train).predict(test)
    for piece in np.array_split(np.random.default_rng(0).permutation(len(train)), 7):
        learner.learn(train[piece])
    assert np.array_equal(learner.predict(test).nearest, at_once.nearest)
    assert np.allclose(learner.predict(test).novelty, at_once.novelty, rtol=1e-3, atol=1e-4)


def test_the_streaming_classifier_is_lda():
    learner, stream = set_up("envelope", windows_per_class=40)
    learner.ridge = 0
    for task in stream.tasks:
        learner.learn(task.train)
    train, test = stream.windows("train"), stream.windows("test")
    oracle = LinearDiscriminantAnalysis(solver="lsqr").fit(learner.features(train), train.labels)
    ours = learner.predict(test).probabilities[:, np.argsort(learner.labels)]
    assert np.allclose(ours, oracle.predict_proba(learner.features(test)), atol=1e-3)


@pytest.mark.parametrize(("location", "index"), [("outer", 0), ("inner", 1)])
@pytest.mark.parametrize(
    "machine", [{}, {"rpm": 900}, {"rate_hz": 48000, "resonance_hz": 9000}, {"resonance_hz": 1200}]
)
def test_envelope_features_find_the_fault_on_any_machine(location, index, machine):
    faulty, healthy = (
        simulate(where, seconds=2, severity=2, **machine) for where in (location, "healthy")
    )
    strengths = fault_strengths(faulty.signal, faulty)
    assert strengths.argmax() == index
    assert strengths[index] > 1.5 > fault_strengths(healthy.signal, healthy).max()
    assert np.allclose(fault_strengths(1000 * faulty.signal + 5, faulty), strengths, atol=0.02)


def test_envelope_names_what_is_missing():
    recording = replace(simulate(seconds=1), rpm=None, orders={"bpfo": 3.5})
    with pytest.raises(FaultclError, match="needs rpm, bpfi"):
        fault_strengths(recording.signal, recording)
