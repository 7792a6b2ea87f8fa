"""`diagnose` on the recordings under FAULTCL_DATA."""

import json
import tarfile
from dataclasses import replace

import numpy as np
import pytest
import soxr
from scipy.ndimage import gaussian_filter1d

from faultcl_lib import Recording, diagnose, fetch, learn
from faultcl_lib.data.files.listing import list_entries
from faultcl_lib.data.originals import Unavailable, local_files
from faultcl_lib.storage import book_sources


@pytest.fixture(scope="module", autouse=True)
def _recordings():
    try:
        for name in ("cwru", "hit_sm"):
            fetch(name)
    except Unavailable:
        pytest.skip("the real recordings are not under FAULTCL_DATA")


def on_hand(name):
    return next((p for p in local_files() if p.name == name), None) or pytest.skip(f"no {name}")


@pytest.mark.parametrize("rig", ["self_built", "spectraquest"])
def test_a_new_speed_is_named_and_a_new_fault_is_unknown(rig, tmp_path):
    for r in fetch("hit_sm", rig=rig, label="location"):
        (folder := tmp_path / ("new" if r.rpm == 900 else "old") / r.label).mkdir(
            parents=True, exist_ok=True
        )
        np.save(folder / r.name, r.signal)
    for left_out, other in (("inner", "outer"), ("outer", "inner")):
        model = tmp_path / left_out
        for label in ("healthy", other):
            learn(model, tmp_path / "old" / label, label=label, rate_hz=51200)
        assert [v.label for v in diagnose(model, tmp_path / "new" / left_out, rate_hz=51200)] == [
            "unknown"
        ] * 3
    learn(model, tmp_path / "old", rate_hz=51200)
    said = [v.label for v in diagnose(model, tmp_path / "new", rate_hz=51200)]
    assert said == ["healthy"] + ["inner"] * 3 + ["outer"] * 3


def at_another_speed(signal, factor):
    """The lines of the spectrum move, and its resonances stay."""
    spectrum = np.fft.rfft(signal)
    ring = np.sqrt(gaussian_filter1d(np.abs(spectrum) ** 2, len(spectrum) / 60))
    moved = np.fft.rfft(soxr.resample(np.fft.irfft(spectrum / ring), factor, 1))
    return np.fft.irfft(
        moved * np.interp(np.linspace(0, 1, len(moved)), np.linspace(0, 1, len(ring)), ring)
    )


def test_cwru_is_named_when_its_lines_move_as_under_load_and_a_left_out_state_is_not(tmp_path):
    *known, left_out = (r.resampled(12000) for r in fetch("cwru"))
    for r in known:
        (tmp_path / "old" / r.label).mkdir(parents=True)
        np.save(tmp_path / "old" / r.label / "x.npy", r.signal[: len(r.signal) // 2])
    learn(tmp_path / "model", tmp_path / "old", rate_hz=12000)
    said = []
    for r in (*known, left_out):
        np.save(tmp_path / "new.npy", at_another_speed(r.signal[len(r.signal) // 2 :], 1730 / 1797))
        said += [v.label for v in diagnose(tmp_path / "model", tmp_path / "new.npy", rate_hz=12000)]
    assert said == [r.label for r in known] + ["unknown"]


def test_cwru_faults_are_named_at_other_loads_and_under_noise(tmp_path):
    recordings = [
        entry.read().resampled(12000) for entry in list_entries(on_hand("cwru_loads.csv"))
    ]
    learn(tmp_path / "model", [r for r in recordings if r.condition == "0hp"])
    for condition, snr_db, fewest in (("1hp", 99, 8), ("2hp", 99, 6), ("0hp", 0, 9)):
        faults = [r for r in recordings if r.condition == condition and r.label != "healthy"]
        for i, r in enumerate(faults):
            noise = np.random.default_rng(i).standard_normal(len(r.signal)) * r.signal.std()
            faults[i] = replace(r, signal=r.signal + noise * 10 ** (-snr_db / 20))
        said = [v.label for v in diagnose(tmp_path / "model", faults)]
        assert all(label in (r.label, "unknown") for label, r in zip(said, faults, strict=True))
        assert 9 - said.count("unknown") >= fewest


def test_ims_bearing_1_is_healthy_for_83_hours_and_never_after_90(tmp_path):
    with tarfile.open(on_hand("ims_test2.tar.bz2"), "r|bz2") as archive:
        tables = {
            m.name: np.loadtxt(archive.extractfile(m).read().splitlines(), usecols=0)
            for m in archive
            if m.isfile()
        }
    run = [Recording(name, tables[name], 20480, "healthy") for name in sorted(tables)]
    learn(tmp_path / "model", run[:48])
    said = [v.label for v in diagnose(tmp_path / "model", run)]
    onset = said.index("unknown")  # a snapshot every half hour
    assert 83 < onset / 2 <= 90
    assert set(said[onset:]) == {"unknown"}
    published = json.loads((book_sources() / "book/results/diagnose.json").read_text("utf-8"))
    assert said == [row["label"] for row in published["ims"] if row["bearing"] == 1]
