"""One cell of MCIL's table, as a plain script would compute it."""

import numpy as np
import torch
from torch.nn import functional as F

from benchmarks.plain import SincNet
from faultcl_lib.data.streams import make_stream
from faultcl_lib.data.windows import Windows, standardise
from faultcl_lib.experiments.settings import Settings
from faultcl_lib.memory.herding import herd


def as_arrays(windows: Windows, labels: list[str]) -> tuple[np.ndarray, np.ndarray]:
    return standardise(windows.array()), np.array([labels.index(name) for name in windows.labels])


def run_cell(s: Settings) -> float:
    """The mean accuracy of ``mcil``, ``finetune`` or ``joint``, with plain batches."""
    stream = make_stream(s)
    labels = list(dict.fromkeys(stream.windows("train").labels))
    network, seen, accuracies = SincNet(len(labels)), 0, []
    kept_x, kept_y = torch.empty(0, s.window), torch.empty(0, dtype=torch.long)
    for i, task in enumerate(stream.tasks):
        new_x, new_y = map(torch.from_numpy, as_arrays(task.train, labels))
        x, y, seen = torch.cat([new_x, kept_x]), torch.cat([new_y, kept_y]), int(new_y.max()) + 1
        adam = torch.optim.Adam(network.train().parameters(), s.learning_rate)
        for _ in range(s.epochs):
            for batch in torch.randperm(len(x)).tensor_split(-(-len(x) // s.batch_size)):
                adam.zero_grad()
                F.cross_entropy(network(x[batch])[:, :seen], y[batch]).backward()
                adam.step()
        network.eval()
        with torch.no_grad():
            for label in new_y.unique() if s.method != "finetune" else ():
                own = new_x[new_y == label]
                if s.method == "mcil" and s.selection == "herding":
                    own = own[herd(network.embed(own).numpy(), s.exemplars)]
                elif s.method == "mcil":
                    own = own[torch.randperm(len(own))[: s.exemplars]]
                kept_x, kept_y = (
                    torch.cat([kept_x, own]),
                    torch.cat([kept_y, label.repeat(len(own))]),
                )
            test_x, test_y = map(torch.from_numpy, as_arrays(stream.windows("test", i + 1), labels))
            features = torch.cat([network.embed(part) for part in test_x.split(128)])
            if s.classifier == "ncc":
                known = network.embed(kept_x)
                centroids = torch.stack([known[kept_y == c].mean(0) for c in range(seen)])
                answers = torch.cdist(features, centroids).argmin(1)
            else:
                answers = (network.head(features) * network.scale)[:, :seen].argmax(1)
        accuracies.append(100 * (answers == test_y).float().mean().item())
    return float(np.mean(accuracies[1:]))
