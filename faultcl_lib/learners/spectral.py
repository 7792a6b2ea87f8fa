"""Spectral features under streaming LDA: no gradient step, no stored window, no order effects."""

from collections.abc import Iterator

import numpy as np

from faultcl_lib.data.noise import Noise
from faultcl_lib.data.windows import Windows
from faultcl_lib.errors import FaultclError
from faultcl_lib.features.spectrum import SEGMENT, kurtosis, spectral_features
from faultcl_lib.learners.base import Learner
from faultcl_lib.learners.settings import LearnerSettings, Ratios
from faultcl_lib.memory.lda import StreamingLDA
from faultcl_lib.memory.means import Batch, grouped, sources
from faultcl_lib.storage import Arrays

_SHORTEST_WINDOW = 2 * SEGMENT
_KURTOSIS_STEPS = (5, 15)


class Spectral(Learner):
    class Settings(LearnerSettings):
        augment_snr_db: Ratios = (10.0, 3.0, -3.0)
        """Also learn from copies with white noise at these ratios."""

    can_forget = True

    def setup(self) -> None:
        self.lda = StreamingLDA(ridge=0.003)

    def check(self, windows: Windows) -> None:
        if windows.length < _SHORTEST_WINDOW:
            raise FaultclError(f"window={windows.length} is below spectral's {_SHORTEST_WINDOW}.")

    def features(self, windows: Windows) -> np.ndarray:
        """Shape (n, 279)."""
        self.check(windows)
        return np.concatenate([spectral_features(batch.array()) for batch in windows.batches()])

    def _grouped(self, windows: Windows) -> Iterator[Batch]:
        # One mean a specimen and condition (a recording, if its specimen is not known). At low
        # speed some windows hold an impact and some none, so these get a mean each.
        peakedness = np.concatenate([kurtosis(batch.array()) for batch in windows.batches()])
        steps = np.digitize(peakedness, _KURTOSIS_STEPS)
        kinds = [f"{source}/{step}" for source, step in zip(sources(windows), steps, strict=True)]
        noises = [None, *map(Noise, self.settings.augment_snr_db)]
        return grouped(windows, self.labels, kinds, self.features, noises)

    def learn_task(self, windows: Windows) -> None:
        self.lda.add(self._grouped(windows))

    def forget_task(self, windows: Windows) -> list[str]:
        return [self.labels[target] for target in self.lda.remove(self._grouped(windows))]

    def score(self, windows: Windows) -> np.ndarray:
        return self.lda.scores(self.features(windows))

    def novelty(self, windows: Windows, scores: np.ndarray) -> np.ndarray:
        return self.lda.distances(self.features(windows))

    def arrays(self) -> Arrays:
        return self.lda.arrays()

    def restore(self, arrays: Arrays) -> None:
        self.lda.restore(arrays)
