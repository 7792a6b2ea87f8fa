"""Machines unlike the book's simulator: any geometry, and the things that pass for a fault."""

import numpy as np

from faultcl_lib.data.recording import Recording
from faultcl_lib.features.bearing import bearing_orders

BEARINGS = {
    "6205": bearing_orders(9, 7.94, 39.04),
    "6203": bearing_orders(8, 6.75, 28.5),  # every fault lies within 2% of a shaft harmonic
    "roller": bearing_orders(16, 8.4, 71.5, 15.17),  # ball and inner race lie 6% apart
    "small": bearing_orders(8, 0.235, 1.245),
    "large": bearing_orders(13, 12, 70),
}


def machine(
    fault="healthy", bearing="6205", *, rpm=1500.0, stated=1.0, seconds=4.0, rate_hz=16000,
    size=1.0, knock=0.0, knocks_a_turn=1, tones=0.0, hum=0.0, drift=0.0, seed=0,
):  # fmt: skip
    """``stated`` is the stated speed over the true one; ``drift`` the share that it sways by."""
    rng, orders = np.random.default_rng(seed), BEARINGS[bearing]
    time = np.arange(round(seconds * rate_hz)) / rate_hz
    turns = np.cumsum(1 + drift * np.sin(time + seed)) * rpm / 60 / rate_hz

    def strikes(at, strength):
        return np.bincount(np.searchsorted(turns, at), strength, len(time))[: len(time)]

    force = 0.03 * rng.standard_normal(len(time))
    if fault != "healthy":
        cage = orders["bpfo"] / (orders["bpfo"] + orders["bpfi"])
        order, passes = {
            "outer": (orders["bpfo"], 0),
            "inner": (orders["bpfi"], 1),
            "ball": (2 * orders["bsf"], cage),
        }[fault]
        order *= rng.uniform(0.995, 1.005)
        at = np.cumsum(rng.normal(1, 0.005, int(order * turns[-1]))) / order
        load = 0.2 + 0.8 * np.maximum(np.cos(2 * np.pi * passes * at), 0)
        force += strikes(at, size * load * rng.normal(1, 0.15, len(at)))
    at = np.arange(0.3, turns[-1], 1 / knocks_a_turn)
    force += strikes(at, knock * rng.normal(1, 0.1, len(at)))
    at = np.interp(np.arange(0, seconds, 0.01), time, turns)
    force += strikes(at, np.full(len(at), hum))

    ratio = np.fft.rfftfreq(len(time)) / rng.uniform(0.1, 0.35)
    signal = np.fft.irfft(np.fft.rfft(force) * ratio / (1 - ratio**2 + 0.1j * ratio), len(time))
    signal += 0.05 * rng.standard_normal(len(time)) + 0.05 * np.sin(2 * np.pi * turns)
    for harmonic in range(1, 31 if tones else 1):
        signal += tones * rng.random() * np.sin(2 * np.pi * (harmonic * turns + rng.random()))
    return Recording(
        fault, signal.astype(np.float32), rate_hz, fault, rpm=rpm * stated, orders=orders
    )
