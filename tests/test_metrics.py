import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

from faultcl_lib.experiments import metrics
from faultcl_lib.experiments.ledger import verdicts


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


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([4, 5, 6], "holds"),
        ([-4, -5, -6], "does not hold"),
        ([1, 2, 3], "inconclusive"),  # 2 +- 2.48
        ([5, 5], "inconclusive"),
    ],
)
def test_the_verdict_rule(values, expected):
    assert verdicts.verdict(pd.Series(values), 0) == expected


def test_stand_in_data_decides_directions_by_paired_seeds_and_never_sizes(monkeypatch):
    def runs(sweep, name):
        accuracy = {"a": [91, 71.1, 51], "b": [50, 70, 90]}[name]
        common = {"dataset": "hit_sm", "split": "random", "profile": "quick", "train_steps": 1}
        common |= {"epochs": 1, "windows_per_class": 1, "mean_accuracy": accuracy}
        seeds = [0, 1, 2] if name == "a" else [2, 1, 0]
        return pd.DataFrame(common | {"seed": seeds} if sweep == "made" else {})

    def ruling(sweep="made", **more):
        claim = verdicts.Claim("", "", "paderborn", ("exact", sweep), {"name": "a"}, **more)
        return verdicts.judge(claim)["Verdict"]

    monkeypatch.setattr(verdicts, "published", runs)
    assert ruling(against={"name": "b"}, bound=20) == "holds"
    assert ruling(bound=1) == "not testable here"
    assert ruling("missing") == "not run yet"
