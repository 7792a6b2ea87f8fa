import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, f1_score

from faultcl_lib.data.noise import Noise
from faultcl_lib.data.streams import make_stream
from faultcl_lib.experiments import metrics
from faultcl_lib.experiments.ledger.published import published_runs
from faultcl_lib.experiments.result import Result
from faultcl_lib.experiments.run import experiment, snapshots
from faultcl_lib.experiments.summary import summary


# R-REMIND's Table 5: runs 1, 5 and 9 and the average, with the Acc and BWT that it prints
@pytest.mark.parametrize(
    ("matrix", "acc", "bwt"),
    [
        ([[99.88], [98, 100], [96.75, 91.38, 99.94]], 97.66, -5.88),
        ([[99.94], [96, 99.88], [99.31, 98.5, 99.69]], 98.89, -1.01),
        ([[99.63], [96.56, 99.94], [99.06, 87.63, 100]], 97.14, -6.44),
        ([[99.8], [96.78, 99.88], [99.16, 92.73, 99.93]], 98.05, -3.89),
    ],
)
def test_table_5(matrix, acc, bwt):
    assert metrics.flat_mean(matrix) == pytest.approx(acc, abs=0.006)
    assert metrics.backward_transfer(matrix) == pytest.approx(bwt, abs=0.006)


def test_equation_7_is_not_the_printed_figure():
    average = [[99.8], [96.78, 99.88], [99.16, 92.73, 99.93]]
    assert metrics.stage_mean(average) == pytest.approx(98.47, abs=0.005)


def test_a_class_stream_weighs_tasks_by_size_and_leaves_out_the_first():
    matrix = [[0, None, None], [100, 40, None], [50, 0, 100]]
    assert metrics.mean_accuracy(matrix, [2, 1, 1], "class") == pytest.approx((80 + 50) / 2)


def test_balanced_accuracy_agrees_with_scikit_learn():
    truth, answers = np.random.default_rng(0).choice(list("aab"), (2, 50))
    expected = 100 * balanced_accuracy_score(truth, answers)
    assert metrics.balanced_accuracy(truth, answers) == pytest.approx(expected)


def test_macro_f1_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)  # c is never answered, d never true, and e neither
    truth, answers = rng.choice(list("aabc"), 50), rng.choice(list("abd"), 50)
    ours = metrics.macro_f1(metrics.confusion(truth, answers, list("edcba")))
    assert ours == pytest.approx(100 * f1_score(truth, answers, average="macro"))


def test_forgetting_counts_from_the_best_before_the_end_and_bwt_from_the_first():
    matrix = [[50, None, None], [90, 70, None], [60, 80, 10]]
    assert metrics.forgetting(matrix) == ((90 - 60) + (70 - 80)) / 2
    assert metrics.backward_transfer(matrix) == ((60 - 50) + (80 - 70)) / 2


def spectral(**settings):
    return experiment("spectral", "simulated", profile="tiny", use_cache=False, **settings)


@pytest.mark.parametrize("scenario", ["condition", "machine"])
def test_a_results_measures_are_those_of_the_learners_own_answers(scenario):
    result = spectral(scenario=scenario, window=1024, imbalance=3)
    stream, learners = make_stream(result.settings), snapshots(result.settings)

    def accuracy(learner, windows):
        return 100 * np.mean(learner.predict(windows).nearest == windows.labels)

    ahead = [accuracy(learners[i], task.test) for i, task in enumerate(stream.tasks[1:])]
    assert result.forward_transfer == pytest.approx(np.mean(ahead) - 25)  # four labels
    assert result.undefined == {}
    test = stream.windows("test")
    f1 = f1_score(test.labels, learners[-1].predict(test).nearest, average="macro")
    assert result.macro_f1 == pytest.approx(100 * f1)
    assert result.final_accuracy == pytest.approx(accuracy(learners[-1], test))
    assert result.final_accuracy < 100
    table = np.array([[accuracy(each, task.test) for task in stream.tasks] for each in learners])
    falls = np.tril(table)[:-1, :-1].max(axis=0) - table[-1, :-1]
    assert result.forgetting == pytest.approx(falls.mean())


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"phases": 1}, "cannot name a label before"),
        ({"scenario": "mixed"}, "cannot name a label before"),
        ({"scenario": "condition", "split": "condition"}, "from its own condition"),
    ],
)
def test_forward_transfer_is_null_with_a_reason_where_it_has_no_meaning(settings, reason):
    result = spectral(**settings)
    assert result.forward_transfer is None
    assert reason in result.undefined["forward_transfer"]
    assert reason in summary(result)


def test_noise_is_scaled_to_the_whole_test_set_on_request():
    result = spectral(phases=1, snr_db=[-5], noise_reference="test_set")
    test, learner = make_stream(result.settings).windows("test"), snapshots(result.settings)[-1]
    noisy = test.noisy(Noise(-5, seed=1, reference_power=test.array().var(axis=1).mean()))
    expected = 100 * np.mean(learner.classify(noisy) == test.labels)
    assert result.noisy_accuracy["-5"] == pytest.approx(expected)
    assert spectral(phases=1, snr_db=[-5]).noisy_accuracy["-5"] != pytest.approx(expected)


def test_a_result_stored_without_the_later_measures_opens_with_them():
    fresh = spectral(scenario="condition", window=1024)
    later = {"final_accuracy", "macro_f1", "forgetting"}
    opened = Result(**fresh.model_dump(exclude={*later, "forward_transfer", "undefined"}))
    assert opened.model_dump(include=later) == fresh.model_dump(include=later)
    assert opened.forward_transfer is None
    assert "did not measure" in opened.undefined["forward_transfer"]
    assert Result(**published_runs("drift")[0]).macro_f1 == 100
