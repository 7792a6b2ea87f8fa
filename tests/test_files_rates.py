"""Where a sample rate comes from, and whose word counts."""

import numpy as np
import pytest

from faultcl_lib.data.files.clocks import clock_rate
from faultcl_lib.data.files.listing import list_entries
from faultcl_lib.data.files.rates import rates_in, settle
from faultcl_lib.errors import FaultclError

N = np.arange(4000)
RNG = np.random.default_rng(0)


def shown(data, rate_hz=None, channel=None):
    return [row for entry in list_entries(data) for row in entry.rows(rate_hz, channel)]


@pytest.mark.parametrize(
    ("line", "hz"),
    [
        ("Sample rate: 51.2 kS/s", 51200),
        ("Sampling Frequency;12,8;kHz", 12800),
        ("Sample Rate: 1.25MSa/s", 1_250_000),
        ("sample_rate_khz=48.828", 48828),
        ("Sample rate (kS/s),10", 10000),
        ("Scan Rate: 3300 SPS", 3300),
        ("Sample rate = 25 600 Hz", 25600),
        ("Sample rate: 25,600.0 Hz", 25600),
        ("Sample rate: 2k", 2000),
        ("Sample rate,1000,Gain,2", 1000),
        ("Sample rate: 1000 Channels: 2", 1000),
        ('{"sampleRate": 8000}', 8000),
        ("Sampling rate: 50 µs", 20000),
        ("Sample interval [ms]\t0.25", 4000),
        ("dt=2.44141e-04", 4096),
        ("FS=2g, ODR=6.66kHz", 6660),
        ("Sample rate: 50 Hz", 50),
        ("FS: 16 g", None),
        ("FS=2000dps", None),
        ("Shaft rate: 100 Hz", None),
        ("Baud rate: 115200", None),
        ("Frequency limit: 2000", None),
        ("Sample rate: 25.6", None),
        ("Sample rate: 12,000 Hz", None),
        ("Sample rate: 25.6 furlongs", None),
        ("Sample interval: 1 s", None),
        ("Sample rate: 0", None),
    ],
)
def test_a_stated_rate(line, hz):
    assert settle(rates_in(line), None, None).hz == hz


def with_steps(step, extra):
    """A clock with steps of one size, and something more at some samples."""
    steps = np.full(len(N), float(step))
    steps[list(extra)] += list(extra.values())
    return np.cumsum(steps)


@pytest.mark.parametrize(
    ("name", "times", "hz", "note"),
    [
        ("t", np.round(N / 48828, 8), 48828, ""),
        ("timeMs", np.floor(N / 0.8), 800, ""),
        ("millis", np.floor(N / 0.98), 980, ""),
        ("millis", np.floor(N / 3.2), 3200, ""),
        ("millis", N, 1000, ""),
        ("time", N // 200, 200, ""),
        ("time", (N / 25600).astype(np.float32), 25600, ""),
        ("timestamp", 1.8e9 + N / 400, 400, ""),
        ("timestamp", 1_800_000_000_000_000 + 250 * N, 4000, ""),
        ("micros", np.cumsum(RNG.normal(500, 50, len(N))).round(), 2000, ""),
        ("time (s)", N / 500 + RNG.uniform(0, 0.0015, len(N)), 500, ""),
        ("time (s)", with_steps(0.01, {900: 0.01}), 100, "lost: 0.01 s in a gap after sample 900"),
        ("time (s)", with_steps(0.01, dict.fromkeys(N[200::400].tolist(), 0.01)), 100, "10 gaps"),
        ("time (s)", (N + RNG.normal(0, 0.5, len(N))) / 400, 400, ""),
        ("t", with_steps(0.001, {5: 3, 70: 2}), 1000, "5 s in 2 gaps"),
        ("millis", np.floor(N / 0.8) + 700 * (N >= 99), 800, "in a gap after sample 99"),
        ("millis", 2 * (N % 2500), 500, "starts again after sample 2500"),
        ("time", N / 3.2, None, ""),
        ("time (s)", N, None, ""),
        ("time (s)", N[:1], None, ""),
        ("time (s)", with_steps(1e-5, dict.fromkeys(N[::32].tolist(), 0.03)), None, "bursts"),
    ],
)
def test_a_clock(name, times, hz, note):
    rate = settle([clock_rate(name, times)], None, None)
    assert rate.hz == hz
    assert note in " ".join(rate.notes)
    assert bool(rate.notes) == bool(note)


@pytest.mark.parametrize(
    ("head", "step", "listed", "given", "used", "note"),
    [
        ("time", 0.001, None, 2000, 2000, "though the time column 'time' suggests 1000 Hz"),
        ("time", 0.3125, None, 3200, 3200, ""),
        ("time (s)", 0.001, None, 2000, 1000, "own rate of 1000 Hz was used, not --rate 2000"),
        ("time (s)", 0.001, 2000, 4000, 2000, "though the time column 'time (s)' gives 1000 Hz"),
        ("Rate: 100\nrow", 1, None, 2000, 2000, "'Rate: 100' suggests"),
        ("Rate: 100\ntime", 0.001, None, None, 1000, ""),
        ("Fs=96 kHz\ntime", 1 / 96, None, None, 96000, ""),
        ("Fs=500\ntime (s)", 0.001, None, 1000, 1000, "disagree"),
        ("Fs=500\ntime (s)", 0.001, 1000, None, 1000, "though 'Fs=500' gives 500 Hz"),
        ("Fs=500\ntime", 0.001, None, None, None, "500 Hz by 'Fs=500', and 1000 Hz by the time"),
        ("Fs=500\nODR=800\nrow", 1, None, 99, None, "two sample rates"),
        ("time", 0.3125, None, None, None, "'time' has no unit.*give --rate"),
        ("row", 1, '"12,000"', None, None, "plain positive"),
        ("row", 1, None, -5, None, "above zero"),
    ],
)
def test_whose_word_counts(head, step, listed, given, used, note, tmp_path):
    rows = "".join(f"{i * step:.6f},{np.sin(i):.3f}\n" for i in range(500))
    (tmp_path / "a.csv").write_text(f"{head},acc\n{rows}")
    (manifest := tmp_path / "list.csv").write_text(f"file,rate_hz\na.csv,{listed or ''}\n")
    (entry,) = list_entries(manifest)
    if used is None:
        with pytest.raises(FaultclError, match=note):
            entry.read(given)
        return
    recording = entry.read(given)
    assert recording.rate_hz == used == shown(manifest, given)[0]["rate_hz"]
    assert note in " ".join(recording.notes)
    assert bool(recording.notes) == bool(note)
