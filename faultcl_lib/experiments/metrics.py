"""The measures of continual learning. All are in percent.

In an accuracy matrix, entry [i][j] is the model after task i on the test windows of task j.
Entries above the diagonal are not used.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

Matrix = Sequence[Sequence[float | None]] | np.ndarray


def _lower(matrix: Matrix) -> list[np.ndarray]:
    return [np.array(row[: i + 1], dtype=float) for i, row in enumerate(matrix)]


def flat_mean(matrix: Matrix) -> float:
    """The mean of the lower triangle: the Acc that R-REMIND prints.

    >>> flat_mean([[100], [70, 100]])
    90.0
    """
    return float(np.concatenate(_lower(matrix)).mean())


def stage_mean(matrix: Matrix) -> float:
    """The mean of the rows' means: the Acc that R-REMIND's Equation 7 defines."""
    return float(np.mean([row.mean() for row in _lower(matrix)]))


def backward_transfer(matrix: Matrix) -> float:
    """BWT: the mean change on each earlier task, from just after learning it to the end."""
    rows = _lower(matrix)
    return float(np.mean([rows[-1][i] - row[i] for i, row in enumerate(rows[:-1])]))


def forgetting(matrix: Matrix) -> float:
    """Average forgetting: the mean fall on each earlier task, from its best before the last task
    to the end.

    >>> forgetting([[80], [90, 100], [60, 90, 100]])
    20.0
    """
    *earlier, final = _lower(matrix)
    falls = []
    for task in range(len(earlier)):
        best = max(row[task] for row in earlier[task:])
        falls.append(best - final[task])
    return float(np.mean(falls))


def forward_transfer(before: Sequence[tuple[float, int]]) -> float:
    """FWT: the mean gain over guessing, on tasks that have not been learned yet.

    ``before`` has for each the accuracy just before it, and the number of labels known by then.
    """
    return float(np.mean([accuracy - 100 / known for accuracy, known in before]))


def seen_accuracy(matrix: Matrix, sizes: Sequence[int]) -> list[float]:
    """After each task, the accuracy on all test windows so far; task j has ``sizes[j]``."""
    return [float(np.average(row, weights=sizes[: len(row)])) for row in _lower(matrix)]


def mean_accuracy(matrix: Matrix, sizes: Sequence[int], scenario: str) -> float:
    """Each paper's own headline: `flat_mean` for conditions, and for classes the mean of
    `seen_accuracy` over the tasks after the first."""
    if scenario == "condition":
        return flat_mean(matrix)
    return float(np.mean(seen_accuracy(matrix, sizes)[1:]))


def balanced_accuracy(truth: np.ndarray, answers: np.ndarray) -> float:
    """The mean, over the true labels, of the share that is answered rightly."""
    return float(100 * np.mean([(answers[truth == t] == t).mean() for t in np.unique(truth)]))


def confusion(truth: np.ndarray, answers: np.ndarray, labels: Sequence[str]) -> list[list[int]]:
    """Windows by true label (row) and answer (column)."""
    counts = Counter(zip(truth.tolist(), answers.tolist(), strict=True))
    return [[counts[true, said] for said in labels] for true in labels]


def macro_f1(confusion: Sequence[Sequence[int]]) -> float:
    """The mean F1 score of the labels that are either true of some window or given as an answer."""
    counts = np.array(confusion)
    true_or_said = counts.sum(axis=1) + counts.sum(axis=0)
    present = true_or_said > 0
    return float(100 * np.mean(2 * counts.diagonal()[present] / true_or_said[present]))
