"""The tracks: equal terms, no leak from development, and a table that ranks rightly."""

import numpy as np
import pytest

from faultcl_lib import FaultclError, Learner, compare, experiment, make_settings, make_stream, tune
from faultcl_lib.data.originals import Unavailable
from faultcl_lib.experiments.benchmark import compare as comparing
from faultcl_lib.experiments.benchmark import tracks, tuning
from faultcl_lib.experiments.benchmark.plans import terms, tracks_of
from faultcl_lib.experiments.benchmark.standings import Standings
from faultcl_lib.experiments.benchmark.tracks import MOST_BYTES, NOISES, SEEDS, TRACKS, Track
from faultcl_lib.experiments.benchmark.variations import published_variations
from faultcl_lib.experiments.ledger.published import published_runs
from faultcl_lib.experiments.plan import read_plan
from faultcl_lib.experiments.results_file import read_runs
from faultcl_lib.learners import METHODS


class Bands(Learner):
    class Settings(Learner.Settings):
        bins: int = 1

    def setup(self):
        self.means = {}

    def features(self, windows):
        power = np.abs(np.fft.rfft(windows.array())[:, 1:]) ** 2
        power = power.reshape(len(windows), self.settings.bins, -1).mean(axis=2)
        return np.log(power / power.sum(axis=1, keepdims=True))

    def learn_task(self, windows):
        for label in set(windows.labels):
            self.means[label] = self.features(windows[windows.labels == label]).mean(axis=0)

    def score(self, windows):
        means = np.array([self.means[label] for label in self.labels])
        return -np.square(self.features(windows)[:, None] - means).sum(axis=2)


class OtherWindows(Bands):
    class Settings(Bands.Settings):
        @classmethod
        def defaults(cls, run):
            return {"new_windows": 5}


class Broken(Bands):
    def score(self, windows):
        return np.zeros(3)


@pytest.fixture
def simulated_tracks(monkeypatch):
    """One small simulated track in place of the six, and nothing published."""
    data = {"dataset": "simulated", "split": "blocked", "windows_per_class": 10, "phases": 1}
    for name in list(TRACKS):
        monkeypatch.delitem(TRACKS, name)
    monkeypatch.setitem(TRACKS, "mixed", Track(data, {"windows_per_class": 20}))
    monkeypatch.setattr(comparing, "published_standings", dict)
    monkeypatch.setattr(comparing, "published_runs", lambda _sweep: [])


def test_a_readers_method_runs_with_every_seed_and_its_own_settings(simulated_tracks, tmp_path):
    standings = compare(Bands, bins=32, jobs=1, out=tmp_path)
    [name] = standings.ranked()
    assert name.startswith("* ") and name in standings.text()
    [file] = tmp_path.glob("*.json")
    runs = read_runs(file)
    assert [run["settings"]["seed"] for run in runs] == list(SEEDS)
    data = TRACKS["mixed"].data()
    alone = experiment(Bands, data.pop("dataset"), bins=32, seed=3, use_cache=False, **data)
    assert standings.by_seed().loc[3, name] == pytest.approx(alone.mean_accuracy)


def test_other_terms_are_not_ranked(simulated_tracks):
    assert list(compare(OtherWindows, jobs=1).apart.values()) == ["new_windows=5"]
    larger = compare(Bands, budget_bytes=2_000_000, jobs=1)
    assert list(larger.apart.values()) == ["budget_bytes=2000000"]
    assert "not ranked" in larger.text()


def test_tuning_finds_the_setting_that_works(simulated_tracks):
    assert tune(Bands, {"bins": [1, 32]}, jobs=1) == {"bins": 32}


def test_mistakes_are_named(simulated_tracks, cli):
    with pytest.raises(FaultclError, match=r"5 of 5 runs failed.*shape"):
        compare(Broken, jobs=1)
    with pytest.raises(FaultclError, match="space"):
        tune(Bands)
    with pytest.raises(FaultclError, match="fixes epochs"):
        tune("mcil", {"epochs": [1, 50]})
    for words, cause in [
        (["--method", "spectral", "--set", "window=4096"], "tracks fix window"),
        (["--method", "spectral", "--set", "seed=7"], "tracks fix seed"),
        (["--method", "spectral", "--set", "bins=7"], "bins"),
        (["--method", "spektral"], "spectral"),
        (["--development"], "Name the method"),
    ]:
        done = cli("compare", *words)
        assert done.exit_code and cause in done.output


def test_missing_recordings_are_reported_before_any_run(fresh_cache, monkeypatch, cli):
    monkeypatch.delenv("FAULTCL_DATA", raising=False)
    done = cli("compare", "--method", "spectral")
    assert done.exit_code and "FAULTCL_OFFLINE" in done.output and "runs" not in done.output


def test_differences_are_paired_by_seed():
    def runs(*accuracies):
        alike = {"name": "mixed", "forgetting": 0, "memory_bytes": 1, "train_seconds": 1}
        alike["noisy_accuracy"] = dict.fromkeys(NOISES, 0)
        return [
            alike | {"settings": {"seed": i}, "mean_accuracy": a} for i, a in enumerate(accuracies)
        ]

    methods = {"low": runs(50, 70, 90), "high": runs(51, 71.1, 90.9), "erratic": runs(90, 70, 52)}
    standings = Standings.of(methods, {})
    assert standings.ranked() == ["high", "erratic", "low"]
    assert standings.level_with("high") == ["erratic"]


@pytest.mark.parametrize("method", METHODS)
def test_the_published_runs_are_whole_and_have_the_settings_that_tuning_chose(method):
    tried = published_runs(f"tuning_{method}")
    planned = read_plan(tuning.tuning_plan(method, tuning.SPACES[method]))
    assert [(run["name"], run["given"]) for run in tried] == [(j.name, j.given) for j in planned]
    assert len(tuning.candidates(tuning.SPACES[method])) == tuning.DRAWS
    runs = published_runs(f"tracks_{method}")
    wanted = {(track, seed) for track in tracks_of(method) for seed in SEEDS}
    assert {(run["name"], run["settings"]["seed"]) for run in runs} == wanted
    for run in runs:
        assert tuning.chosen_in(run) == tuning.best(tried)
        assert terms(method).items() <= run["settings"].items()
        assert run["memory_bytes"] <= MOST_BYTES or method == "joint"


def test_every_variation_is_published_and_timbres_defaults_are_its_tuned_settings(cli):
    assert {len(runs) for runs in published_variations().values()} == {len(TRACKS) * len(SEEDS)}
    assert comparing.tuned_settings("timbre") == {}
    assert all(method in cli("compare").output for method in METHODS)


@pytest.fixture(scope="module")
def streams():
    """Each track's stream, and its twin's."""
    found = {}
    for name, track in TRACKS.items():
        for development in (False, True):
            data = track.data(development)
            try:
                settings = make_settings("spectral", data.pop("dataset"), **data)
                found[name, development] = make_stream(settings)
            except Unavailable:
                pytest.skip("the real recordings are not under FAULTCL_DATA")
    return found


def test_no_test_recording_of_a_track_is_ever_learned_or_used_in_development(streams):
    tested, others = set(), set()
    for (_, development), stream in streams.items():
        train, test = stream.windows("train"), stream.windows("test")
        others |= {*train.column("checksum"), *stream.windows("validation").column("checksum")}
        (others if development else tested).update(test.column("checksum"))
        if not development:
            assert set(train.column("condition")).isdisjoint(test.column("condition"))
            assert train.length == tracks.WINDOWS["window"]
    assert len(tested) == 9 + 8 + 7
    assert tested.isdisjoint(others)


def test_timbres_published_runs_can_be_repeated(streams):
    for run in published_runs("tracks_timbre")[::7]:
        given = dict(run["given"])
        again = experiment(given.pop("method"), given.pop("dataset"), snr_db=list(NOISES), **given)
        assert again.mean_accuracy == pytest.approx(run["mean_accuracy"], abs=0.3)
        assert again.noisy_accuracy == pytest.approx(run["noisy_accuracy"], abs=0.3)
