"""What `screen` says of the real recordings. Writes book/results/screening.json.

    python -m benchmarks.screening --ims FOLDER [--cwru MANIFEST]

FOLDER holds the files of the second IMS test, or some of them. Every label comes from `screen`,
with the speed stated as the dataset gives it and up to 3% too low or too high.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click

from benchmarks.verdicts import IMS_ORDERS, IMS_RATE_HZ, IMS_RPM, Row
from faultcl_lib import Recording, fetch, screen
from faultcl_lib.data import originals
from faultcl_lib.data.files.listing import list_entries
from faultcl_lib.experiments.provenance import provenance
from faultcl_lib.storage import book_sources, write_atomically

ERRORS_PERCENT = (-3, -1.5, 0, 1.5, 3)
ORDERS_6203 = {"bpfo": 3.053, "bpfi": 4.9469, "bsf": 1.9937}
# CWRU's files at 0 hp with a fan-end fault of 0.007, 0.014 and 0.021 inch, and the healthy one
FAN_END = {"healthy": (97,), "inner": (278, 274, 270), "ball": (282, 286, 290)}
FAN_END |= {"outer": (294, 313, 315)}


def fan_end() -> list[Recording]:
    labels = {f"{number}.mat": label for label, numbers in FAN_END.items() for number in numbers}
    recordings = []
    for row, signal in originals.read("cwru", "FE", list(labels)):
        name = row["source_file"]
        recordings.append(
            Recording(name, signal, row["fs"], labels[name], rpm=1797, orders=ORDERS_6203)
        )
    return recordings


def motors() -> list[Recording]:
    """Inverter-fed motors whose bearings are sound, with the orders that an inverter imitates."""
    found = fetch("uoemd", conditions=("15Hz", "15Hz_loaded"))
    sound = [recording for recording in found if recording.label != "bearing"]
    return [replace(r, label="healthy", rpm=900, orders=ORDERS_6203) for r in sound]


def _labels(recording: Recording) -> list[str]:
    """One for each error of the speed."""
    stated = [replace(recording, rpm=recording.rpm * (1 + e / 100)) for e in ERRORS_PERCENT]
    return [finding.label for finding in screen(stated)]


def steady(dataset: str, recordings: list[Recording]) -> Iterator[Row]:
    for recording in recordings:
        facts = {"dataset": dataset, "recording": Path(recording.name).name}
        yield facts | {"truth": recording.label.split("_")[0], "labels": _labels(recording)}


def lifetime(folder: Path) -> Iterator[Row]:
    """Each snapshot of each bearing, with the outer race's strength at the documented speed."""
    entries = list_entries(folder)
    for bearing in (1, 2, 3, 4):
        read = [entry.read(IMS_RATE_HZ, str(bearing)) for entry in entries]
        run = [replace(each, rpm=IMS_RPM, orders=IMS_ORDERS) for each in read]
        for snapshot, finding in zip(run, screen(run), strict=True):
            hour = round((snapshot.taken - run[0].taken).total_seconds() / 3600, 2)
            facts = {"bearing": bearing, "hour": hour, "outer": finding.row()["outer"]}
            yield facts | {"labels": _labels(snapshot)}


@click.command()
@click.option("--ims", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--cwru", help="A manifest of CWRU's ten states at 0, 1 and 2 hp, to use instead.")
@click.option("--note", default="", help="What a reader should know about these recordings.")
def main(ims: Path, cwru: str | None, note: str) -> None:
    """Measure `screen` on the real recordings."""
    loads = [e.read() for e in list_entries(cwru)] if cwru else fetch("cwru", load_hp=(0, 1, 2))
    datasets = {
        "CWRU, drive end": loads,
        "CWRU, fan end": fan_end(),
        "HIT-SM, self-built": fetch("hit_sm", rig="self_built"),
        "HIT-SM, SpectraQuest": fetch("hit_sm", rig="spectraquest"),
        "UOEMD": motors(),
    }
    results = {
        "format": 1,
        "note": note,
        **provenance(),
        "errors_percent": ERRORS_PERCENT,
        "findings": [row for name, found in datasets.items() for row in steady(name, found)],
        "ims": list(lifetime(ims)),
    }
    text = json.dumps(results, separators=(",", ":")).replace("},{", "},\n{")
    write_atomically(book_sources() / "book" / "results" / "screening.json", f"{text}\n".encode())


if __name__ == "__main__":
    main()
