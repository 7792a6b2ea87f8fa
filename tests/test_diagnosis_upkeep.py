"""Looking after a model: show, forget, channels, old files, and the statuses that scripts see."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile

from faultcl_lib import BadRecordings, Learner, diagnose, forget, learn, show, simulate
from faultcl_lib.diagnosis import learning, teaching
from faultcl_lib.errors import FaultclError
from faultcl_lib.storage import load_archive

MODELS = Path(__file__).parent / "models"


def assert_same_model(one, other):
    (meta, arrays), (other_meta, other_arrays) = load_archive(one), load_archive(other)
    assert meta["recordings"] == other_meta["recordings"]
    assert meta["learner"]["labels"] == other_meta["learner"]["labels"]
    assert arrays.keys() == other_arrays.keys()
    for each in (arrays, other_arrays):  # the groups lie in the order in which they were met
        order = each["means/keys"].argsort()
        each |= {name: each[name][order] for name in each if name.startswith("means/")}
    for name, array in arrays.items():
        np.testing.assert_allclose(array, other_arrays[name], rtol=1e-4, atol=1e-3, err_msg=name)


@pytest.mark.parametrize("method", ["spectral", "timbre", "envelope"])
def test_forgetting_equals_never_having_learned(method, tmp_path):
    right = [simulate(where, seconds=5) for where in ("healthy", "outer")]
    mislabelled = replace(simulate("outer", seconds=5, seed=1), label="healthy")
    stray = simulate("inner", seconds=5)
    learn(tmp_path / "never", right, method=method)
    learn(tmp_path / "model", [*right, mislabelled, stray], method=method)
    renamed = replace(mislabelled, name="moved", label="", condition="", rpm=None)
    lesson = forget(tmp_path / "model", [renamed, stray])
    assert (lesson.removed, lesson.known) == (2, {"healthy": 1, "outer": 1})
    assert_same_model(tmp_path / "model", tmp_path / "never")
    assert diagnose(tmp_path / "model", mislabelled)[0].label == "outer"


def test_what_cannot_be_forgotten_changes_nothing(plant, record, tmp_path, cli):
    learn(model := tmp_path / "model", plant)
    before = model.read_bytes()
    mixed = cli("forget", model, plant / "inner", record("new.wav", seed=5))
    assert "new.wav: the model has not learned it" in mixed.stderr
    assert "would be empty" in cli("forget", model, plant).stderr
    assert model.read_bytes() == before
    assert "Forgot 1" in cli("forget", model, plant / "inner").stdout
    network = shutil.copy(MODELS / "mcil_v1.faultcl", tmp_path)
    assert "into a new model file" in cli("forget", network, plant / "outer").stderr


def test_show_tells_a_model_from_recordings(plant, tmp_path, cli):
    learn(model := tmp_path / "any name", plant)
    held = json.loads(cli("show", model, "--json").stdout)
    assert (held["labels"], held["sound"]) == ({"healthy": 1, "inner": 1, "outer": 1}, ["healthy"])
    assert cli("show", model).stdout.count("a.wav") == 3
    rows = json.loads(cli("show", plant, "--json").stdout)
    assert [(row["rate_hz"], row["samples"]) for row in rows] == [(12000, 24000)] * 3
    assert "not both" in cli("show", model, plant).stderr


def test_a_model_remembers_its_channel_and_drops_no_other(tmp_path, cli):
    model = tmp_path / "model"
    for seed in (0, 1):
        signals = [simulate(where, seconds=2, seed=seed).signal for where in ("outer", "healthy")]
        soundfile.write(tmp_path / f"{seed}.wav", np.column_stack(signals), 12000, "FLOAT")

    def said(*options):
        rows = json.loads(cli("diagnose", model, tmp_path / "1.wav", "--json", *options).stdout)
        return [(row["channel"], row["label"]) for row in rows]

    learn(model, tmp_path / "0.wav", label="healthy", channel="2")
    assert said() == [("2", "healthy")]
    assert said("--channel", 1, "--channel", 2) == [("1", "unknown"), ("2", "healthy")]
    both = learn(tmp_path / "both", tmp_path / "0.wav", label="healthy", channel=["1", "2"])
    assert (both.added, show(tmp_path / "both")["channels"]) == (2, ["1", "2"])
    assert [v.channel for v in diagnose(tmp_path / "both", tmp_path / "1.wav")] == ["1", "2"]


def test_statuses_for_scripts_and_one_bad_file_among_good_ones(plant, tmp_path, cli):
    learn(model := tmp_path / "model", plant)
    assert cli("diagnose", model, plant).exit_code == 0
    assert cli("diagnose", model, plant, "--fail-on-alarm").exit_code == 3
    assert cli("diagnose", model, plant / "healthy", "--fail-on-alarm").exit_code == 0
    (plant / "healthy/broken.wav").write_bytes(b"RIFF")
    done = cli("diagnose", model, plant, "--json")
    assert (done.exit_code, "broken.wav" in done.stderr) == (1, True)
    assert [row["label"] for row in json.loads(done.stdout)] == ["healthy", "inner", "outer"]
    with pytest.raises(BadRecordings, match=r"broken\.wav") as raised:
        diagnose(model, plant)
    assert len(raised.value.verdicts) == 3


def test_dated_subfolders_are_no_labels_and_nothing_goes_unsaid(record, tmp_path, cli):
    for seed, month in enumerate(("2026-11", "2026-12")):
        record(f"old/{month}/a.wav", seed=seed)
    (tmp_path / "old/photo.png").touch()
    words = (tmp_path / "model", tmp_path / "old", "--rate", 8000)
    for output in (
        cli("learn", *words, "--label", "healthy").stdout,
        cli("diagnose", *words).stdout,
    ):
        assert "photo.png" in output
        assert "--rate" in output
    assert show(tmp_path / "model")["labels"] == {"healthy": 2}


def test_a_read_only_model_is_not_replaced(plant, record, tmp_path):
    learn(model := tmp_path / "model", plant)
    model.chmod(0o444)
    with pytest.raises(FaultclError, match="read-only"):
        learn(model, record("ball.wav", "ball"), label="ball")
    with pytest.raises(FaultclError, match="read-only"):
        forget(model, plant / "inner")
    assert diagnose(model, plant / "inner")[0].label == "inner"


def test_streaming_gives_the_model_that_holding_everything_gives(plant, tmp_path, monkeypatch):
    learn(tmp_path / "held", plant)
    monkeypatch.setattr(learning, "_KEPT_SAMPLES", 0)
    monkeypatch.setattr(teaching, "_BATCH_SAMPLES", 0)
    assert learn(tmp_path / "streamed", plant).held_out_accuracy == 100
    assert_same_model(tmp_path / "held", tmp_path / "streamed")


def test_a_version_1_model_gets_the_safe_rule_and_is_stored_whole(record, tmp_path):
    model = Path(shutil.copy(MODELS / "spectral_v1.faultcl", tmp_path))
    old_meta, old_arrays = load_archive(model)
    files = [record(f"{g}.wav", change=lambda x, g=g: g * x, seed=1) for g in (1, 2, 0.1)]
    expected = ["healthy", "unknown", "unknown"]
    assert [each.label for each in diagnose(model, files)] == expected

    learn(model, inner := record("inner.wav", "inner"), label="inner")
    forget(model, inner)
    meta, arrays = load_archive(model)
    assert (old_meta["format"], meta["format"]) == (1, 2)
    for old, new in zip(old_meta["recordings"], meta["recordings"], strict=True):
        assert old.items() <= new.items()
    for name, array in old_arrays.items():
        np.testing.assert_allclose(arrays[name], array, rtol=1e-4, atol=1e-3)
    assert [each.label for each in diagnose(model, files)] == expected

    assert learn(model, record("a.wav"), label="healthy").added == 0
    assert [each["estimated"] for each in show(model)["recordings"]] == [False, True]
    assert forget(model, record("b.wav", "outer")).known == {"healthy": 1}


def test_a_version_1_envelope_model_goes_on(tmp_path):
    """It learned six seconds each of a healthy bearing and an outer race, with their orders."""
    model = shutil.copy(MODELS / "envelope_v1.faultcl", tmp_path)
    learn(model, simulate("inner", specimen=1, seconds=6))
    places = ["healthy", "inner", "outer"]
    later = [simulate(where, specimen=i, seconds=5, seed=1) for i, where in enumerate(places)]
    assert [each.label for each in diagnose(model, later)] == places


class Loudness(Learner):
    """Answers with the label of the nearest level."""

    means = np.zeros(0)

    def learn_task(self, windows):
        levels = windows.array().std(axis=1)
        new = [levels[windows.labels == label].mean() for label in self.labels[len(self.means) :]]
        self.means = np.append(self.means, new)

    def score(self, windows):
        return -np.abs(windows.array().std(axis=1)[:, None] - self.means)

    def arrays(self):
        return {"means/values": self.means}

    def restore(self, arrays):
        self.means = arrays["means/values"]


def test_a_model_of_the_users_own_method_needs_it_named_again(tmp_path):
    recordings = [simulate(where, severity=9, seconds=2) for where in ("healthy", "outer")]
    learn(model := tmp_path / "model", recordings, method=Loudness)
    assert show(model)["method"].endswith(":Loudness")
    with pytest.raises(FaultclError, match="never imports code"):
        diagnose(model, recordings)
    assert [v.label for v in diagnose(model, recordings, method=Loudness)] == ["healthy", "outer"]


def test_show_in_python_takes_recordings_as_the_command_does(record):
    (row,) = show(record("a.wav"))
    assert (row["rate_hz"], row["samples"]) == (12000, 24000)
