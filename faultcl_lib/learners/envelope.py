"""Fault lines of the envelope spectrum under streaming LDA.

The features follow from the bearing's geometry and not from the machine's sound, so they carry
to another machine. They need the speed, the fault orders and windows of many revolutions.
"""

import numpy as np

from faultcl_lib.data.windows import Windows
from faultcl_lib.features.envelope import fault_strengths
from faultcl_lib.learners._streaming import StreamingLearner

# Simulated healthy bearings stay under a strength of 1.0, with a spread of about 0.1.
_CHANCE, _WIDTH = 1.1, 0.1


class Envelope(StreamingLearner):
    ridge = 0.02
    transfers = True

    def _features(self, windows: Windows) -> np.ndarray:
        pairs = zip(windows.array(), windows.source, strict=True)
        strengths = np.array([fault_strengths(x, windows.recordings[i]) for x, i in pairs])
        # Each fault's share of the evidence, against chance and against the other faults:
        # a line far above the noise says no more than one clearly above it.
        weights = np.exp((strengths - _CHANCE) / _WIDTH)
        return weights / (1 + weights.sum(axis=1, keepdims=True))


LEARNER = Envelope
