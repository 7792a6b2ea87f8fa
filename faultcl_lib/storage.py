"""Where files live, and how they are written so that a crash leaves the old one whole."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import safetensors.numpy

from faultcl_lib.errors import FaultclError

Arrays = dict[str, np.ndarray]
PACKAGE = Path(__file__).parent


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
    """One SHA-256 for the names and contents of several files."""
    return digest([(path.name, file_digest(path)) for path in sorted(paths)])


def write_atomically(path: Path, content: bytes) -> None:
    """Replace ``path`` in one step, once ``content`` is safely on disk."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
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
