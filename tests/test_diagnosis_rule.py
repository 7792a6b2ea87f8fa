"""The rule for a verdict. Every test has a sound case too, so `unknown` for all would fail it."""

from dataclasses import replace

import numpy as np
import pytest

from faultcl_lib import Recording, diagnose, learn, simulate
from faultcl_lib.data.simulator import run_to_failure
from faultcl_lib.diagnosis.history import histories
from faultcl_lib.diagnosis.sound import means_sound
from faultcl_lib.errors import FaultclError

RATE = 12000
SOUND = simulate(seconds=40, seed=1).signal
FAULT = simulate("outer", specimen=2, severity=30, seconds=8, seed=1).signal
TIME = np.arange(len(SOUND)) / RATE


def bare(recording, **changes):
    """Without the speed and the orders, so that no fault line helps."""
    plain = Recording(recording.name, recording.signal, recording.rate_hz, recording.label)
    return replace(plain, taken=recording.taken, **changes)


def verdict(model, signal):
    return diagnose(model, Recording("x", signal, RATE))[0]


def spliced(start_s, piece):
    signal, first = SOUND.copy(), round(start_s * RATE)
    signal[first : first + len(piece)] = piece
    return signal


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """One short healthy recording, and a fault at about fifty times its RMS."""
    path = tmp_path_factory.mktemp("rule") / "model"
    fault = simulate("outer", specimen=2, severity=30, seconds=2)
    learn(path, [bare(simulate(seconds=2)), bare(fault)])
    calm = verdict(path, SOUND)
    assert (calm.label, calm.alarm, calm.from_s, calm.note) == ("healthy", False, None, "")
    return path


@pytest.mark.parametrize(
    ("signal", "label", "from_s"),
    [
        pytest.param(lambda: spliced(32, FAULT), "outer", 32, id="late fault"),
        pytest.param(lambda: spliced(20.5, FAULT[:RATE]), "outer", 20, id="burst"),
        pytest.param(lambda: spliced(20.5, FAULT[:600]), "unknown", 20, id="knock"),
        pytest.param(lambda: spliced(39.95, FAULT[:600]), "unknown", 39, id="last moment"),
        pytest.param(
            lambda: SOUND + np.tile(FAULT, 5) * np.clip(TIME / 20 - 1, 0, 1),
            "outer",
            20,
            id="grows",
        ),
        pytest.param(lambda: SOUND * np.where(TIME < 20, 1, 0.05), "unknown", 20, id="stops"),
        pytest.param(lambda: SOUND * (TIME < 20), "unknown", 20, id="falls silent"),
    ],
)
def test_no_majority_hides_a_change(model, signal, label, from_s):
    said = verdict(model, signal())
    assert (said.label, said.alarm) == (label, True)
    assert said.from_s == pytest.approx(from_s, abs=1.1)
    assert said.note.startswith(f"healthy until {said.from_s:.0f} s")


@pytest.mark.parametrize("hertz", [2, 30])
def test_a_shaft_rate_tone_is_not_healthy(model, hertz):
    tone = 4 * np.sqrt(2) * SOUND.std() * np.sin(2 * np.pi * hertz * TIME)
    said = verdict(model, (SOUND + tone)[: 5 * RATE])
    assert (said.label, said.nearest) == ("unknown", "healthy")
    assert "dB up" in said.note
    assert "times the RMS of the sound machine" in said.note


def test_a_tone_may_cross_a_band_edge_but_not_grow(tmp_path):
    def whining(hertz, strength=1):
        tone = strength * SOUND.std() * np.sin(2 * np.pi * hertz * TIME)
        return (SOUND + tone)[: 4 * RATE]

    learn(tmp_path / "model", Recording("x", whining(4080), RATE, "healthy"))
    cases = [whining(4020), whining(4050), whining(4020, strength=2)]  # an edge is at 4,050 Hz
    said = [verdict(tmp_path / "model", signal).label for signal in cases]
    assert said == ["healthy", "healthy", "unknown"]


def test_the_level_may_wander_but_not_climb(model):
    said = [verdict(model, gain * SOUND[: 3 * RATE]).label for gain in (0.2, 0.8, 1.2, 1.6, 4.99)]
    assert said == ["unknown", "healthy", "healthy", "unknown", "unknown"]


def test_a_sensor_fault_spares_the_other_stretches(model):
    gap = verdict(model, spliced(10, np.zeros(5 * RATE)))
    assert (gap.label, gap.sensor, gap.alarm) == ("healthy", "dead", True)
    assert "sensor dead from 10 s, healthy from 15 s" in gap.note
    fault = verdict(model, np.concatenate([np.zeros(20 * RATE), FAULT]))
    assert (fault.label, fault.sensor) == ("outer", "dead")
    overload = verdict(model, spliced(10, np.clip(FAULT[: 2 * RATE], -1, 1)))
    assert (overload.label, overload.sensor) == ("unknown", "clipped")


def test_noise_hides_no_known_fault_and_makes_none_of_a_new_one(tmp_path):
    taught = [simulate(seconds=4), simulate("outer", specimen=2, severity=5, seconds=4)]
    learn(tmp_path / "model", map(bare, taught))
    new = simulate("outer", specimen=2, severity=5, seconds=4, resonance_hz=1900)
    said = []
    for r in (simulate("outer", specimen=2, severity=5, seconds=4, seed=1), new, taught[0]):
        noise = r.signal.std() * np.random.default_rng(0).standard_normal(len(r.signal))
        said.append(verdict(tmp_path / "model", r.signal + noise))
    assert [each.label for each in said] == ["outer", "unknown", "unknown"]
    assert "heard through noise" in said[0].note


@pytest.mark.parametrize("samples", [RATE, RATE // 10])
def test_a_bearing_is_followed_from_new_to_failed(tmp_path, samples):
    run = [bare(r, signal=r.signal[:samples]) for r in run_to_failure(specimen=3, every_h=0.5)]
    learn(tmp_path / "model", run[:48])
    verdicts = diagnose(tmp_path / "model", run[48:])
    early, late = verdicts[: 160 - 48], verdicts[-60:]
    assert sum(each.alarm for each in early) <= 1
    assert all(each.label == "unknown" for each in late)
    (history,) = histories(verdicts)
    assert run[160].taken < history.onset.date <= late[0].date


def test_one_snapshot_is_too_little_for_a_new_label(tmp_path):
    with pytest.raises(FaultclError, match="healthy: it is too short: a new label needs"):
        learn(tmp_path / "model", simulate(seconds=0.1))


def test_a_loud_condition_does_not_excuse_a_quiet_one(tmp_path):
    learn(tmp_path / "model", [simulate(rpm=rpm, seconds=3) for rpm in (1000, 2000)])
    slow, between, faster = (simulate(rpm=rpm, seconds=2, seed=1) for rpm in (1000, 1500, 3200))
    posing = replace(between, condition=slow.condition, rpm=None)
    verdicts = diagnose(tmp_path / "model", [slow, bare(between), bare(faster), posing])
    assert [each.label for each in verdicts] == ["healthy", "healthy", "unknown", "unknown"]


def test_fault_lines_count_before_any_band_has_risen(tmp_path):
    learn(tmp_path / "model", simulate(seconds=5))
    faint = simulate("outer", severity=0.3, seconds=5, seed=1)
    sound, unscreened, screened = diagnose(
        tmp_path / "model", [simulate(seed=1), bare(faint), faint]
    )
    assert (sound.label, sound.lines) == ("healthy", "none")
    assert (unscreened.label, unscreened.lines) == ("healthy", None)
    assert (screened.label, screened.lines) == ("unknown", "outer")


def test_envelope_on_its_own_machine_is_held_to_the_limits(tmp_path):
    taught = [simulate(where, seconds=6) for where in ("healthy", "outer")]
    learn(tmp_path / "model", taught, method="envelope")
    sound = simulate(seconds=4, seed=1)
    other = simulate("outer", specimen=7, resonance_hz=1500, severity=9, seconds=4)
    cases = [sound, replace(sound, signal=10 * sound.signal), other, simulate("inner", seconds=4)]
    said = [each.label for each in diagnose(tmp_path / "model", cases)]
    assert said == ["healthy", "unknown", "outer", "unknown"]


def test_envelope_on_a_new_machine_goes_by_lines_and_by_change(tmp_path):
    taught = [replace(simulate(where, seconds=6), rig="a") for where in ("healthy", "outer")]
    learn(tmp_path / "model", taught, method="envelope")
    sound = simulate(specimen=5, seconds=9)
    signals = [30 * sound.signal, sound.signal * np.repeat([1, 1, 0.1], 3 * RATE)]
    signals.append(simulate("inner", specimen=5, seconds=4).signal)
    said = diagnose(tmp_path / "model", [replace(sound, signal=x, rig="b") for x in signals])
    assert [each.label for each in said] == ["healthy", "unknown", "unknown"]
    assert "has not learned" in said[0].note
    assert said[2].lines == "inner"


@pytest.mark.parametrize(
    "label", ["Normal", "ok", "baseline 2", "good_bearing", "正常", "no_fault"]
)
def test_names_that_mean_sound(label):
    assert means_sound(label)


@pytest.mark.parametrize(
    "label", ["abnormal", "not ok", "unhealthy", "no good", "normal_outer", "7"]
)
def test_names_that_do_not(label):
    assert not means_sound(label)


def test_any_label_can_be_declared_sound(tmp_path, cli):
    model, calm = tmp_path / "model", SOUND[: 2 * RATE]
    assert "--sound LABEL" in str(learn(model, bare(simulate(seconds=2), label="sprawne")))
    assert (verdict(model, calm).label, verdict(model, calm).alarm) == ("sprawne", True)
    assert verdict(model, 2 * calm).label == "unknown"  # the quietest label has the limits anyway
    assert "Did you mean 'sprawne'" in cli("learn", model, "--sound", "sprawny").stderr
    assert "Sound: sprawne" in cli("learn", model, "--sound", "Sprawne").stdout
    assert not verdict(model, calm).alarm
