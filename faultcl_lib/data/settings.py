"""The settings that decide which windows a learner sees."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, PlainValidator

from faultcl_lib.data.recording_set import as_dataset


def _listed(value: Any) -> Any:
    """Lets ``1``, ``"1,2"`` and ``"[1, 2]"`` stand for lists, as typed on a command line."""
    if isinstance(value, str):
        return [item.strip(" '\"") for item in value.strip("[]()").split(",") if item.strip()]
    return [value] if isinstance(value, int | float) else value


Listed = BeforeValidator(_listed)
Names = Annotated[tuple[str, ...], Listed]
# Held as text or as a `RecordingSet`, which JSON knows by its short name.
Dataset = Annotated[Any, PlainValidator(as_dataset), PlainSerializer(str, when_used="json")]


class Options(BaseModel):
    """Typed settings that cannot change, and that refuse an unknown name."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    seed: int = Field(0, ge=0, lt=2**32)
    """Draws the weights, the windows, the split and the order of the classes."""

    def given(self) -> dict[str, Any]:
        """The settings that were set, and not left at their defaults."""
        return {name: value for name, value in self if name in self.model_fields_set}


class DataSettings(Options):
    """Which recordings, cut how, in which order."""

    dataset: Dataset = "simulated"
    """A name, the path of a folder or manifest, several of those, or a list of recordings."""
    scenario: Literal["class", "condition", "mixed", "machine"] = "class"
    """What each task brings: new labels, a new condition, both, or another machine."""
    split: Literal["blocked", "random", "recording", "specimen", "condition", "rig"] = "blocked"
    """What keeps test windows apart from training windows."""
    holdout: Names = ()
    """The recordings, specimens, conditions or rig to test on. By default the seed picks."""
    test_dataset: Dataset | None = None
    """Test on all of this other dataset."""
    label: str | None = None
    """What to tell apart: `state` (the finest), `location`, or a catalogue column."""
    labels: Names = ()
    """Keep only these labels."""
    unknown: Names = ()
    """Labels left out of learning, to test whether they are flagged."""
    conditions: Names = ()
    """Keep only these conditions, in this order."""
    machines: Names = ()
    """Keep only these machines (rigs), in this order."""
    class_order: Names = ()
    """The labels to learn first, in this order. The others follow in the seed's."""
    phases: int | None = Field(None, ge=1)
    """Tasks after the first: by default one a label, or in a mixed stream one a condition."""
    initial_classes: int = Field(2, ge=1)
    """Labels in the first task of a class or mixed stream."""
    window: int = Field(1024, ge=256, le=1 << 20)
    """Samples in a window."""
    window_s: float | None = Field(None, gt=0, le=60)
    """Seconds in a window. Replaces `window`, and lets a test dataset keep its own rate."""
    windows_per_class: int = Field(1000, ge=10, le=1_000_000)
    """Windows from each label; in other than class streams, from each specimen and condition."""
    new_windows: int | None = Field(None, ge=1)
    """The most training windows of each label, in each task after the first."""
    new_seconds: float | None = Field(None, gt=0)
    """The most seconds of signal that those windows come from, in one stretch of one recording."""
    imbalance: float = Field(1, ge=1)
    """How many times fewer training windows the last label keeps than the first."""
    resample_hz: float | None = Field(None, gt=0)
    """The rate that recordings are brought to. By default, the lowest among them."""
    load_hp: Annotated[tuple[Annotated[int, Field(ge=0, le=3)], ...], Listed] = ()
    """`cwru`: the motor load, or several as conditions."""
    rig: str | None = None
    """`hit_sm`: `self_built`, `spectraquest` or `both`. `simulated`: `a`, `b` or `both`."""
    channel: str | None = None
    """The channel to read, where a dataset or file has several."""
    rate_hz: float | None = Field(None, gt=0)
    """The sample rate of your own files, where they do not state it."""
