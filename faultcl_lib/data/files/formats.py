"""Finding a file's reader, by its ending or else by how it starts."""

import re
from collections.abc import Callable
from pathlib import Path

from faultcl_lib.data.files import readers
from faultcl_lib.data.files.channels import Channels
from faultcl_lib.data.files.contents import Contents
from faultcl_lib.data.files.tables import read_spreadsheet, read_table
from faultcl_lib.data.files.text import read_text
from faultcl_lib.errors import FaultclError

MOST_BYTES = 4 * 10**9
MOST_TABLE_BYTES = 10**9
Reader = Callable[[Path], Contents]


def _delimited(path: Path) -> Contents:
    return read_table(read_text(path))


READERS: dict[str, Reader] = {
    **dict.fromkeys((".csv", ".tsv", ".txt", ".dat", ".asc", ".log"), _delimited),
    **dict.fromkeys((".xlsx", ".xls", ".ods"), read_spreadsheet),
    **dict.fromkeys((".wav", ".rf64", ".w64", ".aif", ".aiff", ".flac"), readers.audio),
    **dict.fromkeys((".mp3", ".ogg", ".opus"), readers.audio),
    ".mat": readers.matlab,
    **dict.fromkeys((".npy", ".npz"), readers.numpy),
    **dict.fromkeys((".h5", ".hdf5"), readers.hdf5),
    ".parquet": readers.parquet,
    ".tdms": readers.tdms,
    ".lvm": readers.lvm,
    **dict.fromkeys((".uff", ".unv"), readers.uff),
}
_STARTS: dict[bytes, Reader] = {
    rb"(RIFF|RF64)....WAVE|fLaC|OggS|ID3[\x02-\x04]|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]": readers.audio,
    rb"MATLAB \d\.\d MAT": readers.matlab,
    rb"\x93NUMPY": readers.numpy,
    rb"\x89HDF": readers.hdf5,
    rb"PAR1\x15": readers.parquet,
    rb"TDSm": readers.tdms,
    rb"(\xef\xbb\xbf)?LabVIEW Measurement": readers.lvm,
    rb"\s* {4}-1 *\r?\n {1,4}(15|18|55|58b?|82|151|164|1858|24\d\d)\s.*[A-Z]": readers.uff,
}
_CONVERT = "convert it to WAV first: ffmpeg -i IN{0} OUT.wav"
_UNPACK = "it is an archive; unpack it first"
_ADVICE = dict.fromkeys((".m4a", ".aac", ".mp4", ".mov", ".3gp", ".amr", ".wma"), _CONVERT)
_ADVICE |= dict.fromkeys((".zip", ".7z", ".rar", ".tar", ".gz", ".bz2", ".xz"), _UNPACK)


def _reader(path: Path) -> Reader:
    """An ending for text, or none, says little: LabVIEW and UFF files are often saved as .txt."""
    ending = path.suffix.lower()
    if ending in _ADVICE:
        raise FaultclError(f"{ending} is not read; " + _ADVICE[ending].format(ending))
    reader = READERS.get(ending, _delimited)
    if reader is not _delimited:
        return reader
    with path.open("rb") as file:
        start = file.read(4096)
    for signature, other in _STARTS.items():
        if re.match(signature, start, re.DOTALL):
            return other
    is_binary = len(re.findall(rb"[\x01-\x08\x0e-\x19]", start)) > len(start) / 50
    if ending in READERS and is_binary:
        raise FaultclError("it is not text; save raw binary samples as .npy or .wav")
    if ending not in READERS and start and (is_binary or len(re.findall(rb"\d", start)) < 10):
        raise FaultclError(f"its type is not one of {', '.join(READERS)}, nor a table of numbers")
    return reader


def read_file(path: Path) -> Channels:
    """The channels of a file."""
    if not path.is_file():
        raise FaultclError("there is no such file")
    reader, size = _reader(path), path.stat().st_size
    is_table = reader in (_delimited, read_spreadsheet, readers.lvm)
    limit = MOST_TABLE_BYTES if is_table else MOST_BYTES
    if size == 0:
        raise FaultclError("it is empty")
    if size > limit:
        raise FaultclError(f"it is over the limit of {limit // 10**9} GB")
    try:
        contents = reader(path)
    except FaultclError:
        raise
    except MemoryError:
        raise FaultclError("there is not enough memory to read it; split it into parts") from None
    except Exception as error:  # each library has its own errors for a damaged file
        reason = " ".join(str(getattr(error, "error_string", error)).split())  # libsndfile's
        raise FaultclError(f"it is damaged, or not what its name says ({reason})") from error
    return Channels(contents)
