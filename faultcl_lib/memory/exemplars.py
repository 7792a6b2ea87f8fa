"""Raw windows kept from earlier tasks."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from faultcl_lib.data.windows import Windows
from faultcl_lib.errors import FaultclError
from faultcl_lib.storage import Arrays


def members(values: np.ndarray) -> list[np.ndarray]:
    """For each distinct value, in rising order, the indices at which it stands."""
    return [np.flatnonzero(values == value) for value in np.unique(values)]


def room(budget_bytes: int | None, item_bytes: int, most: int, labels: int = 0) -> int:
    """How many items to keep: ``most``, or as many as the budget holds.

    A budget that cannot hold one item for each of ``labels`` is refused.
    """
    if budget_bytes is None:
        return most
    if budget_bytes < labels * item_bytes:
        raise FaultclError(
            f"budget_bytes={budget_bytes} cannot hold one example of each of {labels} labels: "
            f"each takes {item_bytes} bytes."
        )
    return min(most, budget_bytes // item_bytes)


@dataclass
class Exemplars:
    """``windows`` (n, samples) with their ``targets`` (n,). A *group* is one label of one task."""

    windows: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.float32))
    targets: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))
    groups: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))

    def __len__(self) -> int:
        return len(self.targets)

    @staticmethod
    def item_bytes(length: int) -> int:
        """What one window of ``length`` samples takes, with its target and its group."""
        return 4 * (length + 2)

    def add(self, windows: np.ndarray, targets: np.ndarray, capacity: int | None = None) -> None:
        """Keep windows (n, samples) of one task, given best first within each target.

        Past ``capacity``, the labels get equal shares, and each group loses its last windows.
        """
        new_groups = self.groups.max(initial=-1) + 1 + np.unique(targets, return_inverse=True)[1]
        windows = np.concatenate([self.windows.reshape(-1, windows.shape[1]), windows])
        targets = np.append(self.targets, targets).astype(np.int32)
        groups = np.append(self.groups, new_groups).astype(np.int32)
        rank = np.empty(len(targets), int)
        for index in members(groups):
            rank[index] = np.arange(len(index))
        for index in members(targets):  # a label's groups take turns
            rank[index[np.argsort(rank[index], kind="stable")]] = np.arange(len(index))
        kept = np.sort(np.argsort(rank, kind="stable")[:capacity])
        self.windows, self.targets, self.groups = windows[kept], targets[kept], groups[kept]

    def batch(self, new: Windows, index: np.ndarray) -> np.ndarray:
        """Samples by their index among the ``new`` windows followed by the exemplars."""
        is_new = index < len(new)
        samples = np.empty((len(index), new.length), np.float32)
        samples[is_new] = new[index[is_new]].array()
        if not is_new.all():
            samples[~is_new] = self.windows[index[~is_new] - len(new)]
        return samples

    def arrays(self) -> Arrays:
        """The exemplars, for `Learner.arrays`."""
        return {f"exemplars/{name}": array for name, array in vars(self).items()}

    @classmethod
    def restored(cls, arrays: Arrays) -> Self:
        """From what `arrays` gave, for `Learner.restore`."""
        return cls(*(arrays[f"exemplars/{name}"] for name in ("windows", "targets", "groups")))
