"""What a command may replace: only its own earlier output, as it left it.

A command names each target before it starts work, and is refused then if the target is someone
else's, has been edited or cannot be written. The same check is made again at writing.
"""

import hashlib
import json
import os
import re
import stat
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from faultcl_lib.errors import FaultclError
from faultcl_lib.storage import OPEN_ELSEWHERE, file_digest, write_atomically

SEAL = "faultcl-seal:unsealed"
STAMP = ".faultcl"
_SEALS = re.compile(r"faultcl-seal:[0-9a-f]{64}")
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}  # left by merely looking at a folder
_WAY_OUT = "Move it away, or choose another place for the output."


def check_writable(path: Path) -> None:
    """Refuse a file that could not be created or replaced."""
    path = path.resolve()
    if not path.exists():
        _check_folder_writable(next(folder for folder in path.parents if folder.exists()))
        return
    if not path.is_file():
        raise FaultclError(f"{path} is not a file. Give the name of a file to write.")
    _check_not_read_only(path)
    _check_folder_writable(path.parent)
    try:
        path.open("r+b").close()
    except PermissionError:
        raise FaultclError(f"Cannot write {path}: {OPEN_ELSEWHERE}.") from None


def _check_folder_writable(folder: Path) -> None:
    if not folder.is_dir():
        raise FaultclError(f"{folder} is a file, where a folder is needed.")
    _check_not_read_only(folder)


def _check_not_read_only(path: Path) -> None:
    # An administrator may write anything, but should still not replace what is marked read-only.
    marked = path.is_file() and not path.stat().st_mode & stat.S_IWUSR
    if marked or not os.access(path, os.W_OK):
        raise FaultclError(f"{path} is read-only. Make it writable, or choose another place.")


@dataclass(frozen=True)
class OutputFile:
    """A text file that a command is going to write. Making one checks the target.

    The text holds `SEAL` somewhere, such as in a comment. That is written as a checksum of the
    ``kind`` and the text, by which the file is known again. ``recognise`` vouches for a text that
    has no seal: one in a format with no room for it, or from an earlier release.
    """

    path: Path
    kind: str
    recognise: Callable[[str], bool] = lambda text: False

    def __post_init__(self) -> None:
        self.check()

    def check(self) -> None:
        """Refuse unless the target is absent, empty or our own, and can be written."""
        check_writable(self.path)
        text = self.path.read_text("utf-8", "replace") if self.path.exists() else ""
        seals = set(_SEALS.findall(text))
        if not text or any(seal == self._seal(text.replace(seal, SEAL)) for seal in seals):
            return
        if seals or not self.recognise(text):
            raise FaultclError(
                f"{self.path} is not faultcl's own {self.kind}, or has been edited. {_WAY_OUT}"
            )

    def write(self, text: str) -> None:
        """Replace the target in one step."""
        self.check()
        text = text.encode("utf-8", "replace").decode()  # file names need not be valid Unicode
        write_atomically(self.path, text.replace(SEAL, self._seal(text)).encode())

    def _seal(self, text: str) -> str:
        lines = re.split(r"\r\n?|\n", text)  # Git on Windows changes the line ends
        return "faultcl-seal:" + hashlib.sha256("\n".join([self.kind, *lines]).encode()).hexdigest()


@dataclass(frozen=True)
class OutputFolder:
    """A folder that a command is going to replace as a whole. Making one checks the target.

    The file `STAMP` in it lists the checksum of everything that was written.
    """

    path: Path

    def __post_init__(self) -> None:
        self.check()

    def check(self) -> None:
        """Refuse unless every file in the folder is as we wrote it."""
        if self.path.is_file():
            raise FaultclError(f"{self.path} is a file, where a folder is needed.")
        check_writable(self.path / STAMP)
        if foreign := self._foreign():
            raise FaultclError(
                f"{self.path} holds files that faultcl did not write, or that have been edited "
                f"since, such as {foreign[0]}. {_WAY_OUT}"
            )

    def holds(self, key: str) -> bool:
        """Whether the folder is whole and was written with this ``key``, so needs no rebuilding."""
        stamp = self._stamp()
        return stamp.get("key") == key and stamp["files"] == _checksums(self.path)

    def replace_with(self, built: Path, key: str = "") -> None:
        """Move the folder ``built``, which is on the same disk, into the target's place."""
        self.check()
        stamp = {"key": key, "files": _checksums(built)}
        write_atomically(built / STAMP, json.dumps(stamp, indent=0).encode())
        target = self.path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            previous = Path(scratch, "previous")
            try:
                if target.exists():
                    target.rename(previous)
                built.rename(target)
            finally:
                if previous.exists() and not target.exists():
                    previous.rename(target)

    def _stamp(self) -> dict:
        try:
            stamp = json.loads((self.path / STAMP).read_bytes())
        except FileNotFoundError, ValueError:
            return {}
        return stamp if isinstance(stamp, dict) and "files" in stamp else {}

    def _foreign(self) -> list[str]:
        files = _files(self.path)
        if listed := self._stamp().get("files"):
            return [name for name, path in files.items() if listed.get(name) != file_digest(path)]
        if not (self.path / STAMP).exists():
            return list(files)
        # A stamp without a list was the last file of its build: whatever is newer is not ours.
        built_at = (self.path / STAMP).stat().st_mtime
        return [name for name, path in files.items() if path.stat().st_mtime > built_at]


def _files(folder: Path) -> dict[str, Path]:
    found = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*"))}
    return {
        name: path
        for name, path in found.items()
        if path.is_file() and name != STAMP and path.name not in _LITTER
    }


def _checksums(folder: Path) -> dict[str, str]:
    return {name: file_digest(path) for name, path in _files(folder).items()}
