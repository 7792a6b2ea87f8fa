"""Fault lines of the envelope spectrum under streaming LDA.

The features follow from the bearing's geometry and not from the machine's sound, so they carry
to another machine. They need the speed to within 3%, the fault orders and long windows.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from faultcl_lib.data.noise import Noise
from faultcl_lib.data.recording import Recording
from faultcl_lib.data.windows import Windows
from faultcl_lib.errors import FaultclError
from faultcl_lib.features.bearing import fault_orders
from faultcl_lib.features.screening import FAULTS
from faultcl_lib.features.stretches import obstacle, read_stretch
from faultcl_lib.learners.base import Learner
from faultcl_lib.learners.settings import LearnerSettings, Ratios, Run
from faultcl_lib.memory.lda import StreamingLDA
from faultcl_lib.memory.means import Batch, grouped
from faultcl_lib.storage import Arrays

_FEWEST_TURNS = 5
_NOISE, _PLAIN = 3.0, 12.0  # the strengths between which a comb's height says something


def line_features(window: np.ndarray, recording: Recording) -> np.ndarray:
    """Shape (3,): the logarithm of each fault's strength, as `screen` measures it.

    How far a plain fault rises above the noise differs between machines and says nothing of its
    place, so the three are scaled down together until the strongest is just plain.
    """
    found = read_stretch(window, recording, fault_orders(recording)).strengths
    strengths = np.array([found.get(fault, 1.0) for fault in FAULTS])
    strengths *= min(1, _PLAIN / strengths.max())
    return np.log(np.maximum(strengths, _NOISE))


class Envelope(Learner):
    class Settings(LearnerSettings):
        augment_snr_db: Ratios = ()
        """Also learn from copies with white noise at these ratios."""

        @classmethod
        def defaults(cls, run: Run) -> dict[str, Any]:
            values = super().defaults(run) | {"window_s": 1.0, "label": "location"}
            if run["profile"] != "tiny":  # a recording holds few of these long windows
                values["windows_per_class"] = 200 if run["scenario"] == "class" else 25
            return values

    transfers = True
    can_forget = True

    def setup(self) -> None:
        # On one rig the three strengths rise and fall together in ways that another rig will not
        # repeat. A ridge above their own variance keeps the metric from relying on that.
        self.lda = StreamingLDA(ridge=0.25)

    def check(self, windows: Windows) -> None:
        for source in np.unique(windows.source):
            recording = windows.recordings[source]
            if reason := obstacle(recording, windows.length, _FEWEST_TURNS):
                raise FaultclError(
                    f"{recording.name}: envelope analysis cannot use its windows ({reason}). "
                    "The settings window_s and resample_hz shape them."
                )

    def features(self, windows: Windows) -> np.ndarray:
        """Shape (n, 3): the strength of the outer race's, the inner race's and the balls' lines."""
        self.check(windows)
        rows = []
        for batch in windows.batches():
            for samples, source in zip(batch.array(), batch.source, strict=True):
                rows.append(line_features(samples, windows.recordings[source]))
        return np.array(rows)

    def _grouped(self, windows: Windows) -> Iterator[Batch]:
        kinds = [""] * len(windows)  # one mean a label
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
