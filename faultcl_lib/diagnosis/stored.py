"""The model file: writing version 2, and reading versions 1 and 2."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from faultcl_lib import __version__
from faultcl_lib.diagnosis.methods import restore_learner, store_learner
from faultcl_lib.diagnosis.model import Holdings, Learned, Model
from faultcl_lib.errors import FaultclError
from faultcl_lib.features.fingerprint import Spectra
from faultcl_lib.features.levels import BANDS, COLUMNS, EDGES, OVERALL, Levels
from faultcl_lib.features.spectrum import SEGMENT, frequencies
from faultcl_lib.outputs import check_writable
from faultcl_lib.storage import Arrays, load_archive, save_archive

FORMAT = 2
_WORDS = [each.name for each in fields(Learned) if each.name not in ("spectra", "levels")]
_LOG_BIAS_DB = 2.5  # a mean of the decibels of noise lies this far below its mean power
_USUAL_SCATTER = 1.5  # dB², of one frame
_FIRST_RESOLVED_BAND = 2


def turn_to_write(path: Path) -> FileLock:
    """The lock under which a model is read, changed and written. Refuses a read-only model."""
    check_writable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(path.with_name(f".{path.name}.lock"))


def save_model(model: Model, path: Path) -> None:
    """Write the one file, replacing an older one only when the new one is whole."""
    entries, arrays = store_learner(model.learner)
    meta = {
        "format": FORMAT,
        "faultcl": __version__,
        "rate_hz": model.rate_hz,
        "window": model.window,
        "windows_per_recording": model.windows_per_recording,
        "sound": model.declared_sound,
        **entries,
        "recordings": [
            {name: getattr(each, name) for name in _WORDS}
            | {"segments": each.spectra.segments, "blocks": len(each.levels.db)}
            for each in model.learned
        ],
    }
    levels = Levels.joined([each.levels for each in model.learned])
    profiles = {
        "fingerprints": np.array([e.spectra.fingerprint for e in model.learned], np.float32),
        "profile/spectra": np.array([e.spectra.mean for e in model.learned], np.float32),
        "profile/levels": levels.db,
        "profile/scatter": levels.scatter,
        "profile/frames": levels.frames,
    }
    save_archive(path, meta, arrays | profiles)


def _estimated_levels(fingerprint: np.ndarray, segments: int, rms: float) -> Levels:
    """The overall level is known. The fingerprint gives all but the narrowest bands, a little too
    high, since it is of the loudest moments."""
    power = 10 ** ((fingerprint.astype(float) + _LOG_BIAS_DB) / 10) / (SEGMENT / 2)
    band_of_bin = np.digitize(frequencies(), EDGES) - 1
    db = np.full((1, COLUMNS), np.nan, np.float32)
    for band in range(_FIRST_RESOLVED_BAND, BANDS):
        db[0, band] = 10 * np.log10(power[band_of_bin == band].sum() + 1e-5 * rms**2)
    db[0, OVERALL] = 20 * np.log10(rms)
    return Levels(db, np.full_like(db, _USUAL_SCATTER), np.array([segments]))


def _version_1(meta: dict[str, Any], arrays: Arrays) -> list[Learned]:
    learned = []
    for words, fingerprint in zip(meta["recordings"], arrays["fingerprints"], strict=True):
        segments = words.pop("segments")
        spectra = Spectra(fingerprint, segments, np.full_like(fingerprint, np.nan))
        levels = _estimated_levels(fingerprint, segments, words["rms"])
        learned.append(Learned(**words, spectra=spectra, levels=levels, estimated=True, format=1))
    return learned


def _version_2(meta: dict[str, Any], arrays: Arrays) -> list[Learned]:
    levels = Levels(arrays["profile/levels"], arrays["profile/scatter"], arrays["profile/frames"])
    learned, first = [], 0
    for i, words in enumerate(meta["recordings"]):
        spectra = Spectra(
            arrays["fingerprints"][i], words.pop("segments"), arrays["profile/spectra"][i]
        )
        last = first + words.pop("blocks")
        learned.append(Learned(**words, spectra=spectra, levels=levels[first:last]))
        first = last
    return learned


def _open(path: Path) -> tuple[dict[str, Any], Arrays]:
    """Open a model file. A damaged or newer one is refused."""
    if not path.is_file():
        raise FaultclError(f"There is no model file at {path}. Make one with faultcl learn.")
    meta, arrays = load_archive(path)
    if "format" not in meta:
        raise FaultclError(f"{path} is not a faultcl model.")
    if meta["format"] > FORMAT:
        raise FaultclError(
            f"{path} has format version {meta['format']}, from a newer faultcl. "
            f"This one reads up to version {FORMAT}: upgrade it."
        )
    return meta, arrays


def _holdings(meta: dict[str, Any], arrays: Arrays) -> Holdings:
    learned = _version_1(meta, arrays) if meta["format"] == 1 else _version_2(meta, arrays)
    rate_hz, window, count = meta["rate_hz"], meta["window"], meta["windows_per_recording"]
    return Holdings(rate_hz, window, count, learned, meta.get("sound", []))


def load_holdings(path: Path) -> tuple[str, Holdings]:
    """A model's method and holdings. This needs no learner, so no code of the user's."""
    meta, arrays = _open(path)
    return meta["settings"]["method"], _holdings(meta, arrays)


def load_model(path: Path, method: Any = None, network: Any = None) -> Model:
    """The model in a file. If it has a method or a network of the user's, they give it again."""
    meta, arrays = _open(path)
    learner = restore_learner(meta, arrays, method, network)
    return Model(**vars(_holdings(meta, arrays)), learner=learner)
