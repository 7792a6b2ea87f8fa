"""REMIND (Hayes et al. 2020): as R-REMIND, but the extractor is frozen after the first task.

Stored features then never go out of date, and each window passes the extractor only once.
"""

import numpy as np
from torch import Tensor

from faultcl_lib.data.windows import Windows
from faultcl_lib.learners.rremind import RRemind


class Remind(RRemind):
    def _learn(self, windows: Windows) -> None:
        if len(self.losses) == 1:
            return super()._learn(windows)
        self._maps = self.features(windows)
        with self._seeded("train") as rng:
            self._train(windows, rng)
            self._store(self._maps, self.targets(windows), rng)
        del self._maps
        return None

    def _real(self, windows: Windows, index: np.ndarray, rng: np.random.Generator) -> Tensor:
        if self.settings.augment_snr_db:  # fresh noise in each epoch needs a fresh pass
            self.network.extractor.eval()
            return super()._real(windows, index, rng).detach()
        return self.network.pool(self.tensor(self._maps[index]))


LEARNER = Remind
