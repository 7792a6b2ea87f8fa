"""University of Ottawa: eight induction motors, one state each. It stands in for MCIL's AMCF."""

from faultcl_lib.data import originals
from faultcl_lib.data.recording import Recording
from faultcl_lib.data.settings import DataSettings
from faultcl_lib.errors import require

CREDIT = "Sehri and Dumond 2024, doi:10.1016/j.dib.2024.110144, CC BY 4.0"
DEFAULTS = {
    "scenario": "class",
    "resample_hz": 12000,
    "conditions": ("15Hz",),
    "channel": "accelerometer_motor",
}
_STATES = {
    "H-H": "healthy",
    "R-U": "unbalance",
    "R-M": "misalignment",
    "S-W": "stator_winding",
    "V-U": "voltage_unbalance",
    "B-R": "bowed_rotor",
    "K-A": "broken_bars",
    "F-B": "bearing",
}
CONDITIONS = {  # the files of each
    f"{15 * speed}Hz{suffix}": f"*_{speed}_{loaded}.mat"
    for loaded, suffix in enumerate(("", "_loaded"))
    for speed in (1, 2, 3, 4)
}


def load(settings: DataSettings) -> list[Recording]:
    recordings = []
    for condition in settings.conditions:
        require("condition", condition, CONDITIONS)
        for row, signal in originals.read("uoemd", settings.channel, [CONDITIONS[condition]]):
            state = _STATES[row["native_label"]]
            recordings.append(
                Recording(
                    f"{state}_{condition}",
                    signal,
                    row["fs"],
                    state,
                    condition,
                    state,
                    "uoemd",
                    tags={"location": state},
                )
            )
    return recordings
