"""What an experiment measured."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from faultcl_lib.experiments.settings import Settings


class Result(BaseModel):
    """What an experiment measured. Accuracies are in percent."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True, defer_build=True)

    data: Literal["real", "simulated"]
    """Whether any of the recordings came from the simulator."""
    settings: Settings
    """Every setting, defaults included."""
    data_checksum: str
    """SHA-256 over the samples of the recordings used."""
    tasks: list[str]
    """What each task brought."""
    labels: list[str]
    """The labels, in the order in which they were met."""
    accuracy_matrix: list[list[float | None]]
    """Row i is the model after task i, and column j the test windows of task j; `null` above
    the diagonal."""
    mean_accuracy: float
    """In a condition stream, the flat mean of the lower triangle. Otherwise the mean of
    `seen_accuracy` over the tasks after the first."""
    stage_mean_accuracy: float
    """The mean of the rows' means: R-REMIND's Equation 7."""
    seen_accuracy: list[float]
    """After each task, the accuracy on all tasks so far."""
    bwt: float
    """Backward transfer; negative when the learner forgets."""
    balanced_accuracy: float
    """After the last task, the mean over labels of the share answered rightly."""
    confusion: list[list[int]]
    """After the last task, windows by true label (row) and answer (column)."""
    recordings_right: dict[str, list[int]]
    """By label: the test recordings named rightly by their windows' vote, and their number."""
    independent_test_windows: int
    """The most test windows that share no sample."""
    noisy_accuracy: dict[str, float]
    """`mean_accuracy` under noise, by SNR as typed."""
    novelty: dict[str, float]
    """With `unknown` set: `auroc`, and the percentages `known_flagged` and `unknown_flagged`."""
    losses: list[list[float]]
    """The mean training loss of each epoch of each task."""
    train_seconds: float
    """Time spent learning, cached and shared tasks included."""
    train_steps: int
    """Gradient steps."""
    predict_seconds: list[float]
    """After each task, the time to classify all test windows so far."""
    memory_bytes: int
    """All that is kept between tasks: weights, windows, codes, codebooks and statistics."""
    memory_parts: dict[str, int]
    """Those bytes by kind."""
