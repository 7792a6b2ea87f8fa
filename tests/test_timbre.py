"""`timbre`: its features do what they are for, and its memory is exact."""

import numpy as np
import pytest

from faultcl_lib import FaultclError, Windows, make_learner, simulate
from faultcl_lib.data.noise import Noise
from faultcl_lib.data.windows import standardise
from faultcl_lib.features import timbre

PLACES = ("healthy", "inner", "outer")


def bearings(places=PLACES, **options):
    made = [simulate(at, specimen=PLACES.index(at), seconds=3, **options) for at in places]
    return Windows.tiled(made, 2048)


def blows(period, second_blow=0.0):
    """Rings that come every ``period`` samples, and again after a share of that."""
    x = np.zeros(4096)
    for delay in {0, round(second_blow * period)}:
        x[delay::period] = 1
    ring = np.sin(1.5 * np.arange(40)) * np.exp(-np.arange(40) / 4)
    return standardise(np.convolve(x, ring, "same")[None].astype(np.float32))


def test_the_rhythm_changes_with_the_pattern_more_than_with_the_speed():
    slow, fast, double = (timbre.rhythm(x) for x in (blows(240), blows(160), blows(240, 0.2)))
    assert np.linalg.norm(slow - fast) < 0.7 * np.linalg.norm(slow - double)


def test_a_lone_spike_is_removed_and_a_blow_is_kept():
    x = standardise(np.random.default_rng(0).normal(size=(1, 4096)) + 10 * blows(500))
    assert np.allclose(timbre.without_spikes(x).max(), x.max(), rtol=0.01)
    spiked = x.copy()
    spiked[0, 250] = 500
    assert np.corrcoef(timbre.without_spikes(standardise(spiked))[0], x[0])[0, 1] > 0.99


def test_levelling_makes_a_quiet_half_as_loud_as_a_loud_one():
    x = np.random.default_rng(0).normal(size=(1, 4096)) * np.repeat([1, 5], 2048)
    quiet, loud = timbre.levelled(standardise(x)).reshape(2, -1).std(axis=1)
    assert quiet == pytest.approx(loud, rel=0.1)


@pytest.mark.parametrize("length", [1024, 1025, 2560, 10_001])
def test_features_ignore_scale_and_offset_and_stay_finite_on_silence(length):
    x = np.random.default_rng(0).normal(size=(2, length))
    features = make_learner("timbre").features
    plain, moved, flat = (features(Windows.from_array(y)) for y in (x, 300 * x + 7, 0 * x))
    assert plain.shape == (2, 320)
    assert np.allclose(plain, moved, atol=0.01)
    assert np.isfinite(flat).all()


def test_the_features_are_those_that_stored_models_have_learned():
    time = np.arange(2048)
    x = blows(200)[:, :2048] + np.sin(0.05 * time) + 0.3 * np.sin(1e-3 * time**2)
    row = make_learner("timbre").features(Windows.from_array(x))[0]
    means = [part.mean() for part in np.split(row, [115, 211, 235])]
    assert means == pytest.approx([-1.3366, 0.07289, -1.79554, -1.17532], rel=1e-3)


def test_order_does_not_matter_and_forgetting_is_exact():
    first, second, test = bearings(["healthy"]), bearings(PLACES[1:]), bearings(seed=1)
    noisy = test.noisy(Noise(0, seed=1))
    forwards = make_learner("timbre").learn(first).learn(second)
    backwards = make_learner("timbre").learn(second).learn(first)
    assert np.allclose(forwards.predict(noisy).novelty, backwards.predict(noisy).novelty, rtol=1e-4)
    never = make_learner("timbre").learn(second)
    assert forwards.forget(first).labels == never.labels
    for windows in (test, noisy):
        assert np.allclose(forwards.score(windows), never.score(windows), rtol=1e-4)
    with pytest.raises(FaultclError, match="not been learned"):
        forwards.forget(first)


def test_noisy_copies_help_under_noise_and_leave_the_metric_alone():
    test = bearings(seed=1).noisy(Noise(0, seed=1))
    usual = make_learner("timbre").learn(bearings())
    clean = make_learner("timbre", augment_snr_db=[], impulsive_snr_db=[]).learn(bearings())
    assert np.array_equal(usual.lda.scatter, clean.lda.scatter)
    assert np.mean(usual.classify(test) == test.labels) > 0.95
    assert usual.predict(test).novelty.mean() < clean.predict(test).novelty.mean()


@pytest.mark.parametrize("changes", [{"parts": []}, {"parts": "rings"}, {"ridge": 0}])
def test_settings_that_make_no_sense_are_refused(changes):
    with pytest.raises(FaultclError, match=next(iter(changes))):
        make_learner("timbre", **changes)
