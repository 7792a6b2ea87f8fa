"""How often `diagnose` is right, wrong or says unknown. Writes book/results/diagnose.json.

    python -m benchmarks.verdicts --ims FOLDER [--cwru MANIFEST]

FOLDER holds the files of the second IMS test, or some of them. Every verdict comes from `learn` and
`diagnose` with their defaults.
"""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np
from scipy.stats import kurtosis

from faultcl_lib.data.catalogue import fetch
from faultcl_lib.data.files.listing import list_entries
from faultcl_lib.data.recording import Recording
from faultcl_lib.diagnosis import Verdict, diagnose, learn
from faultcl_lib.experiments.provenance import provenance
from faultcl_lib.storage import book_sources, write_atomically

SNRS_DB = (10, 0, -5)
NOISE_SEEDS = (0, 1, 2)
IMS_ORDERS = {"bpfo": 7.0921, "bpfi": 8.9079, "bsf": 4.1975}
IMS_RATE_HZ, IMS_RPM, IMS_LEARNED_H = 20480, 2000, 24
Row = dict[str, Any]


def _bare(recording: Recording) -> Recording:
    """As a plain file would have it: samples and a rate, and for learning a label."""
    return Recording(
        Path(recording.name).name, recording.signal, recording.rate_hz, recording.label
    )


def _diagnosed(taught: list[Recording], *tests: list[Recording]) -> list[list[Verdict]]:
    with tempfile.TemporaryDirectory() as scratch:
        learn(model := Path(scratch, "model"), taught)
        return [diagnose(model, recordings) for recordings in tests]


def _rows(tested: list[Recording], verdicts: list[Verdict], **facts: Any) -> Iterator[Row]:
    for recording, verdict in zip(tested, verdicts, strict=True):
        outcome = {recording.label: "right", "unknown": "unknown"}.get(verdict.label, "wrong")
        said = {"truth": recording.label, "label": verdict.label, "outcome": outcome}
        yield facts | {"recording": verdict.file} | said


def _half(recording: Recording, which: int) -> Recording:
    return replace(recording, signal=np.array_split(recording.signal, 2)[which])


def _noisy(recording: Recording, snr_db: float, rng: np.random.Generator) -> Recording:
    noise = rng.standard_normal(len(recording.signal), np.float32) * recording.signal.std()
    return replace(recording, signal=recording.signal + noise * 10 ** (-snr_db / 20))


def _learned_condition(recordings: list[Recording], **facts: Any) -> Iterator[Row]:
    """Learn each recording's first half. Diagnose the second: as it is, and under white noise."""
    first, second = ([_half(each, which) for each in recordings] for which in (0, 1))
    cases = [{"test": "later"}]
    tests = [second]
    for snr_db in SNRS_DB:
        for seed in NOISE_SEEDS:
            rng = np.random.default_rng(seed)
            cases.append({"test": "noise", "snr_db": snr_db, "seed": seed})
            tests.append([_noisy(each, snr_db, rng) for each in second])
    for case, verdicts in zip(cases, _diagnosed(first, *tests), strict=True):
        yield from _rows(second, verdicts, **facts, **case)


def steady(dataset: str, recordings: list[Recording]) -> Iterator[Row]:
    """The verdicts on a dataset of one recording for each state and condition."""
    by_condition: dict[str, list[Recording]] = {}
    for recording in recordings:
        by_condition.setdefault(recording.condition, []).append(_bare(recording))
    for condition, group in by_condition.items():
        yield from _learned_condition(group, dataset=dataset, condition=condition)

    first, *others = by_condition
    taught = by_condition[first]
    said = _diagnosed(taught, *(by_condition[condition] for condition in others))
    for condition, verdicts in zip(others, said, strict=True):
        facts = {"dataset": dataset, "condition": condition, "test": "unseen", "learned": first}
        yield from _rows(by_condition[condition], verdicts, **facts)
    for fault in (each for each in taught if each.label != "healthy"):
        (verdicts,) = _diagnosed([each for each in taught if each is not fault], [fault])
        yield from _rows([fault], verdicts, dataset=dataset, condition=first, test="left_out")


def lifetime(folder: Path) -> Iterator[Row]:
    """For each bearing, learn the first day as healthy, and diagnose every snapshot."""
    entries = list_entries(folder)
    for bearing in (1, 2, 3, 4):
        read = [entry.read(IMS_RATE_HZ, str(bearing)) for entry in entries]
        run = [replace(r, label="healthy", rpm=IMS_RPM, orders=IMS_ORDERS) for r in read]
        hours = [(each.taken - run[0].taken).total_seconds() / 3600 for each in run]
        first_day = [each for each, hour in zip(run, hours, strict=True) if hour < IMS_LEARNED_H]
        (verdicts,) = _diagnosed(first_day, run)
        for snapshot, hour, verdict in zip(run, hours, verdicts, strict=True):
            row = verdict.row()
            yield {
                "bearing": bearing,
                "hour": round(hour, 2),
                "learned": hour < IMS_LEARNED_H,
                "rms": round(float(snapshot.signal.std()), 5),
                "kurtosis": round(float(kurtosis(snapshot.signal, fisher=False)), 2),
                **{name: row[name] for name in ("label", "excess_db", "lines")},
            }


@click.command()
@click.option("--ims", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--cwru", help="A manifest of CWRU's ten states at 0, 1 and 2 hp, to use instead.")
@click.option("--note", default="", help="What a reader should know about these recordings.")
def main(ims: Path, cwru: str | None, note: str) -> None:
    """Measure `diagnose` on the real recordings."""
    loads = [e.read() for e in list_entries(cwru)] if cwru else fetch("cwru", load_hp=(0, 1, 2))
    motors = fetch("uoemd", conditions=("15Hz", "15Hz_loaded"))
    datasets = {
        "CWRU": [each.resampled(12000) for each in loads],
        "HIT-SM, self-built": fetch("hit_sm", rig="self_built", label="state"),
        "HIT-SM, SpectraQuest": fetch("hit_sm", rig="spectraquest", label="state"),
        "UOEMD": [each.resampled(12000) for each in motors],
    }
    results = {
        "format": 1,
        "note": note,
        **provenance(),
        "verdicts": [row for name, found in datasets.items() for row in steady(name, found)],
        "ims": list(lifetime(ims)),
    }
    text = json.dumps(results).replace("}, {", "},\n{")
    write_atomically(book_sources() / "book" / "results" / "diagnose.json", f"{text}\n".encode())


if __name__ == "__main__":
    main()
