"""MCIL: fine-tune on the new faults and a few exemplars of the old; answer by nearest centroid.

Differences from the paper: ``balanced`` is ours, and a label that returns under a new condition
gains further exemplars.
"""

import numpy as np
from torch import Tensor

from faultcl_lib.data.windows import Windows
from faultcl_lib.learners._exemplars import ExemplarLearner, members
from faultcl_lib.learners._neural import Step


class MCIL(ExemplarLearner):
    def _batches(self, windows: Windows, rng: np.random.Generator) -> tuple[int, Step]:
        if not len(self.exemplars):
            return super()._batches(windows, rng)
        targets = np.concatenate([self.targets(windows), self.exemplar_targets])
        old_classes = [len(windows) + group for group in members(self.groups)]

        def step(index: np.ndarray) -> tuple[Tensor, np.ndarray]:
            if self.settings.balanced:
                index = np.append(index, [old[rng.integers(len(old))] for old in old_classes])
            return self.network(self.inputs(self._pool(windows, index), rng)), targets[index]

        # The paper shuffles the exemplars in with the new windows, so most batches hold none.
        return len(windows) if self.settings.balanced else len(targets), step


LEARNER = MCIL
