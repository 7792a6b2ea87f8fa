"""Whole streams: against Avalanche, and against one plain run for each cell of a table."""

import json
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import torch

from benchmarks.plain_mcil import as_arrays, run_cell
from benchmarks.timing import Row, command, ratio_row, seconds
from faultcl_lib.data.streams import make_stream
from faultcl_lib.experiments.plan import read_plan
from faultcl_lib.experiments.run import experiment
from faultcl_lib.experiments.settings import make_settings

_GOAL = 99.0
_EPOCHS = (1, 2, 3, 4, 6, 8)
_TABLE = """
seeds = [0, 1, 2, 3, 4]
variants = [
    { method = "joint", exemplars = 0 },
    { method = "finetune", exemplars = 0 },
    { selection = "random", classifier = "head" },
    { selection = "herding", classifier = "head" },
    { selection = "random", classifier = "ncc" },
    { selection = "herding", classifier = "ncc" },
]
[settings]
method = "mcil"
dataset = "cwru"
balanced = false
windows_per_class = 150
epochs = 3
phases = 4
[grid]
exemplars = [1, 2, 3, 5, 10, 20]
"""


def avalanche() -> list[Row]:
    """Training time on the quick CWRU stream, on two threads, with SincNet and 50 stored windows.
    Each side gets the fewest epochs that reach a mean accuracy of 99, or as near as it comes."""
    stream = make_stream(make_settings("replay", "cwru"))
    labels, arrays = list(dict.fromkeys(stream.windows("train").labels)), {}
    for i, task in enumerate(stream.tasks):
        arrays[f"x{i}"], arrays[f"y{i}"] = as_arrays(task.train, labels)
        arrays[f"tx{i}"], arrays[f"ty{i}"] = as_arrays(stream.windows("test", i + 1), labels)
    trials = []
    with tempfile.TemporaryDirectory() as scratch:
        np.savez(file := Path(scratch, "stream.npz"), **arrays)
        script = [
            os.environ["AVALANCHE_PYTHON"],
            "-Wignore",
            "-m",
            "benchmarks.avalanche_replay",
            file,
        ]
        for epochs in _EPOCHS:
            output = subprocess.check_output([*script, str(epochs)], text=True)
            trials.append((*json.loads(output.splitlines()[-1]), epochs))
            if trials[-1][1] >= _GOAL:
                break
    theirs, accuracy, their_epochs = max(trials, key=lambda trial: trial[1])
    rows = []
    for method, target in (("mcil", 5), ("replay", 5), ("spectral", 50)):
        for epochs in _EPOCHS:
            ours = experiment(method, "cwru", epochs=epochs, threads=2, use_cache=False)
            if ours.mean_accuracy >= min(accuracy, _GOAL):
                break
        schedule = f", epochs: {epochs}" * bool(ours.train_steps)
        what = f"{method} ({ours.mean_accuracy:.1f}%{schedule}) against Avalanche 0.6.0 Replay"
        what += f" ({accuracy:.1f}%, epochs: {their_epochs})"
        rows.append(ratio_row(what, theirs, ours.train_seconds, target))
    return rows


def table() -> list[Row]:
    """Full, FT, and MCIL's four methods at its six numbers of exemplars, on CWRU over five seeds,
    at 150 windows a class, 3 epochs and 4 phases: faultcl sweep from a cold cache, against five
    times the plain runs of one seed."""
    torch.set_num_threads(2)
    with tempfile.TemporaryDirectory() as scratch:
        (file := Path(scratch, "table.toml")).write_text(_TABLE)
        command("fetch", "cwru", FAULTCL_CACHE=scratch)
        cells = [job.settings for job in read_plan(file) if job.settings.seed == 0]
        theirs = sum(seconds(partial(run_cell, cell)) for cell in cells[::2])
        ours, _ = command("sweep", file, FAULTCL_CACHE=scratch)
        theirs += sum(seconds(partial(run_cell, cell)) for cell in cells[1::2])
    return [ratio_row("Five seeds of MCIL's comparison table", 5 * theirs, ours, 10)]
