"""The sweep files and the published runs, against what the ledger needs of them."""

import csv
import os
from pathlib import Path

import numpy as np
import pytest

from faultcl_lib.data.streams import make_stream
from faultcl_lib.experiments.ledger import claims, papers
from faultcl_lib.experiments.ledger.evidence import all_runs
from faultcl_lib.experiments.ledger.verdicts import judge
from faultcl_lib.experiments.plan import read_plan
from faultcl_lib.experiments.settings import make_settings
from faultcl_lib.storage import book_sources

SWEEPS = book_sources() / "book" / "sweeps"


def once_made(pattern, data):
    """What the ledger will see of these sweeps' runs, with made-up scores."""
    rows = []
    for file in SWEEPS.glob(f"{pattern}.toml"):
        for job in read_plan(file):
            settings = job.settings.model_dump(mode="json")
            phases = settings["phases"] or data.labels - 2
            measures = ["mean_accuracy", "bwt", "memory_megabytes"]
            measures += [f"{db} dB" for db in job.snr_db]
            row = settings | dict.fromkeys(measures, 50) | {"settings": settings}
            row |= {"tasks": [""] * (phases + 1), "confusion": [[]] * data.labels}
            rows.append(row | {"sweep": file.stem, "data_checksum": data.listed_as or "pinned"})
    return rows


@pytest.mark.parametrize(
    ("group", "pattern", "data", "on_schedule", "seeds"),
    [
        (claims.MCIL_CWRU, "mcil_1hp_*", papers.CWRU_1HP, True, 10),
        (claims.MCIL_MOTORS, "mcil_motors_*", papers.UOEMD, True, 10),
        (claims.RREMIND, "exact_paderborn", papers.PADERBORN, True, 10),
        (claims.RREMIND, "table6_loads_*", papers.CWRU_LOADS, False, 5),
        ([claims.BUFFER_HELPS], "rremind_300_*", papers.HIT_SM, True, 3),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_sweeps_make_the_runs_of_every_claim(group, pattern, data, on_schedule, seeds):
    runs = once_made(pattern, data)
    for claim in group:
        ruling = judge(claim, runs)
        assert ruling.basis.data == data, claim.text
        assert (not ruling.basis.departs) == on_schedule
        assert len(ruling.kindest.values) == seeds
        if claim.snr:
            assert not ruling.untried


def test_every_claim_has_published_runs_and_none_names_a_machines_folder():
    runs = all_runs()
    for claim in claims.MCIL_CWRU + claims.MCIL_MOTORS + claims.RREMIND:
        assert judge(claim, runs).basis, claim.text
    assert not [run["sweep"] for run in runs if Path(run["dataset"]).is_absolute()]


@pytest.mark.skipif(not os.environ.get("FAULTCL_DATA"), reason="needs the real recordings")
def test_the_manifests_order_draws_the_windows_that_load_hp_does(tmp_path):
    rows = list(csv.DictReader((SWEEPS / "cwru_loads.csv").read_text().splitlines()))
    at_1hp = csv.DictReader((SWEEPS / "cwru_1hp.csv").read_text().splitlines())
    assert [row["label"] for row in at_1hp] == [row["specimen"] for row in rows[:10]]
    lines = ["file,label,rate_hz,channel"]
    for row in rows[:10]:
        file = Path(os.environ["FAULTCL_DATA"], "cwru", Path(row["file"]).name).resolve()
        if not file.exists():
            pytest.skip("needs CWRU's files in a folder cwru")
        lines.append(f"{file},{row['specimen']},{row['rate_hz']},DE")
    (tmp_path / "at_0hp.csv").write_text("\n".join(lines))
    listed, named = (
        make_stream(make_settings("mcil", dataset, split="random", seed=3)).windows("test")
        for dataset in (tmp_path / "at_0hp.csv", "cwru")
    )
    assert np.array_equal(listed.array(), named.array())
    assert np.array_equal(listed.labels, named.labels)
