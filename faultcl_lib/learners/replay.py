"""Replay of raw windows, in batches where each label of each task has an equal share."""

import numpy as np
from torch import Tensor

from faultcl_lib.data.windows import Windows
from faultcl_lib.learners._exemplars import ExemplarLearner, members
from faultcl_lib.learners._neural import Step


class Replay(ExemplarLearner):
    def _batches(self, windows: Windows, rng: np.random.Generator) -> tuple[int, Step]:
        if not len(self.exemplars):
            return super()._batches(windows, rng)
        new_targets = self.targets(windows)
        targets = np.concatenate([new_targets, self.exemplar_targets])
        groups = members(new_targets) + [len(windows) + group for group in members(self.groups)]

        def step(index: np.ndarray) -> tuple[Tensor, np.ndarray]:
            turns = np.resize(rng.permutation(len(groups)), len(index))
            index = np.array([groups[turn][rng.integers(len(groups[turn]))] for turn in turns])
            return self.network(self.inputs(self._pool(windows, index), rng)), targets[index]

        return len(windows), step


LEARNER = Replay
