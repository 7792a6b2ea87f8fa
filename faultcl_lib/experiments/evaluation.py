"""The one evaluation loop: a learner after each task, on clean and noisy held-out windows."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from faultcl_lib.data.catalogue import is_simulated
from faultcl_lib.data.noise import Noise
from faultcl_lib.data.streams import Stream
from faultcl_lib.data.windows import Windows
from faultcl_lib.experiments import metrics
from faultcl_lib.experiments.settings import Settings
from faultcl_lib.learners import Learner
from faultcl_lib.storage import digest


def _by_recording(windows: Windows, answers: np.ndarray) -> dict[str, list[int]]:
    """For each label, the recordings that their windows' vote names rightly, and all of them."""
    counts: dict[str, list[int]] = {}
    for source in np.unique(windows.source):
        label = windows.recordings[source].label
        vote = Counter(answers[windows.source == source].tolist()).most_common(1)[0][0]
        right, total = counts.get(label, (0, 0))
        counts[label] = [right + (vote == label), total + 1]
    return counts


def _novelty(learner: Learner, stream: Stream, part: str) -> dict[str, float]:
    from sklearn.metrics import roc_auc_score

    learner.calibrate(stream.windows("validation"))
    known, new = (learner.predict(w) for w in (stream.windows(part), getattr(stream.unknown, part)))
    is_new = np.repeat([False, True], [len(known.novelty), len(new.novelty)])
    return {
        "auroc": float(roc_auc_score(is_new, np.concatenate([known.novelty, new.novelty]))),
        "known_flagged": float(100 * known.flagged.mean()),
        "unknown_flagged": float(100 * new.flagged.mean()),
    }


def evaluate(
    settings: Settings,
    stream: Stream,
    stages: Iterable[tuple[Learner, float]],
    snr_db: Mapping[str, float],
) -> dict[str, Any]:
    """The fields of a `Result`, from the learner and its training time after each task."""
    part, count = settings.evaluate_on, len(stream.tasks)
    sizes = [len(getattr(task, part)) for task in stream.tasks]
    # Training noise has seed 0, so test noise is never noise that was trained on.
    noises = {name: Noise(db, settings.noise, settings.seed + 1) for name, db in snr_db.items()}
    matrices = {name: np.full((count, count), np.nan) for name in (None, *noises)}
    predict_seconds = []
    for i, stage in enumerate(stages):
        learner, train_seconds = stage
        windows = stream.windows(part, i + 1)
        for name in (*noises, None):  # clean last: its answers are used below
            began = time.perf_counter()
            answers = learner.predict(windows.noisy(noises.get(name or ""))).nearest
            right = np.split(answers == windows.labels, np.cumsum(sizes[:i], dtype=int))
            matrices[name][i, : i + 1] = [100 * each.mean() for each in right]
        predict_seconds.append(time.perf_counter() - began)

    def headline(matrix: np.ndarray) -> float:
        return metrics.mean_accuracy(matrix, sizes, settings.scenario)

    matrix, truth, memory = matrices[None], windows.labels, learner.memory()
    trained = stream.windows("train")
    if not learner.continual:
        memory["windows"] = 4 * len(trained) * trained.length
    simulated = is_simulated(settings.dataset) or is_simulated(settings.test_dataset)
    return {
        "data": "simulated" if simulated else "real",
        "data_checksum": digest([r.checksum for r in (*trained.recordings, *windows.recordings)]),
        "tasks": [task.name for task in stream.tasks],
        "labels": learner.labels,
        "accuracy_matrix": [[None if np.isnan(a) else a for a in row] for row in matrix.tolist()],
        "mean_accuracy": headline(matrix),
        "stage_mean_accuracy": metrics.stage_mean(matrix),
        "seen_accuracy": metrics.seen_accuracy(matrix, sizes),
        "bwt": metrics.backward_transfer(matrix),
        "balanced_accuracy": metrics.balanced_accuracy(truth, answers),
        "confusion": [
            [int((answers[truth == true] == said).sum()) for said in learner.labels]
            for true in learner.labels
        ],
        "recordings_right": _by_recording(windows, answers),
        "independent_test_windows": windows.independent(),
        "noisy_accuracy": {name: headline(matrices[name]) for name in noises},
        "novelty": _novelty(learner, stream, part) if settings.unknown else {},
        "losses": learner.losses,
        "train_seconds": train_seconds,
        "train_steps": learner.steps,
        "predict_seconds": predict_seconds,
        "memory_bytes": sum(memory.values()),
        "memory_parts": memory,
    }
