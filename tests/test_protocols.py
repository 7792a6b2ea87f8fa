import json
import pickle
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from faultcl_lib.data import catalogue
from faultcl_lib.data.recording import Recording
from faultcl_lib.data.settings import DataSettings
from faultcl_lib.data.simulator import simulate
from faultcl_lib.data.streams import make_stream
from faultcl_lib.data.tasks import natural_order
from faultcl_lib.errors import FaultclError
from faultcl_lib.experiments.result import Result
from faultcl_lib.experiments.run import experiment


def settings(dataset="simulated", **changes):
    defaults = catalogue.dataset_defaults(dataset, changes.get("scenario"))
    return DataSettings(**defaults | {"windows_per_class": 50} | changes)


def stream(dataset="simulated", **changes):
    return make_stream(settings(dataset, **changes))


def recordings(labels="abc", conditions=("",), rigs=("",), **facts):
    rng = np.random.default_rng(0)
    return [
        Recording(f"{g}{label}{c}", rng.normal(size=9000), 1000, label, c, rig=g, **facts)
        for g in rigs
        for c in conditions
        for label in labels
    ]


def names(made):
    return [task.name for task in made.tasks]


def samples(windows):
    """Each sample that the windows hold, as (recording, position)."""
    pairs = zip(windows.column("name"), windows.start, strict=True)
    return {(name, start + i) for name, start in pairs for i in range(windows.length)}


@pytest.mark.parametrize("convert", [np.int16, np.float64, list, lambda x: x[:, None]])
def test_recordings_from_any_numeric_array_are_a_dataset(convert):
    whole = [replace(r, signal=np.round(100 * r.signal)) for r in recordings()]
    given = [replace(r, signal=convert(r.signal), label=i) for i, r in enumerate(whole)]
    train = stream(given, resample_hz=500, window=256).windows("train")
    assert set(train.labels) == {"0", "1", "2"}
    plain = [replace(r, label=str(i)) for i, r in enumerate(whole)]
    expected = stream(plain, resample_hz=500, window=256).windows("train")
    assert np.array_equal(train.array(), expected.array())


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"signal": [1, np.nan] * 999}, "signal of a has missing"),
        ({"signal": np.eye(99)}, "Choose one channel"),
        ({"signal": []}, "shape"),
        ({"signal": np.ones(9000)}, "flat"),
        ({"signal": "a.wav"}, "real numbers"),
        ({"signal": recordings()[1].signal}, "under another label"),
        ({"rate_hz": "12k"}, "rate_hz of a"),
        ({"rpm": -1}, "rpm of a"),
        ({"label": None}, "needs a label"),
        ({"cut": 7}, "does not divide"),
    ],
)
def test_a_bad_recording_is_refused_by_name(change, reason):
    first, *others = recordings()
    with pytest.raises(FaultclError, match=reason):
        stream([replace(first, **change), *others])


@pytest.mark.parametrize("dataset", [[], np.ones((3, 9)), [*recordings(), "cwru"]])
def test_what_is_no_dataset_is_refused(dataset):
    with pytest.raises(FaultclError, match="A dataset is"):
        stream(dataset)


def test_a_list_of_recordings_has_a_short_name_and_a_fingerprint_that_follows_it():
    given = recordings()
    held = settings(given, test_dataset=given[:2])
    written = json.loads(held.model_dump_json())
    assert written["dataset"].startswith("3 recordings")
    assert written["test_dataset"].startswith("2 recordings")
    assert pickle.loads(pickle.dumps(held)) == DataSettings(**held.model_dump()) == held
    before = catalogue.fingerprint(held.dataset)
    assert catalogue.fingerprint(recordings()) == before
    for change in ({"label": "z"}, {"rate_hz": 999}, {"rpm": 60}, {"tags": {"size": "7"}}):
        assert catalogue.fingerprint([replace(given[0], **change), *given[1:]]) != before
    given[0].signal[5] += 1
    assert catalogue.fingerprint(given) != before
    assert held.dataset.recordings[0].signal[5] == np.float32(recordings()[0].signal[5])


def test_one_simulated_recording_or_dataset_makes_the_whole_simulated(plant):
    first, *others = recordings()
    assert not catalogue.is_simulated([first, *others])
    assert catalogue.is_simulated([replace(first, simulated=True), *others])
    assert not catalogue.is_simulated(plant)
    assert catalogue.is_simulated([plant, "simulated"])


def test_an_experiment_on_recordings_is_cached_by_their_samples(fresh_cache):
    given = [simulate(location, seconds=1) for location in ("healthy", "inner", "outer")]
    first = experiment("spectral", given, profile="tiny")
    assert (first.data, first.final_accuracy) == ("simulated", 100)
    assert experiment("spectral", given, profile="tiny") == first  # to the last timing
    assert Result.model_validate_json(first.model_dump_json()).settings.dataset.startswith("3 rec")
    given[1].signal[:] *= 2
    assert experiment("spectral", given, profile="tiny").data_checksum != first.data_checksum


def test_conditions_come_in_natural_order_unless_one_is_given():
    given = recordings(conditions=["1000", "1200", "800"])
    assert names(stream(given, scenario="condition")) == ["800", "1000", "1200"]
    assert names(stream(given, scenario="condition", conditions="1200,800")) == ["1200", "800"]
    for ordered in (["-20 c", "-5 c", "0.25 c", "0.5 c"], ["run-2", "run-10"]):
        assert natural_order(ordered[::-1]) == ordered


def test_a_chosen_order_of_classes_goes_before_the_seeds():
    assert names(stream(recordings("abcd"), class_order="d,b,a,c")) == ["d, b", "a", "c"]
    orders = {tuple(names(stream(recordings("abcd"), class_order="c", seed=s))) for s in range(5)}
    assert len(orders) > 1
    assert {order[0][0] for order in orders} == {"c"}


def test_few_windows_leave_the_first_task_and_the_test_alone():
    full, few = stream(phases=2), stream(phases=2, new_windows=3)
    assert [len(task.train) for task in few.tasks] == [80, 12, 12]
    assert set(Counter(few.tasks[1].train.labels).values()) == {3}
    assert np.array_equal(few.windows("test").array(), full.windows("test").array())


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("cut", [None, 300])
def test_a_new_label_comes_from_no_more_signal_than_allowed_and_none_of_the_tests(seed, cut):
    given = recordings(conditions="xy", cut=cut)
    made = stream(given, new_seconds=0.7, window=256, seed=seed)
    first, new = (samples(task.train) for task in made.tasks)
    positions = [position for _, position in new]
    assert len({name for name, _ in new}) == 1
    assert 500 < max(positions) - min(positions) < 700 < len(first)
    assert not new & (samples(made.windows("test")) | samples(made.windows("validation")))


def test_unequal_classes_fall_off_in_equal_ratios():
    made = stream(recordings(), imbalance=4, class_order="b,c,a")
    assert Counter(made.windows("train").labels) == {"b": 40, "c": 20, "a": 10}
    assert Counter(made.windows("test").labels) == {"b": 10, "c": 10, "a": 10}


@pytest.mark.parametrize(
    ("phases", "expected"),
    [
        (None, ["1, a, b", "2, c, d", "3, e"]),
        (1, ["1, a, b", "2, 3, c, d, e"]),
        (3, ["1, a, b", "2, c", "2, d", "3, e"]),
    ],
)
def test_in_a_mixed_stream_old_faults_do_not_return(phases, expected):
    given = recordings("abcde", "123")
    made = stream(given, scenario="mixed", class_order="a,b,c,d,e", phases=phases)
    assert names(made) == expected
    for task in made.tasks:
        for part in (task.train, task.validation, task.test):
            assert {*part.labels, *part.column("condition")} == set(task.name.split(", "))


def test_a_mixed_stream_can_be_tested_at_a_condition_that_it_never_had():
    made = stream(recordings("abc", "123"), scenario="mixed", split="condition", holdout="2")
    assert [set(task.train.column("condition")) for task in made.tasks] == [{"1"}, {"3"}]
    for task in made.tasks:
        assert set(task.test.labels) == set(task.train.labels)
        assert set(task.test.column("condition")) == {"2"}


def test_machines_come_one_after_another(plant):
    assert names(stream(scenario="machine")) == ["a", "b"]
    assert names(stream(scenario="machine", machines="b,a")) == ["b", "a"]
    made = stream(f"{plant},simulated", conditions="900rpm", rig="b")
    assert names(made) == ["plant", "b"]
    assert [set(task.test.column("condition")) for task in made.tasks] == [{""}, {"900rpm"}]
    assert set(made.tasks[1].train.labels) - set(made.tasks[0].train.labels) == {"ball"}


def test_a_manifest_names_its_machines(record, tmp_path):
    lines = ["file,label,machine"]
    for seed, machine in enumerate(("pump", "fan")):
        for label in ("healthy", "outer"):
            lines.append(f"{record(f'{machine}_{label}.wav', label, seed=seed)},{label},{machine}")
    (tmp_path / "site.csv").write_text("\n".join(lines))
    assert names(stream([tmp_path / "site.csv", "simulated"])) == ["pump", "fan", "a", "b"]


def test_datasets_that_share_a_recording_are_refused(plant, record):
    record("copy/inner/b.wav", "inner")
    with pytest.raises(FaultclError, match="would not be held out"):
        stream([plant, plant.with_name("copy")])


def test_several_datasets_have_a_fingerprint_and_paths_beside_a_sweep_file(plant, record):
    both = catalogue.relative_to("simulated, plant", plant.parent)
    assert both == f"simulated,{plant}"
    before = catalogue.fingerprint(both)
    record("plant/ball/a.wav", "ball")
    assert catalogue.fingerprint(both) != before


def test_each_machine_holds_out_a_condition_of_its_own():
    given = recordings(conditions="1234", rigs="pq")
    given = [r for r in given if r.condition in {"p": "12", "q": "34"}[r.rig]]
    for task in stream(given, scenario="machine", split="condition").tasks:
        assert set(task.test.column("rig")) == {task.name}
        assert not set(task.test.column("condition")) & set(task.train.column("condition"))
    with pytest.raises(FaultclError, match="no condition of the machine q"):
        stream(given, scenario="machine", split="condition", holdout="1")


def test_no_label_is_tested_before_it_is_taught():
    given = [r for r in recordings(rigs="pqr") if r.name != "pc"]
    first, second = stream(given, scenario="machine", split="rig", holdout="r").tasks
    assert set(first.test.labels) == {"a", "b"}
    assert Counter(second.test.labels) == {"a": 5, "b": 5, "c": 10}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"scenario": "condition", "phases": 2}, "phases has no meaning in a condition"),
        ({"scenario": "machine", "initial_classes": 3}, "initial_classes has no meaning"),
        ({"scenario": "condition", "class_order": "inner"}, "class_order has no meaning"),
        ({"window": 512, "window_s": 1}, "window has no meaning"),
        ({"initial_classes": 10}, "leaves none of 10"),
        ({"class_order": "helthy"}, "Did you mean 'healthy'"),
        ({"test_dataset": "simulated"}, "would not be held out"),
        ({"new_seconds": 0.01}, "less than one window"),
        ({"scenario": "machine", "rig": "a"}, "needs two machines"),
        ({"scenario": "machine", "machines": "a,c"}, "Unknown machine 'c'"),
        ({"dataset": "simulated,cwu"}, "Did you mean 'cwru'"),
        ({"dataset": recordings(conditions=["", "1"]), "scenario": "condition"}, "condition of a"),
        (
            {"dataset": recordings("ab", "12")[:3], "scenario": "mixed", "class_order": "a"},
            "'b' at 2",
        ),
    ],
)
def test_a_setting_that_would_be_ignored_or_cannot_be_met_is_refused(changes, reason):
    with pytest.raises(FaultclError, match=reason):
        stream(**changes)
