"""A bounded store of labelled items."""

from dataclasses import dataclass, field

import numpy as np

from faultcl_lib.storage import Arrays


@dataclass
class Buffer:
    """When full, it evicts a random item of the largest class, as REMIND does."""

    capacity: int
    items: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint8))
    labels: np.ndarray = field(default_factory=lambda: np.empty(0, np.int32))

    def __len__(self) -> int:
        return len(self.labels)

    def add(self, items: np.ndarray, labels: np.ndarray, rng: np.random.Generator) -> None:
        """Store items (n, ...) with their integer labels (n,)."""
        items = np.concatenate([self.items, items]) if len(self) else items
        labels = np.concatenate([self.labels, labels]).astype(np.int32)
        # Rank each class's items at random. The highest ranks are in the largest classes.
        rank = np.empty(len(labels))
        for label in np.unique(labels):
            members = np.flatnonzero(labels == label)
            rank[members] = rng.permutation(len(members))
        kept = np.sort(np.argsort(rank, kind="stable")[: self.capacity])
        self.items, self.labels = items[kept], labels[kept]

    def sample(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """``count`` random items and their labels; all of them, if there are fewer."""
        index = rng.choice(len(self), min(count, len(self)), replace=False)
        return self.items[index], self.labels[index]

    def arrays(self) -> Arrays:
        return {"buffer/items": self.items, "buffer/targets": self.labels}

    def restore(self, arrays: Arrays) -> None:
        self.items, self.labels = arrays["buffer/items"], arrays["buffer/targets"]
