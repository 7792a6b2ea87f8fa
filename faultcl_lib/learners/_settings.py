"""The settings that decide how a learner learns."""

from typing import Annotated, Literal

from pydantic import Field

from faultcl_lib.data.settings import Listed, Options


class TrainingSettings(Options):
    """The network and its training. Runs that agree on these share their first task."""

    network: Literal["sincnet", "inception", "cnn", "resnet18"] = "sincnet"
    """MCIL's network, R-REMIND's, or one of R-REMIND's two comparison extractors."""
    blocks: str = Field("000001000001", pattern="^[01]{0,40}$")
    """`inception`: the modules in order, 0 for IR-A and 1 for IR-B."""
    hidden: Annotated[tuple[Annotated[int, Field(ge=1, le=8192)], ...], Listed] = (64, 128)
    """Widths of R-REMIND's fully connected modules."""
    dropout: float = Field(0.5, ge=0, lt=1)
    """Dropout in those modules."""
    epochs: int = Field(6, ge=1, le=10_000)
    """Passes over each task. The last one counts."""
    batch_size: int = Field(30, ge=4, le=65_536)
    """Windows in a step, replayed ones aside."""
    learning_rate: float = Field(1e-3, gt=0, le=1)
    """Adam's rate at the start of each task (its peak, under `onecycle`)."""
    first_learning_rate: float | None = Field(None, gt=0, le=1)
    """Another rate for the first task."""
    schedule: Literal["constant", "step", "onecycle"] = "step"
    """How the rate changes within a task. `step` divides it by ten, once."""
    step_at: float = Field(2 / 3, gt=0, le=1)
    """The share of a task after which `step` does so."""
    weight_decay: float = Field(0, ge=0)
    """Adam's weight decay."""
    standardise: bool = True
    """Give each window mean 0 and variance 1 before a network sees it."""
    augment_snr_db: Annotated[tuple[Annotated[float, Field(ge=-100, le=100)], ...], Listed] = ()
    """Also learn from copies with white noise at these ratios."""
    device: str = Field("auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$")
    """`cpu`, `cuda`, or `auto` for CUDA where present."""
    threads: int = Field(1, ge=1, le=256)
    """CPU threads of one run. Their number changes rounding, and so the results a little."""


class LearnerSettings(TrainingSettings):
    """The method and its memory."""

    method: str = "spectral"
    """The learner."""
    later_epochs: int | None = Field(None, ge=1, le=10_000)
    """Another number of epochs for the tasks after the first."""
    exemplars: int = Field(5, ge=0, le=1_000_000)
    """`mcil`, `replay`: windows kept of each label of each task."""
    selection: Literal["herding", "random"] = "herding"
    """How they are chosen."""
    balanced: bool = False
    """`mcil`: add one exemplar of every old class to each batch. Not in the paper."""
    classifier: Literal["ncc", "head"] = "head"
    """Answer by the nearest centroid of what is remembered, or by the output layer."""
    normalise_ncc: bool = False
    """Scale embeddings to length 1 before measuring distances."""
    quantise: Literal["map", "pooled", "none"] = "map"
    """`rremind`, `remind`: code each position of the feature map, or of the pooled map; or
    store the map uncompressed."""
    codebooks: int = Field(32, ge=1)
    """Codebooks of the product quantiser: bytes a position."""
    codebook_size: int = Field(256, ge=2, le=256)
    """Centroids in each codebook."""
    buffer_size: int = Field(10_000, ge=0)
    """The most feature maps that the buffer holds."""
    replay_ratio: float = Field(0.5, ge=0, le=100)
    """Decoded features for each real one in a batch."""
