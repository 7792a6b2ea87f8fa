"""Case Western Reserve University: ten drive-end bearing states, one bearing each."""

from faultcl_lib.data import originals
from faultcl_lib.data.recording import ORDERS_6205, Recording
from faultcl_lib.data.settings import DataSettings

CREDIT = "Case Western Reserve University Bearing Data Center"
# The healthy files are sampled at 48 kHz. Left so, the rate would give their label away.
DEFAULTS = {"scenario": "class", "resample_hz": 12000, "load_hp": (0,), "channel": "DE"}
# File numbers at 0 hp; each further hp adds one. Outer race faults are at 6 o'clock.
_STATES = {
    97: "healthy",
    105: "inner_007",
    169: "inner_014",
    209: "inner_021",
    118: "ball_007",
    185: "ball_014",
    222: "ball_021",
    130: "outer_007",
    197: "outer_014",
    234: "outer_021",
}
LABELS = (*_STATES.values(), "inner", "ball", "outer")  # only the files of those asked for are read


def _is_wanted(state: str, labels: tuple[str, ...]) -> bool:
    return not labels or state in labels or state.split("_")[0] in labels


def load(settings: DataSettings) -> list[Recording]:
    recordings = []
    wanted = {n: state for n, state in _STATES.items() if _is_wanted(state, settings.labels)}
    for hp in dict.fromkeys(settings.load_hp):
        states = {f"{number + hp}.mat": state for number, state in wanted.items()}
        for row, signal in originals.read("cwru", settings.channel, list(states)):
            state = states[row["source_file"]]
            recordings.append(
                Recording(
                    f"{state}_{hp}hp",
                    signal,
                    row["fs"],
                    label=state,
                    condition=f"{hp}hp",
                    specimen=state,
                    rig="cwru",
                    rpm=row["speed_rpm"],
                    orders=ORDERS_6205,
                    tags={"location": state.split("_")[0]},
                )
            )
    return recordings
