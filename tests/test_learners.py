import numpy as np
import pytest
import torch
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import NearestCentroid
from torch.optim.optimizer import register_optimizer_step_pre_hook

from faultcl_lib import (
    FaultclError,
    experiment,
    make_learner,
    make_settings,
    make_stream,
    snapshots,
)
from faultcl_lib.experiments.settings import unused_settings
from faultcl_lib.learners import METHODS, find_method, hardware, training
from faultcl_lib.memory.lda import StreamingLDA
from faultcl_lib.storage import load_archive, save_archive

SMALL = {"profile": "tiny", "blocks": "011", "phases": 2, "device": "cpu", "fisher_windows": 4}
KEEPERS = ["mcil", "replay", "icarl", "derpp", "er_ace", "gdumb", "rremind", "remind"]


def small(method, **changes):
    """Those of the small settings that this run uses."""
    unused = unused_settings(method, "simulated", SMALL | changes)
    return {name: value for name, value in SMALL.items() if name not in unused} | changes


def set_up(method, **changes):
    settings = make_settings(method, "simulated", **small(method, **changes))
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
    monkeypatch.setattr(training, "_STEPS_TO_SETTLE", 0)  # no further pass for batch norm
    return seen


@pytest.mark.parametrize("scenario", ["class", "condition", "mixed"])
@pytest.mark.parametrize("method", METHODS)
def test_any_learner_runs_on_any_stream_and_scores_novelty(method, scenario):
    fewer = {"label": "location", "unknown": "ball", "windows_per_class": 10, "window": 1024}
    if method == "envelope":
        del fewer["window"]
    options = small(method, scenario=scenario, phases=None, **fewer)
    result = experiment(method, "simulated", **options)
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


@pytest.mark.parametrize("method", [m for m in METHODS if find_method(m).shares_first_task])
def test_a_shared_first_task_changes_nothing(method):
    shared, alone = (
        experiment(method, "simulated", use_cache=use, **small(method)) for use in (True, False)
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
        ("derpp", {}, 6),  # the draw that is held to its labels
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
    assert sorted(learner.learn(train).exemplars.windows.tolist()) == sorted(train.array().tolist())


def test_ncc_agrees_with_scikit_learn():
    learner, stream = set_up("mcil")
    learner.learn(stream.windows("train"))
    oracle = NearestCentroid().fit(
        learner.embeddings(learner.exemplars.windows), learner.exemplars.targets
    )
    expected = oracle.predict(learner.embeddings(test := stream.windows("test")))
    assert np.array_equal(learner.predict(test).probabilities.argmax(axis=1), expected)


@pytest.mark.parametrize(("method", "moves"), [("rremind", True), ("remind", False)])
@pytest.mark.parametrize("augment_snr_db", [(), (5,)])
def test_only_rremind_moves_its_extractor_and_neither_its_codebooks(method, moves, augment_snr_db):
    settings = make_settings(
        method, "simulated", buffer_size=40, augment_snr_db=augment_snr_db, **small(method)
    )
    first, *_, last = snapshots(settings)
    test = make_stream(settings).tasks[0].test
    assert np.array_equal(first.features(test), last.features(test)) != moves
    assert np.array_equal(first.codes.quantiser.centroids, last.codes.quantiser.centroids)
    assert last.codes.buffer.items.shape == (40, 16, 32)


def test_joint_trains_on_everything_so_far(losses_seen):
    experiment("joint", "simulated", use_cache=False, batch_size=999, **small("joint"))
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
    assert finetune.bwt <= -50
    assert finetune.accuracy_matrix[-1][0] < 5  # the first task is lost altogether
    assert mcil.mean_accuracy > 90


def test_streaming_equals_learning_at_once_in_any_order_and_any_pieces():
    learner, stream = set_up("spectral", scenario="mixed", label="location")
    train, test = stream.windows("train"), stream.windows("test")
    at_once = make_learner(learner.settings).learn(train).predict(test)
    for piece in np.array_split(np.random.default_rng(0).permutation(len(train)), 7):
        learner.learn(train[piece])
    assert np.array_equal(learner.predict(test).nearest, at_once.nearest)
    assert np.allclose(learner.predict(test).novelty, at_once.novelty, rtol=1e-3, atol=1e-4)


def test_the_streaming_classifier_is_lda():
    rng = np.random.default_rng(0)
    targets = np.arange(300) % 3
    features = rng.normal(size=(300, 4)) @ rng.normal(size=(4, 4)) + targets[:, None]
    lda = StreamingLDA(ridge=0)
    for part in np.split(np.arange(300), 5):
        lda.add((t, t, features[part][targets[part] == t]) for t in range(3))
    oracle = LinearDiscriminantAnalysis(solver="lsqr").fit(features, targets)
    ours = torch.tensor(lda.scores(features)).softmax(dim=1)
    assert np.allclose(ours, oracle.predict_proba(features), atol=1e-3)


def test_forgetting_equals_never_having_learned():
    learner, stream = set_up("spectral")
    first, second, third = (task.train for task in stream.tasks)
    never = make_learner(learner.settings).learn(second[::2]).learn(third)
    learner.learn(first).learn(second).learn(third).forget(first).forget(second[1::2])
    assert learner.labels == never.labels
    test = stream.windows("test")
    assert np.allclose(learner.score(test), never.score(test), rtol=1e-3)
    with pytest.raises(FaultclError, match="not been learned"):
        learner.forget(first)
    with pytest.raises(FaultclError, match="cannot take back"):
        make_learner("mcil").forget(first)


@pytest.mark.parametrize("method", ["remind", "mcil", "er_ace", "gdumb"])
@pytest.mark.parametrize("task", [0, 1])
def test_an_interrupted_task_leaves_no_trace(method, task):
    def interrupt(*_):
        steps.append(1)
        if len(steps) == 2:
            raise KeyboardInterrupt

    (learner, stream), steps = set_up(method, phases=1, batch_size=8), []
    undisturbed = make_learner(learner.settings)
    for number, each in enumerate(stream.tasks):
        if number == task:
            with register_optimizer_step_pre_hook(interrupt), pytest.raises(KeyboardInterrupt):
                learner.learn(each.train)
            assert (learner.task, learner.labels) == (task, undisturbed.labels)
        learner.learn(each.train)
        undisturbed.learn(each.train)
    test = stream.windows("test")
    assert np.array_equal(learner.score(test), undisturbed.score(test))


@pytest.mark.parametrize("method", KEEPERS)
def test_a_budget_is_filled_and_never_exceeded(method):
    budget = 60_000 if "remind" not in method else 30_000
    learner, stream = set_up(method, budget_bytes=budget)
    for task in stream.tasks:
        parts = learner.learn(task.train).memory()
        stored = parts.get("exemplars", 0) + parts.get("buffer", 0)
        assert stored <= budget
    assert stored > budget - 4200  # within one window


def test_a_budget_is_shared_equally_and_one_too_small_is_refused():
    learner, stream = set_up("mcil", budget_bytes=20 * 4104)
    for task in stream.tasks:
        learner.learn(task.train)
    assert np.bincount(learner.exemplars.targets).tolist() == [2] * 10
    with pytest.raises(FaultclError, match="cannot hold one example of each of 6"):
        experiment("mcil", "simulated", **small("mcil", budget_bytes=5 * 4104))


@pytest.mark.parametrize(
    ("method", "changes", "message"),
    [
        ("spectral", {"epochs": 2}, "epochs is not one of spectral's"),
        ("replay", {"buffer_size": 9}, "buffer_size is not one of replay's"),
        ("mcil", {"blocks": "01"}, "the network is sincnet"),
        ("rremind", {"quantise": "none", "codebooks": 4}, "quantise is none"),
        ("joint", {"budget_bytes": 9}, "keeps every window"),
        ("mcil", {"noise": "pink"}, "without --snr"),
        ("mcil", {"exemplars": 0}, "needs exemplars"),
        ("rremind", {"codebooks": 7}, "must divide the network's 128 channels"),
        ("rremind", {"blocks": "1" * 30}, "too many for memory"),
        ("mcil", {"window": 256}, "below sincnet's"),
    ],
)
def test_a_setting_without_effect_or_sense_is_refused(method, changes, message):
    with pytest.raises(FaultclError, match=message):
        experiment(method, "simulated", profile="tiny", **changes)


def test_a_step_too_large_for_memory_names_its_settings(monkeypatch):
    import psutil

    small_machine = psutil.virtual_memory()._replace(available=10**7)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: small_machine)
    with pytest.raises(FaultclError, match="batch_size=999 and window=1024 would take"):
        experiment("mcil", "simulated", use_cache=False, batch_size=999)


@pytest.mark.parametrize("network", ["sincnet", "cnn", "inception"])
def test_mcils_own_settings_do_not_follow_the_network(network):
    quick, paper = (
        make_settings("mcil", "cwru", network=network, profile=p) for p in ("quick", "paper")
    )
    assert (quick.balanced, quick.normalise_ncc) == (True, True)
    assert (paper.balanced, paper.normalise_ncc) == (False, False)


@pytest.mark.parametrize("snr_db", ["10", 10, [10], "[10]"])
def test_one_noise_level_is_one_level(snr_db):
    result = experiment("spectral", "simulated", snr_db=snr_db, **small("spectral"))
    assert list(result.noisy_accuracy) == ["10"]


@pytest.mark.parametrize("method", ["rremind", "remind", "mcil", "icarl", "derpp", "lwf", "ewc"])
def test_mixed_precision_trains_nearly_alike(method):
    full, mixed = (
        experiment(method, "simulated", **small(method, precision=precision))
        for precision in ("float32", "bfloat16")
    )
    assert full.losses != mixed.losses
    assert mixed.losses[0] == pytest.approx(full.losses[0], rel=0.1)


def test_auto_passes_over_a_card_without_kernels(monkeypatch):
    def no_kernels(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available")

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", no_kernels)
    monkeypatch.setattr(hardware, "_cuda_problem", hardware._cuda_problem.__wrapped__)
    assert hardware.find_device("auto") == "cpu"
    with pytest.raises(FaultclError, match="cannot run on that card"):
        hardware.find_device("cuda")


@pytest.mark.parametrize("allowed", [True, False])
def test_training_leaves_the_users_tf32_choice_alone(allowed, monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "allow_tf32", allowed)
    (learner, stream), seen = set_up("finetune"), set()
    with register_optimizer_step_pre_hook(lambda *_: seen.add(torch.backends.cudnn.allow_tf32)):
        learner.learn(stream.tasks[0].train)
    assert seen == {allowed}
