"""What every learner can do: learn a task, predict, score novelty, give and take its state."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from faultcl_lib.data.windows import Windows
from faultcl_lib.errors import FaultclError
from faultcl_lib.learners._settings import LearnerSettings
from faultcl_lib.storage import Arrays

UNKNOWN = "unknown"
_FALSE_ALARMS = 0.005  # share of the held-out known windows that the threshold may flag


@dataclass(frozen=True)
class Prediction:
    """For n windows: ``probabilities`` (n, labels) and ``novelty`` (n,), higher when stranger."""

    labels: np.ndarray
    probabilities: np.ndarray
    novelty: np.ndarray
    threshold: float

    @property
    def nearest(self) -> np.ndarray:
        """The most likely known label of each window."""
        return self.labels[self.probabilities.argmax(axis=1)]

    @property
    def flagged(self) -> np.ndarray:
        return self.novelty > self.threshold

    @property
    def answer(self) -> np.ndarray:
        """The nearest label, or ``unknown`` where the novelty is above the threshold."""
        return np.where(self.flagged, UNKNOWN, self.nearest)


class Learner(ABC):
    """A method fills in `_learn`, `_score`, `_arrays` and `_restore`.

    ``labels`` are in the order in which they were met, and ``losses`` has one list a task with
    the mean loss of each epoch.
    """

    continual: ClassVar[bool] = True
    """False for a learner that must be given all earlier data again with each task."""
    has_network: ClassVar[bool] = False
    transfers: ClassVar[bool] = False
    """True for a learner whose features are meant to carry to another machine."""

    def __init__(self, settings: LearnerSettings) -> None:
        self.settings = settings
        self.labels: list[str] = []
        self.losses: list[list[float]] = []
        self.steps = 0
        self.threshold: float | None = None

    @abstractmethod
    def _learn(self, windows: Windows) -> None:
        """Learn one task. Its labels are already in ``self.labels``."""

    @abstractmethod
    def _score(self, windows: Windows) -> tuple[np.ndarray, np.ndarray]:
        """Log-probabilities up to a constant, shape (n, labels), and novelty, shape (n,)."""

    @abstractmethod
    def _arrays(self) -> Arrays:
        """All that is kept between tasks, named ``<part>/<name>``."""

    @abstractmethod
    def _restore(self, arrays: Arrays) -> None:
        """Take back what `_arrays` gave."""

    def check(self, windows: Windows) -> None:  # noqa: B027
        """Refuse windows that this learner cannot use, before any work is done."""

    def learn(self, windows: Windows) -> Self:
        """Learn one task, of new labels, new conditions or both."""
        if not len(windows):
            raise FaultclError("There are no windows to learn from.")
        self.check(windows)
        self.labels = list(dict.fromkeys([*self.labels, *windows.labels.tolist()]))
        self.losses.append([])
        self._learn(windows)
        return self

    def targets(self, windows: Windows) -> np.ndarray:
        """Each window's position in ``self.labels``."""
        position = {label: i for i, label in enumerate(self.labels)}
        return np.array([position[label] for label in windows.labels.tolist()])

    def predict(self, windows: Windows) -> Prediction:
        """Probabilities and novelty. Nothing is flagged until `calibrate` has been called."""
        if not self.labels:
            raise FaultclError("This learner has not learned anything yet.")
        scores, novelty = self._score(windows)
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        threshold = np.inf if self.threshold is None else self.threshold
        probabilities = weights / weights.sum(axis=1, keepdims=True)
        return Prediction(np.array(self.labels), probabilities, novelty, threshold)

    def calibrate(self, held_out: Windows) -> Self:
        """Set the novelty threshold from known windows that were not trained on."""
        self.threshold = float(np.quantile(self.predict(held_out).novelty, 1 - _FALSE_ALARMS))
        return self

    def state(self) -> tuple[dict[str, Any], Arrays]:
        """A JSON description and arrays, from which `load_state` continues exactly."""
        names = ("labels", "losses", "steps", "threshold")
        return {name: getattr(self, name) for name in names}, self._arrays()

    def load_state(self, meta: dict[str, Any], arrays: Arrays) -> Self:
        """Continue from what `state` gave."""
        self.labels, self.losses = list(meta["labels"]), list(meta["losses"])
        self.steps, self.threshold = meta["steps"], meta["threshold"]
        self._restore(arrays)
        return self

    def memory(self) -> dict[str, int]:
        """Bytes kept between tasks, by part."""
        sizes: dict[str, int] = {}
        for name, array in self._arrays().items():
            part = name.split("/")[0]
            sizes[part] = sizes.get(part, 0) + array.nbytes
        return sizes
