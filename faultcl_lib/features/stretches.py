"""A recording read a hundred revolutions at a time, so that a passing fault is not diluted."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import fft

from faultcl_lib.data.recording import USABLE_BAND, Recording
from faultcl_lib.features.bearing import fault_orders
from faultcl_lib.features.combs import Comb, find_combs, highest_order, shaft_speed
from faultcl_lib.features.envelope import BANDS, Spectra, envelope_spectra

FEWEST_TURNS = 8
_TURNS = 100  # enough to tell a fault from a shaft harmonic 1% away; more would smear with drift
_MOST_SAMPLES = 1 << 22  # a very slow shaft gets fewer revolutions
_MOST_STRETCHES = 48
_QUARTERS = ((4, 4),)


@dataclass(frozen=True, eq=False)
class Stretch:
    """The combs in one part of a recording."""

    start_s: float
    end_s: float
    spectra: Spectra
    speed: float | None
    """The true speed over the stated one, if the shaft shows it."""
    combs: list[Comb]
    strengths: dict[str, float]
    """Of each fault's strongest comb that nothing but a fault explains; 1 is the floor."""

    @property
    def strongest(self) -> float:
        return max(self.strengths.values())


def obstacle(recording: Recording, samples: int, fewest_turns: int) -> str | None:
    """Why so many samples of a recording cannot show fault lines at all, if they cannot."""
    highest, rpm = highest_order(fault_orders(recording)), float(recording.rpm or 0)
    turns = samples / recording.rate_hz * rpm / 60
    if turns < fewest_turns:
        return f"too short: {turns:.1f} revolutions at {rpm:g} rpm, where {fewest_turns} are needed"
    if USABLE_BAND * recording.rate_hz < 1.2 * highest * rpm / 60:
        return f"a rate of {recording.rate_hz:g} Hz is too low for fault lines at {rpm:g} rpm"
    return None


def read_stretch(
    signal: np.ndarray,
    recording: Recording,
    faults: Mapping[str, float],
    start: int = 0,
    bands: tuple[tuple[int, int], ...] = BANDS,
) -> Stretch:
    """Examine ``signal``, which is the part of ``recording`` from sample ``start``."""
    shaft_hz, seconds = float(recording.rpm or 0) / 60, len(signal) / recording.rate_hz
    spectra = envelope_spectra(signal, seconds * shaft_hz, highest_order(faults), bands)
    speed = shaft_speed(spectra, faults)
    combs = find_combs(spectra, faults, speed, shaft_hz)
    strengths = dict.fromkeys(faults, 1.0)
    for comb in combs:
        if comb.only_faults:
            for fault in comb.faults:
                strengths[fault] = max(strengths[fault], comb.strength)
    start_s = start / recording.rate_hz
    return Stretch(start_s, start_s + seconds, spectra, speed, combs, strengths)


def _spans(recording: Recording) -> list[tuple[int, int]]:
    """Equal parts that cover the recording. None straddles a joint between its windows."""
    per_turn = 60 * recording.rate_hz / float(recording.rpm or 0)
    wanted = np.clip(_MOST_SAMPLES, 2 * FEWEST_TURNS * per_turn, _TURNS * per_turn)
    piece = recording.cut or len(recording.signal)
    count = max(1, round(piece / wanted))
    length = fft.prev_fast_len(piece // count, real=True)
    if count > 1:  # the rounding must leave no gaps
        count = -(-piece // length)
    offsets = np.linspace(0, piece - length, count).astype(int).tolist()
    starts = [first + i for first in range(0, len(recording.signal), piece) for i in offsets]
    return [(start, start + length) for start in starts]


def read_stretches(recording: Recording, faults: Mapping[str, float]) -> list[Stretch]:
    """The stretches of a recording, in order. Of a long one, only the most telling.

    Those are chosen by a quick look at every stretch, in four bands.
    """
    signal, spans = recording.signal, _spans(recording)
    if len(spans) > _MOST_STRETCHES:
        looks = (read_stretch(signal[a:b], recording, faults, a, _QUARTERS) for a, b in spans)
        strengths = np.array([list(look.strengths.values()) for look in looks])
        share = _MOST_STRETCHES // 4
        strongest = np.argsort(-strengths, axis=0)[:share]
        spread = np.linspace(0, len(spans) - 1, share).astype(int)
        spans = [spans[i] for i in np.union1d(strongest, spread)]
    return [read_stretch(signal[a:b], recording, faults, a) for a, b in spans]


def closer_look(
    recording: Recording, faults: Mapping[str, float], stretch: Stretch
) -> list[Stretch]:
    """A stretch in overlapping thirds, if they are long enough. It may have diluted a burst."""
    if stretch.spectra.turns < 0.7 * _TURNS:
        return []
    start, end = (round(time_s * recording.rate_hz) for time_s in (stretch.start_s, stretch.end_s))
    length = fft.prev_fast_len((end - start) // 3, real=True)
    starts = np.linspace(start, end - length, 5).astype(int).tolist()
    return [read_stretch(recording.signal[a : a + length], recording, faults, a) for a in starts]
