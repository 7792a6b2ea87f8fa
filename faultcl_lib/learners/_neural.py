"""The one training loop, and what all learners with a network share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.optim import lr_scheduler

from faultcl_lib.data.noise import Noise
from faultcl_lib.data.windows import Windows, standardise
from faultcl_lib.errors import FaultclError
from faultcl_lib.learners._base import Learner
from faultcl_lib.learners._settings import LearnerSettings
from faultcl_lib.memory.herding import unit_length
from faultcl_lib.models.comparison import cnn_extractor, resnet_extractor
from faultcl_lib.models.inception import inception_extractor, with_classifier
from faultcl_lib.models.network import Network
from faultcl_lib.models.sincnet import SHORTEST_WINDOW, sincnet
from faultcl_lib.storage import Arrays

Step = Callable[[np.ndarray], tuple[Tensor, np.ndarray]]  # batch indices -> logits, targets


def build_network(settings: LearnerSettings) -> Network:
    """The network that the settings name, with no outputs yet."""
    if settings.network == "sincnet":
        return sincnet()
    others = {"cnn": cnn_extractor, "resnet18": resnet_extractor}
    build = others.get(settings.network, lambda: inception_extractor(settings.blocks))
    return with_classifier(*build(), settings.hidden, settings.dropout)


def _device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise FaultclError(f"device={name}, but PyTorch finds no such CUDA device. Use cpu.")
    return device


class NeuralLearner(Learner):
    """Trains on each task as it comes. A method adds a memory through three hooks:
    `_batches` (what a training step sees), `_remember` and `_remembered`."""

    has_network = True

    def __init__(self, settings: LearnerSettings) -> None:
        super().__init__(settings)
        self.device = _device(settings.device)
        with self._seeded("weights"):
            self.network = build_network(settings).to(self.device).eval()

    def _batches(self, windows: Windows, rng: np.random.Generator) -> tuple[int, Step]:
        """How many examples an epoch shuffles, and the forward pass for a batch of them."""
        targets = self.targets(windows)

        def step(index: np.ndarray) -> tuple[Tensor, np.ndarray]:
            return self.network(self.inputs(windows[index].array(), rng)), targets[index]

        return len(windows), step

    def _remember(self, windows: Windows, rng: np.random.Generator) -> None:
        """Store something of a task that has just been learned."""

    def _remembered(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The present embeddings (n, d) and the targets of what is stored, if anything is."""
        return None

    @contextmanager
    def _seeded(self, purpose: str) -> Iterator[np.random.Generator]:
        """Randomness that depends on the seed and the task alone, so that a run can resume."""
        rng = np.random.default_rng([self.settings.seed, len(self.losses), *purpose.encode()])
        threads = torch.get_num_threads()
        torch.set_num_threads(self.settings.threads)
        try:
            with (
                torch.random.fork_rng([self.device] if self.device.type == "cuda" else []),
                torch.backends.cudnn.flags(enabled=True, deterministic=True),
            ):
                torch.manual_seed(int(rng.integers(2**62)))
                yield rng
        finally:
            torch.set_num_threads(threads)

    def tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    def inputs(self, raw: np.ndarray, rng: np.random.Generator | None = None) -> Tensor:
        """Raw windows (n, samples) as the network takes them; with ``rng``, for training."""
        if rng is not None and (levels := self.settings.augment_snr_db):
            raw, drawn = raw.copy(), rng.integers(len(levels) + 1, size=len(raw))
            for i, snr_db in enumerate(levels):  # the last share stays clean
                keys = rng.integers(2**31, size=(drawn == i).sum())
                raw[drawn == i] = Noise(snr_db).added_to(raw[drawn == i], keys)
        return self.tensor(standardise(raw) if self.settings.standardise else raw)

    def _scheduler(self, steps: int) -> lr_scheduler.LRScheduler:
        """A new optimiser and schedule: each task starts at the full learning rate."""
        s = self.settings
        rate = (s.first_learning_rate if len(self.losses) == 1 else None) or s.learning_rate
        adam = torch.optim.Adam(
            self.network.parameters(), rate, weight_decay=s.weight_decay, fused=True
        )
        if s.schedule == "onecycle":
            return lr_scheduler.OneCycleLR(adam, rate, total_steps=max(steps, 4))
        drops = [max(1, round(s.step_at * steps))] if s.schedule == "step" else []
        return lr_scheduler.MultiStepLR(adam, drops, 0.1)

    def _train(self, windows: Windows, rng: np.random.Generator) -> None:
        self.network.head.grow(len(self.labels))
        examples, step = self._batches(windows, rng)
        # Batches of nearly equal size: a last batch of one would break batch norm.
        batches = -(-examples // self.settings.batch_size)
        epochs = (len(self.losses) > 1 and self.settings.later_epochs) or self.settings.epochs
        scheduler = self._scheduler(batches * epochs)
        self.network.train()
        for _ in range(epochs):
            total = torch.zeros((), device=self.device)
            for index in np.array_split(rng.permutation(examples), batches):
                logits, targets = step(index)
                loss = F.cross_entropy(logits, self.tensor(targets).long())
                scheduler.optimizer.zero_grad()
                loss.backward()
                scheduler.optimizer.step()
                scheduler.step()
                total += loss.detach()
            if not total.isfinite():
                raise FaultclError("Training diverged. Lower learning_rate, or set standardise.")
            self.losses[-1].append(total.item() / batches)
            self.steps += batches
        self.network.eval()

    def check(self, windows: Windows) -> None:
        if self.settings.network == "sincnet" and windows.length < SHORTEST_WINDOW:
            raise FaultclError(f"window={windows.length} is below sincnet's {SHORTEST_WINDOW}.")

    def _learn(self, windows: Windows) -> None:
        with self._seeded("train") as rng:
            self._train(windows, rng)
        with self._seeded("remember") as rng:
            self._remember(windows, rng)

    def adopt(self, windows: Windows, meta: dict[str, Any], arrays: Arrays) -> Self:
        """Learn a first task from the state of another method that has just trained on it.

        With nothing yet to replay, all methods train alike: this equals `learn`.
        """
        self.load_state(meta, self._arrays() | arrays)
        with self._seeded("remember") as rng:
            self._remember(windows, rng)
        return self

    def apply(self, layer: Callable[[Tensor], Tensor], windows: Windows | np.ndarray) -> np.ndarray:
        """Run part of the network, from its input on, over windows or an array (n, samples)."""
        if isinstance(windows, Windows):
            parts = (batch.array() for batch in windows.batches(1 << 16))
        else:
            parts = (windows[i : i + 64] for i in range(0, len(windows), 64))
        with self._seeded("apply"), torch.no_grad():
            return np.concatenate([layer(self.inputs(part)).cpu().numpy() for part in parts])

    def embeddings(self, windows: Windows | np.ndarray) -> np.ndarray:
        """What the head sees, shape (n, d)."""
        return self.apply(lambda x: self.network.embed(self.network.extractor(x)), windows)

    def _score(self, windows: Windows) -> tuple[np.ndarray, np.ndarray]:
        embeddings = self.embeddings(windows)
        with self._seeded("apply"), torch.no_grad():
            logits = self.network.head(self.tensor(embeddings)).cpu().numpy()
            remembered = self._remembered()
        if remembered is None:
            if self.settings.classifier == "ncc":
                raise FaultclError("classifier=ncc needs a memory; this learner keeps none.")
            return logits, -logits.max(axis=1)
        known, targets = remembered
        if self.settings.normalise_ncc:
            embeddings, known = unit_length(embeddings), unit_length(known)
        distances = np.full(logits.shape, np.inf)
        for target in np.unique(targets):
            centroid = known[targets == target].mean(axis=0)
            distances[:, target] = np.linalg.norm(embeddings - centroid, axis=1)
        scores = -(distances**2) if self.settings.classifier == "ncc" else logits
        return scores, distances.min(axis=1)

    def _arrays(self) -> Arrays:
        weights = self.network.state_dict()
        return {f"weights/{name}": value.cpu().numpy().copy() for name, value in weights.items()}

    def _restore(self, arrays: Arrays) -> None:
        with self._seeded("weights"):
            self.network.head.grow(len(self.labels))
        names = self.network.state_dict()
        self.network.load_state_dict({n: torch.tensor(arrays[f"weights/{n}"]) for n in names})
