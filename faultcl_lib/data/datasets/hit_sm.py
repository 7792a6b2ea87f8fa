"""HIT-SM: seven bearing states at three speeds, on each of two rigs."""

from faultcl_lib.data import originals
from faultcl_lib.data.recording import ORDERS_6205, Recording
from faultcl_lib.data.settings import DataSettings
from faultcl_lib.errors import require

CREDIT = "Wang, Huang, Chen, Jiang and Peng 2022, doi:10.1088/1361-6501/ac7941"
DEFAULTS = {"scenario": "condition", "window": 2560, "rig": "self_built"}
SCENARIO_DEFAULTS = {
    "condition": {"label": "location"},
    "machine": {"label": "location", "rig": "both"},
}
_FOLDERS = {"self_built": "Self-built dataset/*", "spectraquest": "SpectraQuest MFS dataset/*"}


def load(settings: DataSettings) -> list[Recording]:
    require("rig", settings.rig, [*_FOLDERS, "both"])
    recordings = []
    for rig in _FOLDERS if settings.rig == "both" else [str(settings.rig)]:
        for row, signal in originals.read("hit_sm", "vibration", [_FOLDERS[rig]]):
            location = row["fault_type"].replace("normal", "healthy")
            state = f"{location}_{row['fault_arc_deg']:.0f}".removesuffix("_0")
            recordings.append(
                Recording(
                    f"{rig}_{state}_{row['speed_rpm']:.0f}rpm",
                    signal,
                    row["fs"],
                    label=state,
                    condition=f"{row['speed_rpm']:.0f}rpm",
                    specimen=f"{rig}_{state}",
                    rig=rig,
                    rpm=row["speed_rpm"],
                    orders=ORDERS_6205,  # stated for one rig; they fit the other's faults too
                    tags={"location": location},
                )
            )
    return sorted(recordings, key=lambda recording: (recording.rpm, recording.name))
