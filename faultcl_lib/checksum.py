"""A checksum of the library's code that is true of the code that runs.

Modules are imported as they are needed. So once a file has been edited, this process may hold
its old text or its new one, and must not share results with a process that holds either.
"""

import hashlib
import os
from pathlib import Path

_PACKAGE = Path(__file__).parent
_THIS_PROCESS = os.urandom(16)


def _read() -> dict[str, bytes]:
    """Each module's text by its name, the same whatever line ends the checkout has."""
    paths = {path.relative_to(_PACKAGE).as_posix(): path for path in _PACKAGE.rglob("*.py")}
    return {
        name: path.read_bytes().replace(b"\r\n", b"\n")
        for name, path in paths.items()
        if not name.startswith("_sources/") and path.is_file()
    }


_AT_IMPORT = _read()


def _checksum(texts: dict[str, bytes], folders: tuple[str, ...]) -> str:
    total = hashlib.sha256()
    for name in sorted(texts):
        if not folders or name.split("/")[0] in folders:
            total.update(f"{name} {len(texts[name])}\n".encode() + texts[name])
    return total.hexdigest()


def code_checksum(*folders: str) -> str:
    """SHA-256 of the modules in these folders of the package, or of all its modules."""
    then, now = _checksum(_AT_IMPORT, folders), _checksum(_read(), folders)
    if then == now:
        return then
    return hashlib.sha256(_THIS_PROCESS + now.encode()).hexdigest()
