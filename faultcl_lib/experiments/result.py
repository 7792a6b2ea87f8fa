"""What an experiment measured."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, model_validator

from faultcl_lib.experiments import metrics
from faultcl_lib.experiments.settings import Settings


def with_all_measures(stored: dict[str, Any]) -> dict[str, Any]:
    """The fields of a result, with the measures that an earlier release did not store."""
    if "macro_f1" in stored:
        return stored
    return stored | {
        "final_accuracy": stored["seen_accuracy"][-1],
        "macro_f1": metrics.macro_f1(stored["confusion"]),
        "forgetting": metrics.forgetting(stored["accuracy_matrix"]),
        "forward_transfer": None,
        "undefined": {"forward_transfer": "the release that made this result did not measure it"},
    }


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
    final_accuracy: float
    """After the last task, the accuracy on all test windows: the last of `seen_accuracy`."""
    macro_f1: float
    """After the last task, the mean over labels of the F1 score."""
    forgetting: float
    """Average forgetting: the mean fall on each earlier task, from its best to the end."""
    forward_transfer: float | None
    """The mean accuracy on a condition or machine just before it is learned, less a guess's."""
    undefined: dict[str, str]
    """For each measure that is `null`, the reason why it has no meaning here."""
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

    @model_validator(mode="before")
    @classmethod
    def _complete(cls, fields: Any) -> Any:
        return with_all_measures(fields) if isinstance(fields, dict) else fields
