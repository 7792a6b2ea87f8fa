"""The book's headline behaviour, on the recordings under FAULTCL_DATA."""

import numpy as np
import pytest
import soxr
from scipy.ndimage import gaussian_filter1d

from faultcl_lib.data.catalogue import fetch
from faultcl_lib.data.originals import Unavailable
from faultcl_lib.diagnosis import diagnose, learn
from faultcl_lib.experiments.ledger.published import published_runs
from faultcl_lib.experiments.run import experiment, run
from faultcl_lib.experiments.settings import Settings


@pytest.fixture(scope="module", autouse=True)
def _recordings():
    try:
        for name in ("cwru", "hit_sm", "uoemd"):
            fetch(name)
    except Unavailable:
        pytest.skip("the real recordings are not under FAULTCL_DATA")


def test_mcil_remembers_cwru_with_one_exemplar():
    assert experiment("mcil", "cwru", exemplars=1).mean_accuracy >= 95


@pytest.mark.parametrize("dataset", ["cwru", "uoemd", "hit_sm"])
def test_the_published_spectral_runs_can_be_repeated(dataset):
    published = next(
        r for r in published_runs("spectral_streams") if r["given"]["dataset"] == dataset
    )
    again = run(Settings(**published["settings"]), published["noisy_accuracy"])
    assert again.mean_accuracy == pytest.approx(published["mean_accuracy"], abs=0.05)
    assert again.noisy_accuracy == pytest.approx(published["noisy_accuracy"], abs=0.1)


@pytest.mark.parametrize("rig", ["self_built", "spectraquest"])
def test_envelope_carries_over_to_the_other_rig(rig):
    assert experiment("envelope", "hit_sm", split="rig", holdout=rig).balanced_accuracy >= 95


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
