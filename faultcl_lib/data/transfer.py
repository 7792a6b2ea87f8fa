"""One address to one file, however often the connection is cut."""

import http.client
import socket
import ssl
import threading
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import truststore

from faultcl_lib import __version__
from faultcl_lib.storage import naming

PATIENCE_S = 60
PAUSES_S = (0.5, 1, 2, 4, 8)  # after each try in a row that brings nothing new
_WORTH_RETRYING = {408, 425, 429, 500, 502, 503, 504}


class TransferError(Exception):
    """Why a file did not arrive, in words for the user."""


class _Interrupted(TransferError):
    """A failure that another try may get past."""


@cache
def _certificates() -> ssl.SSLContext:
    """The system's own, which python.org's Python on macOS does not use by itself."""
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _explained(error: Exception, url: str, begun: bool) -> TransferError:
    host = urlsplit(url).netloc
    if isinstance(error, urllib.error.HTTPError):
        kind = _Interrupted if error.code in _WORTH_RETRYING else TransferError
        return kind(f"{host} answers {error.code} {error.reason}")
    cause = error.reason if isinstance(error, urllib.error.URLError) else error
    if isinstance(cause, ssl.SSLCertVerificationError):
        return TransferError(
            f"the certificate of {host} is not trusted ({cause}). Check the clock; behind a proxy "
            "that inspects traffic, add the proxy's certificate to the system's"
        )
    if begun:
        return _Interrupted(f"{host} keeps cutting the transfer ({cause})")
    absent = isinstance(cause, TimeoutError | socket.gaierror | ConnectionRefusedError)
    kind = TransferError if absent else _Interrupted
    return kind(f"{host} does not answer ({cause})")


def _pieces(url: str, start: int) -> Iterator[bytes]:
    """The file from byte ``start`` on, piece by piece as it comes, so that a cut loses nothing."""
    headers = {"User-Agent": f"faultcl/{__version__}"}
    if start:
        headers["Range"] = f"bytes={start}-"
    request = urllib.request.Request(url, headers=headers)
    with urllib.request.urlopen(request, timeout=PATIENCE_S, context=_certificates()) as reply:
        known = 0 if reply.status == http.HTTPStatus.PARTIAL_CONTENT else start  # sent again
        while piece := reply.read1(1 << 20):
            yield piece[known:]
            known = max(0, known - len(piece))
        if getattr(reply, "length", 0):
            raise http.client.IncompleteRead(b"", reply.length)


def _rest(url: str, start: int, begun: bool) -> Iterator[bytes]:
    """`_pieces`, with the network's errors told apart from those of the disk."""
    try:
        for piece in _pieces(url, start):
            begun = True
            yield piece
    except (OSError, http.client.HTTPException) as error:
        if getattr(error, "code", None) != http.HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            raise _explained(error, url, begun) from error


def transfer(
    url: str,
    path: Path,
    size: int | None = None,
    stop: threading.Event | None = None,
    progress: Callable[[int], object] = lambda count: None,
) -> None:
    """Add to ``path`` what it lacks of ``url``, trying again for as long as tries bring more.

    ``size`` is the length in bytes, if known. ``progress`` is told of each piece's length.
    """
    stop = stop or threading.Event()
    with naming(path), path.open("ab") as file:
        at_first, failures = file.tell(), 0
        while not stop.is_set():
            start = file.tell()
            try:
                for piece in _rest(url, start, begun=start > at_first):
                    progress(file.write(piece))
                    if stop.is_set() or (size and file.tell() > size):
                        return
                if size is None or file.tell() in (size, start):
                    return
            except _Interrupted:
                if file.tell() > start:
                    failures = 0
                elif failures < len(PAUSES_S):
                    stop.wait(PAUSES_S[failures])
                    failures += 1
                else:
                    raise
