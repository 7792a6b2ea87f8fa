import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import hilbert, welch

from faultcl_lib.data.noise import Noise
from faultcl_lib.data.recording import Recording
from faultcl_lib.data.settings import DataSettings
from faultcl_lib.data.simulator import simulate
from faultcl_lib.data.splits import PARTS, Split, TooShort
from faultcl_lib.data.streams import make_stream
from faultcl_lib.data.windows import Windows
from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.settings import make_settings


def stream(**settings):
    return make_stream(make_settings("spectral", "simulated", **{"profile": "tiny"} | settings))


def ramp(samples, **facts):
    """A recording whose samples are their own positions."""
    return Recording("ramp", np.arange(samples, dtype=np.float32), 1000, "a", **facts)


@given(st.integers(0, 999), st.integers(1300, 9000))
def test_a_blocked_split_shares_no_sample(seed, samples):
    parts = Split([ramp(samples)], 256, DataSettings(seed=seed, windows_per_class=200)).windows
    used = [set(parts[part].array().ravel().tolist()) for part in PARTS]
    assert all(used)
    assert len(set.union(*used)) == sum(map(len, used))


def test_the_random_split_overlaps_as_the_papers_do():
    parts = Split([ramp(9000)], 256, DataSettings(split="random")).windows
    assert [len(parts[part]) for part in PARTS] == [800, 200, 200]
    assert np.isin(parts["test"].array(), parts["train"].array()).mean() > 0.99


def test_windows_never_straddle_two_cut_ones():
    for part in Split([ramp(3000, cut=300)], 256, DataSettings()).windows.values():
        assert np.array_equal(part.array()[:, 0] // 300, part.array()[:, -1] // 300)


def test_a_block_shorter_than_the_window_is_refused():
    with pytest.raises(TooShort, match="shorter than the window"):
        Split([ramp(1000)], 256, DataSettings())


@pytest.mark.parametrize(
    ("split", "column"),
    [("recording", "name"), ("specimen", "specimen"), ("condition", "condition"), ("rig", "rig")],
)
def test_held_out_groups_are_never_trained_on(split, column):
    made = stream(split=split, scenario="condition")
    train, validation, test = (set(made.windows(part).column(column)) for part in PARTS)
    assert test
    assert not test & (train | validation)
    assert set(made.windows("test").labels) == set(made.windows("train").labels)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"split": "specimen"}, "only one specimen"),
        ({"split": "recording"}, "only one recording"),
        ({"split": "condition"}, "only one condition"),
        ({"split": "rig", "holdout": "a,b"}, "leaves no rig"),
        ({"holdout": "a"}, "no meaning"),
        ({"phases": 9}, "only 8 labels"),
        ({"labels": "helthy"}, "Did you mean 'healthy'"),
        ({"scenario": "condition", "conditions": "900rpm"}, "needs two conditions"),
        ({"load_hp": 1}, "does not apply"),
        ({"resample_hz": 48000}, "too low"),
    ],
)
def test_what_the_data_cannot_support_is_refused(settings, reason):
    with pytest.raises(FaultclError, match=reason):
        stream(**settings)


def test_the_seed_draws_the_order_and_the_windows():
    first, again, other = stream(seed=1), stream(seed=1), stream(seed=2)
    assert np.array_equal(first.windows("train").array(), again.windows("train").array())
    assert [task.name for task in first.tasks] != [task.name for task in other.tasks]
    assert set(first.windows("test").start) != set(other.windows("test").start)


def test_what_each_scenario_brings():
    assert [len(set(t.train.labels)) for t in stream(phases=3).tasks] == [2, 3, 3, 2]
    by_condition = stream(scenario="condition", conditions="1800rpm,900rpm").tasks
    assert [set(task.train.column("condition")) for task in by_condition] == [
        {"1800rpm"},
        {"900rpm"},
    ]
    mixed = stream(scenario="mixed")
    for column, counts in (("label", [2, 6, 10]), ("condition", [1, 2, 3])):
        assert [len(set(mixed.windows("train", i).column(column))) for i in (1, 2, 3)] == counts


def test_independent_windows():
    starts = np.array([0, 5, 10, 19, 0])
    assert Windows([ramp(99), ramp(99)], np.array([0, 0, 0, 0, 1]), starts, 10).independent() == 3


@pytest.mark.parametrize("kind", ["white", "pink", "tonal", "impulsive"])
def test_noise_has_the_stated_ratio_in_any_batch(kind):
    clean = Windows.tiled([simulate("outer", seconds=1)], 1024)
    noisy = clean.noisy(Noise(5, kind))
    ratio = clean.array().var(axis=1) / (noisy.array() - clean.array()).var(axis=1)
    assert np.allclose(10 * np.log10(ratio), 5, atol=0.01)
    assert np.array_equal(noisy[3:5].array(), noisy.array()[3:5])


def test_resampling_keeps_a_tone_in_place():
    tone = np.sin(2 * np.pi * 1000 * np.arange(48000) / 48000).astype(np.float32)
    slower = Recording("tone", tone + 50, 48000).resampled(12000)
    assert np.allclose(slower.signal[200:-200], tone[::4][200:-200], atol=1e-3)


@pytest.mark.parametrize("rpm", [900, 1800])
@pytest.mark.parametrize("location", ["outer", "inner", "ball"])
def test_simulated_fault_lines_are_where_the_geometry_puts_them(location, rpm):
    r = 0.3126 / 1.537  # the 6205's nine balls, and its pitch diameter, in inches
    order = {"outer": 4.5 * (1 - r), "inner": 4.5 * (1 + r), "ball": (1 - r * r) / r}[location]
    envelope = np.abs(hilbert(simulate(location, rpm=rpm, severity=2).signal))
    hertz, power = welch(envelope, 12000, nperseg=48000)
    orders = hertz / (rpm / 60)
    assert orders[orders > 3.1][power[orders > 3.1].argmax()] == pytest.approx(order, rel=0.005)
