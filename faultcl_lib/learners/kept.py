"""The settings of what a learner keeps, where several methods have the same ones."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from faultcl_lib.errors import FaultclError
from faultcl_lib.learners.settings import Run, TrainingSettings

ALL = 1_000_000  # with a budget and no count, the budget alone decides


class CentroidSettings(TrainingSettings):
    """Of a learner whose memory can place a centroid for each label."""

    classifier: Literal["ncc", "head"] = "head"
    """Answer by the nearest centroid of what is remembered, or by the output layer."""
    normalise_ncc: bool = False
    """Scale embeddings to length 1 before measuring distances."""


class ExemplarSettings(CentroidSettings):
    """Of a learner that keeps a few raw windows of each label."""

    exemplars: int = Field(5, ge=0, le=ALL)
    """Windows kept of each label of each task."""
    selection: Literal["herding", "random"] = "herding"
    """How they are chosen."""

    @classmethod
    def defaults(cls, run: Run) -> dict[str, Any]:
        count = 5 if run["scenario"] == "class" else 50
        return super().defaults(run) | {"exemplars": ALL if run.get("budget_bytes") else count}

    @model_validator(mode="after")
    def _has_centroids(self) -> Self:
        if self.classifier == "ncc" and not self.exemplars:
            raise ValueError("classifier=ncc needs exemplars; with none, set classifier=head.")
        return self


class WindowBufferSettings(TrainingSettings):
    """Of a learner that keeps a fixed number of raw windows in all."""

    buffer_size: int = Field(50, ge=2)
    """The most examples that the memory holds."""

    @classmethod
    def defaults(cls, run: Run) -> dict[str, Any]:
        # As many as `exemplars` come to on ten classes, and on three classes at three conditions
        count = 50 if run["scenario"] == "class" else 450
        return super().defaults(run) | {"buffer_size": ALL if run.get("budget_bytes") else count}


class CodeSettings(CentroidSettings):
    """Of a learner that keeps quantised feature maps."""

    quantise: Literal["map", "pooled", "none"] = "map"
    """Code each position of the feature map, or of the pooled map; or store the map as it is."""
    codebooks: int = Field(32, ge=1)
    """Codebooks of the product quantiser: bytes a position."""
    codebook_size: int = Field(256, ge=2, le=256)
    """Centroids in each codebook."""
    buffer_size: int = Field(10_000, ge=0)
    """The most examples that the memory holds."""
    replay_ratio: float = Field(0.5, ge=0, le=100)
    """Replayed examples for each new one in a batch."""

    @classmethod
    def defaults(cls, run: Run) -> dict[str, Any]:
        values = super().defaults({"network": "inception", **run})
        if values["network"] == "sincnet":
            values["codebooks"] = 10  # of its 30 channels
        if run["profile"] == "tiny":
            values["codebook_size"] = 16
        if run.get("budget_bytes"):
            values["buffer_size"] = ALL
        return values

    @model_validator(mode="after")
    def _has_centroids(self) -> Self:
        if self.classifier == "ncc" and not self.buffer_size:
            raise ValueError("classifier=ncc needs a buffer; with none, set classifier=head.")
        return self

    def unused(self) -> dict[str, str]:
        unused = super().unused()
        if self.quantise == "none":
            unused["codebooks"] = unused["codebook_size"] = "quantise is none"
        return unused

    def check_channels(self, channels: int) -> None:
        """Refuse a feature map that the codebooks cannot share equally."""
        if self.quantise != "none" and channels % self.codebooks:
            raise FaultclError(
                f"codebooks={self.codebooks} must divide the network's {channels} channels."
            )
