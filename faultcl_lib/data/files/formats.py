"""Reading one file, by its ending."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from faultcl_lib.data.files.channels import MOST_SAMPLES, Contents, add_array, choose, stated_rate
from faultcl_lib.data.files.tables import read_delimited, read_spreadsheet
from faultcl_lib.errors import FaultclError

MOST_BYTES = 4 * 10**9
MOST_TABLE_BYTES = 10**9


def _audio(path: Path) -> Contents:
    import soundfile

    with soundfile.SoundFile(path) as file:
        if file.frames * file.channels > MOST_SAMPLES:
            raise FaultclError(f"it has more than the limit of {MOST_SAMPLES:,} samples")
        # libsndfile reads what is left of a cut-off file, and only logs the loss
        log = [line for line in file.extra_info.splitlines() if line.startswith("data")]
        if any("should be" in line and "4294967295" not in line for line in log):
            raise FaultclError("it is truncated: its header promises more samples than it holds")
        samples = file.read(dtype="float32", always_2d=True)
        return Contents({str(i): x for i, x in enumerate(samples.T, start=1)}, file.samplerate)


def _variables(tree: Any, name: str = "", contents: Contents | None = None) -> Contents:
    """Collect the arrays in nested structs, and a number named like a sample rate."""
    contents = contents or Contents()
    if isinstance(tree, Mapping):
        for key, branch in tree.items():
            if not key.startswith("__"):
                _variables(branch, f"{name}.{key}".lstrip("."), contents)
    elif isinstance(tree, list):
        for number, branch in enumerate(tree, start=1):
            _variables(branch, f"{name}.{number}", contents)
    elif (array := np.asarray(tree)).dtype.kind in "fiu":
        if array.size != 1:
            add_array(contents, name, array)
        elif rate := stated_rate(f"{name.rsplit('.', 1)[-1]}={array.item():f}"):
            if contents.rate_hz not in (None, rate):
                raise FaultclError(f"it states two sample rates, {contents.rate_hz} and {rate}")
            contents.rate_hz = rate
    return contents


def _matlab(path: Path) -> Contents:
    from pymatreader import read_mat

    return _variables(read_mat(path))


def _numpy(path: Path) -> Contents:
    loaded = np.load(path, allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        fields = loaded.dtype.names
        return _variables({name: loaded[name] for name in fields} if fields else loaded)
    with loaded:
        return _variables(loaded)


def _tdms(path: Path) -> Contents:
    from nptdms import TdmsFile

    file = TdmsFile.read(path)
    if file.file_status.incomplete_final_segment:
        raise FaultclError("it is truncated: its last segment is incomplete")
    series, rates = {}, {}
    for channel in (each for group in file.groups() for each in group.channels()):
        if channel.dtype.kind in "fiu":
            series[name := f"{channel.group_name}.{channel.name}"] = channel[:]
            if step := channel.properties.get("wf_increment"):
                rates[name] = 1 / step
    return Contents(series, rates)


READERS: dict[str, Callable[[Path], Contents]] = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".dat", ".asc"), read_delimited),
    ".xlsx": read_spreadsheet,
    **dict.fromkeys((".wav", ".flac"), _audio),
    ".mat": _matlab,
    **dict.fromkeys((".npy", ".npz"), _numpy),
    ".tdms": _tdms,
}


def read_file(path: Path, channel: str | None = None) -> tuple[np.ndarray, float | None]:
    """A file's samples, (samples,) or (windows, samples), and its rate if it states one."""
    if not path.is_file():
        raise FaultclError("there is no such file")
    if (reader := READERS.get(path.suffix.lower())) is None:
        raise FaultclError(f"its type is not one of {', '.join(READERS)}")
    size = path.stat().st_size
    limit = MOST_TABLE_BYTES if reader in (read_delimited, read_spreadsheet) else MOST_BYTES
    if not 0 < size <= limit:
        raise FaultclError(
            f"it is over the limit of {limit // 10**9} GB" if size else "it is empty"
        )
    try:
        contents = reader(path)
    except FaultclError:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        reason = " ".join(str(error).split())
        raise FaultclError(f"it is damaged, or not a {path.suffix} file ({reason})") from error
    samples, rate_hz = choose(contents, channel)
    if not (finite := np.isfinite(samples)).all():
        bad, first = finite.size - finite.sum(), finite.argmin() + 1
        raise FaultclError(
            f"{bad} samples are missing, NaN or infinite; the first is sample {first}"
        )
    if samples.size and max(samples.max(), -float(samples.min())) > 1e15:
        raise FaultclError("it holds values beyond 1e15, which no sensor gives")
    return samples.astype(np.float32, copy=False), rate_hz
