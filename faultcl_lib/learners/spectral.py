"""Spectral features under streaming LDA: no gradient step, no stored window, no order effects."""

import numpy as np

from faultcl_lib.data.windows import Windows
from faultcl_lib.errors import FaultclError
from faultcl_lib.features.spectrum import SEGMENT, kurtosis, spectral_features
from faultcl_lib.learners._streaming import StreamingLearner

_SHORTEST_WINDOW = 2 * SEGMENT
_KURTOSIS_STEPS = (5, 15)


class Spectral(StreamingLearner):
    ridge = 0.003

    def check(self, windows: Windows) -> None:
        if windows.length < _SHORTEST_WINDOW:
            raise FaultclError(f"window={windows.length} is below spectral's {_SHORTEST_WINDOW}.")

    def _features(self, windows: Windows) -> np.ndarray:
        return spectral_features(windows.array())

    def _kinds(self, windows: Windows) -> list[str]:
        # One mean a specimen and condition (a recording, if its specimen is not known). At low
        # speed some windows hold an impact and some none, so these get a mean each.
        steps = np.digitize(kurtosis(windows.array()), _KURTOSIS_STEPS).tolist()
        recordings = [windows.recordings[source] for source in windows.source]
        return [
            f"{r.specimen or r.checksum}/{r.condition}/{step}"
            for r, step in zip(recordings, steps, strict=True)
        ]


LEARNER = Spectral
