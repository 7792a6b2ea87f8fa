"""Avalanche's strategies, in Avalanche's own environment. `benchmarks.sides` starts this.

Each line of input is a JSON job, and each line of output its seconds and accuracies.
"""

import json
import sys
import time
import warnings
from contextlib import redirect_stdout
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from avalanche import training
from avalanche.benchmarks import nc_benchmark
from avalanche.core import SupervisedPlugin
from avalanche.models import DynamicModule
from avalanche.training.plugins import EvaluationPlugin, ReplayPlugin
from avalanche.training.storage_policy import ClassBalancedBuffer
from torch import Tensor, nn

from benchmarks import plain
from benchmarks.avalanche_changes import CHANGES
from faultcl_lib.models.sincnet import FILTERS, sincnet


class Embedding(nn.Module):
    """SincNet up to its head, in plain PyTorch or in faultcl's fast form."""

    def __init__(self, weights: Tensor, fast: bool) -> None:
        super().__init__()
        self.layers = sincnet().extractor if fast else plain.SincNet(1).features
        self.fast = fast
        nn.utils.vector_to_parameters(weights, self.layers.parameters())

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x).mean(1) if self.fast else self.layers(x[:, None]).mean(2)


class Head(DynamicModule):
    """SincNet's head. If it ``grows``, a label's output is switched off until the label comes."""

    def __init__(self, labels: int, grows: bool) -> None:
        super().__init__()
        self.linear = nn.Linear(FILTERS, labels, bias=False)
        self.scale = nn.Parameter(torch.ones(()))
        self.register_buffer("off", torch.full((labels,), grows))

    def adaptation(self, experience: Any) -> None:
        self.off[: max(experience.classes_in_this_experience) + 1] = False

    def forward(self, x: Tensor) -> Tensor:
        return (self.linear(x) * self.scale).masked_fill(self.off, -1000)


class OneCycle(SupervisedPlugin):
    """faultcl's quick schedule: for each task, a new Adam and one cycle of its rate."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def before_training_epoch(self, strategy: Any, **_: Any) -> None:
        if strategy.clock.train_exp_epochs == 0:
            steps = max(4, strategy.train_epochs * len(strategy.dataloader))
            adam = torch.optim.Adam(strategy.model.parameters(), self.rate, fused=True)
            self.scheduler = torch.optim.lr_scheduler.OneCycleLR(adam, self.rate, steps)
            strategy.optimizer = adam

    def after_update(self, strategy: Any, **_: Any) -> None:
        self.scheduler.step()


def make_strategy(s: SimpleNamespace, embedding: Embedding, labels: int) -> Any:
    """Avalanche's form of a method, from the settings of faultcl's."""
    head = Head(labels, grows=s.method != "derpp")  # its DER compares logits of one fixed length
    model = nn.Sequential(embedding, head)
    common = {
        "optimizer": torch.optim.Adam(model.parameters()),
        "train_mb_size": s.batch_size,
        "train_epochs": s.epochs,
        "plugins": [OneCycle(s.learning_rate)],
        "evaluator": EvaluationPlugin(loggers=[]),
    }
    if s.method == "icarl":
        memory = {"memory_size": s.buffer_size, "fixed_memory": True, "buffer_transform": None}
        return training.ICaRL(feature_extractor=embedding, classifier=head, **memory, **common)
    common |= {"model": model, "criterion": nn.CrossEntropyLoss()}
    if s.method == "ewc":  # its lambda has no factor of a half
        return training.EWC(ewc_lambda=s.strength / 2, **common)
    if s.method == "lwf":
        return training.LwF(alpha=s.strength, temperature=s.temperature, **common)
    if s.method == "gdumb":
        return training.GDumb(mem_size=s.buffer_size, **common)
    memory = {"mem_size": s.buffer_size, "batch_size_mem": round(s.replay_ratio * s.batch_size)}
    if s.method == "derpp":
        return training.DER(alpha=s.alpha, beta=s.beta, **memory, **common)
    if s.method == "er_ace":
        return training.ER_ACE(**memory, **common)
    replay = ReplayPlugin(**memory, storage_policy=ClassBalancedBuffer(s.buffer_size))
    common["plugins"].append(replay)  # which is all that its class Replay adds to Naive
    return training.Naive(**common)


def run(s: SimpleNamespace) -> tuple[float, list[float]]:
    """The seconds of training, and the accuracy on all labels so far after each task."""
    data = {name: torch.from_numpy(array) for name, array in np.load(s.file).items()}
    dataset = torch.utils.data.TensorDataset(data["x"], data["y"])
    dataset.targets = data["y"].tolist()
    sizes = dict(enumerate(data["labels_in_task"].tolist()))
    stream = nc_benchmark(dataset, dataset, len(sizes), False, shuffle=False, per_exp_classes=sizes)
    embedding = Embedding(data["weights"], s.fast)
    torch.manual_seed(s.seed)
    strategy = make_strategy(s, embedding, stream.n_classes)
    if s.changed:
        CHANGES[s.method](strategy)
    spent, accuracies = 0.0, []
    for experience in stream.train_stream:
        began = time.process_time()
        strategy.train(experience)
        spent += time.process_time() - began
        known = len(experience.classes_seen_so_far)
        seen = data["test_y"] < known
        with torch.no_grad():
            scores = torch.cat([strategy.model.eval()(x) for x in data["test_x"][seen].split(64)])
        right = scores[:, :known].argmax(1) == data["test_y"][seen]
        accuracies.append(100 * right.double().mean().item())
    return spent, accuracies


if __name__ == "__main__":
    torch.set_num_threads(1)
    for line in sys.stdin:
        # Avalanche warns of its own deprecated calls, whatever the filters say.
        with redirect_stdout(sys.stderr), warnings.catch_warnings(record=True):
            outcome = run(SimpleNamespace(**json.loads(line)))
        print(json.dumps(outcome), flush=True)
