"""Paderborn University: R-REMIND's 16 bearings under its three conditions."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from faultcl_lib.data import originals
from faultcl_lib.data.recording import Recording
from faultcl_lib.data.settings import DataSettings
from faultcl_lib.errors import FaultclError
from faultcl_lib.storage import digest

CREDIT = "Lessmeier, Kimotho, Zimmer and Sextro 2016, Paderborn University, CC BY-NC 4.0"
DEFAULTS = {"scenario": "condition", "window": 2560}
SCENARIO_DEFAULTS = {"condition": {"label": "location"}}
CONDITIONS = ("N15_M01_F10", "N15_M07_F04", "N15_M07_F10")
BEARINGS = {
    **dict.fromkeys(("K001", "K002", "K003", "K004", "K005", "K006"), "healthy"),
    **dict.fromkeys(("KI04", "KI14", "KI17", "KI18", "KI21"), "inner"),
    **dict.fromkeys(("KA04", "KA15", "KA16", "KA22", "KA30"), "outer"),
}
_NAME = re.compile(rf"({'|'.join(CONDITIONS)})_({'|'.join(BEARINGS)})_\d+")
_FAG = ("KA04", "KA15", "KI21")  # their pitch diameter is 28.55 mm; the others' is 29.05


def _unpacked() -> dict[str, Path]:
    """Unpacked files under ``FAULTCL_DATA``, known by their name or by their struct's."""
    from scipy.io import whosmat

    found: dict[str, Path] = {}
    for path in originals.local_files():
        names = [path.stem] if path.suffix.lower() == ".mat" else []
        if names and not _NAME.fullmatch(path.stem):
            try:
                names = [variable[0] for variable in whosmat(path)]
            except Exception:  # some other file of the user's; scipy raises many types
                continue
        found |= {name: path for name in names if _NAME.fullmatch(name)}
    return found


def fingerprint(_name: str) -> str:
    stats = {name: path.stat() for name, path in _unpacked().items()}
    return digest({name: (stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()})


def _vibration(name: str, path: Path) -> np.ndarray:
    from scipy.io import loadmat

    try:
        struct = loadmat(path, squeeze_me=True, struct_as_record=False)[name]
        return next(y.Data for y in struct.Y if y.Name == "vibration_1").astype(np.float32)
    except Exception as error:
        raise FaultclError(f"{path} is not an intact Paderborn file ({error!r}).") from error


def _signals() -> Iterator[tuple[str, np.ndarray]]:
    unpacked = _unpacked()
    cells = {name.rsplit("_", 1)[0] for name in unpacked}
    missing = [f"{c}_{b}" for c in CONDITIONS for b in BEARINGS if f"{c}_{b}" not in cells]
    if not missing:
        yield from ((name, _vibration(name, path)) for name, path in unpacked.items())
        return
    archives = [f"{bearing}.rar" for bearing in BEARINGS]
    selection = {"channels": ["vibration"], "where": {"operating_condition": list(CONDITIONS)}}
    try:
        for row, signal in originals.read("paderborn", "vibration", archives, **selection):
            yield row["recording_id"], signal
    except originals.Unavailable as error:
        gap = f" The unpacked files lack {len(missing)} cases, such as {missing[0]}."
        raise originals.Unavailable(f"{error}{gap if unpacked else ''}") from error


def load(_settings: DataSettings) -> list[Recording]:
    from bearing_datasets.bearings import fault_orders

    distinct: dict[str, Recording] = {}
    for name, signal in sorted(_signals(), key=lambda pair: pair[0]):
        condition, bearing, _ = name.rsplit("_", 2)
        trim = len(signal) // 10
        recording = Recording(
            name,
            signal[trim : len(signal) - trim],
            64000,
            label=bearing,
            condition=condition,
            specimen=bearing,
            rig="paderborn",
            rpm=1500,
            orders=fault_orders(8, 6.75, 28.55 if bearing in _FAG else 29.05),
            tags={"location": BEARINGS[bearing]},
        )
        # KA04 repeats signals under other names, which would leak across a split by recording.
        distinct.setdefault(recording.checksum, recording)
    return list(distinct.values())
