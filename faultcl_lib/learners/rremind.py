"""R-REMIND: replay product-quantised feature maps behind an extractor that keeps training.

Where the paper is silent we follow REMIND: each position of the map is coded by one shared
quantiser, and a full buffer evicts a random item of the largest class.
"""

import numpy as np
import torch
from torch import Tensor

from faultcl_lib.data.windows import Windows
from faultcl_lib.errors import FaultclError
from faultcl_lib.learners._neural import NeuralLearner, Step
from faultcl_lib.learners._settings import LearnerSettings
from faultcl_lib.memory.buffer import Buffer
from faultcl_lib.memory.quantiser import ProductQuantiser
from faultcl_lib.storage import Arrays

_CENTROID_SAMPLE = 600  # buffer items decoded to place the class centroids


class RRemind(NeuralLearner):
    def __init__(self, settings: LearnerSettings) -> None:
        super().__init__(settings)
        self.quantiser: ProductQuantiser | None = None
        self.buffer = Buffer(settings.buffer_size)
        channels = self.features(np.zeros((1, 1024), np.float32)).shape[2]
        if settings.quantise != "none" and channels % settings.codebooks:
            raise FaultclError(
                f"codebooks={settings.codebooks} must divide the network's {channels} channels."
            )

    def features(self, windows: Windows | np.ndarray) -> np.ndarray:
        """What the buffer codes, shape (n, positions, channels)."""
        if self.settings.quantise == "pooled":
            return self.apply(lambda x: self.network.pool(self.network.extractor(x)), windows)
        return self.apply(self.network.extractor, windows)

    def _decoded(self, count: int, rng: np.random.Generator) -> tuple[Tensor, np.ndarray]:
        """Pooled feature maps from the buffer, and their targets."""
        items, targets = self.buffer.sample(count, rng)
        maps = items if self.quantiser is None else self.quantiser.decode(items)
        return self.network.pool(self.tensor(maps)), targets

    def _real(self, windows: Windows, index: np.ndarray, rng: np.random.Generator) -> Tensor:
        """Pooled feature maps of new windows. Only these send gradients to the extractor."""
        return self.network.pool(self.network.extractor(self.inputs(windows[index].array(), rng)))

    def _batches(self, windows: Windows, rng: np.random.Generator) -> tuple[int, Step]:
        if len(self.losses) == 1:
            return super()._batches(windows, rng)
        targets = self.targets(windows)

        def step(index: np.ndarray) -> tuple[Tensor, np.ndarray]:
            maps, labels = self._real(windows, index, rng), targets[index]
            if len(self.buffer) and (count := round(self.settings.replay_ratio * len(index))):
                old_maps, old_labels = self._decoded(count, rng)
                maps, labels = torch.cat([maps, old_maps]), np.concatenate([labels, old_labels])
            return self.network.head(self.network.neck(maps)), labels

        return len(windows), step

    def _remember(self, windows: Windows, rng: np.random.Generator) -> None:
        self._store(self.features(windows), self.targets(windows), rng)

    def _store(self, maps: np.ndarray, targets: np.ndarray, rng: np.random.Generator) -> None:
        s = self.settings
        if self.quantiser is None and s.quantise != "none":  # fitted once, on the first task
            self.quantiser = ProductQuantiser.fit(maps, s.codebooks, s.codebook_size, s.seed)
        items = maps if self.quantiser is None else self.quantiser.encode(maps)
        self.buffer.add(items, targets, rng)

    def _remembered(self) -> tuple[np.ndarray, np.ndarray] | None:
        if not len(self.buffer):
            return None
        maps, targets = self._decoded(_CENTROID_SAMPLE, np.random.default_rng(self.settings.seed))
        return self.network.neck(maps).cpu().numpy(), targets

    def _arrays(self) -> Arrays:
        arrays = {"buffer/items": self.buffer.items, "buffer/targets": self.buffer.labels}
        if self.quantiser is not None:
            arrays["codebooks/centroids"] = self.quantiser.centroids
        return super()._arrays() | arrays

    def _restore(self, arrays: Arrays) -> None:
        super()._restore(arrays)
        self.buffer.items, self.buffer.labels = arrays["buffer/items"], arrays["buffer/targets"]
        if "codebooks/centroids" in arrays:
            self.quantiser = ProductQuantiser(arrays["codebooks/centroids"])


LEARNER = RRemind
