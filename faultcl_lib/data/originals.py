"""Public datasets through ``bearing-datasets``: only the files needed, from disk where possible."""

import fnmatch
import importlib.util
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import numpy as np

from faultcl_lib.errors import FaultclError, require
from faultcl_lib.storage import cache_folder, digest, file_digest, write_atomically

UNASKED_LIMIT_BYTES = 10**9
_PROBE_SECONDS = 3
_API_HOSTS = {
    "mendeley": "https://data.mendeley.com",
    "zenodo": "https://zenodo.org",
    "kaggle": "https://www.kaggle.com",
}
_any_size = ContextVar("any_size", default=False)
Entry = dict[str, Any]  # a file in a lock: name, size, sha256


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


def _gather(entries: list[Entry], store: Path) -> list[Entry]:
    """Copy originals from ``FAULTCL_DATA``, known by checksum. Returns those still missing."""
    missing = {}
    for entry in entries:
        kept = store / entry["sha256"]
        if not kept.exists() or file_digest(kept) != entry["sha256"]:
            kept.unlink(missing_ok=True)
            missing[entry["sha256"]] = entry
    sizes = {entry["size"] for entry in missing.values()}
    for path in local_files():
        if path.stat().st_size in sizes and (found := missing.pop(file_digest(path), None)):
            write_atomically(store / found["sha256"], path.read_bytes())
    return list(missing.values())


def _reachable(origin: dict[str, Any]) -> bool:
    """Ask a source briefly, since ``bearing-datasets`` waits minutes on a dead connection."""
    import urllib.error
    import urllib.request

    url = origin.get("base_url") or origin.get("server") or _API_HOSTS.get(origin["type"])
    if not (url := url or next(iter(origin.get("urls", {}).values()), None)):
        return True  # a local source: its own error says what to do
    try:
        urllib.request.urlopen(urllib.request.Request(url, method="HEAD"), None, _PROBE_SECONDS)
    except urllib.error.HTTPError:
        return True
    except OSError:
        return False
    return True


def _allow_download(name: str, spec: dict[str, Any], missing: list[Entry]) -> None:
    size = sum(entry["size"] for entry in missing)
    need = (
        f"{name} needs {len(missing)} files that are not under FAULTCL_DATA, such as "
        f"{missing[0]['name']} ({size / 1e6:,.0f} MB; licence: {spec['license']})"
    )
    if os.environ.get("FAULTCL_OFFLINE", "").lower() not in ("", "0", "false"):
        raise Unavailable(f"{need}, and FAULTCL_OFFLINE forbids downloading them.")
    if size > UNASKED_LIMIT_BYTES and not _any_size.get():
        raise Unavailable(f"{need}. To download that much, run: faultcl fetch {name}")
    spec["sources"] = [origin for origin in spec["sources"] if _reachable(origin)]
    if not spec["sources"]:
        raise Unavailable(f"{need}, and its server does not answer.")
    print(f"{need}. Downloading.", file=sys.stderr)


def _build(name: str, entries: list[Entry], root: Path, as_name: str, **selection: Any) -> None:
    """Build from a copy of the dataset's definition that lists only ``entries``."""
    import bearing_datasets
    import yaml

    names = {entry["name"] for entry in entries}
    tools = ("unrar", "bsdtar")
    if any(file.endswith(".rar") for file in names) and not any(map(shutil.which, tools)):
        raise Unavailable(f"{name} comes as .rar archives: install unrar or bsdtar first.")
    spec = yaml.safe_load((definitions() / name / "dataset.yaml").read_text("utf-8"))
    if missing := _gather(entries, cache_folder("datasets", "_raw", "sha256")):
        _allow_download(name, spec, missing)
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(definitions() / name, Path(scratch, name))
        (folder / "dataset.yaml").write_text(yaml.safe_dump(spec), "utf-8")
        (folder / "files.lock.json").write_text(json.dumps(entries), "utf-8")
        if name == "cwru":  # its builder opens every file in this table
            header, *rows = (folder / "files.csv").read_text("utf-8").splitlines()
            rows = [row for row in rows if row.split(",")[0] in names]
            (folder / "files.csv").write_text("\n".join([header, *rows]), "utf-8")
        try:
            bearing_datasets.build(folder, root, as_name=as_name, **selection)
        except bearing_datasets.sources.DownloadError as error:
            raise Unavailable(f"Could not fetch {name}: {error}") from error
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
            _build(name, entries, root, as_name, **selection)
    built = bearing_datasets.open(as_name, root)
    table = built.metadata()
    channels = list(table["channel"].unique())
    if channel is None and len(channels) > 1:
        raise FaultclError(f"{name} has several channels; set channel to one of {channels}.")
    require("channel", channel := channel or channels[0], channels)
    for row in table[table["channel"] == channel].to_dict("records"):
        yield row, built.signal(row["signal_id"], dtype=np.float32)
