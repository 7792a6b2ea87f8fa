"""Watching a machine: a week of snapshots, and an hour of WAV. Start-up is included."""

import tempfile
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.timing import Row, command, figure
from faultcl_lib.data.simulator import simulate

_RATE_HZ = 20480


def _write_snapshots(root: Path) -> None:
    """328 simulated files laid out as IMS's are: a second of text, with a column a bearing."""
    for number in range(328):
        location = "healthy" if number < 178 else "outer"
        signal = simulate(location, seconds=1, rate_hz=_RATE_HZ, seed=number).signal
        folder = root / ("first" if number < 48 else "later")
        folder.mkdir(exist_ok=True)
        name = f"2004.02.{12 + number // 48}.{number % 48 // 2:02}.{number % 2 * 30:02}.00"
        np.savetxt(folder / name, np.tile(signal[:, None], 4), "%.3f", "\t")


def watching() -> list[Row]:
    """Whole commands, on simulated files of the size and format of the IMS run's."""
    with tempfile.TemporaryDirectory() as scratch:
        root, model = Path(scratch), Path(scratch, "model")
        _write_snapshots(root)
        reading = ("--rate", _RATE_HZ, "--channel", 1)
        learning, _ = command("learn", model, root / "first", "--label", "healthy", *reading)
        diagnosing, _ = command("diagnose", model, root / "later", *reading)

        for location in ("healthy", "outer"):
            soundfile.write(file := root / "a.wav", simulate(location).signal, 12000, "FLOAT")
            command("learn", root / "plant", file, "--label", location)
        sound, faulty = (simulate(each, seconds=60, seed=1).signal for each in ("healthy", "outer"))
        soundfile.write(root / "hour.wav", np.append(np.tile(sound, 59), faulty), 12000, "FLOAT")
        hour, peak = command("diagnose", root / "plant", root / "hour.wav")
    return [
        figure("Learning 48 snapshots and diagnosing 280 (s)", learning + diagnosing),
        figure("Diagnosing an hour of 12 kHz WAV (s)", hour),
        figure("Its peak memory (MB)", peak),
    ]
