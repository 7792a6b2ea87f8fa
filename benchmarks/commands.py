"""What a user waits for: each command in a new process, start-up included."""

import tempfile
from pathlib import Path
from statistics import median

import numpy as np
import soundfile
from scipy.io import savemat

from benchmarks.timing import Row, command, limit_row
from faultcl_lib.data.catalogue import fetch
from faultcl_lib.data.simulator import simulate


def _typical(*words: object) -> float:
    command(*words)
    return median(command(*words)[0] for _ in range(5))


def commands() -> list[Row]:
    """Whole commands with their start-up; the short ones are medians of five."""
    with tempfile.TemporaryDirectory() as scratch:
        root, model = Path(scratch), Path(scratch, "model")
        for r in (recordings := fetch("cwru")):
            (root / "data" / r.label).mkdir(parents=True)
            savemat(file := root / "data" / r.label / "x.mat", {"x": r.signal, "fs": r.rate_hz})
        learning, _ = command("learn", model, root / "data")
        soundfile.write(
            root / "hour.wav", np.resize(recordings[1].signal, 43_200_000), 12000, "FLOAT"
        )
        hour, peak = command("diagnose", model, root / "hour.wav")
        cached = _typical(
            "experiment", "--method", "mcil", "--dataset", "cwru", "--profile", "tiny"
        )
        return [
            limit_row("faultcl --help (s)", _typical("--help"), 0.3),
            limit_row("A cached experiment (s)", cached, 1),
            limit_row("Learning CWRU's ten recordings (s)", learning, 5),
            limit_row("Diagnosing one (s)", _typical("diagnose", model, file), 2),
            limit_row("Diagnosing an hour of 12 kHz WAV (s)", hour, 5),
            limit_row("Its peak memory (MB)", peak, 1000),
        ]


def scaling() -> list[Row]:
    """An experiment on simulated files, then on recordings ten times as long with ten times the
    windows. Networks train for one epoch. Ratios of the whole command."""
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for scale in (1, 10):
            for location in ("healthy", "inner", "outer", "ball"):
                (folder := Path(scratch, str(scale), location)).mkdir(parents=True)
                signal = simulate(location, seconds=10 * scale).signal
                soundfile.write(folder / "x.wav", signal, 12000, "FLOAT")
        for method in ("spectral", "mcil"):
            words = ["experiment", "--method", method, "--no-cache", "--set", "epochs=1"]
            small, large = (
                command(
                    *words, "--dataset", f"{scratch}/{n}", "--set", f"windows_per_class={500 * n}"
                )
                for n in (1, 10)
            )
            rows.append(limit_row(f"{method}: time at ten times the data", large[0] / small[0], 12))
            rows.append(
                limit_row(f"{method}: memory at ten times the data", large[1] / small[1], 10)
            )
    return rows


def book() -> list[Row]:
    """The quick book on real recordings, from an empty cache. Memory is summed over processes."""
    with tempfile.TemporaryDirectory() as scratch:
        words = ["book", "--data", "real", "--out", scratch]
        cold, peak = command(*words, FAULTCL_CACHE=scratch)
        again, _ = command(*words, FAULTCL_CACHE=scratch)
    return [
        limit_row("Cold build (minutes)", cold / 60, 6),
        limit_row("Its peak memory (GB)", peak / 1000, 4),
        limit_row("Unchanged rebuild (s)", again, 30),
    ]
