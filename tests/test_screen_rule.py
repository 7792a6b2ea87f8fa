"""The screening rule, on machines that it was not tuned on."""

from dataclasses import replace

import numpy as np
import pytest
from screen_signals import BEARINGS, machine

from faultcl_lib.data.recording import ORDERS_6205
from faultcl_lib.data.simulator import simulate
from faultcl_lib.errors import FaultclError
from faultcl_lib.features.bearing import bearing_orders, check_orders
from faultcl_lib.features.screening import find_fault


@pytest.mark.parametrize("stated", [0.97, 1.03])
@pytest.mark.parametrize("fault", ["outer", "inner"])
@pytest.mark.parametrize("bearing", BEARINGS)
def test_a_race_fault_is_named_and_the_speed_refined(bearing, fault, stated):
    evidence = find_fault(machine(fault, bearing, stated=stated, seed=1))
    assert evidence.label == fault and evidence.suspect
    assert evidence.rpm == pytest.approx(1500, rel=0.002)
    nearby = np.abs(evidence.orders / evidence.lines[fault] - 1) < 0.01
    assert evidence.amplitudes[nearby].max() > 9


@pytest.mark.parametrize("stated", [0.97, 1.03])
@pytest.mark.parametrize("bearing", ["6205", "roller", "small"])
def test_a_ball_fault_is_named_even_beside_the_inner_races_order(bearing, stated):
    assert find_fault(machine("ball", bearing, stated=stated)).label == "ball"


@pytest.mark.parametrize(
    "machine_like",
    [
        {"rpm": 90, "seconds": 30, "rate_hz": 8000},
        {"rpm": 9000, "seconds": 1, "rate_hz": 64000},
        {"seconds": 1},
        {"tones": 2},
        {"knock": 2},
        {"hum": 1},
        {"drift": 0.005},
    ],
    ids=str,
)
def test_a_fault_is_named_on_other_machines(machine_like):
    for fault in ("outer", "inner"):
        assert find_fault(machine(fault, stated=1.02, **machine_like)).label == fault


@pytest.mark.parametrize("bearing", BEARINGS)
@pytest.mark.parametrize(
    "nuisance",
    [
        {"tones": 2},
        {"knock": 2},
        {"knock": 2, "drift": 0.01},
        {"knock": 2, "seconds": 1},
        *({"knock": 1, "knocks_a_turn": vanes} for vanes in (3, 5, 7)),
        {"hum": 1, "rpm": 1674},  # the 6205's outer race is then struck at 100 Hz
        {"hum": 1, "rpm": 1690},  # and the roller's at 200 Hz
    ],
    ids=str,
)
def test_nothing_else_that_repeats_is_named(bearing, nuisance):
    for stated in (0.97, 0.985, 1.02):
        evidence = find_fault(machine("healthy", bearing, stated=stated, **nuisance))
        assert evidence.label in ("none", "unknown") and not evidence.suspect


def test_an_inverter_just_above_the_third_order_is_no_outer_race():
    sound = machine("healthy", "6203", rpm=900, seconds=7)
    angle = 2 * np.pi * 15 * 1.018 * np.arange(len(sound.signal)) / sound.rate_hz
    swell = 1 + 0.2 * np.cos(3 * angle) + 0.55 * np.cos(6 * angle) + 0.2 * np.cos(9 * angle)
    evidence = find_fault(replace(sound, signal=(sound.signal * swell).astype(np.float32)))
    assert evidence.label == "unknown" and "electrical" in evidence.note


def test_a_sound_bearing_has_no_lines_and_faint_ones_are_not_named_however_long_it_runs():
    sound = machine(seconds=60, rate_hz=12000)
    assert find_fault(sound).label == "none"
    assert find_fault(machine("outer", size=0.13, seconds=60, rate_hz=12000)).label != "outer"


def test_a_wrong_speed_and_two_faults_are_unknown():
    evidence = find_fault(machine("outer", stated=1.15))
    assert evidence.label == "unknown" and "check the speed" in evidence.note
    outer, inner = machine("outer"), machine("inner", size=1.5, seed=1)
    both = find_fault(replace(outer, signal=outer.signal + inner.signal))
    assert both.label == "unknown" and both.suspect
    unequal = find_fault(replace(outer, signal=0.6 * outer.signal + inner.signal))
    assert unequal.label == "inner" and "weaker ones fit the outer race" in unequal.note


@pytest.mark.parametrize("seconds", [60, 400])
def test_a_burst_is_found_and_dated_in_a_long_recording(seconds):
    sound = simulate(seconds=20)
    signal = np.tile(sound.signal, seconds // 20)
    signal[37 * 12000 : 38 * 12000] = simulate("inner", seconds=1, severity=1.5).signal
    evidence = find_fault(replace(sound, signal=signal))
    assert evidence.label == "inner" and "between" in evidence.note
    assert 33 < evidence.start_s < 38 and 37 < evidence.end_s < 42


@pytest.mark.parametrize("gain", [0, 0.01, 50])
def test_a_stop_or_a_jolt_makes_no_lines_and_hides_none(gain):
    for fault, label in (("healthy", "none"), ("outer", "outer")):
        for start, end in ((60_000, 128_000), (70_000, 70_500)):
            recording = machine(fault, seconds=8)
            recording.signal[start:end] *= gain
            assert find_fault(recording).label == label


def test_the_unit_and_the_offset_do_not_matter():
    recording = machine("inner")
    strengths = find_fault(recording).strengths
    for signal in (1e-9 * recording.signal, 1e4 * recording.signal + 1e5):
        again = find_fault(replace(recording, signal=signal)).strengths
        assert again == pytest.approx(strengths, rel=0.01)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"rpm": 25}, "revolutions"),
        ({"cut": 1000}, "revolutions"),
        ({"rate_hz": 1000}, "too low"),
        ({"signal": np.zeros(64000, np.float32)}, "never changes"),
    ],
)
def test_what_cannot_show_lines_is_unknown(change, reason):
    evidence = find_fault(replace(machine("outer"), **change))
    assert evidence.label == "unknown" and reason in evidence.note and not evidence.suspect


def test_orders_follow_from_the_geometry_as_published():
    assert bearing_orders(9, 0.3126, 1.537) == pytest.approx(ORDERS_6205, abs=2e-4)
    ims = {"bpfo": 7.0921, "bpfi": 8.9079, "bsf": 4.1975}
    assert bearing_orders(16, 0.331, 2.815, 15.17) == pytest.approx(ims, abs=2e-4)


@pytest.mark.parametrize("rpm", [120, 600, 1800, 20000])
@pytest.mark.parametrize("bearing", BEARINGS)
def test_orders_in_hertz_are_refused(bearing, rpm):
    check_orders(BEARINGS[bearing], rpm)
    with pytest.raises(FaultclError, match="hertz"):
        check_orders({name: rpm / 60 * order for name, order in BEARINGS[bearing].items()}, rpm)
