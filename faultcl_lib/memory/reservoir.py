"""Reservoir sampling (Vitter 1985), a task at a time."""

from dataclasses import dataclass, field

import numpy as np

from faultcl_lib.data.windows import Windows
from faultcl_lib.storage import Arrays


@dataclass
class Reservoir:
    """A random sample of all the ``seen`` windows: each has the same chance to be in it.

    ``logits`` (n, labels) may hold what the network said of each. A label that came later is NaN.
    """

    windows: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.float32))
    targets: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))
    logits: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.float32))
    seen: int = 0

    def __len__(self) -> int:
        return len(self.targets)

    def admit(
        self, windows: Windows, targets: np.ndarray, capacity: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Take in a share of a task's windows, and return the rows that they now fill."""
        size = min(capacity, self.seen + len(windows))
        staying = min(len(self), int(rng.hypergeometric(self.seen, len(windows), size)))
        old = rng.permutation(len(self))[:staying]
        new = rng.permutation(len(windows))[: size - staying]
        held = self.windows.reshape(-1, windows.length)[old]
        self.windows = np.concatenate([held, windows[new].array()])
        self.targets = np.append(self.targets[old], targets[new]).astype(np.int32)
        self.logits = np.pad(self.logits[old], ((0, len(new)), (0, 0)))
        self.seen += len(windows)
        return np.arange(staying, len(self))

    def note(self, rows: np.ndarray, logits: np.ndarray) -> None:
        """Keep the logits (rows, labels) of windows that have just been admitted."""
        later = logits.shape[1] - self.logits.shape[1]
        self.logits = np.pad(self.logits, ((0, 0), (0, later)), constant_values=np.nan)
        self.logits[rows] = logits

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """``count`` random rows; all of them, if there are fewer."""
        return rng.choice(len(self), min(count, len(self)), replace=False)

    def arrays(self) -> Arrays:
        kept = {f"buffer/{name}": getattr(self, name) for name in ("windows", "targets", "logits")}
        return kept | {"counts/seen": np.array([self.seen], np.int64)}

    def restore(self, arrays: Arrays) -> None:
        self.windows, self.targets = arrays["buffer/windows"], arrays["buffer/targets"]
        self.logits, self.seen = arrays["buffer/logits"], int(arrays["counts/seen"][0])
