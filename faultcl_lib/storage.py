"""Where files live, and how they are written so that a crash leaves the old one whole."""

import errno
import hashlib
import json
import os
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import safetensors.numpy

from faultcl_lib.errors import FaultclError

Arrays = dict[str, np.ndarray]
PACKAGE = Path(__file__).parent
OPEN_ELSEWHERE = "it is open in another program, or is not yours to change"
_PAUSES_S = (0.01, 0.05, 0.2, 0.5, 1, 0)


def cache_folder(*parts: str) -> Path:
    """A folder under ``FAULTCL_CACHE``, or under the platform's user cache."""
    root = os.environ.get("FAULTCL_CACHE") or platformdirs.user_cache_dir("faultcl")
    folder = Path(root, *parts).expanduser().absolute()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def book_sources() -> Path:
    """The folder with ``_toc.yml``, ``book/`` and ``notebooks/``: in a wheel, or the checkout."""
    shipped = PACKAGE / "_sources"
    return shipped if shipped.is_dir() else PACKAGE.parent


def digest(value: object) -> str:
    """SHA-256 of anything that JSON can write."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    """SHA-256 of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_digest(paths: Iterable[Path]) -> str:
    """One SHA-256 for the names and contents of source files, the same on every system."""
    checksums = []
    for path in sorted(paths, key=lambda path: path.parts):  # Windows would sort without case
        content = path.read_bytes().replace(b"\r\n", b"\n")
        checksums.append((path.name, hashlib.sha256(content).hexdigest()))
    return digest(checksums)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Make an `OSError` name ``path``. That of a full disk names no file by itself."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


def replace_file(draft: Path, path: Path) -> None:
    """Rename ``draft`` to ``path``. Windows refuses while ``path`` is open, so wait a little."""
    for pause_s in _PAUSES_S:
        try:
            draft.replace(path)
            return
        except PermissionError:
            time.sleep(pause_s)
    raise PermissionError(errno.EACCES, OPEN_ELSEWHERE, str(path))


def write_atomically(path: Path, content: bytes) -> None:
    """Replace ``path`` in one step, once ``content`` is safely on disk."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with naming(path), draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        replace_file(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _checksum(text: str, arrays: Arrays) -> str:
    total = hashlib.sha256(text.encode())
    for name, array in sorted(arrays.items()):
        total.update(f"{name}{array.dtype.name}{array.shape}".encode() + array.tobytes())
    return total.hexdigest()


def save_archive(path: Path, meta: dict[str, Any], arrays: Arrays) -> None:
    """Write arrays and a JSON description as one checksummed safetensors file."""
    text = json.dumps(meta)
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    header = {"faultcl": text, "sha256": _checksum(text, arrays)}
    write_atomically(path, safetensors.numpy.save(arrays, header))


def load_archive(path: Path) -> tuple[dict[str, Any], Arrays]:
    """Read what `save_archive` wrote, or raise `FaultclError` if any byte of it has changed."""
    try:
        with safetensors.safe_open(path, "np") as file:
            header, names = file.metadata() or {}, file.keys()
            arrays = {name: file.get_tensor(name) for name in names}
    except (safetensors.SafetensorError, OSError, TypeError) as error:
        raise FaultclError(f"{path} is damaged or is not a faultcl file ({error}).") from error
    if header.get("sha256") != _checksum(header.get("faultcl", ""), arrays):
        raise FaultclError(f"{path} is damaged or is not a faultcl file (wrong checksum).")
    return json.loads(header["faultcl"]), arrays
