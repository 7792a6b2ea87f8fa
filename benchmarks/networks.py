"""Whole runs against the same learners on plain layers, and the quantiser against faiss."""

import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.sides import ours
from benchmarks.timing import Row, command, processor_seconds
from faultcl_lib.data.streams import make_stream
from faultcl_lib.experiments.plan import read_plan
from faultcl_lib.experiments.settings import make_settings
from faultcl_lib.learners import make_learner
from faultcl_lib.memory.quantiser import ProductQuantiser

_RUNS = (  # name, method, dataset, the paper's batch size, precisions
    ("MCIL", "mcil", "cwru", 30, ["float32"]),
    ("R-REMIND", "rremind", "hit_sm", 128, ["float32", "bfloat16"]),
)
_TABLE = """
seeds = [0]
[settings]
method = "mcil"
dataset = "cwru"
balanced = false
windows_per_class = 150
epochs = 3
phases = 4
[grid]
exemplars = [1, 5, 20]
selection = ["random", "herding"]
classifier = ["head", "ncc"]
"""


def steps() -> list[Row]:
    """One quick run each, of MCIL on CWRU and R-REMIND on HIT-SM, at the papers' batch sizes of 30
    and 128. Processor time on one thread. A step is all the time in learner.learn, herding and
    quantising included, divided by the number of steps. The whole run adds classifying all test
    windows so far after each task. The baseline is the same learner on the layers of
    benchmarks/plain.py, in float32."""
    rows = []
    for name, method, dataset, batch_size, precisions in _RUNS:
        settings = partial(make_settings, method, dataset, batch_size=batch_size, device="cpu")
        for plain_layers in (True, False):  # PyTorch loads its kernels on first use
            ours(settings(profile="tiny"), plain_layers)
        outcomes = {"plain PyTorch": ours(settings(), plain_layers=True)}
        outcomes |= {precision: ours(settings(precision=precision)) for precision in precisions}
        plain = outcomes["plain PyTorch"]
        for form, outcome in outcomes.items():
            rows.append(
                {
                    "Run": f"{name}, {form}",
                    "A step (ms)": 1000 * outcome.seconds / outcome.steps,
                    "Times as fast": plain.seconds / outcome.seconds,
                    "Whole run (s)": outcome.whole_seconds,
                    "Times as fast, whole": plain.whole_seconds / outcome.whole_seconds,
                }
            )
    return rows


def table() -> list[Row]:
    """Twelve cells of MCIL's comparison (two selections, two classifiers, and 1, 5 or 20 exemplars)
    on CWRU with 150 windows a class, five tasks, three epochs and one seed. Both sides have one
    core. The sweep starts from an empty cache, and its time includes the command's start-up."""
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "table.toml")
        file.write_text(_TABLE)
        command("fetch", "cwru", FAULTCL_CACHE=scratch)
        swept, _ = command("sweep", file, "--jobs", 1, FAULTCL_CACHE=scratch)
        cells = [job.settings for job in read_plan(file)]
    began = time.perf_counter()
    for cell in cells:
        ours(cell, plain_layers=True)
    apart = time.perf_counter() - began
    return [
        {"How": how, "Seconds": seconds, "Times as fast": apart / seconds}
        for how, seconds in (("A run a cell, on plain layers", apart), ("faultcl sweep", swept))
    ]


def quantiser() -> list[Row]:
    """32 codebooks of 256 centroids, fitted to the feature maps of the first task of a quick
    rremind run on HIT-SM, by each side's defaults. Processor time on one thread. The error is the
    mean square on the test windows' maps, as a share of their variance."""
    import faiss

    settings = make_settings("rremind", "hit_sm")
    task = make_stream(settings).tasks[0]
    learner: Any = make_learner(settings).learn(task.train)
    maps, held_out = learner.features(task.train), learner.features(task.test)
    channels = maps.shape[2]
    vectors = held_out.reshape(-1, channels)

    own = ProductQuantiser.fit(maps, 32, 256)
    theirs = faiss.ProductQuantizer(channels, 32, 8)
    with threadpool_limits(1):  # faiss brings threads of its own
        fits = {
            "faiss": processor_seconds(partial(theirs.train, maps.reshape(-1, channels))),
            "faultcl": processor_seconds(partial(ProductQuantiser.fit, maps, 32, 256)),
        }
    decoded = {
        "faiss": theirs.decode(theirs.compute_codes(vectors)),
        "faultcl": own.decode(own.encode(vectors)),
    }
    rows = []
    for name, seconds in fits.items():
        error = np.mean((decoded[name] - vectors) ** 2) / vectors.var(axis=0).mean()
        rows.append({"Quantiser": name, "Fitting (s)": seconds, "Error (%)": float(100 * error)})
    return rows
