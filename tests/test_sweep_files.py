"""A sweep replaces only its own results, and never with less."""

import json
import shutil

import pandas as pd
import pytest

from faultcl_lib import outputs
from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments import cache, sweeps
from faultcl_lib.experiments.results_file import read_runs
from faultcl_lib.storage import book_sources

SETTINGS = '[settings]\nmethod = "spectral"\ndataset = "simulated"\nprofile = "tiny"\nphases = 2\n'


@pytest.fixture
def study(tmp_path, monkeypatch, fresh_cache):
    """Runs a sweep from a cold cache. ``trouble`` is an exception to raise, by seed."""
    monkeypatch.chdir(tmp_path)
    run = sweeps.run

    def go(top, trouble=None):
        def troubled(settings, *more, **options):
            go.seeds.append(settings.seed)
            if settings.seed in (trouble or {}):
                raise trouble[settings.seed]
            return run(settings, *more, **options)

        go.seeds = []
        shutil.rmtree(fresh_cache, ignore_errors=True)
        monkeypatch.setattr(sweeps, "run", troubled)
        (tmp_path / "study.toml").write_text(f"{top}\n{SETTINGS}")
        return sweeps.sweep("study.toml", jobs=1)

    return go


def seeds(stem):
    """The seeds that have a result, which must be the same in both files."""
    in_json = [run["given"]["seed"] for run in read_runs(stem.with_name(f"{stem.name}.json"))]
    table = pd.read_csv(f"{stem}.csv")
    assert table["seed"][table["error"].isna()].tolist() == in_json
    return in_json


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.glob("study.[cj]s*")}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("study.csv", "file,label\na.wav,healthy\n"),
        ("study.csv", "name,method,dataset,seed,mean_accuracy,error\n,mcil,cwru,0,99.0,\n"),
        ("study.json", '{"format": 1, "runs": []}'),
        ("study.json", "[1, 2"),
        ("study.partial.csv", "mine"),
    ],
)
def test_someone_elses_file_is_refused_before_any_run(study, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    with pytest.raises(FaultclError, match=f"{name} is not faultcl's own"):
        study("")
    assert not study.seeds
    assert [p.read_text() for p in tmp_path.glob("study*") if p.suffix != ".toml"] == [text]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("study.csv", ",\n", ",,my note\n"),
        ("study.csv", "spectral", "mine"),
        ("study.json", '"name":""', '"name":"best"'),
    ],
)
def test_edited_results_are_refused(study, tmp_path, name, old, new):
    study("")
    (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
    before = contents(tmp_path)
    with pytest.raises(FaultclError, match=f"{name} .* edited"):
        study("")
    assert contents(tmp_path) == before


def test_results_are_not_written_among_the_recordings(plant, cli):
    (plant / "study.toml").write_text(SETTINGS.replace("simulated", "."))
    assert "among the recordings" in cli("sweep", plant / "study.toml").stderr
    assert not list(plant.glob("*.csv"))


def test_a_rerun_that_is_smaller_fails_or_is_stopped_keeps_every_run(study, tmp_path, capsys):
    study("seeds = [0, 1, 2]\nsnr_db = [5]")
    study("seeds = [0]\nsnr_db = [0]")
    assert "also keeps 2 earlier runs" in capsys.readouterr().err
    assert read_runs(tmp_path / "study.json")[0]["noisy_accuracy"].keys() == {"5", "0"}
    assert "not enough memory" in study("seeds = [0, 1]", {0: MemoryError()})[0].error
    assert seeds(tmp_path / "study") == [0, 1, 2]
    (tmp_path / "study.csv").unlink()
    with pytest.raises(KeyboardInterrupt):
        study("seeds = [0, 3, 4]", {4: KeyboardInterrupt()})
    assert seeds(tmp_path / "study") == [0, 3, 1, 2]


def test_stale_runs_stay_apart_until_all_are_made_again(study, tmp_path, monkeypatch, capsys):
    study("seeds = [0, 1]\nsnr_db = [5]")
    before = contents(tmp_path)
    monkeypatch.setattr(cache, "versions", lambda: {"numpy": "newer"})
    for smaller in ("seeds = [0]\nsnr_db = [5]", "seeds = [0, 1]"):
        with pytest.raises(FaultclError, match="runs of other code or data"):
            study(smaller)
        assert not study.seeds
    study("seeds = [0, 1, 2]\nsnr_db = [5]", {1: RuntimeError()})
    assert "The new runs are in study.partial.csv" in capsys.readouterr().err
    assert contents(tmp_path) == before
    assert seeds(tmp_path / "study.partial") == [0, 2]
    study("seeds = [0, 1]\nsnr_db = [5]")
    assert seeds(tmp_path / "study") == [0, 1, 2]
    assert not list(tmp_path.glob("study.partial.*"))
    stale = json.loads(before["study.json"])["runs"][0]["inputs_checksum"]
    assert stale not in (tmp_path / "study.json").read_text()


def test_results_of_the_first_release_open_and_are_replaced_only_whole(study, tmp_path):
    for name in ("study.json", "study.csv"):
        shutil.copy(book_sources() / "tests" / "results_v1" / name, tmp_path)
    assert seeds(tmp_path / "study") == [0, 1]
    before = contents(tmp_path)
    with pytest.raises(FaultclError, match="holds 1 runs of other code"):
        study("seeds = [1]\nsnr_db = [5]")
    assert contents(tmp_path) == before
    study("seeds = [0, 1, 2]\nsnr_db = [5]")
    assert seeds(tmp_path / "study") == [0, 1, 2]


def test_the_files_are_not_rewritten_after_every_quick_run(study, monkeypatch, tmp_path):
    written, write = [], outputs.write_atomically
    monkeypatch.setattr(outputs, "write_atomically", lambda *a: written.append(write(*a)))
    study(f"seeds = {list(range(100))}", dict.fromkeys(range(1, 100), RuntimeError()))
    assert len(pd.read_csv(tmp_path / "study.csv")) == 100
    assert len(written) < 20


def test_a_table_that_is_open_for_a_while_does_not_end_the_sweep(study, monkeypatch, tmp_path):
    write = outputs.write_atomically

    def open_in_excel(path, content):
        if path.suffix == ".csv" and len(study.seeds) < 2:
            raise PermissionError
        write(path, content)

    monkeypatch.setattr(outputs, "write_atomically", open_in_excel)
    study("seeds = [0, 1]")
    assert seeds(tmp_path / "study") == [0, 1]
