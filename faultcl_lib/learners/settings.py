"""The settings of every learner, and those of every learner with a network."""

import os
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator

from faultcl_lib.data.settings import Listed, Options
from faultcl_lib.errors import FaultclError, require, validated
from faultcl_lib.learners.outside import Supplied, supplied

NETWORKS = ("sincnet", "inception", "cnn", "resnet18")
Ratios = Annotated[tuple[Annotated[float, Field(ge=-100, le=100)], ...], Listed]
Run = Mapping[str, Any]  # the settings chosen so far, among them profile, scenario and dataset


class LearnerSettings(Options):
    """A method's ``Settings`` adds its own as typed attributes."""

    threads: int = Field(1, ge=1, le=256)
    """CPU threads of one run. Their number changes rounding, and so the results a little."""
    budget_bytes: int | None = Field(None, ge=0)
    """The most that all stored examples and their labels may take. Given alone, it is filled."""

    _method: Any = None  # the class of the learner that holds them, for `make_learner`

    @classmethod
    def defaults(cls, run: Run) -> dict[str, Any]:
        """What the profile sets for this run. It may hold settings of the data too."""
        return {"threads": min(8, os.cpu_count() or 1)} if run["profile"] == "paper" else {}

    def unused(self) -> dict[str, str]:
        """The settings that have no effect beside the others, each with the reason."""
        return {}

    def for_this_machine(self) -> Self:
        """These settings, with each ``auto`` replaced by what it stands for here."""
        return self

    @classmethod
    def among(cls, settings: Options) -> dict[str, Any]:
        """Those of an experiment's settings that are a learner's of this kind."""
        own = {name: value for name, value in settings if name in cls.model_fields}
        for name, value in own.items():
            if isinstance(value, Supplied) and name != "network":  # such as a user's loss
                own[name] = value.value
        return own

    @classmethod
    def of(cls, changes: Mapping[str, Any]) -> Self:
        """A profile's settings for a class stream, with these changes."""
        own = {name: value for name, value in changes.items() if name != "profile"}
        require("profile", profile := changes.get("profile", "quick"), ["quick", "paper", "tiny"])
        own = validated(cls, own).given()
        run = {"profile": profile, "scenario": "class", "dataset": ""} | own
        defaults = {k: v for k, v in cls.defaults(run).items() if k in cls.model_fields}
        settings = validated(cls, defaults | own)
        for name, reason in settings.unused().items():
            if name in own:
                raise FaultclError(f"The setting {name} would have no effect: {reason}.")
        return settings


# A network is trained the way its own paper trains it.
_AS_MCIL = {
    "paper": {"epochs": 30, "first_learning_rate": 1e-4},
    "quick": {"epochs": 4, "schedule": "onecycle", "learning_rate": 3e-3},
}
_AS_RREMIND = {
    "paper": {
        "epochs": 300,
        "batch_size": 128,
        "learning_rate": 0.01,
        "schedule": "constant",
        "weight_decay": 1e-5,
    },
    "quick": {"epochs": 5, "batch_size": 32, "learning_rate": 3e-3, "schedule": "onecycle"},
}


class TrainingSettings(LearnerSettings):
    """The network and its training."""

    network: Any = "sincnet"
    """`sincnet` (MCIL's), `inception` (R-REMIND's), `cnn`, `resnet18`, or your own."""
    sinc_bands: Literal["equal", "mel"] = "equal"
    """`sincnet`: its bands start with equal widths, or on the mel scale as they do for speech."""
    blocks: str = Field("000001000001", pattern="^[01]{0,40}$")
    """`inception`: the modules in order, 0 for IR-A and 1 for IR-B."""
    hidden: Annotated[tuple[Annotated[int, Field(ge=1, le=8192)], ...], Listed] = (64, 128)
    """`inception`, `cnn`, `resnet18`: widths of the fully connected modules."""
    dropout: float = Field(0.5, ge=0, lt=1)
    """Dropout in those modules."""
    epochs: int = Field(6, ge=1, le=10_000)
    """Passes over each task. The last one counts."""
    later_epochs: int | None = Field(None, ge=1, le=10_000)
    """Another number of epochs for the tasks after the first."""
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
    """Give each window mean 0 and variance 1 before the network sees it."""
    augment_snr_db: Ratios = ()
    """Also learn from copies with white noise at these ratios."""
    device: str = Field("auto", pattern=r"^(auto|cpu|cuda(:\d+)?)$")
    """`cpu`, `cuda`, or `auto` for CUDA where it works."""
    precision: Literal["float32", "bfloat16", "auto"] = "float32"
    """`bfloat16` trains in mixed precision. `auto` is the fastest that the hardware has."""

    @field_validator("network")
    @classmethod
    def _known_or_supplied(cls, network: Any) -> str:
        if isinstance(network, str) and ":" not in network:
            require("network", network, NETWORKS)
            return network
        network = supplied(network)
        if not callable(network.value) or hasattr(network.value, "training"):
            raise FaultclError(
                "A network is a name, or a function of no arguments that makes a new torch "
                "module, such as lambda: MyNet(). It is not the module itself."
            )
        return network

    @classmethod
    def defaults(cls, run: Run) -> dict[str, Any]:
        network = run.get("network", "sincnet" if run["scenario"] == "class" else "inception")
        recipes = _AS_MCIL if network == "sincnet" else _AS_RREMIND
        recipe: Any = recipes["paper" if run["profile"] == "paper" else "quick"]
        values = super().defaults(run) | recipe | {"network": network}
        if run["profile"] == "tiny":
            values["epochs"] = 1
        if (run["profile"], network, run["dataset"]) == ("paper", "sincnet", "uoemd"):
            values |= {"epochs": 40, "step_at": 0.75}  # as MCIL's motors
        return values

    def unused(self) -> dict[str, str]:
        unused = super().unused()
        if self.network != "sincnet":
            unused["sinc_bands"] = f"the network is {self.network}, not sincnet"
        if self.network != "inception":
            unused["blocks"] = f"the network is {self.network}, not inception"
        if self.network not in ("inception", "cnn", "resnet18"):
            unused["hidden"] = unused["dropout"] = f"{self.network} has no such modules"
        if self.schedule != "step":
            unused["step_at"] = f"the schedule is {self.schedule}"
        return unused

    def for_this_machine(self) -> Self:
        from faultcl_lib.learners.hardware import find_device, has_bfloat16

        # A named card is not checked here: it may be in a cluster's worker.
        device = find_device("auto") if self.device == "auto" else self.device
        precision = self.precision
        if precision == "auto":  # SincNet's time goes into FFTs, which have no bfloat16
            gains = self.network != "sincnet" and has_bfloat16(find_device(device))
            precision = "bfloat16" if gains else "float32"
        return self.model_copy(update={"device": device, "precision": precision})
