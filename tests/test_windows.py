import numpy as np
import pytest

from faultcl_lib.data.noise import Noise
from faultcl_lib.data.recording import Recording
from faultcl_lib.data.windows import Windows
from faultcl_lib.errors import FaultclError

ROWS = np.random.default_rng(0).integers(-99, 99, (6, 300))


@pytest.mark.parametrize("x", [ROWS, ROWS.tolist(), ROWS.astype(float), np.asfortranarray(ROWS)])
def test_an_array_becomes_windows_in_its_own_order(x):
    windows = Windows.from_array(x, [2, 1, 2, 10, 1, 2], rate_hz=500)
    assert np.array_equal(windows.array(), ROWS)
    assert windows.labels.tolist() == ["2", "1", "2", "10", "1", "2"]
    assert windows[3:5].labels.tolist() == ["10", "1"]
    assert set(windows.column("rate_hz")) == {500}


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ([ROWS[0]], r"shape \(n, samples\), not \(300,\)"),
        ([ROWS[:0]], "shape"),
        ([[[1, 2], [3]]], "real numbers"),
        ([ROWS * 1j], "complex"),
        ([[["a", "b"]]], "real numbers"),
        ([[[1, np.nan]]], "NaN"),
        ([[[1, 1e300]]], "infinite"),
        ([ROWS, ["a"]], "6 windows need 6 labels"),
        ([ROWS[:2], ["a", None]], "labels are missing"),
        ([ROWS[:2], [1, np.nan]], "labels are missing"),
        ([ROWS, None, 0], "rate_hz must be"),
    ],
)
def test_a_bad_array_is_refused(arguments, reason):
    with pytest.raises(FaultclError, match=reason):
        Windows.from_array(*arguments)


def test_windows_of_different_recordings_keep_their_labels_and_samples_when_joined():
    first = Windows.from_array(ROWS[:3], list("abc"))
    second = Windows.from_array(ROWS[3:], list("def"))
    joined = Windows.joined([first[1:], second, first[:2], second[:0]])
    assert "".join(joined.labels) == "bcdefab"
    assert np.array_equal(joined.array(), ROWS[[1, 2, 3, 4, 5, 0, 1]])
    assert joined.independent() == 6
    for other in (Windows.from_array(ROWS[:, :9]), second.noisy(Noise(5))):
        with pytest.raises(FaultclError, match="one length and the same noise"):
            Windows.joined([first, other])


def test_a_small_batch_visits_only_its_own_recordings():
    recordings = [Recording("a", ROWS[0], 1, "a"), *[None] * 9]
    assert Windows(recordings, np.zeros(2, int), np.zeros(2, int), 9).labels.tolist() == ["a", "a"]


def test_noise_can_follow_the_power_of_a_whole_set():
    clean = Windows.from_array(ROWS * np.arange(1, 7)[:, None])
    noisy = clean.noisy(Noise(10, reference_power=clean.power()))
    added = (noisy.array() - clean.array()).var(axis=1)
    assert np.allclose(added, clean.array().var(axis=1).mean() / 10, rtol=1e-3)
