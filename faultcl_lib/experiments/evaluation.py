"""The one evaluation loop: a learner after each task, on clean and noisy held-out windows."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from faultcl_lib.data.catalogue import is_simulated
from faultcl_lib.data.noise import Noise, kind_and_level
from faultcl_lib.data.streams import Stream, Task
from faultcl_lib.data.tasks import places_of
from faultcl_lib.data.windows import Windows
from faultcl_lib.experiments import metrics
from faultcl_lib.experiments.settings import Settings
from faultcl_lib.learners import Learner
from faultcl_lib.storage import digest


def _by_recording(windows: Windows, answers: np.ndarray) -> dict[str, list[int]]:
    """For each label, the recordings that their windows' vote names rightly, and all of them."""
    votes: dict[int, Counter[str]] = defaultdict(Counter)
    for source, answer in zip(windows.source.tolist(), answers.tolist(), strict=True):
        votes[source][answer] += 1
    counts: dict[str, list[int]] = {}
    for source in sorted(votes):
        label = windows.recordings[source].label
        [(winner, _)] = votes[source].most_common(1)
        right, total = counts.get(label, (0, 0))
        counts[label] = [right + int(winner == label), total + 1]
    return counts


def _novelty(learner: Learner, stream: Stream, part: str) -> dict[str, float]:
    from sklearn.metrics import roc_auc_score

    learner.calibrate(stream.windows("validation"))
    known = learner.predict(stream.windows(part))
    new = learner.predict(getattr(stream.unknown, part))
    is_new = np.repeat([False, True], [len(known.novelty), len(new.novelty)])
    return {
        "auroc": float(roc_auc_score(is_new, np.concatenate([known.novelty, new.novelty]))),
        "known_flagged": float(100 * known.flagged.mean()),
        "unknown_flagged": float(100 * new.flagged.mean()),
    }


def _noises(settings: Settings, stream: Stream, snr_db: Mapping[str, float]) -> dict[str, Noise]:
    power = None
    if snr_db and settings.noise_reference == "test_set":
        power = stream.windows(settings.evaluate_on).power()
    noises = {}
    for name, db in snr_db.items():
        kind: Any = kind_and_level(name)[0] or settings.noise
        # Training noise has seed 0, so test noise is never noise that was trained on.
        noises[name] = Noise(db, kind, settings.seed + 1, power)
    return noises


def _by_task(right: np.ndarray, sizes: list[int]) -> list[float]:
    """The accuracy on each task, from whether each window of all of them was answered rightly."""
    return [float(100 * each.mean()) for each in np.split(right, np.cumsum(sizes)[:-1])]


def _ahead(learner: Learner, task: Task, settings: Settings) -> list[tuple[float, int]]:
    """The accuracy on a task before it is learned, and the number of labels known; or nothing.

    Only windows count that have a known label and come from the task's own condition or machine.
    """
    windows = getattr(task, settings.evaluate_on)
    own_places = places_of(task.train, settings.scenario)
    at_own_place = np.isin(places_of(windows, settings.scenario), own_places)
    windows = windows[at_own_place & np.isin(windows.labels, learner.labels)]
    if not len(windows):
        return []
    right = learner.classify(windows) == windows.labels
    return [(float(100 * right.mean()), len(learner.labels))]


def _forward_transfer(before: list[tuple[float, int]], scenario: str) -> dict[str, Any]:
    if before:
        return {"forward_transfer": metrics.forward_transfer(before), "undefined": {}}
    if scenario in ("class", "mixed"):
        reason = "a learner cannot name a label before it has met it"
    else:
        reason = f"no later task is tested on known labels from its own {scenario}"
    return {"forward_transfer": None, "undefined": {"forward_transfer": reason}}


def evaluate(
    settings: Settings,
    stream: Stream,
    stages: Iterable[tuple[Learner, float]],
    snr_db: Mapping[str, float],
) -> dict[str, Any]:
    """The fields of a `Result`, from the learner and its training time after each task."""
    part, count = settings.evaluate_on, len(stream.tasks)
    sizes = [len(getattr(task, part)) for task in stream.tasks]
    noises = _noises(settings, stream, snr_db)
    matrix: list[list[float]] = []
    noisy: dict[str, list[list[float]]] = {name: [] for name in noises}
    before: list[tuple[float, int]] = []
    predict_seconds = []
    for learned, stage in enumerate(stages, start=1):
        learner, train_seconds = stage
        windows = stream.windows(part, learned)
        truth = windows.labels
        for name, noise in noises.items():
            answers = learner.classify(windows.noisy(noise))
            noisy[name].append(_by_task(answers == truth, sizes[:learned]))
        began = time.perf_counter()
        answers = learner.classify(windows)
        predict_seconds.append(time.perf_counter() - began)
        matrix.append(_by_task(answers == truth, sizes[:learned]))
        if learned < count:
            before += _ahead(learner, stream.tasks[learned], settings)

    def headline(matrix: metrics.Matrix) -> float:
        return metrics.mean_accuracy(matrix, sizes, settings.scenario)

    seen = metrics.seen_accuracy(matrix, sizes)
    confusion = metrics.confusion(truth, answers, learner.labels)
    memory = learner.memory()
    trained = stream.windows("train")
    if not learner.continual:
        memory["windows"] = 4 * len(trained) * trained.length
    simulated = is_simulated(settings.dataset) or is_simulated(settings.test_dataset)
    return {
        "data": "simulated" if simulated else "real",
        "data_checksum": digest([r.checksum for r in (*trained.recordings, *windows.recordings)]),
        "tasks": [task.name for task in stream.tasks],
        "labels": learner.labels,
        "accuracy_matrix": [row + [None] * (count - len(row)) for row in matrix],
        "mean_accuracy": headline(matrix),
        "stage_mean_accuracy": metrics.stage_mean(matrix),
        "seen_accuracy": seen,
        "final_accuracy": seen[-1],
        "macro_f1": metrics.macro_f1(confusion),
        "forgetting": metrics.forgetting(matrix),
        **_forward_transfer(before, settings.scenario),
        "bwt": metrics.backward_transfer(matrix),
        "balanced_accuracy": metrics.balanced_accuracy(truth, answers),
        "confusion": confusion,
        "recordings_right": _by_recording(windows, answers),
        "independent_test_windows": windows.independent(),
        "noisy_accuracy": {name: headline(noisy[name]) for name in noises},
        "novelty": _novelty(learner, stream, part) if settings.unknown else {},
        "losses": learner.losses,
        "train_seconds": train_seconds,
        "train_steps": learner.steps,
        "predict_seconds": predict_seconds,
        "memory_bytes": sum(memory.values()),
        "memory_parts": memory,
    }
