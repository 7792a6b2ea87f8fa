"""What a user waits for: each command in a new process, start-up included."""

import tempfile
from pathlib import Path
from statistics import median

from scipy.io import savemat

from benchmarks.timing import Row, command, figure
from faultcl_lib.data.catalogue import fetch

_BEARING = ("--rpm", 1797, "--orders", "3.58,5.42,2.36")
_STUDY = """
seeds = [0, 1, 2, 3, 4]
[settings]
dataset = "cwru"
profile = "tiny"
[grid]
method = ["spectral", "mcil"]
"""


def _typical(*words: object) -> float:
    command(*words)
    return median(command(*words)[0] for _ in range(5))


def commands() -> list[Row]:
    """Whole commands with their start-up: medians of five, but for learn, which runs once. The
    recordings are CWRU's ten, as MATLAB files."""
    with tempfile.TemporaryDirectory() as scratch:
        data, model = Path(scratch, "data"), Path(scratch, "model")
        for recording in fetch("cwru"):
            file = data / recording.label / "x.mat"
            file.parent.mkdir(parents=True)
            savemat(file, {"x": recording.signal, "fs": recording.rate_hz})
        learning, _ = command("learn", model, data)

        sweep = Path(scratch, "study.toml")
        sweep.write_text(_STUDY)
        command("sweep", sweep)
        experiment = ("experiment", "--method", "mcil", "--dataset", "cwru", "--profile", "tiny")
        return [
            figure("faultcl --help (s)", _typical("--help")),
            figure("learn, ten recordings (s)", learning),
            figure("diagnose, one recording (s)", _typical("diagnose", model, file)),
            figure("screen, ten recordings (s)", _typical("screen", data, *_BEARING)),
            figure("show, a model (s)", _typical("show", model)),
            figure("show, ten recordings (s)", _typical("show", data)),
            figure("experiment, from the cache (s)", _typical(*experiment)),
            figure("table, ten runs (s)", _typical("table", sweep.with_suffix(".json"))),
        ]


def book() -> list[Row]:
    """The quick book on real recordings, from an empty cache. Memory is summed over processes."""
    with tempfile.TemporaryDirectory() as scratch:
        words = ["book", "--data", "real", "--out", scratch]
        cold, peak = command(*words, FAULTCL_CACHE=scratch)
        again, _ = command(*words, FAULTCL_CACHE=scratch)
    return [
        figure("Cold build (minutes)", cold / 60),
        figure("Its peak memory (GB)", peak / 1000),
        figure("Unchanged rebuild (s)", again),
    ]
