"""The ways to read a claim, where its paper leaves something unsaid."""

import itertools
import math
from dataclasses import dataclass

from faultcl_lib.experiments.ledger.papers import Changes, Paper
from faultcl_lib.experiments.settings import setting_names

_NOISE_REFERENCE = {"window": "noise by window", "test_set": "noise by test set"}


@dataclass(frozen=True)
class Reading:
    """One way to fill a paper's gaps: the settings and the measure to look at, also in words."""

    settings: Changes
    measure: str
    settings_words: tuple[str, ...]
    measure_words: str

    @property
    def choices(self) -> list[str]:
        return [part for part in (*self.settings_words, self.measure_words) if part]

    @property
    def words(self) -> str:
        return ", ".join(self.choices)


def snr_in_db(snr: float) -> dict[str, int]:
    """What "SNR = 5" could mean, to the nearest decibel.

    >>> snr_in_db(5)
    {'SNR in dB': 5, 'SNR of powers': 7, 'SNR of amplitudes': 14}
    """
    return {
        "SNR in dB": round(snr),
        "SNR of powers": round(10 * math.log10(snr)),
        "SNR of amplitudes": round(20 * math.log10(snr)),
    }


def within_reach(paper: Paper, changes: Changes, settings: Changes) -> Changes:
    """Those of a reading's ``settings`` that act on the paper's method with these ``changes``."""
    run = paper.method | changes
    names = setting_names(run["method"])
    if run.get("classifier") != "ncc":
        names -= {"normalise_ncc"}
    return {name: value for name, value in settings.items() if name in names}


def readings(paper: Paper, changes: Changes, measure: str, snr: float | None) -> list[Reading]:
    """Every reading of a claim about the paper's method with these ``changes``; ours first."""
    unsaid = within_reach(paper, changes, paper.unsaid)
    measures = {measure: ""}
    if snr is not None:
        unsaid["noise_reference"] = _NOISE_REFERENCE
        measures = {}
        for words, db in snr_in_db(snr).items():  # at 10, the first two are the same
            measures.setdefault(f"{db} dB", f"{words} ({db} dB)")
    found = []
    for values in itertools.product(*unsaid.values()):
        settings = dict(zip(unsaid, values, strict=True))
        parts = tuple(unsaid[name][value] for name, value in settings.items())
        for column, words in measures.items():
            found.append(Reading(settings, column, parts, words))
    return found
