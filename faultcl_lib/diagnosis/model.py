"""The stored model: a learner, and a fingerprint of each recording that it has learned."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

import numpy as np

from faultcl_lib import __version__
from faultcl_lib.data.recording import USABLE_BAND, Recording
from faultcl_lib.data.windows import Windows
from faultcl_lib.diagnosis.methods import Sizes, restore_learner, store_learner
from faultcl_lib.errors import FaultclError
from faultcl_lib.features.fingerprint import distance_at_best_speed_db, distances_db, fingerprint
from faultcl_lib.features.spectrum import frequencies
from faultcl_lib.learners import Learner
from faultcl_lib.storage import load_archive, save_archive

FORMAT = 1


@dataclass(frozen=True)
class Learned:
    """What a model notes of a recording, besides its fingerprint."""

    file: str
    checksum: str
    label: str
    condition: str
    rms: float
    segments: int


@dataclass
class Model:
    """Recordings are brought to ``rate_hz`` and cut into windows of ``window`` samples."""

    learner: Learner
    rate_hz: float
    window: int
    windows_per_recording: int
    learned: list[Learned] = field(default_factory=list)
    fingerprints: np.ndarray = field(
        default_factory=lambda: np.empty((0, len(frequencies())), np.float32)
    )

    @property
    def sizes(self) -> Sizes:
        seconds = self.window / self.rate_hz
        return Sizes(self.rate_hz, self.window, seconds, self.windows_per_recording)

    def prepare(self, recording: Recording, windows: int = 1) -> Recording:
        """The recording at the model's rate, if it has the band and room for ``windows``."""
        if not self.learner.transfers and recording.rate_hz < 0.99 * self.rate_hz:
            raise FaultclError(
                f"its rate of {recording.rate_hz:g} Hz is too low: the model works at "
                f"{self.rate_hz:g} Hz and listens up to {USABLE_BAND * self.rate_hz:g} Hz "
                "(a new model can be given a lower rate with --set resample_hz=...)"
            )
        needed = self.window / self.rate_hz
        if recording.cut and recording.cut / recording.rate_hz < 0.9999 * needed:
            raise FaultclError(f"its windows are shorter than the model's {needed:.3g} s")
        if recording.seconds < 0.9999 * windows * needed:
            raise FaultclError(
                f"it is too short: {recording.seconds:.3g} s of the {windows * needed:.3g} s needed"
            )
        return recording.resampled(self.rate_hz)

    def tiles(self, recording: Recording) -> Windows:
        """A prepared recording's windows, side by side."""
        return Windows.tiled([recording], self.window)

    def note(self, recording: Recording, checksum: str) -> None:
        """Keep the fingerprint and the level of a prepared recording that has been learned."""
        spectrum, segments = fingerprint(self.tiles(recording).array())
        name, rms = Path(recording.name).name, float(recording.signal.std())
        self.learned.append(
            Learned(name, checksum, recording.label, recording.condition, rms, segments)
        )
        self.fingerprints = np.vstack([self.fingerprints, spectrum])

    def closest(self, label: str, spectrum: np.ndarray, segments: int) -> tuple[int, float]:
        """The learned recording of this label with the nearest fingerprint, and the gap in dB."""
        counts = np.array([each.segments for each in self.learned])
        gaps = distances_db(spectrum, segments, self.fingerprints, counts)
        gaps[[each.label != label for each in self.learned]] = np.inf
        i = int(gaps.argmin())
        return i, distance_at_best_speed_db(spectrum, segments, self.fingerprints[i], counts[i])

    def save(self, path: Path) -> None:
        """Write the one file, replacing an older one only when the new one is whole."""
        entries, arrays = store_learner(self.learner)
        meta = {
            "format": FORMAT,
            "faultcl": __version__,
            "rate_hz": self.rate_hz,
            "window": self.window,
            "windows_per_recording": self.windows_per_recording,
            **entries,
            "recordings": [asdict(each) for each in self.learned],
        }
        save_archive(path, meta, arrays | {"fingerprints": self.fingerprints})

    @classmethod
    def load(cls, path: Path) -> Self:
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
        return cls(
            restore_learner(meta, arrays),
            meta["rate_hz"],
            meta["window"],
            meta["windows_per_recording"],
            [Learned(**each) for each in meta["recordings"]],
            arrays["fingerprints"],
        )
