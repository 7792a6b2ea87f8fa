"""The `envelope` learner, which shares the features of `screen`, through learn and diagnose."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from screen_signals import machine

from faultcl_lib import FaultclError, Windows, diagnose, learn, simulate
from faultcl_lib.learners.envelope import Envelope, line_features

RACES = ("inner", "outer")


def bearing(location, stated=1.0, **options):
    recording = simulate(location, **{"seconds": 3, "seed": 1} | options)
    return replace(recording, rpm=stated * recording.rpm)


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    path = tmp_path_factory.mktemp("envelope") / "model"
    learn(
        path, [bearing(each, seconds=6, seed=0) for each in ("healthy", *RACES)], method="envelope"
    )
    return path


@pytest.fixture(params=["new", "version 1"])
def model(request, taught, tmp_path):
    old = Path(__file__).parent / "screen_models" / "envelope_v1.faultcl"
    return shutil.copy(taught if request.param == "new" else old, tmp_path / "model")


@pytest.mark.parametrize("stated", [0.97, 0.98, 1.02, 1.03])
def test_faults_are_named_when_the_speed_is_a_little_off(model, stated):
    elsewhere = {"rpm": 1500, "resonance_hz": 1900, "specimen": 4, "severity": 1.5}
    for options in ({}, elsewhere):
        recordings = [bearing(each, stated, **options) for each in RACES]
        assert tuple(verdict.label for verdict in diagnose(model, recordings)) == RACES


def test_a_sound_bearing_is_healthy_and_a_fault_at_a_wrong_speed_is_not(model):
    assert diagnose(model, [bearing("healthy", 1.02)])[0].label == "healthy"
    wrong = [machine(each, stated=stated) for each in RACES for stated in (0.8, 1.1)]
    assert "healthy" not in [verdict.label for verdict in diagnose(model, wrong)]


def test_orders_in_hertz_are_refused(model):
    outer = bearing("outer", seconds=6)
    hertz = replace(outer, orders={name: 30 * order for name, order in outer.orders.items()})
    for command in (learn, diagnose):
        with pytest.raises(FaultclError, match="hertz"):
            command(model, [hertz])


def test_an_inner_race_beside_a_shaft_harmonic_is_never_healthy(model):
    recordings = [machine("inner", "6203", knock=knock, stated=1.02) for knock in (0, 2)]
    assert {verdict.label for verdict in diagnose(model, recordings)} <= {"inner", "unknown"}


def test_a_class_without_lines_is_not_given_to_another_machines_sound_bearings(model):
    learn(model, [replace(bearing("healthy", seconds=6, specimen=7), label="ball")])
    sound = [machine("healthy", "roller", seconds=1, seed=seed) for seed in range(12)]
    assert "ball" not in [verdict.label for verdict in diagnose(model, sound)]


def test_it_goes_on_learning(model):
    learn(model, [bearing("ball", seconds=6, severity=2, seed=0)])
    states = ("healthy", *RACES, "ball")
    recordings = [bearing(each, severity=2 if each == "ball" else 1) for each in states]
    assert tuple(verdict.label for verdict in diagnose(model, recordings)) == states


@pytest.mark.parametrize(("location", "index"), [("outer", 0), ("inner", 1)])
@pytest.mark.parametrize("options", [{"rpm": 900}, {"rate_hz": 48000, "resonance_hz": 9000}])
def test_the_features_are_alike_on_any_machine(location, index, options):
    faulty, healthy = (bearing(each, severity=3, **options) for each in (location, "healthy"))
    expected = np.where(np.arange(3) == index, 12, 3)
    assert np.exp(line_features(faulty.signal, faulty)) == pytest.approx(expected, abs=0.5)
    assert np.exp(line_features(healthy.signal, healthy)).max() < 4


@pytest.mark.parametrize(
    ("change", "message"),
    [({"rpm": None, "orders": {"bpfo": 3.5}}, "needs rpm, bpfi"), ({"rpm": 100}, "window_s")],
)
def test_it_names_what_is_missing(change, message):
    with pytest.raises(FaultclError, match=message):
        Envelope().learn(Windows.tiled([replace(bearing("outer"), **change)], 12000))
