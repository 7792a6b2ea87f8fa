import numpy as np
import pytest
import soundfile
from click.testing import CliRunner

from faultcl_lib.cli import main
from faultcl_lib.data.simulator import simulate


@pytest.fixture
def fresh_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FAULTCL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def cli():
    """Run a command. A traceback fails the test."""
    return lambda *words: CliRunner().invoke(main, [str(w) for w in words], catch_exceptions=False)


@pytest.fixture
def record(tmp_path):
    """Save a simulated bearing as a WAV file. Each location is one specimen."""

    def record(name, location="healthy", change=np.asarray, **options):
        specimen = ["healthy", "inner", "outer", "ball"].index(location)
        recording = simulate(location, **{"seconds": 2, "specimen": specimen} | options)
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(path, change(recording.signal), recording.rate_hz, "FLOAT")
        return path

    return record


@pytest.fixture
def plant(record, tmp_path):
    """A folder by label."""
    for location in ("healthy", "inner", "outer"):
        record(f"plant/{location}/a.wav", location)
    return tmp_path / "plant"
