"""What every learner has in common, and nothing of any one method."""

import copy
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import cloudpickle
import numpy as np

from faultcl_lib.data.settings import Options
from faultcl_lib.data.windows import Windows
from faultcl_lib.errors import FaultclError, validated
from faultcl_lib.learners.outside import supplied
from faultcl_lib.learners.settings import LearnerSettings
from faultcl_lib.storage import Arrays

UNKNOWN = "unknown"
_FALSE_ALARMS = 0.005  # share of the held-out known windows that the threshold may flag
_PROGRESS = ("labels", "losses", "steps", "threshold", "length")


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


def _as_windows(windows: Any, labels: Any = None) -> Windows:
    if not isinstance(windows, Windows):
        return Windows.from_array(windows, labels)
    if labels is not None:
        raise FaultclError("These windows have labels of their own; give labels only with arrays.")
    return windows


class Learner:
    """A method fills in `learn_task` and `score`. All else that it may define is optional.

    ``labels`` are in the order in which they were met, ``task`` counts the tasks learned, and
    ``rng`` is a random generator that depends on the seed and the task alone.
    """

    Settings: ClassVar[Any] = LearnerSettings

    continual: ClassVar[bool] = True
    """False for a learner that must be given all earlier data again with each task."""
    transfers: ClassVar[bool] = False
    """True for a learner whose features are meant to carry to another machine."""
    can_forget: ClassVar[bool] = False
    """True for a learner that fills in `forget_task`."""
    shares_first_task: ClassVar[bool] = False
    """True if the first task is exactly `finetune`'s followed by `remember`, so that cached runs
    may share its training. A subclass does not inherit this: it has to say so itself."""

    def __init__(self, settings: Options | None = None, **changes: Any) -> None:
        if settings is not None and changes:
            raise FaultclError("Give a learner either its settings or keywords, not both.")
        own = self.Settings.among(settings or self.Settings.of(changes))
        self.settings: Any = validated(self.Settings, own)
        self.settings._method = type(self)
        self.labels: list[str] = []
        self.task = 0
        self.losses: list[list[float]] = []  # for each task, the mean loss of each epoch
        self.steps = 0
        self.threshold: float | None = None
        self.length: int | None = None  # of the windows learned
        with self._seeded(0, "weights"):
            self.setup()

    @property
    def name(self) -> str:
        """Such as ``spectral``; for a user's own learner, ``module:attribute``."""
        package, _, file = type(self).__module__.rpartition(".")
        return file if package == __package__ else str(supplied(type(self)))

    # What a method fills in

    def setup(self) -> None:
        """Make the network and the empty memory."""

    def learn_task(self, windows: Windows) -> Any:
        """Learn one task, whose labels are already in ``self.labels``.

        A method that calls `train` returns what that returned, to have its losses recorded.
        """
        raise FaultclError(f"{type(self).__name__} needs a method learn_task(self, windows).")

    def score(self, windows: Windows) -> np.ndarray:
        """Shape (n, labels), higher for a likelier label. Read as log-probabilities."""
        raise FaultclError(f"{type(self).__name__} needs a method score(self, windows).")

    def novelty(self, windows: Windows, scores: np.ndarray) -> np.ndarray:
        """Shape (n,), higher for a stranger window. By default, minus its best score."""
        return -scores.max(axis=1)

    def remember(self, windows: Windows) -> None:
        """Keep something of a task. It is called after `learn_task`."""

    def forget_task(self, windows: Windows) -> list[str]:
        """Take back exactly what these windows taught, and return the labels that are left."""
        raise FaultclError(f"{type(self).__name__} cannot take back what it has learned.")

    def check(self, windows: Windows) -> None:
        """Refuse windows that this learner cannot use, before any work is done."""

    def arrays(self) -> Arrays:
        """All that is kept between tasks, named ``<part>/<name>``. Model files need this."""
        raise FaultclError(
            f"{type(self).__name__} cannot be stored: give it arrays() and restore(arrays)."
        )

    def restore(self, arrays: Arrays) -> None:
        """Take back what `arrays` gave."""
        raise FaultclError(f"{type(self).__name__} needs a method restore(self, arrays).")

    # What users call

    def learn(self, windows: Windows | np.ndarray, labels: Any = None) -> Self:
        """Learn one task from windows, or from an array (n, samples) and its labels (n,)."""
        windows = _as_windows(windows, labels)
        if not len(windows) or "" in windows.labels:
            raise FaultclError("There are no labelled windows to learn from.")
        if self.length not in (None, windows.length) and not self.transfers:
            raise FaultclError(f"It has learned windows of {self.length}, not {windows.length}.")
        self.check(windows)
        with self._undone_on_failure():
            self.length = windows.length
            self.labels = list(dict.fromkeys([*self.labels, *windows.labels.tolist()]))
            with self._seeded(self.task + 1, "train"):
                log = self.learn_task(windows)
            self._finish(windows, getattr(log, "losses", []), getattr(log, "steps", 0))
        return self

    def adopt(self, windows: Windows, meta: dict[str, Any], arrays: Arrays) -> None:
        """Learn a first task from the `state` of `finetune` after it: see `shares_first_task`."""
        self.load_state(meta | {"losses": [], "steps": 0}, self.arrays() | arrays)
        self._finish(windows, meta["losses"][0], meta["steps"])

    def forget(self, windows: Windows) -> Self:
        """Be as if these windows had never been learned. Only closed-form learners can."""
        self.labels = self.forget_task(windows)
        return self

    def classify(self, windows: Windows | np.ndarray) -> np.ndarray:
        """The most likely label of each window: `predict` without the cost of novelty."""
        return np.array(self.labels)[self._scores(_as_windows(windows)).argmax(axis=1)]

    def predict(self, windows: Windows | np.ndarray) -> Prediction:
        """Probabilities and novelty. Nothing is flagged until `calibrate` has been called."""
        windows = _as_windows(windows)
        scores = self._scores(windows)
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        probabilities = weights / weights.sum(axis=1, keepdims=True)
        threshold = np.inf if self.threshold is None else self.threshold
        novelty = np.asarray(self.novelty(windows, scores))
        return Prediction(np.array(self.labels), probabilities, novelty, threshold)

    def calibrate(self, held_out: Windows | np.ndarray) -> Self:
        """Set the novelty threshold from known windows that were not trained on."""
        self.threshold = float(np.quantile(self.predict(held_out).novelty, 1 - _FALSE_ALARMS))
        return self

    def targets(self, windows: Windows) -> np.ndarray:
        """Each window's position in ``self.labels``, shape (n,)."""
        position = {label: i for i, label in enumerate(self.labels)}
        return np.array([position[label] for label in windows.labels.tolist()], np.int64)

    def state(self) -> tuple[dict[str, Any], Arrays]:
        """A JSON description and arrays, from which `load_state` continues exactly."""
        return {name: getattr(self, name) for name in _PROGRESS}, self.arrays()

    def load_state(self, meta: Mapping[str, Any], arrays: Arrays) -> Self:
        """Continue from what `state` gave."""
        self.labels, self.losses = list(meta["labels"]), list(meta["losses"])
        self.task, self.steps, self.threshold = len(self.losses), meta["steps"], meta["threshold"]
        self.length = meta.get("length")  # a version 1 file does not hold it
        with self._seeded(0, "weights"):
            self.restore(arrays)
        return self

    def memory(self) -> dict[str, int]:
        """Bytes kept between tasks, by part."""
        arrays: Arrays = {}
        sizes: dict[str, int] = {}
        if type(self).arrays is not Learner.arrays:
            arrays = self.arrays()
        else:  # go by its attributes
            for name, value in vars(self).items():
                if hasattr(value, "state_dict") and hasattr(value, "named_parameters"):
                    size = sum(tensor.nbytes for tensor in value.state_dict().values())
                    sizes["weights"] = sizes.get("weights", 0) + size
                elif hasattr(value, "arrays"):
                    arrays |= value.arrays()
                elif name not in (*_PROGRESS, "settings", "task", "rng"):
                    sizes["attributes"] = sizes.get("attributes", 0) + len(cloudpickle.dumps(value))
        for name, array in arrays.items():
            part = name.split("/")[0]
            sizes[part] = sizes.get(part, 0) + array.nbytes
        return sizes

    def _finish(self, windows: Windows, losses: list[float], steps: int) -> None:
        with self._seeded(self.task + 1, "remember"):
            self.remember(windows)
        if (budget := self.settings.budget_bytes) is not None:
            parts = self.memory()
            stored = sum(parts.get(part, 0) for part in ("exemplars", "buffer", "attributes"))
            if stored > budget:
                raise FaultclError(f"{self.name} keeps {stored} bytes, over budget_bytes={budget}.")
        self.losses = [*self.losses, losses]
        self.steps += steps
        self.task += 1

    def _scores(self, windows: Windows) -> np.ndarray:
        if not self.labels:
            raise FaultclError("This learner has not learned anything yet.")
        scores, shape = np.asarray(self.score(windows)), (len(windows), len(self.labels))
        if scores.shape != shape:
            raise FaultclError(
                f"{type(self).__name__}.score gave the shape {scores.shape}. It needs a row for "
                f"each window and a column for each of self.labels: {shape}."
            )
        if np.isnan(scores).any():
            raise FaultclError(f"{type(self).__name__}.score gave NaN.")
        return scores

    @contextmanager
    def _seeded(self, task: int, purpose: str) -> Iterator[None]:
        """Randomness that depends on the seed and the task alone, so that a run can resume."""
        self.rng = np.random.default_rng([self.settings.seed, task, *purpose.encode()])
        torch_seed = int(self.rng.integers(2**62))
        scope: Any = nullcontext()
        if "torch" in sys.modules:  # a learner with no network never pays for importing it
            from faultcl_lib.learners.hardware import repeatable

            scope = repeatable(torch_seed, self.settings.threads)
        with scope:
            yield

    @contextmanager
    def _undone_on_failure(self) -> Iterator[None]:
        """After an error or Ctrl-C, put the attributes, networks and memories back as they were."""
        before = dict(vars(self))
        for name, value in vars(self).items():
            if hasattr(value, "named_parameters"):  # a network changes in place
                before[name] = copy.deepcopy(value)
            elif isinstance(value, list | dict) or hasattr(value, "arrays"):
                before[name] = copy.copy(value)
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise
