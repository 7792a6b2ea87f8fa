"""The ledger's rule, on runs that are made up here."""

import pandas as pd
import pytest

from faultcl_lib.experiments.ledger import claims, papers
from faultcl_lib.experiments.ledger.evidence import comparable
from faultcl_lib.experiments.ledger.published import mean_and_spread
from faultcl_lib.experiments.ledger.rule import Side, side
from faultcl_lib.experiments.ledger.verdicts import Claim, judge
from faultcl_lib.experiments.settings import make_settings
from faultcl_lib.publish.ledger import in_words, show_readings
from faultcl_lib.publish.ledger_rows import badge, row

HIGH, LOW = [96, 97, 98], [80, 81, 82]
HEAD = {"classifier": "head"}


def runs(accuracies, method="mcil", checksum="", noisy=None, seeds=None, **changes):
    """MCIL's runs with one exemplar, on its own data and schedule but for ``changes``."""
    given = {"dataset": "cwru", "load_hp": 1, "profile": "paper", "split": "random"}
    given |= {"exemplars": 1} if method == "mcil" else {}
    settings = make_settings(method, **given).model_dump(mode="json") | changes
    rows = []
    for seed, accuracy in zip(seeds or range(len(accuracies)), accuracies, strict=True):
        run = settings | {"settings": settings, "seed": seed, "sweep": "any", "train_steps": 1}
        run |= {"mean_accuracy": accuracy, "data_checksum": checksum or str(settings["load_hp"])}
        run |= {"tasks": [""] * 9, "confusion": [[]] * 10}
        rows.append(run | {f"{db} dB": accuracy - loss for db, loss in (noisy or {}).items()})
    return rows


def under_every_reading(accuracies, **changes):
    ways = [{"standardise": a, "normalise_ncc": b} for a in (True, False) for b in (True, False)]
    ways += [way | {"sinc_bands": "mel"} for way in ways]
    return [run for way in ways for run in runs(accuracies, **way, **changes)]


@pytest.mark.parametrize(
    ("values", "bound", "expected"),
    [
        ([4, 5, 6], 0, Side.ABOVE),
        ([-4, -5, -6], 0, Side.BELOW),
        ([4, 5, 6], 20, Side.BELOW),
        ([1, 2, 3], 0, Side.UNCLEAR),  # 2 +- 2.48
        ([5, 5], 0, Side.UNCLEAR),
        ([0.1, 0.15, 0.2], 0, Side.NEGLIGIBLE),
        ([-0.1, -0.15, -0.2], 0, Side.NEGLIGIBLE),
        ([0, 0, 0], 0, Side.NEGLIGIBLE),
        ([-0.3, 0, 0.3], 0, Side.UNCLEAR),  # a mean of zero, but +- 0.75
        ([0.3, 0.4, 0.5], 0, Side.ABOVE),  # reaches 0.65
        ([0.1, 0.15, 0.2], 6.27, Side.BELOW),
    ],
)
def test_where_an_interval_lies(values, bound, expected):
    assert side(pd.Series(values), bound, negligible=0.5) is expected


def test_a_verdict_on_the_papers_own_data_and_schedule():
    assert judge(claims.ONE_EXEMPLAR, runs(HIGH)).words == "holds"
    assert judge(claims.ONE_EXEMPLAR, under_every_reading(LOW)).words == "does not hold"
    assert judge(claims.ONE_EXEMPLAR, runs([90, 93, 96])).words == "inconclusive"
    assert judge(claims.ONE_EXEMPLAR, runs([99, 99])).words == "inconclusive"
    assert judge(claims.ONE_EXEMPLAR, []).words == "not run yet"


@pytest.mark.parametrize(
    ("changes", "where"),
    [
        ({"load_hp": [0]}, "other data"),
        ({"load_hp": [0], "epochs": 6}, "other data"),
        ({"epochs": 29}, "another schedule"),
        ({"later_epochs": 3}, "another schedule"),
        ({"windows_per_class": 500}, "another schedule"),
        ({"learning_rate": 0.003}, "another schedule"),
    ],
)
def test_no_verdict_elsewhere_whatever_the_profile_and_dataset_are_called(changes, where):
    assert judge(claims.ONE_EXEMPLAR, runs(HIGH, **changes)).words == f"agrees on {where}"
    failing = judge(claims.ONE_EXEMPLAR, under_every_reading(LOW, **changes))
    assert failing.words == f"disagrees on {where}"
    assert "hold" not in in_words(failing) + row(failing)
    assert "dashed" in badge(failing)


@pytest.mark.parametrize(
    "changes",
    [
        {"split": "blocked"},
        {"balanced": True},
        {"augment_snr_db": [5]},
        {"network": "cnn"},
        {"channel": "FE"},
        {"evaluate_on": "validation"},
        {"imbalance": 10},
        {"labels": ["healthy", "ball_007"]},
        {"test_dataset": "hit_sm"},
        {"dataset": "cwru_1hp.csv", "load_hp": []},
    ],
    ids=str,
)
def test_another_experiment_is_no_evidence(changes):
    assert judge(claims.ONE_EXEMPLAR, runs(HIGH, **changes)).words == "not run yet"


def test_a_manifest_is_known_by_its_samples():
    listed = {"dataset": "any.csv", "load_hp": [], "channel": None, "resample_hz": None}
    ruling = judge(claims.ONE_EXEMPLAR, runs(HIGH, checksum=papers.CWRU_1HP.listed_as, **listed))
    assert ruling.words == "holds"
    assert "12 kHz copy" in row(ruling)


def test_other_data_keeps_the_bound():
    ahead_by_3 = runs(HIGH, load_hp=[0]) + runs([93, 94, 95], load_hp=[0], **claims.FT_R)
    assert judge(claims.ONE_EXEMPLAR_LEAD, ahead_by_3).words == "disagrees on other data"


def test_differences_are_paired_by_seed_and_never_across_data_or_schedules():
    ours = runs([91, 71.1, 51])
    paired = judge(claims.CENTROIDS_HELP, ours + runs([50, 70, 90, 0], seeds=[2, 1, 0, 7], **HEAD))
    assert (paired.words, len(paired.kindest.values)) == ("holds", 3)
    for other in ({"load_hp": [0]}, {"epochs": 6}, {"standardise": False}):
        assert judge(claims.CENTROIDS_HELP, ours + runs(LOW, **HEAD, **other)).basis is None


def test_a_tiny_difference_does_not_matter_but_a_tiny_margin_over_a_bound_does():
    close = runs([99.2, 99.25, 99.3]) + runs([99.1] * 3, **HEAD)
    assert judge(claims.CENTROIDS_HELP, close).words == "no difference that matters"
    assert judge(claims.ONE_EXEMPLAR, runs([93.1, 93.15, 93.2])).words == "holds"


def test_a_claim_fails_only_once_every_reading_has():
    so_far = judge(claims.ONE_EXEMPLAR, runs(LOW))
    assert (so_far.words, len(so_far.untried)) == ("inconclusive", 7)
    assert "until every reading" in in_words(so_far)
    assert "Not run yet: mel bands; unit embeddings; not standardised." in row(so_far)
    saved = judge(claims.ONE_EXEMPLAR, runs(LOW) + runs(HIGH, standardise=False))
    assert (saved.words, saved.kindest.mean) == ("holds", 97)
    assert "81.00%" in row(saved)


def test_the_kindest_reading_is_the_one_that_leaves_the_claim_most_room():
    wide = runs([60, 80, 99], standardise=False)
    assert judge(claims.ONE_EXEMPLAR, runs([90, 90.1, 90.2]) + wide).kindest.side is Side.UNCLEAR
    sure = runs([93.5, 93.6, 93.7]) + runs([90, 99, 100], standardise=False)
    assert judge(claims.ONE_EXEMPLAR, sure).words == "holds"
    both_unclear = runs([92, 94, 96]) + wide
    assert judge(claims.ONE_EXEMPLAR, both_unclear).kindest.mean == 94


def test_snr_is_read_as_decibels_and_as_ratios():
    noisy = runs(HIGH, exemplars=5, noise_reference="test_set", noisy={5: 70, 7: 50, 14: 0, 20: -2})
    ruling = judge(claims.NOISE, noisy)
    assert [finding.mean for finding in ruling.findings] == [27, 47, 97]
    assert ruling.words == "holds"
    assert ruling.kindest.reading.words.endswith("noise by test set, SNR of amplitudes (14 dB)")
    assert len(claims.NOISE.readings()) == 48


def test_a_reading_reaches_only_the_runs_that_have_its_setting():
    claim = Claim(papers.MCIL_CWRU, "", "", claims.ONE, claims.FULL)
    assert judge(claim, runs(HIGH, normalise_ncc=True) + runs(LOW, "joint")).kindest.mean == 16


def test_the_nearest_runs_rule_and_not_the_kindest():
    near, far = runs(LOW), runs([99] * 5, load_hp=[0])
    short = runs([99] * 5, epochs=6)
    ruling = judge(claims.ONE_EXEMPLAR, far + short + near)
    assert ruling.kindest.mean == 81
    assert [str(other.basis) for other in ruling.others] == [
        "CWRU at 0 hp, the paper's schedule",
        "CWRU at 1 hp, 6 epochs",
    ]
    assert judge(claims.ONE_EXEMPLAR, near[:1] + far).words == "agrees on other data"


def test_a_run_that_two_sweeps_share_counts_once():
    twice = runs(HIGH) + [run | {"sweep": "other"} for run in runs(HIGH[:2])]
    [found] = comparable(twice, papers.MCIL_CWRU, {"one": claims.ONE}).values()
    assert list(found["sweep"]) == ["any"] * 3


def test_no_interval_of_an_accuracy_passes_100():
    assert judge(claims.ONE_EXEMPLAR, runs([97, 100, 100])).kindest.interval[1] == 100


def test_a_mean_that_rounds_to_zero_has_no_minus_sign():
    assert mean_and_spread(pd.Series([-0.04, -0.04])) == "0.0"
    behind = runs([96.99] * 3) + runs([97] * 3, **HEAD)
    assert "+0.0 points" in in_words(judge(claims.CENTROIDS_HELP, behind))


def test_a_figure_says_when_it_is_the_kindest_of_several():
    alone = judge(claims.ONE_EXEMPLAR, runs(HIGH))
    both = judge(claims.ONE_EXEMPLAR, runs(HIGH) + runs([97, 98, 99], normalise_ncc=True))
    assert "kindest" not in in_words(alone)
    assert "kindest of 2 readings, and the harshest gives 97.0" in in_words(both)


def test_short_of_a_verdict_each_dataset_is_heard_once_and_in_plain_sight():
    at_no_load = runs(LOW, load_hp=[0], epochs=6) + runs([70, 71, 72], load_hp=[0], epochs=3)
    ruling = judge(claims.ONE_EXEMPLAR, runs(HIGH, epochs=9) + runs(LOW, epochs=2) + at_no_load)
    assert [str(other.basis) for other in ruling.second_opinions] == ["CWRU at 0 hp, 6 epochs"]
    assert "81.0% (CWRU at 0 hp, 6 epochs, 3 seeds), which **disagrees" in in_words(ruling)
    visible, folded = row(ruling).split("<details")
    assert "0 hp, 6 epochs" in visible
    assert "0 hp, 6 epochs" not in folded
    assert "0 hp, 3 epochs" in folded
    assert judge(claims.ONE_EXEMPLAR, runs(HIGH) + at_no_load).second_opinions == []


def test_the_grid_of_readings_starts_with_the_highest(monkeypatch):
    shown = []
    monkeypatch.setattr("faultcl_lib.publish.ledger.table", lambda grid, _: shown.append(grid))
    losses = {5: 60, 7: 50, 14: 30}
    ours = runs(LOW, exemplars=5, noisy=losses)
    kinder = runs(HIGH, exemplars=5, noisy=losses, standardise=False)
    show_readings(judge(claims.NOISE, [run | {"data": "real"} for run in ours + kinder]))
    assert list(shown[0].columns) == ["14 dB", "7 dB", "5 dB"]
    assert shown[0].to_numpy().tolist() == [[67, 47, 37], [51, 31, 21]]
    assert shown[0].index[0].startswith("not standardised")
