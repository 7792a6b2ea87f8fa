"""Avalanche's Replay on a stream saved by `benchmarks.streams`. It runs in its own environment.

Arguments: the stream's file and the number of epochs. Prints seconds and mean accuracy as JSON.
"""

import json
import sys
import time

import numpy as np
import torch
from avalanche.benchmarks import benchmark_from_datasets
from avalanche.benchmarks.utils import as_classification_dataset
from avalanche.training import Replay
from avalanche.training.plugins import EvaluationPlugin

from benchmarks.plain import SincNet


def main(path: str, epochs: int) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(2)
    arrays = {name: torch.from_numpy(array) for name, array in np.load(path).items()}
    datasets = []
    for i in range(len(arrays) // 4):
        dataset = torch.utils.data.TensorDataset(
            arrays[f"x{i}"], arrays[f"y{i}"], 0 * arrays[f"y{i}"]
        )
        dataset.targets = arrays[f"y{i}"].tolist()
        datasets.append(as_classification_dataset(dataset))
    network = SincNet(10)
    strategy = Replay(
        model=network,
        optimizer=torch.optim.Adam(network.parameters(), 1e-3),
        criterion=torch.nn.CrossEntropyLoss(),
        mem_size=50,
        train_mb_size=30,
        train_epochs=epochs,
        evaluator=EvaluationPlugin(loggers=[]),
    )
    spent, accuracies = 0.0, []
    for i, experience in enumerate(benchmark_from_datasets(train=datasets).train_stream):
        began = time.perf_counter()
        strategy.train(experience)
        spent += time.perf_counter() - began
        with torch.no_grad():
            answers = torch.cat([network.eval()(x).argmax(1) for x in arrays[f"tx{i}"].split(128)])
        accuracies.append(100 * (answers == arrays[f"ty{i}"]).float().mean().item())
    print(json.dumps([spent, float(np.mean(accuracies[1:]))]))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
