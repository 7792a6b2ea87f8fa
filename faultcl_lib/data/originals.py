"""Public datasets through ``bearing-datasets``: only the files needed, from disk where possible."""

import fnmatch
import importlib.util
import json
import os
import runpy
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from subprocess import CalledProcessError
from typing import Any

import numpy as np

from faultcl_lib.data.prerequisites import (
    Entry,
    check_space,
    chosen_channel,
    missing_tool,
    size_text,
    space_bytes,
)
from faultcl_lib.errors import FaultclError
from faultcl_lib.storage import cache_folder, digest, file_digest, naming

UNASKED_LIMIT_BYTES = 10**9
_any_size = ContextVar("any_size", default=False)


class Unavailable(FaultclError):
    """A dataset is neither on hand nor to be had now."""


@contextmanager
def any_size() -> Iterator[None]:
    """Lift the limit on downloads, for a user who asked for one."""
    token = _any_size.set(True)
    try:
        yield
    finally:
        _any_size.reset(token)


def definitions() -> Path:
    """The folder in which ``bearing-datasets`` defines its datasets."""
    spec = importlib.util.find_spec("bearing_datasets")
    return Path(str(spec and spec.origin)).parent / "datasets"


def catalogue() -> list[str]:
    """The names in the ``bearing-datasets`` catalogue."""
    return sorted(path.parent.name for path in definitions().glob("*/dataset.yaml"))


def local_files() -> list[Path]:
    """Every file under ``FAULTCL_DATA``."""
    if not (name := os.environ.get("FAULTCL_DATA")):
        return []
    if not (root := Path(name).expanduser()).is_dir():
        raise Unavailable(f"FAULTCL_DATA is {name}, which is not a folder.")
    walk = os.walk(root, followlinks=True)
    return sorted(p for folder, _, files in walk for f in files if (p := Path(folder, f)).is_file())


def _not_in(store: Path, entries: list[Entry]) -> list[Entry]:
    """The entries of which the store has no intact copy, each content once."""
    missing = {}
    for entry in entries:
        kept = store / entry["sha256"]
        if not kept.exists() or file_digest(kept) != entry["sha256"]:
            kept.unlink(missing_ok=True)
            missing[entry["sha256"]] = entry
    return list(missing.values())


def _on_hand(entries: list[Entry]) -> dict[str, Path]:
    """Those of the files that lie under ``FAULTCL_DATA`` by any name, by their checksum."""
    sizes, checksums = {e["size"] for e in entries}, {e["sha256"] for e in entries}
    found = {file_digest(path): path for path in local_files() if path.stat().st_size in sizes}
    return {checksum: path for checksum, path in found.items() if checksum in checksums}


def _gather(name: str, spec: dict[str, Any], entries: list[Entry], root: Path) -> None:
    """Bring the files into the store: from ``FAULTCL_DATA`` if they are there, else by download."""
    from faultcl_lib.data.downloads import download
    from faultcl_lib.data.transfer import TransferError

    store = cache_folder("datasets", "_raw", "sha256")
    missing = _not_in(store, entries)
    local = _on_hand(missing)
    remote = [entry for entry in missing if entry["sha256"] not in local]
    size = sum(entry["size"] for entry in remote)
    space = space_bytes(spec, entries)
    if remote:
        need = (
            f"{name} needs {len(remote)} files that are not under FAULTCL_DATA, such as "
            f"{remote[0]['name']} ({size_text(size)}; licence: {spec['license']})"
        )
        if os.environ.get("FAULTCL_OFFLINE", "").lower() not in ("", "0", "false"):
            raise Unavailable(f"{need}, and FAULTCL_OFFLINE forbids downloading them.")
        if size > UNASKED_LIMIT_BYTES and not _any_size.get():
            raise Unavailable(
                f"{need}, and at least {size_text(space)} of disk space. "
                f"To download that much, run: faultcl fetch {name}"
            )
    begun = [folder / entry["sha256"] for entry in entries for folder in (store, store / "tmp")]
    check_space(name, space - sum(path.stat().st_size for path in begun if path.exists()), root)
    for checksum, path in local.items():
        with naming(store / checksum):
            shutil.copyfile(path, store / checksum)
    if remote:
        print(f"{need}. Downloading.", file=sys.stderr)
        try:
            download(spec["sources"], remote, root, store)
        except TransferError as error:
            raise Unavailable(f"Could not fetch {name}: {error}.") from error


def _build(name: str, entries: list[Entry], root: Path, as_name: str, **selection: Any) -> None:
    """Build from a copy of the dataset's definition that lists only ``entries``."""
    import bearing_datasets
    import yaml

    names = {entry["name"] for entry in entries}
    if advice := missing_tool(name, names):
        raise Unavailable(advice)
    spec = yaml.safe_load((definitions() / name / "dataset.yaml").read_text("utf-8"))
    _gather(name, spec, entries, root)
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(definitions() / name, Path(scratch, name))
        (folder / "files.lock.json").write_text(json.dumps(entries), "utf-8")
        if name == "cwru":  # its builder opens every file in this table
            header, *rows = (folder / "files.csv").read_text("utf-8").splitlines()
            rows = [row for row in rows if row.split(",")[0] in names]
            (folder / "files.csv").write_text("\n".join([header, *rows]), "utf-8")
        try:
            bearing_datasets.build(folder, root, as_name=as_name, **selection)
        except (OSError, CalledProcessError, bearing_datasets.sources.DownloadError) as error:
            raise FaultclError(f"Could not unpack {name} in {root}: {error}") from error
        finally:
            for half_unpacked in root.glob("_raw/sha256/*.tmp-*"):
                shutil.rmtree(half_unpacked, ignore_errors=True)
    bearing_datasets.clean_raw([as_name], root)


def read(
    name: str, channel: str | None, files: Sequence[str] = ("*",), **selection: Any
) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
    """The metadata and samples of one channel in each of a dataset's ``files`` (globs)."""
    import bearing_datasets
    from filelock import FileLock

    lock = json.loads((definitions() / name / "files.lock.json").read_text("utf-8"))
    entries = [e for e in lock if any(fnmatch.fnmatch(e["name"], glob) for glob in files)]
    root, as_name = cache_folder("datasets"), f"{name}-{digest([entries, selection])[:12]}"
    with FileLock(root / ".lock"):
        if not (root / as_name / "manifest.json").exists():
            builder = runpy.run_path(str(definitions() / name / "builder.py"))
            chosen_channel(name, channel, builder["CHANNELS"])
            _build(name, entries, root, as_name, **selection)
    built = bearing_datasets.open(as_name, root)
    table = built.metadata()
    channel = chosen_channel(name, channel, list(table["channel"].unique()))
    for row in table[table["channel"] == channel].to_dict("records"):
        yield row, built.signal(row["signal_id"], dtype=np.float32)
