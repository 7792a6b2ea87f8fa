"""Training of so few steps that batch norm's running statistics have not settled."""

import numpy as np
import pytest
from torch import nn

from faultcl_lib import make_learner


@pytest.mark.parametrize(
    ("method", "changes"),
    [
        ("gdumb", {"buffer_size": 6}),
        ("finetune", {}),
        ("mcil", {"classifier": "head"}),
        ("lwf", {}),
    ],
)
def test_a_short_first_task_is_answered_with_its_own_batch_norm_statistics(method, changes):
    labels = np.repeat([0, 1, 2], 10)
    # The variance is far below the 1 from which batch norm's running estimate starts.
    windows = 5 + 0.1 * np.eye(3)[labels] + np.random.default_rng(0).normal(0, 0.005, (30, 3))
    learner = make_learner(
        method,
        network=lambda: nn.BatchNorm1d(3),
        standardise=False,
        epochs=10,
        schedule="constant",
        learning_rate=0.2,
        **changes,
    ).learn(windows, labels)
    assert learner.classify(windows).tolist() == labels.astype(str).tolist()
