"""GDumb with a memory so small that its training is only a few steps."""

import numpy as np
from torch import nn

from faultcl_lib import make_learner


def test_a_small_memory_is_answered_with_its_own_batch_norm_statistics():
    labels = np.repeat([0, 1, 2], 10)
    # The variance is far below the 1 from which batch norm's running estimate starts.
    windows = 5 + 0.1 * np.eye(3)[labels] + np.random.default_rng(0).normal(0, 0.005, (30, 3))
    learner = make_learner(
        "gdumb",
        network=lambda: nn.BatchNorm1d(3),
        standardise=False,
        buffer_size=6,
        epochs=10,
        schedule="constant",
        learning_rate=0.2,
    ).learn(windows, labels)
    assert learner.classify(windows).tolist() == labels.astype(str).tolist()
