import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from faultcl_lib.data.simulator import simulate
from faultcl_lib.diagnosis import diagnose, learn
from faultcl_lib.diagnosis.stored import load_model
from faultcl_lib.errors import FaultclError
from faultcl_lib.learners import METHODS
from faultcl_lib.storage import load_archive, save_archive


@pytest.fixture
def model(plant, tmp_path):
    learn(tmp_path / "model", plant)
    return tmp_path / "model"


def test_from_healthy_alone_to_faults_without_the_old_recordings(record, tmp_path):
    model, fault = tmp_path / "model", record("today.wav", "outer", seed=1)
    learn(model, old := record("old.wav"), label="healthy")
    old.unlink()
    calm, alarm = diagnose(model, [record("calm.wav", seed=1), fault])
    assert (calm.label, alarm.label, alarm.nearest) == ("healthy", "unknown", "healthy")
    lesson = learn(model, record("new.wav", "outer"), label="outer")
    assert (lesson.known, lesson.held_out_accuracy) == ({"healthy": 1, "outer": 1}, 100)
    assert [v.label for v in diagnose(model, [tmp_path / "calm.wav", fault])] == [
        "healthy",
        "outer",
    ]


def test_a_known_fault_is_named_at_another_speed_and_a_new_one_is_not(model, record):
    files = [record(f"{where}.wav", where, rpm=1600) for where in ("inner", "outer", "ball")]
    assert [v.label for v in diagnose(model, files)] == ["inner", "outer", "unknown"]


@pytest.mark.parametrize("method", sorted({*METHODS} - {"joint"}))
def test_every_continual_learner_works(method, record, tmp_path):
    for location in ("healthy", "inner", "outer"):
        record(f"plant/{location}/a.wav", location, seconds=6)
    for i, labels in enumerate((["healthy"], ["inner", "outer"])):
        rows = [f"plant/{label}/a.wav,{label},1800,3.5848,5.4152" for label in labels]
        (manifest := tmp_path / f"{i}.csv").write_text(
            "\n".join(["file,label,rpm,bpfo,bpfi", *rows])
        )
        lesson = learn(tmp_path / "model", manifest, method=method, profile="tiny")
    assert list(lesson.known) == ["healthy", "inner", "outer"]
    said = [verdict.label for verdict in diagnose(tmp_path / "model", manifest)]
    # One pass over twenty windows is too little for a network with a frozen or drifting front.
    assert said == labels or (method in ("remind", "rremind") and set(said) == {"unknown"})


def test_learning_in_steps_equals_learning_at_once(model, plant, tmp_path):
    for label in ("outer", "healthy", "inner"):
        learn(tmp_path / "steps", plant / label, label=label)
    ours, theirs = (load_model(path).learner for path in (tmp_path / "steps", model))
    (_, ours), (_, theirs) = ours.state(), theirs.state()
    assert np.allclose(ours["covariance/scatter"], theirs["covariance/scatter"])
    assert sorted(ours["means/keys"]) == sorted(theirs["means/keys"])


def test_a_recording_counts_once_and_a_label_has_one_spelling(model, plant, record, tmp_path):
    before = model.read_bytes()
    shutil.copy(plant / "inner/a.wav", plant / "inner/copy.wav")
    assert (learn(model, plant).skipped, model.read_bytes()) == (4, before)
    assert learn(model, record("b.wav", "inner", seed=1), label=" Inner ").known["inner"] == 2
    with pytest.raises(FaultclError, match="has learned it as 'inner'"):
        learn(model, tmp_path / "b.wav", label="outer")


def test_faster_recordings_are_resampled_and_slower_ones_refused(model, plant, tmp_path):
    np.save(
        file := tmp_path / "fast.npy",
        simulate("inner", specimen=1, seconds=2).resampled(48000).signal,
    )
    assert diagnose(model, file, rate_hz=48000)[0].label == "inner"
    with pytest.raises(FaultclError, match="8000 Hz is too low"):
        diagnose(model, file, rate_hz=8000)


def test_cut_windows_can_be_learned_and_diagnosed(tmp_path):
    for where in ("healthy", "outer"):
        (tmp_path / "cut" / where).mkdir(parents=True)
        np.save(
            tmp_path / "cut" / where / "a.npy", simulate(where).signal[:51200].reshape(50, 1024)
        )
    learn(tmp_path / "model", tmp_path / "cut", rate_hz=48000)
    verdicts = diagnose(tmp_path / "model", tmp_path / "cut", rate_hz=48000)
    assert [verdict.label for verdict in verdicts] == ["healthy", "outer"]


def test_ten_times_the_level_is_not_healthy_even_for_a_while(model, record):
    (loud,) = diagnose(model, record("loud.wav", change=lambda x: 10 * x, seed=1))
    assert (loud.label, loud.nearest, round(loud.level)) == ("unknown", "healthy", 10)
    spell = record("spell.wav", change=lambda x: x * np.repeat([1, 1, 10, 1], 60000), seconds=20)
    assert diagnose(model, spell)[0].label == "unknown"


@pytest.mark.parametrize(
    ("change", "sensor"),
    [
        (np.zeros_like, "dead"),
        (lambda x: np.full_like(x, 2.5), "constant"),
        (lambda x: x * (np.arange(len(x)) < 9000), "dead"),
        (lambda x: np.clip(x, -2 * x.std(), 2 * x.std()), "clipped"),
        (lambda x: np.minimum(x, x.std()), "clipped"),
        (lambda x: np.round(x / x.std() * 4), "ok"),  # a coarse converter
    ],
)
def test_sensor_faults(model, record, change, sensor):
    (verdict,) = diagnose(model, record("a.wav", change=change))
    assert verdict.sensor == sensor
    assert sensor == "ok" or verdict.label == "unknown"


def test_all_bad_files_are_reported_at_once_and_the_model_is_untouched(
    model, record, tmp_path, cli
):
    before = model.read_bytes()
    record("bad/ball/good.wav", "ball")
    record("bad/ball/short.wav", seconds=0.05)
    record("bad/ball/nan.wav", change=lambda x: x * np.nan)
    (tmp_path / "bad/ball/empty.csv").touch()
    (tmp_path / "bad/ball/letter.xyz").write_text("dear")
    causes = [
        "short.wav: it is too short",
        "nan.wav: 24000 samples",
        "empty.csv: it is empty",
        "letter.xyz: ",
    ]
    for command in ("learn", "diagnose"):
        done = cli(command, model, tmp_path / "bad")
        assert done.exit_code == 1
        assert [cause for cause in causes if cause not in done.stderr] == []
    assert "no such file" in cli("diagnose", model, tmp_path / "missing.wav").stderr
    assert model.read_bytes() == before


def test_settings_are_fixed_and_joint_is_refused(model, plant, tmp_path):
    with pytest.raises(FaultclError, match="has method=spectral"):
        learn(model, plant, method="mcil")
    with pytest.raises(FaultclError, match="needs the old recordings"):
        learn(tmp_path / "other", plant, method="joint")


def test_a_full_disk_leaves_the_model_whole(model, record, monkeypatch, cli):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before, file = model.read_bytes(), record("ball.wav", "ball")
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in cli("learn", model, file, "--label", "ball").stderr
    assert model.read_bytes() == before
    assert not list(model.parent.glob("*.tmp"))


def test_a_kill_while_writing_leaves_the_model_whole_and_unlocked(model, record):
    before, file = model.read_bytes(), record("ball.wav", "ball")
    dying = "import os; os.fsync = lambda _: os._exit(9); from faultcl_lib.cli import main; main()"
    assert (
        subprocess.run(
            [sys.executable, "-c", dying, "learn", model, file, "--label", "x"]
        ).returncode
        == 9
    )
    assert model.read_bytes() == before
    assert "ball" in learn(model, file, label="ball").known


def test_simultaneous_learns_lose_nothing_and_import_no_torch(record, tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "faultcl_lib", "learn", tmp_path / "model"]
    places = ["inner", "outer", "ball"]
    processes = [
        subprocess.Popen(
            [*command, record(f"{p}.wav", p), "--label", p], stderr=subprocess.PIPE, text=True
        )
        for p in places
    ]
    for process in processes:
        assert " torch" not in process.communicate()[1]
    assert sorted(load_model(tmp_path / "model").learner.labels) == sorted(places)


def test_damaged_newer_and_foreign_files_are_refused_by_name(model, plant):
    meta, arrays = load_archive(model)
    whole = model.read_bytes()
    for content in (whole[:-9], whole[:-9] + b"\1" * 9, b"", b"my thesis"):
        model.write_bytes(content)
        with pytest.raises(FaultclError, match="model is damaged"):
            learn(model, plant)
        assert model.read_bytes() == content
    save_archive(model, meta | {"format": 3}, arrays)
    with pytest.raises(FaultclError, match="model has format version 3"):
        diagnose(model, plant)


@pytest.mark.parametrize("method", ["spectral", "mcil", "remind"])
def test_a_version_1_model_opens_and_goes_on_learning(method, record, tmp_path):
    """The stored models learned the `plant` fixture's healthy and outer recordings."""
    model = shutil.copy(Path(__file__).parent / f"models/{method}_v1.faultcl", tmp_path)
    files = [record(f"{where}.wav", where, seed=1) for where in ("healthy", "outer")]
    assert [verdict.label for verdict in diagnose(model, files)] == ["healthy", "outer"]
    assert len(learn(model, record("inner.wav", "inner"), label="inner").known) == 3


def test_names_stay_text_everywhere(record, tmp_path, cli):
    label, model, report = "=<script>$x^$", tmp_path / "model", tmp_path / "report.html"
    learn(model, file := record("a&b.wav"), label=label)
    (row,) = json.loads(cli("diagnose", model, file, "--json", "--report", report).stdout)
    assert (row["file"], row["label"], row["confidence"]) == (str(file), label, 1)
    assert f",'{label}," in cli("diagnose", model, file, "--csv").stdout
    page = report.read_text("utf-8")
    assert "<script>" not in page
    assert "=&lt;script&gt;" in page
    assert "data:image/png" in page
    assert "end its name in .html" in cli("diagnose", model, file, "--report", model).stderr
