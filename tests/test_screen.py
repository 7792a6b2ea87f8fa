"""`faultcl screen`, as a user calls it."""

import csv
import io
import json
import re
from dataclasses import replace

import numpy as np
import pytest

from faultcl_lib import FaultclError, Recording, screen, simulate
from faultcl_lib.data.recording import ORDERS_6205
from faultcl_lib.diagnosis import BadRecordings
from faultcl_lib.diagnosis.screen_bearing import stated_orders

STATED = ("--rpm", 1850, "--orders", "3.58,5.42,2.36")


def labels(result):
    return [row["label"] for row in json.loads(result.stdout)]


@pytest.mark.parametrize(
    "bearing",
    [
        ["--orders", "3.58,5.42,2.36"],
        ["--orders", "BPFI=5.42, BPFO=3.58"],
        ["--orders", "3.58", "5.42", "2.36"],
        ["--orders", "outer=3.58", "--orders", "inner=5.42"],
        ["--orders", "bpfo=3.58", "bpfi=5.42", "ftf=0.4"],
        ["--geometry", "9,7.94,39.04"],
        ["--geometry", "9", "0.3126", "1.537", "0"],
        ["--geometry", "D=39.04,d=7.94,n=9"],
        ["--geometry", "balls=9,ball=7.94,pitch=39.04,angle=0"],
    ],
    ids=" ".join,
)
def test_the_bearing_may_be_typed_in_any_natural_form(cli, plant, bearing):
    result = cli("screen", "--rpm", 1750, *bearing, plant, "--json")
    assert result.exit_code == 0
    assert labels(result) == ["none", "inner", "outer"]
    assert json.loads(result.stdout)[2]["rpm"] == pytest.approx(1800, abs=5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--rpm", 1800, "--orders", "107.5,162.5"], "hertz.*3.583 and 5.417"),
        (["--rpm", 1800, "--orders", "5.42,3.58"], "swapped"),
        (["--rpm", 1800, "--orders", "3.58,5.42,4.71"], "twice bsf"),
        (["--rpm", 1800, "--orders", "3,58,5,42"], "BPFO,BPFI"),
        (["--rpm", 1800, "--orders", "3.58"], "lacks a race"),
        (["--rpm", 1800, "--orders", "3.58,nan"], "plain number"),
        (["--rpm", 1800, "--orders", "bpfo=3.58,bfpi=5.42"], "Did you mean 'bpfi'"),
        (["--rpm", 1800, "--geometry", "9,39.04,7.94"], "do not fit"),
        (["--rpm", 1800, "--geometry", "7.94,39.04,9"], "whole number"),
        (["--rpm", 1800, "--geometry", "9,7.94,39.04", "--orders", "3.58,5.42"], "not both"),
        (["--rpm", 0, "--orders", "3.58,5.42"], "cannot be right"),
        (["--orders", "3.58,5.42"], "give --rpm"),
        (["--rpm", 1800], "give --orders or --geometry"),
    ],
)
def test_a_mistake_is_named(cli, record, options, message):
    result = cli("screen", record("a.wav", "outer"), *options)
    assert result.exit_code == 1 and not result.stdout
    assert re.search(message, result.stderr)


def test_python_takes_recordings_sequences_and_dictionaries():
    assert stated_orders((3.5848, 5.4152, 2.3568), None) == stated_orders(ORDERS_6205, None)
    inner = simulate("inner", seconds=2)
    bare = Recording("bare", simulate("outer", seconds=2).signal, 12000)
    findings = screen([inner, bare], rpm=1780, orders=ORDERS_6205)
    assert [finding.label for finding in findings] == ["inner", "outer"]
    assert "own speed of 1800 rpm is used" in findings[0].note
    with pytest.raises(FaultclError, match="No recordings"):
        screen([])


def test_a_manifest_gives_speed_and_orders_and_a_bad_row_spares_the_others(cli, plant):
    rows = ["inner/a.wav,1770,3.58,5.42", "healthy/a.wav,1800,107,162", "gone.wav,1800,3.58,5.42"]
    manifest = plant / "list.csv"
    manifest.write_text("\n".join(["file,rpm,bpfo,bpfi", *rows, "outer/a.wav,1830,3.58,5.42"]))
    result = cli("screen", manifest, "--csv")
    assert [row["label"] for row in csv.DictReader(io.StringIO(result.stdout))] == [
        "inner",
        "outer",
    ]
    assert result.exit_code == 1 and "hertz" in result.stderr and "gone.wav" in result.stderr
    with pytest.raises(BadRecordings) as caught:
        screen(manifest)
    assert len(caught.value.verdicts) == 2


def test_an_alarm_sets_the_status_only_when_asked(cli, plant):
    assert cli("screen", plant, *STATED).exit_code == 0
    assert cli("screen", plant, *STATED, "--fail-on-alarm").exit_code == 3
    assert cli("screen", plant / "healthy", *STATED, "--fail-on-alarm").exit_code == 0


def test_a_bad_sensor_is_never_none():
    sound = simulate(seconds=2)
    (finding,) = screen([replace(sound, signal=np.clip(sound.signal, -0.1, 0.1))])
    assert finding.label == "unknown" and "clipped" in finding.note


def test_the_report_leads_to_the_fault_and_replaces_only_itself(cli, record, tmp_path):
    record("days/R&D 2026-03-01.wav")
    record("days/R&D 2026-03-02.wav", "outer")
    report = tmp_path / "report.html"
    for _ in range(2):
        assert cli("screen", tmp_path / "days", *STATED, "--report", report).exit_code == 0
    text = report.read_text("utf-8")
    assert "named in 1 of 2" in text and "First named outer at 2026-03-02" in text
    assert text.index("R&amp;D 2026-03-02") < text.index("R&amp;D 2026-03-01")
    assert text.count("<img") == 3
    report.write_text("my notes")
    assert cli("screen", tmp_path / "days", *STATED, "--report", report).exit_code == 1
    assert report.read_text() == "my notes"
