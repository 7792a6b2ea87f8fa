"""Users' own learners, networks and arrays."""

import json
import os
import re
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from torch import nn

from faultcl_lib import (
    Classifier,
    FaultclError,
    Learner,
    diagnose,
    experiment,
    learn,
    make_learner,
    simulate,
)
from faultcl_lib.diagnosis.methods import new_learner, restore_learner, store_learner
from faultcl_lib.experiments.plan import read_plan
from faultcl_lib.experiments.sources import source_checksum
from faultcl_lib.learners import METHODS, find_method
from faultcl_lib.learners.mcil import MCIL
from faultcl_lib.learners.spectral import Spectral
from faultcl_lib.models.network import around
from faultcl_lib.storage import book_sources

pytestmark = pytest.mark.usefixtures("fresh_cache")
TINY = {"profile": "tiny", "phases": 2}
PAGE = (book_sources() / "book/own.md").read_text("utf-8")
EXAMPLES = dict(re.findall(r"Save this as `(.*?)`.*?```python\n(.*?)```", PAGE, re.S))
PLACES = ("healthy", "outer", "inner")
X = np.reshape([simulate(at, specimen=i).signal[:20480] for i, at in enumerate(PLACES)], (60, 1024))
Y = np.repeat([10, 2, 7], 20)


def cell(source):
    """What a notebook's cell defines: objects with no file."""
    exec(source, names := {"__name__": "__main__"})
    return names


def small():
    return nn.Sequential(nn.Linear(1024, 32), nn.ReLU())


def test_the_manuals_learners_run_from_a_wheel(tmp_path):
    from hatchling.builders.wheel import WheelBuilder

    wheel = next(WheelBuilder(str(book_sources())).build(directory=str(tmp_path)))
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    for name, code in EXAMPLES.items():
        (tmp_path / name).write_text(code)

    def run(words):
        start = "-P -m faultcl_lib experiment --dataset simulated --json --set phases=1"
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        command = [sys.executable, *start.split(), *words.split()]
        return json.loads(subprocess.check_output(command, cwd=tmp_path, env=environment))

    mine = run("--method mylab:Mine --profile tiny --set bins=32")
    assert (mine["settings"]["method"], mine["settings"]["bins"]) == ("mylab:Mine", 32)
    assert mine["mean_accuracy"] > 90
    assert len(EXAMPLES["distil.py"].splitlines()) <= 40
    words = "--method distil:Distil --set network=distil:small --set windows_per_class=100"
    first, second = run(f"{words} --set kept=100 --set learning_rate=0.03")["accuracy_matrix"]
    assert min(first[0], *second) > 50


def test_the_cache_follows_a_notebooks_class(monkeypatch):
    def run(source):
        return experiment(cell(source)["Mine"], "simulated", **TINY)

    source = EXAMPLES["mylab.py"]
    first = run(source)
    assert run(f"# a comment\n{source}") == first  # down to the seconds
    assert run(source.replace("return -np", "return np")).mean_accuracy < 10 < first.mean_accuracy


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("SCALE = 2", "SCALE = 3"),
        ("x + 1", "x - 1"),
        ("[1]", "[2]"),
        ("k=1", "k=2"),
        ("0.5", "0.6"),
    ],
)
def test_the_checksum_follows_what_a_class_reaches(old, new):
    source = """
import numpy as np
SCALE = 2
TABLE = {"w": np.array([1])}
def helper(x, k=1): return (x + 1) * k
class Base:
    share = 0.5
class Mine(Base):
    def score(self, xs): return [helper(x) * SCALE * TABLE["w"] for x in xs]
"""
    same, again, changed = (cell(s)["Mine"] for s in (source, source, source.replace(old, new)))
    assert source_checksum(same) == source_checksum(again) != source_checksum(changed)


def test_a_subclass_with_its_own_network_scores_the_same_cached_and_uncached():
    class Own(MCIL):
        def setup(self):
            super().setup()
            self.network = around(small())

    experiment("mcil", "simulated", **TINY)
    cached, alone = (experiment(Own, "simulated", use_cache=use, **TINY) for use in (True, False))
    assert (cached.losses, cached.accuracy_matrix) == (alone.losses, alone.accuracy_matrix)


@pytest.mark.parametrize(
    "method", [m for m in METHODS if m not in ("spectral", "timbre", "envelope")]
)
def test_every_method_takes_a_users_network(method):
    learner = make_learner(method, network=small, profile="tiny").learn(X[:40], Y[:40])
    learner.learn(X[40:], Y[40:])
    restored = make_learner(method, network=small, profile="tiny").load_state(*learner.state())
    assert learner.network.head.weight.shape == (3, 32)
    assert np.array_equal(learner.predict(X).probabilities, restored.predict(X).probabilities)


def test_two_functions_of_one_name_are_two_networks():
    networks = [lambda: nn.Linear(1024, 8), lambda: nn.Linear(1024, 16)]
    plan = {"settings": {"method": "mcil", "dataset": "simulated"}, "grid": {"network": networks}}
    assert len(read_plan(plan)) == 2
    narrow, wide = (experiment("finetune", "simulated", network=n, **TINY) for n in networks)
    assert narrow.memory_bytes < wide.memory_bytes


def test_a_shared_setting_reaches_the_methods_that_have_it():
    def plan(*methods):
        settings = {"dataset": "simulated", "epochs": 2}
        return {"settings": settings, "grid": {"method": methods, "exemplars": [1, 3]}}

    jobs = read_plan(plan("mcil", "finetune", "spectral"))
    found = [(job.given.get("epochs"), job.given.get("exemplars")) for job in jobs]
    assert found == [(2, 1), (2, 3), (2, None), (None, None)]
    with pytest.raises(FaultclError, match="exemplars is not one of"):
        read_plan(plan("finetune", "spectral"))


class Misshapen(Learner):
    def learn_task(self, windows): ...
    def score(self, windows):
        return np.zeros((len(windows), 1))


class Clashing(Misshapen):
    class Settings(Learner.Settings):
        window: int = 3


@pytest.mark.parametrize(
    ("method", "changes", "message"),
    [
        (Misshapen, {}, "a column for each of self.labels"),
        (Misshapen, {"bins": 3}, "Unknown setting 'bins'"),
        (Learner, {}, "needs a method learn_task"),
        (Clashing, {}, "has a setting window"),
        (Misshapen(), {}, "subclass of Learner"),
        ("mcil", {"network": small()}, "not the module itself"),
        ("mcil", {"network": lambda: 3}, "not a torch module"),
        ("mcil", {"network": lambda: nn.Linear(7, 3)}, r"must turn windows \(n, 1024\)"),
        ("mcil", {"network": lambda: nn.Unflatten(1, (4, -1))}, "gives another shape"),
    ],
)
def test_a_mistake_in_a_users_code_is_named(method, changes, message):
    with pytest.raises(FaultclError, match=message):
        experiment(method, "simulated", **TINY | changes)


class Stored(Spectral):
    pass


@pytest.mark.parametrize(
    ("method", "changes"), [(Stored, {}), ("mcil", {"network": small, "profile": "tiny"})]
)
def test_a_stored_learner_never_imports_what_it_names(method, changes, tmp_path, monkeypatch):
    learner = new_learner(method, changes)[0].learn(X, Y)
    meta, arrays = store_learner(learner)
    again = restore_learner(json.loads(json.dumps(meta)), arrays, method, changes.get("network"))
    assert np.array_equal(again.classify(X), learner.classify(X))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "named.py").write_text("open('imported', 'w')")
    meta["settings"]["network" if changes else "method"] = "named:thing"
    with pytest.raises(FaultclError, match="never imports code"):
        restore_learner(meta, arrays)
    assert not (tmp_path / "imported").exists()


def test_no_method_inherits_from_another_but_joint():
    assert [m for m in METHODS if find_method(m).__bases__ != (Learner,)] == ["joint"]


def test_scikit_learn_clones_pipes_searches_and_cross_validates():
    classifier = Classifier("spectral", augment_snr_db=[5])
    assert clone(classifier).get_params() == classifier.get_params()
    assert cross_val_score(make_pipeline(Normalizer(), classifier), X, Y, cv=2).min() > 0.95
    search = GridSearchCV(Classifier(cell(EXAMPLES["mylab.py"])["Mine"]), {"bins": [1, 32]}, cv=2)
    assert search.fit(X, Y).best_estimator_.learner_.settings.bins == 32
    with pytest.raises(NotFittedError):
        classifier.predict(X)


def test_partial_fit_learns_new_classes_and_fit_starts_afresh():
    classifier = Classifier("spectral").partial_fit(X[:40], Y[:40]).partial_fit(X[40:], Y[40:])
    assert classifier.classes_.tolist() == [2, 7, 10]
    assert np.array_equal(classifier.predict(X), Y)
    assert np.array_equal(classifier.classes_[classifier.predict_proba(X).argmax(axis=1)], Y)
    assert classifier.fit(X[:40], Y[:40]).classes_.tolist() == [2, 10]
    with pytest.raises(ValueError, match="1024 features"):
        classifier.predict(X[:, :512])


def test_a_users_learner_is_held_to_the_budget():
    distil = cell(EXAMPLES["distil.py"])["Distil"]
    options = {"network": small, "profile": "tiny", "kept": 5}
    kept = make_learner(distil, budget_bytes=5 * 4104, **options).learn(X, Y)
    assert kept.memory()["exemplars"] == 5 * 4104
    for method, changes in ((distil, options), (cell(EXAMPLES["mylab.py"])["Mine"], {})):
        with pytest.raises(FaultclError, match="over budget_bytes=100"):
            make_learner(method, budget_bytes=100, **changes).learn(X, Y)


def test_a_later_task_needs_windows_of_the_same_length():
    with pytest.raises(FaultclError, match="learned windows of 1024, not 2048"):
        make_learner("spectral").learn(X, Y).learn(X.reshape(30, 2048), Y[::2])


CONVOLUTIONAL = cell(EXAMPLES["distil.py"])["small"]


@pytest.mark.parametrize("own", [{"method": Stored}, {"method": "mcil", "network": CONVOLUTIONAL}])
def test_own_code_and_arrays_go_through_learn_and_diagnose(own, tmp_path):
    taught, later = (
        [simulate(at, specimen=i, seconds=4, seed=seed) for i, at in enumerate(PLACES)]
        for seed in (0, 1)
    )
    learn(model := tmp_path / "model", taught[:2], **own)
    learn(model, taught[2:], **own)
    with pytest.raises(FaultclError, match="never imports code"):
        diagnose(model, later)
    assert [verdict.nearest for verdict in diagnose(model, later, **own)] == list(PLACES)
