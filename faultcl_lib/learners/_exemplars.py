"""A network that keeps a few raw windows of each label of each task."""

import numpy as np

from faultcl_lib.data.windows import Windows
from faultcl_lib.learners._neural import NeuralLearner
from faultcl_lib.learners._settings import LearnerSettings
from faultcl_lib.memory.herding import herd
from faultcl_lib.storage import Arrays


class ExemplarLearner(NeuralLearner):
    """``exemplars`` (n, samples) have ``exemplar_targets``, and ``groups``: a label of a task."""

    def __init__(self, settings: LearnerSettings) -> None:
        super().__init__(settings)
        self.exemplars = np.empty((0, 0), np.float32)
        self.exemplar_targets = np.empty(0, np.int32)
        self.groups = np.empty(0, np.int32)

    def _remember(self, windows: Windows, rng: np.random.Generator) -> None:
        targets, count = self.targets(windows), self.settings.exemplars
        for target in np.unique(targets) if count else ():
            candidates = windows[targets == target]
            if self.settings.selection == "herding":
                chosen = herd(self.embeddings(candidates), count)
            else:
                chosen = rng.permutation(len(candidates))[:count]
            kept = self.exemplars.reshape(-1, windows.length)
            self.exemplars = np.concatenate([kept, candidates[chosen].array()])
            ones = np.ones(len(chosen), np.int32)
            self.exemplar_targets = np.append(self.exemplar_targets, int(target) * ones)
            self.groups = np.append(self.groups, (self.groups.max(initial=-1) + 1) * ones)

    def _remembered(self) -> tuple[np.ndarray, np.ndarray] | None:
        if not len(self.exemplars):
            return None
        return self.embeddings(self.exemplars), self.exemplar_targets

    def _pool(self, windows: Windows, index: np.ndarray) -> np.ndarray:
        """Raw examples by their index among the task's windows followed by the exemplars."""
        new = index < len(windows)
        raw = np.empty((len(index), windows.length), np.float32)
        raw[new], raw[~new] = (
            windows[index[new]].array(),
            self.exemplars[index[~new] - len(windows)],
        )
        return raw

    def _arrays(self) -> Arrays:
        return super()._arrays() | {
            "exemplars/windows": self.exemplars,
            "exemplars/targets": self.exemplar_targets,
            "exemplars/groups": self.groups,
        }

    def _restore(self, arrays: Arrays) -> None:
        super()._restore(arrays)
        self.exemplars, self.groups = arrays["exemplars/windows"], arrays["exemplars/groups"]
        self.exemplar_targets = arrays["exemplars/targets"]


def members(groups: np.ndarray) -> list[np.ndarray]:
    """The indices of each distinct value."""
    return [np.flatnonzero(groups == group) for group in np.unique(groups)]
