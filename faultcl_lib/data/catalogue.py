"""Finding a dataset by name or path, and choosing recordings from it."""

import importlib
import pkgutil
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

from faultcl_lib.data import datasets, originals
from faultcl_lib.data.recording import Recording
from faultcl_lib.data.settings import DataSettings
from faultcl_lib.errors import FaultclError, require, unknown

DATASETS = [m.name for m in pkgutil.iter_modules(datasets.__path__) if m.name[0] != "_"]
_SELECTORS = ("load_hp", "rig", "channel", "rate_hz")


def source(dataset: str) -> ModuleType:
    """The module in `faultcl_lib.data.datasets` that serves a name or a path."""
    if dataset in DATASETS:
        module = dataset
    elif dataset and Path(dataset).exists():
        module = "_own"
    elif dataset in originals.catalogue():
        module = "_public"
    else:
        raise unknown("dataset or path", dataset, [*DATASETS, *originals.catalogue()])
    return importlib.import_module(f"{datasets.__name__}.{module}")


def dataset_defaults(dataset: str, scenario: str | None = None) -> dict[str, Any]:
    """The settings that a dataset starts from, in its usual scenario or in another."""
    module = source(dataset)
    scenario = scenario or module.DEFAULTS["scenario"]
    by_scenario = getattr(module, "SCENARIO_DEFAULTS", {}).get(scenario, {})
    return {**module.DEFAULTS, **by_scenario, "dataset": dataset, "scenario": scenario}


def is_simulated(dataset: str | None) -> bool:
    """Whether results on this dataset must be labelled as simulated."""
    return dataset is not None and getattr(source(dataset), "SIMULATED", False)


def check_selectors(settings: DataSettings) -> None:
    """Refuse a setting that this dataset would ignore."""
    for name in _SELECTORS:
        if getattr(settings, name) and name not in source(settings.dataset).DEFAULTS:
            raise FaultclError(f"The setting {name} does not apply to {settings.dataset}.")


def fingerprint(dataset: str | None) -> str:
    """Changes when a dataset's files do. Checksums pin the public ones, which have none."""
    module = source(dataset) if dataset else None
    return module.fingerprint(dataset) if module and hasattr(module, "fingerprint") else ""


@lru_cache(maxsize=4)
def _load(selection: DataSettings, _fingerprint: str) -> list[Recording]:
    return source(selection.dataset).load(selection)


def load_recordings(settings: DataSettings) -> list[Recording]:
    """The recordings that the settings select, at their own rates, labelled as they ask."""
    check_selectors(settings)
    chosen = settings.model_dump(include={"dataset", "conditions", *_SELECTORS})
    given = {name: value for name, value in chosen.items() if value}
    selection = DataSettings(**dataset_defaults(settings.dataset, settings.scenario) | given)
    recordings = _load(selection, fingerprint(settings.dataset))
    if settings.label not in (None, "state"):
        require("kind of label", settings.label, ["state", *recordings[0].tags])
        recordings = [replace(r, label=r.tags[str(settings.label)]) for r in recordings]
    for field, names in (("label", settings.labels), ("condition", settings.conditions)):
        for name in names:
            require(field, name, dict.fromkeys(getattr(r, field) for r in recordings))
        recordings = [r for r in recordings if not names or getattr(r, field) in names]
    if settings.conditions:
        recordings.sort(key=lambda recording: settings.conditions.index(recording.condition))
    return recordings


def load_test_recordings(settings: DataSettings, labels: set[str]) -> list[Recording]:
    """The recordings of ``test_dataset``, on all its rigs, whose labels are among ``labels``."""
    defaults = dataset_defaults(str(settings.test_dataset))
    shared = settings.model_dump(include={"channel", "rate_hz"} & set(defaults))
    rigs = {"rig": "both"} if "rig" in defaults else {}
    values = defaults | shared | rigs | {"label": settings.label}
    found = load_recordings(DataSettings.model_validate(values))
    if not (kept := [recording for recording in found if recording.label in labels]):
        raise FaultclError(
            f"{settings.test_dataset} has none of the labels {sorted(labels)}. "
            "With label=location, the bearing datasets share theirs."
        )
    return kept


def fetch(dataset: str, **settings: Any) -> list[Recording]:
    """Download a dataset if it is not on hand, however large, and return its recordings."""
    defaults = dataset_defaults(dataset)
    rigs = {"rig": "both"} if "rig" in defaults else {}
    with originals.any_size():
        return load_recordings(DataSettings.model_validate(defaults | rigs | settings))
