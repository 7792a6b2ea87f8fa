"""A reader's parameter is honoured or refused, and never dropped."""

import pytest

from faultcl_lib.errors import FaultclError
from faultcl_lib.publish.chapter import Chapter
from faultcl_lib.publish.parameters import check_parameters


@pytest.fixture
def script(tmp_path):
    own = 'seed = 0\nsnr_db = [5]\nunknown = ""\ndraws = 3\nsizes = [1]\nsettings = {}'
    (path := tmp_path / "99_trial.py").write_text(f'# %% tags=["parameters"]\n{own}\n')
    return path


def chapter(**settings):
    return Chapter(
        "cwru",
        "simulated",
        "tiny",
        0,
        settings,
        methods=["spectral", "mcil"],
        fixed=["scenario", "augment_snr_db"],
        defaults={"scenario": "class", "label": "location"},
    )


def test_parameters_are_typed_and_other_settings_are_passed_on(script):
    given = {"snr_db": "[5, 7.5]", "seed": "2", "unknown": "a", "draws": "4", "sizes": "2,3"}
    expected = {"snr_db": [5, 7.5], "seed": 2, "unknown": "a", "draws": 4, "sizes": [2, 3]}
    checked = check_parameters(script, given | {"balanced": "false"})
    assert checked == expected | {"settings": {"balanced": False}}


@pytest.mark.parametrize(
    ("given", "message"),
    [({"sed": 1}, "mean 'seed'"), ({"draws": "many"}, "draws='many'"), ({"epochs": 0}, "epochs")],
)
def test_a_mistyped_parameter_is_refused(script, given, message):
    with pytest.raises(FaultclError, match=message):
        check_parameters(script, given)


def test_a_shared_setting_reaches_the_methods_that_have_it_and_the_captions():
    book = chapter(epochs=2, label="state", scenario="class")
    assert book.options("mcil")["epochs"] == 2
    assert "epochs" not in book.options("spectral")
    assert book.options("spectral")["label"] == "state"
    assert chapter().options("spectral")["label"] == "location"
    assert "epochs=2" in book.made_by


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"buffer_size": 10}, "No run of this chapter uses buffer_size"),
        ({"epoch": 2}, "mean 'epochs'"),
        ({"scenario": "condition"}, "own choice of scenario"),
        ({"augment_snr_db": [20]}, "own choice of augment_snr_db"),
        ({"evaluate_on": "validation"}, "own choice of evaluate_on"),
        ({"seed": 1}, "parameter of its own"),
    ],
)
def test_a_setting_that_would_be_dropped_is_refused_at_once(settings, message):
    with pytest.raises(FaultclError, match=message):
        chapter(**settings)


def test_other_data_gets_the_usual_kind_of_stream_if_it_can(plant):
    for dataset, scenario in (("simulated", "condition"), (plant, "class")):
        book = Chapter("hit_sm", dataset, "tiny", 0, {}, methods=["spectral"])
        assert book.options("spectral")["scenario"] == scenario


def test_a_run_cannot_override_the_reader_unannounced():
    with pytest.raises(FaultclError, match="own choice of exemplars"):
        chapter(exemplars=3).options("mcil", exemplars=1)


@pytest.mark.parametrize(
    ("words", "message"),
    [("0 -p noise pink", "adds no noise"), ("0 -p buffer_size 5", "No run of this chapter uses")],
)
def test_a_refused_rerun_writes_nothing(words, message, cli, tmp_path):
    done = cli("run", *words.split(), "-p", "dataset", "simulated", "--out", tmp_path / "out")
    assert message in done.stderr
    assert not (tmp_path / "out").exists()
