"""A physical model of a vibrating bearing.

A defect is struck at its fault frequency, with a little slip. Each impact is as strong as the
load on the defect at that moment, and rings the structure's resonances. Rolling noise rings
them too, and shaft harmonics and sensor noise lie on top.
"""

from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from faultcl_lib.data.recording import ORDERS_6205, Recording
from faultcl_lib.errors import FaultclError, require

_CAGE_ORDER = 0.3983
_FIRST_SEVERITY, _LAST_SEVERITY = 0.05, 5.0  # of a defect's life
_FIRST_DAY = datetime(2026, 1, 1)
# Impacts a revolution, and how often a revolution the defect passes through the load zone.
_DEFECTS = {
    "outer": (ORDERS_6205["bpfo"], 0.0),
    "inner": (ORDERS_6205["bpfi"], 1.0),
    "ball": (2 * ORDERS_6205["bsf"], _CAGE_ORDER),
}


def _impacts(
    location: str, shaft_hz: float, rate_hz: float, samples: int, rng: np.random.Generator
) -> np.ndarray:
    order, passes = _DEFECTS[location]
    count = int(samples / rate_hz * order * shaft_hz * 1.1) + 2
    turns = np.cumsum(1 + 0.01 * rng.standard_normal(count)) / order  # 1% slip an impact
    # Stribeck's load distribution, with a preload that keeps the far side in light contact
    zone = 0.15 + 0.85 * np.maximum(np.cos(2 * np.pi * passes * turns), 0) ** 1.5
    strength = zone * (1 + 0.15 * rng.standard_normal(count))
    return np.bincount((turns / shaft_hz * rate_hz).astype(int), strength, samples)[:samples]


def simulate(
    location: str = "healthy",
    *,
    rpm: float = 1800,
    load: float = 1.0,
    severity: float = 1.0,
    resonance_hz: float = 2600,
    specimen: int = 0,
    seed: int = 0,
    seconds: float = 10,
    rate_hz: float = 12000,
) -> Recording:
    """A 6205 bearing that is ``healthy`` or has an ``inner``, ``outer`` or ``ball`` defect.

    ``specimen`` draws the bearing's own resonances, and ``seed`` one run of it. ``load`` is a
    share of full load: contact stiffens under load, which raises the resonances.

    >>> simulate("outer", seconds=2).signal.shape
    (24000,)
    """
    require("fault location", location, ["healthy", *_DEFECTS])
    build = np.random.default_rng([specimen, 0])
    rng = np.random.default_rng([specimen, seed, round(rpm), round(100 * load)])
    samples, shaft_hz, speed = round(seconds * rate_hz), rpm / 60, rpm / 1800

    force = 0.035 * build.uniform(0.7, 1.4) * speed * rng.standard_normal(samples)
    if location != "healthy":
        impacts = _impacts(location, shaft_hz, rate_hz, samples, rng)
        force += severity * speed * (0.5 + 0.5 * load) * impacts

    # Hertzian contact: stiffness grows as load^(1/3), and so frequency as load^(1/6).
    modes = resonance_hz * np.array([0.4, 1, 1.6]) * build.uniform(0.8, 1.2, 3)
    modes *= ((0.1 + load) / 1.1) ** (1 / 6)
    damping, gain = build.uniform(0.03, 0.08, 3), build.uniform(0.3, 1, 3)
    ratio = np.fft.rfftfreq(samples, 1 / rate_hz)[:, None] / modes
    response = (gain * ratio / (1 - ratio**2 + 2j * damping * ratio)).sum(axis=1)
    signal = np.fft.irfft(np.fft.rfft(force) * response, samples)

    angle = 2 * np.pi * shaft_hz * np.arange(samples) / rate_hz
    for harmonic, level in enumerate(build.uniform(0.02, 0.1, 3), start=1):
        signal += level * speed**2 * np.sin(harmonic * angle + rng.uniform(0, 2 * np.pi))
    signal += 0.05 * rng.standard_normal(samples)
    return Recording(
        f"simulated_{location}_{specimen}",
        signal.astype(np.float32),
        rate_hz,
        label=location,
        condition=f"{rpm:g}rpm",
        specimen=str(specimen),
        rpm=rpm,
        orders=ORDERS_6205,
        tags={"location": location},
        simulated=True,
    )


def run_to_failure(
    location: str = "outer",
    *,
    hours: float = 160,
    onset_h: float = 80,
    every_h: float = 1,
    specimen: int = 0,
    seed: int = 0,
) -> list[Recording]:
    """One bearing from new to failed, as dated snapshots of a second.

    It is sound until ``onset_h``. Then a defect appears, too small to hear, and its impacts grow
    by the same factor every hour, as a crack does whose growth is in proportion to its size. The
    load wanders by a few percent throughout. Each snapshot's label is the truth.

    >>> [snapshot.label for snapshot in run_to_failure(hours=4, onset_h=2)]
    ['healthy', 'healthy', 'outer', 'outer']
    """
    if not 0 <= onset_h < hours or every_h <= 0:
        raise FaultclError("A run needs 0 <= onset_h < hours, and every_h above 0.")
    rng, snapshots = np.random.default_rng([specimen, seed]), []
    for hour in np.arange(0, hours, every_h).tolist():
        worn = max(0, (hour - onset_h) / (hours - onset_h))
        snapshot = simulate(
            location if hour >= onset_h else "healthy",
            load=float(rng.uniform(0.95, 1.0)),
            severity=_FIRST_SEVERITY * (_LAST_SEVERITY / _FIRST_SEVERITY) ** worn,
            specimen=specimen,
            seed=int(rng.integers(1 << 31)),
            seconds=1,
        )
        taken = _FIRST_DAY + timedelta(hours=hour)
        snapshots.append(replace(snapshot, name=f"simulated_{taken:%Y-%m-%d_%H%M}", taken=taken))
    return snapshots
