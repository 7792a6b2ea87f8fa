"""The embedded dataset: simulated bearings on two rigs under three conditions."""

from dataclasses import replace

from faultcl_lib.data.recording import Recording
from faultcl_lib.data.settings import DataSettings
from faultcl_lib.data.simulator import simulate
from faultcl_lib.errors import require

CREDIT = "faultcl's bearing simulator"
SIMULATED = True
DEFAULTS = {"scenario": "class", "rig": "a"}
SCENARIO_DEFAULTS = {
    "class": {"conditions": ("1800rpm",)},
    "condition": {"label": "location", "window": 2560},
    "machine": {"label": "location", "rig": "both"},
}
_RIGS = {"a": 2600.0, "b": 1900.0}  # each rig's main resonance, Hz
_LOADS = {900: 0.2, 1350: 0.6, 1800: 1.0}  # by rpm, as a share of full load
_SIZES = {"small": 0.6, "medium": 1.0, "large": 1.6}


def load(settings: DataSettings) -> list[Recording]:
    require("rig", settings.rig, [*_RIGS, "both"])
    bearings = [
        (rig, location, size)
        for rig in _RIGS
        for location in ("healthy", "inner", "outer", "ball")
        for size in _SIZES
    ]
    recordings = []
    for rpm, load_share in _LOADS.items():
        for number, (rig, location, size) in enumerate(bearings):
            if settings.rig not in (rig, "both"):
                continue
            recording = simulate(
                location,
                rpm=rpm,
                load=load_share,
                severity=_SIZES[size],
                resonance_hz=_RIGS[rig],
                specimen=number,
            )
            healthy = location == "healthy"
            specimen = f"{rig}_{location}_{number % 3 + 1 if healthy else size}"
            label = location if healthy else f"{location}_{size}"
            name = f"{specimen}_{recording.condition}"
            recordings.append(
                replace(recording, name=name, label=label, specimen=specimen, rig=rig)
            )
    return recordings
