"""Features that outlast a change of speed or load, under streaming LDA.

Windows of one recording vary far less than recordings of one fault do. So their covariance is
widened by what another condition is expected to change. Noisy copies of the windows get means
of their own and stay out of that covariance, where they would blur what tells clean faults apart.
"""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy.linalg import block_diag

from faultcl_lib.data.noise import Noise
from faultcl_lib.data.settings import Listed
from faultcl_lib.data.windows import Windows, standardise
from faultcl_lib.errors import FaultclError
from faultcl_lib.features import timbre
from faultcl_lib.learners.base import Learner
from faultcl_lib.learners.settings import LearnerSettings, Ratios
from faultcl_lib.memory.lda import StreamingLDA
from faultcl_lib.memory.means import Batch, Centres, Means, grouped, sources
from faultcl_lib.storage import Arrays

_SHORTEST_WINDOW = 1024
Part = Literal["ring", "rhythm", "peaks", "lines"]


def smooth_changes(bins: int, width: float) -> np.ndarray:
    """The covariance of a random change to a log spectrum that is alike over ``width`` bins."""
    apart = np.subtract.outer(np.arange(bins), np.arange(bins))
    return np.exp(-0.5 * (apart / width) ** 2)


def expected_changes(part: Part, path: float) -> np.ndarray:
    """How a part's features vary between conditions: each by itself, and in a spectrum also
    together with their neighbours, as they do when the path to the sensor changes."""
    if part == "ring":
        return 0.2 * np.eye(115) + 0.1 * path * smooth_changes(115, 2.3)
    if part == "lines":
        return 2 * np.eye(85) + 2 * path * smooth_changes(85, 4.2)
    return 0.005 * np.eye(96) if part == "rhythm" else 0.1 * np.eye(24)


class Timbre(Learner):
    class Settings(LearnerSettings):
        parts: Annotated[tuple[Part, ...], Listed, Field(min_length=1)] = (
            "ring",
            "rhythm",
            "peaks",
            "lines",
        )
        """Which descriptions of a window to use: `ring`, `rhythm`, `peaks`, `lines`."""
        level: bool = True
        """Even out a window's loudness before its `ring` is measured."""
        despike: bool = True
        """Remove samples that stand alone, as electrical spikes do."""
        ridge: float = Field(1.05, ge=1e-3, le=1e3)
        """Scales all the variation that is expected between conditions."""
        path: float = Field(2.58, ge=0, le=1e3)
        """Scales the part of it that is smooth over frequency."""
        augment_snr_db: Ratios = (6.0, -1.0)
        """Also learn from copies with white noise at these ratios."""
        impulsive_snr_db: Ratios = (0.0,)
        """Also learn from copies with impulsive noise at these ratios."""
        noise_penalty: float = Field(2, ge=1)
        """How many times longer a squared distance to a noisy mean counts."""

    can_forget = True

    def setup(self) -> None:
        s = self.settings
        changes = block_diag(*(expected_changes(part, s.path) for part in s.parts))
        self.lda, self.noisy = StreamingLDA(s.ridge * changes), Means()

    def check(self, windows: Windows) -> None:
        if windows.length < _SHORTEST_WINDOW:
            raise FaultclError(f"window={windows.length} is below timbre's {_SHORTEST_WINDOW}.")

    def features(self, windows: Windows) -> np.ndarray:
        """Shape (n, 320), with all four parts."""
        self.check(windows)
        s, rows = self.settings, []
        for batch in windows.batches():
            x = standardise(batch.array())
            if s.despike:
                x = timbre.without_spikes(x)
            parts = []
            for part in s.parts:
                heard = timbre.levelled(x) if part == "ring" and s.level else x
                parts.append(getattr(timbre, part)(heard))
            rows.append(np.hstack(parts))
        return np.concatenate(rows)

    def _grouped(self, windows: Windows, noises: Sequence[Noise | None]) -> Iterator[Batch]:
        return grouped(windows, self.labels, sources(windows), self.features, noises)

    def _noisy_with(self, windows: Windows, sign: int) -> Means:
        """The noisy means, with these windows' copies added or taken out."""
        noises = [Noise(snr_db) for snr_db in self.settings.augment_snr_db]
        noises += [Noise(snr_db, "impulsive") for snr_db in self.settings.impulsive_snr_db]
        means = self.noisy.copy()
        for key, target, features in self._grouped(windows, noises):
            means.merge(key, target, features, sign)
        means.renumber()
        return means

    def learn_task(self, windows: Windows) -> None:
        self.noisy = self._noisy_with(windows, 1)
        self.lda.add(self._grouped(windows, [None]))

    def forget_task(self, windows: Windows) -> list[str]:
        noisy = self._noisy_with(windows, -1)
        left = self.lda.remove(self._grouped(windows, [None]))
        self.noisy = noisy
        return [self.labels[target] for target in left]

    def squared_distances(self, windows: Windows) -> np.ndarray:
        """(n, labels): to each label's nearest mean, clean or noisy."""
        features = self.features(windows)
        nearest = self.lda.centres.nearest(features)
        if self.noisy.groups:
            under_noise = Centres(self.noisy, self.lda.metric).nearest(features)
            nearest = np.minimum(nearest, self.settings.noise_penalty * under_noise)
        return nearest + 1e-9

    def score(self, windows: Windows) -> np.ndarray:
        # A Gaussian whose width is not known: at a new condition, every mean is far away.
        return -len(self.lda.metric) / 2 * np.log(self.squared_distances(windows))

    def novelty(self, windows: Windows, scores: np.ndarray) -> np.ndarray:
        return np.exp(-scores.max(axis=1) / len(self.lda.metric))  # the nearest mean's distance

    def arrays(self) -> Arrays:
        return self.lda.arrays() | (self.noisy.arrays("noisy_means") if self.noisy.groups else {})

    def restore(self, arrays: Arrays) -> None:
        self.lda.restore(arrays)
        if "noisy_means/keys" in arrays:
            self.noisy = Means.restored(arrays, "noisy_means")
