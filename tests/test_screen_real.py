"""Screening and the `envelope` learner on real recordings. Skipped without FAULTCL_DATA."""

from dataclasses import replace

import pytest

from benchmarks.screening import fan_end, motors
from faultcl_lib import diagnose, experiment, fetch, learn, screen
from faultcl_lib.data.originals import Unavailable

pytestmark = pytest.mark.usefixtures("recordings")
FAULTS = ("outer", "inner", "ball")


@pytest.fixture(scope="module")
def recordings():
    try:
        return [*fetch("cwru"), *fan_end(), *fetch("hit_sm", rig="both"), *motors()]
    except Unavailable:
        pytest.skip("the real recordings are not under FAULTCL_DATA")


@pytest.mark.parametrize("stated", [0.97, 1.03])
def test_race_faults_are_named_and_nothing_is_misnamed(recordings, stated):
    findings = screen([replace(each, rpm=stated * each.rpm) for each in recordings])
    pairs = [(r.label.split("_")[0], f.label) for r, f in zip(recordings, findings, strict=True)]
    assert all(label == truth for truth, label in pairs if label in FAULTS)
    races = [label == truth for truth, label in pairs if truth in ("outer", "inner")]
    assert sum(races) >= 0.95 * len(races)


def test_envelope_carries_over_to_the_other_rig():
    for rig in ("self_built", "spectraquest"):
        assert experiment("envelope", "hit_sm", split="rig", holdout=rig).balanced_accuracy >= 95


def test_envelope_from_hit_sm_calls_no_fan_end_race_fault_healthy(tmp_path):
    taught = [r for r in fetch("hit_sm", label="location") if r.rpm == 1200]
    learn(tmp_path / "model", taught, method="envelope")
    faulty = [recording for recording in fan_end() if recording.label in ("outer", "inner")]
    for recording, verdict in zip(faulty, diagnose(tmp_path / "model", faulty), strict=True):
        assert verdict.label in (recording.label, "unknown")
