"""A dataset's files from whichever of its sources has them, checked against their checksums.

``bearing-datasets`` knows where the files are. Its own transfer loses up to a megabyte at each cut
and hides why a source failed, so the files are put into its store from here.
"""

import json
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any
from unittest.mock import patch

from bearing_datasets import sources
from tqdm import tqdm

from faultcl_lib.data.prerequisites import Entry
from faultcl_lib.data.transfer import TransferError, transfer
from faultcl_lib.storage import file_digest, replace_file

_AT_ONCE = 4  # some servers limit the speed of each connection


def _get_json(url: str) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        transfer(url, path := Path(scratch, "listing.json"))
        try:
            return json.loads(path.read_bytes())
        except ValueError:
            raise TransferError(f"{url} is not the list of files that it should be") from None


def _addresses(origin: dict[str, Any], entries: list[Entry], root: Path) -> dict[str, str]:
    """The address of each file that one source has, by the file's name."""
    source = sources.Sources([origin], root)
    with patch.object(sources, "get_json", _get_json):
        return {
            entry["name"]: place.absolute().as_uri() if isinstance(place, Path) else place
            for entry in entries
            for _, place in source.locations(entry["name"])
        }


def _fetch(
    url: str, entry: Entry, store: Path, stop: threading.Event, progress: Callable[[int], object]
) -> None:
    part = store / "tmp" / entry["sha256"]
    zipped = url.startswith(sources.KAGGLE_API)  # it may wrap a file, to a size that is not known
    resumed = part.exists()
    progress(part.stat().st_size if resumed else 0)
    transfer(url, part, None if zipped else entry["size"], stop, progress)
    if stop.is_set():
        return
    if zipped:
        sources._unwrap_kaggle(part, entry["name"], None)
    if file_digest(part) == entry["sha256"]:
        replace_file(part, store / entry["sha256"])
        return
    progress(-part.stat().st_size)
    part.unlink()
    if not resumed:
        raise TransferError("what came is not the original file (its checksum differs)")
    _fetch(url, entry, store, stop, progress)  # the fault may lie in the part that we had


def _fetch_all(addresses: dict[str, str], entries: list[Entry], store: Path) -> None:
    """Get the files that have an address, until one fails."""
    wanted = [entry for entry in entries if entry["name"] in addresses]
    stop = threading.Event()
    with (
        tqdm(total=sum(entry["size"] for entry in wanted), unit="B", unit_scale=True) as bar,
        ThreadPoolExecutor(_AT_ONCE) as pool,
    ):
        names = {
            pool.submit(_fetch, addresses[e["name"]], e, store, stop, bar.update): e["name"]
            for e in wanted
        }
        try:
            for done in as_completed(names):
                try:
                    done.result()
                except TransferError as error:
                    raise TransferError(f"{names[done]}: {error}") from error
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def download(origins: list[dict[str, Any]], entries: list[Entry], root: Path, store: Path) -> None:
    """Put each file in ``store`` under its checksum. What has come of a file is kept for later."""
    (store / "tmp").mkdir(exist_ok=True)
    reasons = []
    for origin in origins:
        try:
            _fetch_all(_addresses(origin, entries, root), entries, store)
        except TransferError as error:
            reasons.append(str(error))
        entries = [entry for entry in entries if not (store / entry["sha256"]).exists()]
        if not entries:
            return
    raise TransferError("; ".join(reasons) or f"no source has {entries[0]['name']}")
