"""The book's headline behaviour, on the recordings under FAULTCL_DATA."""

import pytest

from faultcl_lib.data.catalogue import fetch
from faultcl_lib.data.originals import Unavailable
from faultcl_lib.experiments.ledger.published import published_runs
from faultcl_lib.experiments.run import experiment, run
from faultcl_lib.experiments.settings import Settings


@pytest.fixture(scope="module", autouse=True)
def _recordings():
    try:
        for name in ("cwru", "hit_sm", "uoemd"):
            fetch(name)
    except Unavailable:
        pytest.skip("the real recordings are not under FAULTCL_DATA")


def test_mcil_remembers_cwru_with_one_exemplar():
    assert experiment("mcil", "cwru", exemplars=1).mean_accuracy >= 95


@pytest.mark.parametrize("dataset", ["cwru", "uoemd", "hit_sm"])
def test_the_published_spectral_runs_can_be_repeated(dataset):
    published = next(
        r for r in published_runs("spectral_streams") if r["given"]["dataset"] == dataset
    )
    again = run(Settings(**published["settings"]), published["noisy_accuracy"])
    assert again.mean_accuracy == pytest.approx(published["mean_accuracy"], abs=0.05)
    assert again.noisy_accuracy == pytest.approx(published["noisy_accuracy"], abs=0.1)
