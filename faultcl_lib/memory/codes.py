"""R-REMIND's memory: a buffer of feature maps, coded by a quantiser."""

from dataclasses import dataclass, replace

import numpy as np

from faultcl_lib.memory.buffer import Buffer
from faultcl_lib.memory.exemplars import room
from faultcl_lib.memory.quantiser import ProductQuantiser
from faultcl_lib.storage import Arrays


@dataclass
class CodedBuffer:
    """With no quantiser, it holds the maps as they are."""

    buffer: Buffer
    budget_bytes: int | None = None
    quantiser: ProductQuantiser | None = None

    def __len__(self) -> int:
        return len(self.buffer)

    def add(self, maps: np.ndarray, targets: np.ndarray, rng: np.random.Generator) -> None:
        """Store feature maps (n, positions, channels) with their targets (n,)."""
        items = maps if self.quantiser is None else self.quantiser.encode(maps)
        capacity = room(self.budget_bytes, items[0].nbytes + 4, self.buffer.capacity)
        buffer = replace(self.buffer, capacity=capacity)
        buffer.add(items, targets, rng)
        self.buffer = buffer

    def sample(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Up to ``count`` random feature maps, decoded, and their targets."""
        items, targets = self.buffer.sample(count, rng)
        return (items if self.quantiser is None else self.quantiser.decode(items)), targets

    def arrays(self) -> Arrays:
        if self.quantiser is None:
            return self.buffer.arrays()
        return self.buffer.arrays() | {"codebooks/centroids": self.quantiser.centroids}

    def restore(self, arrays: Arrays) -> None:
        self.buffer.restore(arrays)
        if "codebooks/centroids" in arrays:
            self.quantiser = ProductQuantiser(arrays["codebooks/centroids"])
