"""R-REMIND: replay product-quantised feature maps behind an extractor that keeps training.

Where the paper is silent we follow REMIND: each position of the map is coded by one shared
quantiser, and a full buffer evicts a random item of the largest class. ``anchor`` is ours.
"""

from typing import Any

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from faultcl_lib.data.windows import Windows
from faultcl_lib.learners.base import Learner
from faultcl_lib.learners.kept import CodeSettings
from faultcl_lib.learners.losses import cross_entropy
from faultcl_lib.learners.mcil import centroid_distances
from faultcl_lib.learners.networks import (
    apply,
    check_network,
    grow,
    inputs,
    load_weights,
    make_network,
    weights,
)
from faultcl_lib.learners.training import Batches, Log, train
from faultcl_lib.memory.buffer import Buffer
from faultcl_lib.memory.codes import CodedBuffer
from faultcl_lib.memory.quantiser import ProductQuantiser
from faultcl_lib.models.network import Network
from faultcl_lib.storage import Arrays

_CENTROID_SAMPLE = 600  # buffer items decoded to place the class centroids


def feature_maps(network: Network, windows: Windows, settings: CodeSettings) -> np.ndarray:
    """What the buffer codes, shape (n, positions, channels)."""
    if settings.quantise == "pooled":
        return apply(lambda x: network.pool(network.extractor(x)), windows, settings)
    return apply(network.extractor, windows, settings)


def store(learner: Any, maps: np.ndarray, targets: np.ndarray) -> None:
    """Code feature maps into ``learner.codes``. The codebooks are fitted once, on the first."""
    s, codes = learner.settings, learner.codes
    if codes.quantiser is None and s.quantise != "none":
        codes.quantiser = ProductQuantiser.fit(maps, s.codebooks, s.codebook_size, s.seed)
    codes.add(maps, targets, learner.rng)


def loss_with_replay(learner: Any, maps: Tensor, targets: np.ndarray) -> Tensor:
    """The loss on new feature maps together with decoded old ones, which skip the extractor."""
    network, pooled = learner.network, learner.network.pool(maps)
    count = round(learner.settings.replay_ratio * len(maps))
    if len(learner.codes) and count:
        old_maps, old_targets = learner.codes.sample(count, learner.rng)
        pooled = torch.cat([pooled, network.pool(torch.from_numpy(old_maps).to(maps))])
        targets = np.concatenate([targets, old_targets])
    return cross_entropy(network.head(network.neck(pooled)), targets)


def buffer_distances(learner: Any, windows: Windows) -> np.ndarray:
    """To the centroid of each label's decoded maps, shape (n, labels)."""
    s, network = learner.settings, learner.network
    maps, targets = learner.codes.sample(_CENTROID_SAMPLE, np.random.default_rng(s.seed))
    with torch.no_grad():
        known = network.embed(torch.from_numpy(maps).to(network.head.weight)).cpu().numpy()
    embeddings = apply(network.embeddings, windows, s)
    return centroid_distances(embeddings, known, targets, len(learner.labels), s.normalise_ncc)


def drift(maps: Tensor, before: Tensor) -> Tensor:
    """The squared distance between two extractors' maps, relative to the earlier ones' length."""
    return (maps.float() - before).square().sum() / before.square().sum().clamp(min=1e-12)


class RRemind(Learner):
    class Settings(CodeSettings):
        anchor: float = Field(0, ge=0)
        """Above 0 (try 30), later tasks hold the extractor's batch norms and add this many times
        its relative drift on the new windows to the loss. Not in the paper."""

    shares_first_task = True

    def setup(self) -> None:
        self.network = make_network(self.settings)
        self.codes = CodedBuffer(Buffer(self.settings.buffer_size), self.settings.budget_bytes)

    def features(self, windows: Windows) -> np.ndarray:
        """What the buffer codes, shape (n, positions, channels)."""
        return feature_maps(self.network, windows, self.settings)

    def check(self, windows: Windows) -> None:
        check_network(self.network, windows, self.settings)
        self.settings.check_channels(self.features(windows[:1]).shape[2])

    def learn_task(self, windows: Windows) -> Log:
        s, extractor, targets = self.settings, self.network.extractor, self.targets(windows)
        grow(self.network, self.labels, windows, s)
        anchored = s.anchor > 0 and self.task > 0
        if anchored:
            before = torch.from_numpy(apply(extractor, windows, s))

        def loss(batch: np.ndarray) -> Tensor:
            if anchored:
                extractor.eval()  # its batch norms keep their statistics
            maps = extractor(inputs(windows[batch], s, self.rng))
            total = loss_with_replay(self, maps, targets[batch])
            if anchored:
                total = total + s.anchor * drift(maps, before[batch].to(maps.device))
            return total

        batches = Batches(len(windows), s.batch_size, self.rng)
        return train(self.network, batches, loss, s, self.task)

    def remember(self, windows: Windows) -> None:
        store(self, self.features(windows), self.targets(windows))

    def score(self, windows: Windows) -> np.ndarray:
        if self.settings.classifier == "ncc":
            return -(buffer_distances(self, windows) ** 2)
        return apply(self.network, windows, self.settings)

    def novelty(self, windows: Windows, scores: np.ndarray) -> np.ndarray:
        if not len(self.codes):
            return super().novelty(windows, scores)
        return buffer_distances(self, windows).min(axis=1)

    def arrays(self) -> Arrays:
        return weights(self.network) | self.codes.arrays()

    def restore(self, arrays: Arrays) -> None:
        load_weights(self.network, arrays)
        self.codes.restore(arrays)
