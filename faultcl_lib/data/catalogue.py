"""Finding a dataset by name or path, and choosing recordings from it."""

import importlib
import pkgutil
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from faultcl_lib.data import datasets, originals
from faultcl_lib.data.recording import Recording
from faultcl_lib.data.recording_set import RecordingSet, as_dataset, refuse_copies
from faultcl_lib.data.settings import DataSettings
from faultcl_lib.errors import FaultclError, require, unknown

DATASETS = [m.name for m in pkgutil.iter_modules(datasets.__path__) if m.name[0] != "_"]
_FILE_SELECTORS = ("channel", "rate_hz")  # these also reach a test dataset
_SELECTORS = ("load_hp", "rig", *_FILE_SELECTORS)


def members(dataset: Any) -> list[str | RecordingSet]:
    """The datasets that ``dataset`` names: one, or several with commas between them."""
    dataset = as_dataset(dataset)
    if isinstance(dataset, RecordingSet) or Path(dataset).exists():
        return [dataset]
    return list(dict.fromkeys(name.strip() for name in dataset.split(",")))


def relative_to(dataset: Any, folder: Path) -> str | RecordingSet:
    """``dataset``, with each name that is a file or a folder in ``folder`` made its path."""
    dataset = as_dataset(dataset)
    if isinstance(dataset, RecordingSet):
        return dataset
    if (folder / dataset).exists():
        return str(folder / dataset)
    names = map(str, members(dataset))
    return ",".join(str(folder / name) if (folder / name).exists() else name for name in names)


def _module(dataset: str | RecordingSet) -> ModuleType:
    if isinstance(dataset, RecordingSet):
        module = "_arrays"
    elif dataset in DATASETS:
        module = dataset
    elif dataset and Path(dataset).exists():
        module = "_own"
    elif dataset in originals.catalogue():
        module = "_public"
    else:
        raise unknown("dataset or path", dataset, [*DATASETS, *originals.catalogue()])
    return importlib.import_module(f"{datasets.__name__}.{module}")


def source(dataset: Any) -> ModuleType | SimpleNamespace:
    """The module in `faultcl_lib.data.datasets` that serves a dataset.

    For several datasets, their joint ``CREDIT`` and ``DEFAULTS``.
    """
    modules = [_module(member) for member in members(dataset)]
    if len(modules) == 1:
        return modules[0]
    defaults: dict[str, Any] = {"scenario": "machine", "label": "location"}
    for name in _SELECTORS:  # left unset, so that each dataset starts from its own
        if any(name in module.DEFAULTS for module in modules):
            defaults[name] = DataSettings.model_fields[name].default
    credits = dict.fromkeys(module.CREDIT for module in modules)
    return SimpleNamespace(CREDIT="; ".join(credits), DEFAULTS=defaults)


def dataset_defaults(dataset: Any, scenario: str | None = None) -> dict[str, Any]:
    """The settings that a dataset starts from, in its usual scenario or in another."""
    dataset = as_dataset(dataset)
    module = source(dataset)
    scenario = scenario or module.DEFAULTS["scenario"]
    by_scenario = getattr(module, "SCENARIO_DEFAULTS", {}).get(scenario, {})
    return {**module.DEFAULTS, **by_scenario, "dataset": dataset, "scenario": scenario}


def is_simulated(dataset: Any) -> bool:
    """Whether results on this dataset must be labelled as simulated."""
    if dataset is None:
        return False
    dataset = as_dataset(dataset)
    if isinstance(dataset, RecordingSet):
        return any(recording.simulated for recording in dataset.recordings)
    return any(getattr(_module(member), "SIMULATED", False) for member in members(dataset))


def fingerprint(dataset: Any) -> str:
    """Changes when a dataset's recordings do. Checksums pin the public ones, which have none."""
    found = ""
    for member in members(dataset) if dataset else []:
        module = _module(member)
        if hasattr(module, "fingerprint"):
            found += module.fingerprint(member)
    return found


def ignored_settings(settings: DataSettings) -> dict[str, str]:
    """The data settings that have been changed but could have no effect, each with the reason."""
    reasons = {}
    defaults = dataset_defaults(settings.dataset, settings.scenario)
    test_defaults = source(settings.test_dataset).DEFAULTS if settings.test_dataset else {}
    for name in _SELECTORS:
        if name not in defaults and not (name in _FILE_SELECTORS and name in test_defaults):
            reasons[name] = f"does not apply to {settings.dataset}"
    if settings.scenario in ("condition", "machine"):
        no_order = f"has no meaning in a {settings.scenario} stream, whose tasks are not labels"
        reasons["phases"] = reasons["initial_classes"] = no_order
        if settings.imbalance == 1:
            reasons["class_order"] = no_order
    if settings.split in ("blocked", "random"):
        reasons["holdout"] = f"has no meaning with the {settings.split} split"
    if settings.window_s and settings.window != defaults.get("window"):
        reasons["window"] = f"has no meaning beside window_s={settings.window_s:g}"
    return {
        name: reason
        for name, reason in reasons.items()
        if getattr(settings, name) != DataSettings.model_fields[name].default
    }


def check_selectors(settings: DataSettings) -> None:
    """Refuse a data setting that this dataset, scenario or split would ignore."""
    if ignored := ignored_settings(settings):
        raise FaultclError("\n".join(f"The setting {n} {why}." for n, why in ignored.items()))


@lru_cache(maxsize=4)
def _load_once(selection: DataSettings, _fingerprint: str) -> list[Recording]:
    return _module(selection.dataset).load(selection)


def _load(
    dataset: str | RecordingSet, settings: DataSettings, conditions: tuple[str, ...]
) -> list[Recording]:
    """One dataset, under those of the selectors that it has."""
    selection = dataset_defaults(dataset, settings.scenario)
    for name in _SELECTORS:
        if name in selection and getattr(settings, name):
            selection[name] = getattr(settings, name)
    if conditions:
        selection["conditions"] = conditions
    offered = getattr(_module(dataset), "LABELS", ())
    selection["labels"] = [label for label in settings.labels if label in offered]
    return _load_once(DataSettings(**selection), fingerprint(dataset))


def _load_several(names: list[str], settings: DataSettings) -> list[Recording]:
    """Each dataset at those of ``conditions`` that it has; with none of them, at its usual ones."""
    recordings: list[Recording] = []
    for name in names:
        on_request = getattr(_module(name), "CONDITIONS", ())
        found = _load(name, settings, tuple(c for c in settings.conditions if c in on_request))
        named = [recording for recording in found if recording.condition in settings.conditions]
        refuse_copies(recordings, named or found)
        # Files that name no machine are one machine, called after their folder or manifest.
        stem = Path(name).stem
        machine = stem if [Path(other).stem for other in names].count(stem) == 1 else name
        recordings += [r if r.rig else replace(r, rig=machine) for r in named or found]
    for condition in settings.conditions:
        require("condition", condition, dict.fromkeys(r.condition for r in recordings))
    return recordings


def _keep(
    recordings: list[Recording], kind: str, field: str, names: tuple[str, ...]
) -> list[Recording]:
    """The recordings whose ``field`` is among ``names``; all of them, if there are no names."""
    present = dict.fromkeys(getattr(recording, field) for recording in recordings)
    for name in names:
        require(kind, name, present)
    return [r for r in recordings if not names or getattr(r, field) in names]


def load_recordings(settings: DataSettings) -> list[Recording]:
    """The recordings that the settings select, at their own rates, labelled as they ask."""
    check_selectors(settings)
    named = members(settings.dataset)
    if len(named) > 1:
        recordings = _load_several([str(name) for name in named], settings)
    else:
        if offered := getattr(_module(named[0]), "LABELS", ()):
            for label in settings.labels:
                require("label", label, offered)
        recordings = _load(named[0], settings, settings.conditions)
        recordings = _keep(recordings, "condition", "condition", settings.conditions)
        if settings.conditions:
            recordings.sort(key=lambda recording: settings.conditions.index(recording.condition))
    if settings.label is not None and settings.label != "state":
        kinds = [kind for kind in recordings[0].tags if all(kind in r.tags for r in recordings)]
        require("kind of label", settings.label, ["state", *kinds])
        recordings = [replace(r, label=r.tags[settings.label]) for r in recordings]
    recordings = _keep(recordings, "machine", "rig", settings.machines)
    return _keep(recordings, "label", "label", settings.labels)


def _on_all_rigs(dataset: Any) -> dict[str, Any]:
    defaults = dataset_defaults(dataset)
    return defaults | {"rig": "both"} if "rig" in defaults else defaults


def load_test_recordings(settings: DataSettings, labels: set[str]) -> list[Recording]:
    """The recordings of ``test_dataset``, on all its rigs, whose labels are among ``labels``."""
    values = _on_all_rigs(settings.test_dataset) | {"label": settings.label}
    for name in _FILE_SELECTORS:
        if name in values:
            values[name] = getattr(settings, name)
    found = load_recordings(DataSettings.model_validate(values))
    kept = [recording for recording in found if recording.label in labels]
    if not kept:
        raise FaultclError(
            f"{settings.test_dataset} has none of the labels {sorted(labels)}. "
            "With label=location, the bearing datasets share theirs."
        )
    return kept


def fetch(dataset: str, **settings: Any) -> list[Recording]:
    """Download a dataset if it is not on hand, however large, and return its recordings."""
    with originals.any_size():
        return load_recordings(DataSettings.model_validate(_on_all_rigs(dataset) | settings))
