"""Training steps and inference against the plain networks, and the quantiser against faiss."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.utils.flop_counter import FlopCounterMode

from benchmarks import plain
from benchmarks.timing import Row, interleaved, limit_row, ratio_row, seconds
from faultcl_lib.data.streams import make_stream
from faultcl_lib.experiments.settings import make_settings
from faultcl_lib.learners import make_learner
from faultcl_lib.learners._neural import build_network
from faultcl_lib.memory.quantiser import ProductQuantiser

_SIDE = 1024


def _step(network: nn.Module, adam: torch.optim.Adam, x: Tensor, y: Tensor) -> None:
    adam.zero_grad()
    F.cross_entropy(network(x), y).backward()
    adam.step()


def _compare(
    what: str, works: list[Callable[[], object]], target: float, rounds: int, ceiling: bool
) -> Row:
    square = torch.randn(_SIDE, _SIDE)
    theirs, ours, product = interleaved(*works, lambda: square @ square, rounds=rounds)
    with FlopCounterMode(display=False) as counter:
        works[0]()
    least = product * counter.get_total_flops() / (2 * _SIDE**3)
    return ratio_row(what, theirs, ours, target) | ({"Ceiling": theirs / least} if ceiling else {})


def steps() -> list[Row]:
    """Both sides on the same threads and random input, in turn; medians. The ceiling is the
    ratio that the plain network's arithmetic would give at the speed of one large matrix product;
    MCIL's has none, since the FFT does less arithmetic."""
    return [{"Threads": threads} | row for threads in (1, 2) for row in _steps(threads)]


def _steps(threads: int) -> list[Row]:
    torch.set_num_threads(threads)
    rows = []
    for name, method, theirs, window, batch, target, rounds in (
        ("MCIL", "mcil", plain.SincNet(3), 1024, 30, 3, 40),
        ("R-REMIND", "rremind", plain.InceptionResNet(3), 2560, 128, 2, 12),
    ):
        ours = build_network(make_settings(method, "simulated"))
        ours.head.grow(3)
        x, y = torch.randn(batch, window), torch.randint(3, (batch,))
        works = [
            partial(_step, network, torch.optim.Adam(network.parameters(), fused=fused), x, y)
            for network, fused in ((theirs, False), (ours, True))
        ]
        compare = partial(_compare, rounds=rounds, ceiling=method == "rremind")
        rows.append(compare(f"{name} training step, batch {batch}", works, target))
        works = [partial(network.eval(), torch.randn(128, window)) for network in (theirs, ours)]
        with torch.no_grad():
            rows.append(compare(f"{name} inference, 128 windows", works, 3))
    return rows


def quantiser() -> list[Row]:
    """The quantiser's work in a quick rremind run on HIT-SM, and its distortion on that run's
    features of held-out windows, against faiss with its defaults."""
    import faiss

    settings = make_settings("rremind", "hit_sm")
    stream, learner = make_stream(settings), make_learner(settings)
    first = stream.tasks[0]
    total = seconds(partial(learner.learn, first.train))
    maps, held_out = learner.features(first.train), learner.features(first.test)
    ours, codes = learner.quantiser, learner.buffer.items[: settings.batch_size // 2]
    first_steps = learner.steps
    total += sum(seconds(partial(learner.learn, task.train)) for task in stream.tasks[1:])
    own = seconds(partial(ProductQuantiser.fit, maps, 32, 256))
    own += len(stream.tasks) * seconds(partial(ours.encode, maps))
    own += (learner.steps - first_steps) * interleaved(partial(ours.decode, codes), rounds=50)[0]

    theirs, vectors = faiss.ProductQuantizer(128, 32, 8), held_out.reshape(-1, 128)
    theirs.train(maps.reshape(-1, 128))
    errors = [
        np.mean((decoded - vectors) ** 2)
        for decoded in (
            ours.decode(ours.encode(vectors)),
            theirs.decode(theirs.compute_codes(vectors)),
        )
    ]
    return [
        limit_row("Fit, encode and decode (% of the run)", 100 * own / total, 5),
        limit_row("Distortion above faiss's (%)", float(100 * (errors[0] / errors[1] - 1)), 3),
    ]
