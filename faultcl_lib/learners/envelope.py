"""Fault lines of the envelope spectrum under streaming LDA.

The features follow from the bearing's geometry and not from the machine's sound, so they carry
to another machine. They need the speed, the fault orders and windows of many revolutions.
"""

import numpy as np

from faultcl_lib.data.windows import Windows
from faultcl_lib.features.envelope import fault_strengths
from faultcl_lib.learners._streaming import StreamingLearner


class Envelope(StreamingLearner):
    # On one rig the three strengths rise and fall together in ways that another rig will not
    # repeat. A ridge above their own variance keeps the metric from relying on that.
    ridge = 0.25
    transfers = True

    def check(self, windows: Windows) -> None:
        self._features(windows[np.unique(windows.source, return_index=True)[1]])

    def _features(self, windows: Windows) -> np.ndarray:
        pairs = zip(windows.array(), windows.source, strict=True)
        return np.array([fault_strengths(x, windows.recordings[i]) for x, i in pairs])


LEARNER = Envelope
